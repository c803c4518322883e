"""`qbd rate`."""

from pathlib import Path

from qbd_desktop.cli.commands import Commands
from qbd_desktop.cli.common import Options, between, emit, open_library, rows_under, tell
from qbd_desktop.errors import QbdError
from qbd_desktop.formatting import count
from qbd_desktop.library.store.history import MOST_STARS, set_stars, undo_rating


def register(commands: Commands) -> None:
    rate = commands.add("rate", _rate)
    rate.add_argument("paths", nargs="*", type=Path, metavar="FILE", help="files or folders")
    change = rate.add_mutually_exclusive_group(required=True).add_argument
    change("--stars", type=between(0, MOST_STARS), metavar="N", help="1 to 5, or 0 for none")
    change("--undo", action="store_true", help="take back the last rating")


def _rate(options: Options) -> None:
    if options.undo == bool(options.paths):
        raise QbdError("Write it like: qbd rate song.flac --stars 4, or else: qbd rate --undo")
    library = open_library(options)
    if options.undo:
        if not (undone := undo_rating(library.store)):
            raise QbdError("There is no rating to undo.")
        tell(f"Took back the rating of {count(undone, 'track')}.")
        return
    catalog = library.catalog()
    tracks = catalog.tracks.take(rows_under(catalog, options.paths))
    set_stars(library.store, ((track, options.stars) for track in tracks))
    for track in tracks:
        record = {"path": track.path, "start": track.start, "rating": options.stars or None}
        emit(options, record, f"{'*' * options.stars:{MOST_STARS}}  {track.title}  {track.path}")
