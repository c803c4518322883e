"""`qbd export`."""

import sys
from pathlib import Path

from qbd_desktop.cli.commands import Commands
from qbd_desktop.cli.common import (
    Options,
    add_selection,
    open_library,
    rows_found,
    tell,
    uncollected,
)
from qbd_desktop.features.export import export, format_of, json_lines, write_export
from qbd_desktop.formatting import count
from qbd_desktop.library.catalog.albums import in_order


def register(commands: Commands) -> None:
    export = commands.add("export", _export)
    export.add_argument("file", nargs="?", type=Path, metavar="FILE", help="else standard output")
    export.add_argument("--format", choices=("csv", "json", "m3u8"), help="else by the file's name")
    add_selection(export)


@uncollected()
def _export(options: Options) -> None:
    kind = options.format or (format_of(options.file) if options.file else None)
    library = open_library(options)
    rows = rows_found(library, catalog := library.catalog(), options.query, strict=False)
    rows = (rows if options.query else in_order(catalog, rows))[: options.limit]
    if options.file:
        export(options.file, kind or "", library, catalog, rows)
        tell(f"{count(len(rows), 'track')} exported to {options.file}.")
    elif options.json and kind in (None, "json"):
        for lines in json_lines(library, catalog, rows):
            print("\n".join(lines))
    else:
        if reconfigure := getattr(sys.stdout, "reconfigure", None):
            reconfigure(encoding="utf-8", errors="replace", newline="")
        write_export(sys.stdout, kind or "csv", library, catalog, rows)
