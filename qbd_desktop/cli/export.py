"""`qbd export`."""

import sys
from pathlib import Path

from qbd_desktop.cli.commands import Commands
from qbd_desktop.cli.common import (
    Options,
    add_selection,
    emit,
    open_library,
    rows_found,
    tell,
)
from qbd_desktop.errors import QbdError
from qbd_desktop.features.export import JSON_LINES, export, format_of, write_export
from qbd_desktop.features.playlists.mirroring import refresh_mirrors
from qbd_desktop.formatting import count
from qbd_desktop.library.catalog.albums import in_order
from qbd_desktop.library.names import displayable
from qbd_desktop.library.store.mirrors import add_mirror, list_mirrors, remove_mirror
from qbd_desktop.runtime.heap import uncollected
from qbd_desktop.runtime.machine import usable_cores


def register(commands: Commands) -> None:
    export = commands.add("export", _export)
    export.add_argument("file", nargs="?", type=Path, metavar="FILE", help="else standard output")
    export.add_argument("--format", choices=("csv", "json", "m3u8"), help="else by the file's name")
    add_selection(export)
    add = commands.add("mirror", _mirror).add_argument
    add("folder", nargs="?", type=Path, metavar="DIR", help="none refreshes and lists the mirrors")
    add("--stop", action="store_true", help="stop mirroring there; its files stay")


def _mirror(options: Options) -> int:
    if options.stop and not options.folder:
        raise QbdError("Say which mirror to stop: qbd mirror DIR --stop")
    library = open_library(options)
    if options.folder:
        (remove_mirror if options.stop else add_mirror)(library.store, options.folder)
    if not (mirrors := list_mirrors(library.store)):
        tell("Nothing is mirrored. To start: qbd mirror DIR")
        return 0
    problems = refresh_mirrors(library)
    for mirror in mirrors:
        record = {"path": str(mirror.folder), "connected": mirror.is_reachable}
        state = "mirroring" if mirror.is_reachable else "not connected"
        emit(options, record, f"{displayable(str(mirror.folder))}: {state}")
    for problem in problems:
        tell(problem)
    return int(bool(problems))


@uncollected()
def _export(options: Options) -> None:
    kind = options.format or (format_of(options.file) if options.file else None)
    library = open_library(options)
    rows = rows_found(library, catalog := library.catalog(), options.query, strict=False)
    rows = (rows if options.query else in_order(catalog, rows))[: options.limit]
    if options.file:
        export(options.file, kind or "", library, catalog, rows, usable_cores())
        tell(f"{count(len(rows), 'track')} exported to {options.file}.")
        return
    if options.json and kind in (None, "json"):
        kind = JSON_LINES
    elif reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(encoding="utf-8", errors="replace", newline="")
    write_export(sys.stdout, kind or "csv", library, catalog, rows, usable_cores())
