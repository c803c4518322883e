"""What the commands about the library's own words share."""

from collections.abc import Iterable
from pathlib import Path

from qbd_desktop.cli.common import Options
from qbd_desktop.features.teach.examples import recordings_at
from qbd_desktop.library.catalog.catalog import Catalog

SOURCES = (
    *("genre", "mood", "style", "grouping", "comment", "tag"),
    *("playlist", "caption", "note", "review", "taught"),
)


def table_line(options: Options, form: tuple[str, str], cells: Iterable[object]) -> str:
    """`form` has the plain columns, and those that --details adds."""
    return "".join(form[: 1 + options.details]).format(*cells).rstrip()


def recordings_in(catalog: Catalog, files: list[Path]) -> list[int]:
    return recordings_at(catalog, [row for file in files for row in catalog.rows_at(file)])
