"""`qbd history`."""

from datetime import date
from pathlib import Path

from qbd_desktop.cli.commands import Commands
from qbd_desktop.cli.common import Options, emit, open_library, tell
from qbd_desktop.errors import QbdError
from qbd_desktop.features.history.listening import export_log, listening_log
from qbd_desktop.formatting import clock, count
from qbd_desktop.library.store.history import clear_log, undo_clearing


def register(commands: Commands) -> None:
    add = commands.add("history", _history).add_argument
    add("--since", type=day, metavar="DAY", help="only from this day on, such as 2026-03-01")
    add("--export", type=Path, metavar="FILE", help="save it as CSV")
    add("--clear", action="store_true", help="empty it; stars and imported counts stay")
    add("--undo", action="store_true", help="bring back what was last cleared")


def day(text: str) -> date:
    """An argparse type, whose name is shown in its error."""
    return max(date.fromisoformat(text), date(1971, 1, 1))


def _history(options: Options) -> None:
    if options.clear and options.since:
        raise QbdError("--clear forgets the whole log, so it cannot go with --since.")
    catalog = (library := open_library(options)).catalog()
    if options.undo:
        if not (restored := undo_clearing(library.store)):
            raise QbdError("There is no clearing of the log to undo.")
        tell(f"{count(restored, 'line')} brought back to the log.")
    if options.export:
        saved = export_log(options.export, library.store, catalog, options.since)
        tell(f"{count(saved, 'line')} written to {options.export}.")
    if options.clear:
        tell(f"{count(len(clear_log(library.store).toggled), 'line')} cleared from the log.")
    if options.export or options.clear or options.undo:
        return
    for entry in listening_log(library.store, catalog, options.since):
        name = " – ".join(filter(None, (entry.artist, entry.title)))
        line = f"{entry.time}  {entry.counted_as}  {clock(entry.seconds_played):>7}  {name}"
        emit(options, entry._asdict(), line)
