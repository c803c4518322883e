"""`qbd odd`."""

from qbd_desktop.cli.commands import Commands
from qbd_desktop.cli.common import Options, emit, open_library, tell
from qbd_desktop.cli.explore.common import add_limit, track_line, track_record
from qbd_desktop.features.explore.odd import odd_ones


def register(commands: Commands) -> None:
    parser = commands.add("odd", _odd)
    add_limit(parser, 50)
    parser.add_argument("--details", action="store_true", help="show the statistics too")


def _odd(options: Options) -> None:
    library = open_library(options)
    found = odd_ones(library, library.catalog(), options.limit or None)
    for oddity in found:
        track, field, tags, odds, heard = oddity
        record = {"field": field, "tags": tags, "odds": round(odds, 1), "sounds_like": heard}
        instead = f", but sounds {', '.join(heard)}" if heard else ""
        line = f"{oddity.verdict.capitalize()}: {field} {'; '.join(tags)}{instead}"
        if options.details:
            line += f" (odds of {odds:,.0f} to 1)"
        record["verdict"] = oddity.verdict
        emit(options, track_record(track) | record, line, f"  {track_line(track)}")
    if not found:
        tell("No track has a genre or mood tag that clearly disagrees with its sound.")
