"""`qbd scan`."""

from pathlib import Path

from qbd_desktop.cli.commands import Commands
from qbd_desktop.cli.common import (
    Options,
    between,
    emit,
    open_library,
    progress_bar,
    tell,
)
from qbd_desktop.errors import QbdError
from qbd_desktop.features.scan.scan import scan
from qbd_desktop.features.scan.workers import Pace
from qbd_desktop.features.upkeep.problems import count_provisional, count_states
from qbd_desktop.formatting import count
from qbd_desktop.library.library import Library
from qbd_desktop.library.store import folders


def register(commands: Commands) -> None:
    scan = commands.add("scan", _scan)
    scan.add_argument("folders", nargs="*", type=Path, metavar="FOLDER")
    scan.add_argument(
        "--quick", action="store_true", help="stop after a first listen, which is enough to search"
    )
    scan.add_argument("--workers", type=between(1, 64), metavar="N", help="tracks at a time")
    scan.add_argument(
        "--cpu", type=between(1, 100), metavar="PERCENT", help="use at most this much processor"
    )


def _scan(options: Options) -> None:
    library = open_library(options)
    if not options.folders and not folders.list_folders(library.store):
        raise QbdError("The library has no folders yet. Name one: qbd scan FOLDER")
    run_scan(library, options, options.quick)
    states = count_states(library.store)
    for path, reason in folders.unreadable(library.store):
        tell(f"{path}: {reason}")
    summary = ", ".join(f"{number:,} {state}" for state, number in states.items() if number)
    advice = " `qbd problems` says why." if states["failed"] or states["offline"] else ""
    found = f"{count(sum(states.values()), 'track')}: {summary}.{advice}"
    if provisional := count_provisional(library.store):
        found += f" {provisional:,} had only a first listen"
        found += ": `qbd scan` completes them." if options.quick else "."
    emit(options, dict(states), found if summary else "No music was found.")


def run_scan(library: Library, options: Options, quick: bool = False) -> None:
    with progress_bar() as show:
        scan(library, options.folders, Pace(options.workers, options.cpu), show, quick)
