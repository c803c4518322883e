"""`qbd never-in-mixes`."""

from qbd_desktop.cli.commands import Commands
from qbd_desktop.cli.common import Options, emit, open_library, tell
from qbd_desktop.errors import QbdError
from qbd_desktop.features.explore import never_in_mixes as mixes
from qbd_desktop.formatting import count


def register(commands: Commands) -> None:
    add = commands.add("never-in-mixes", _never_in_mixes).add_argument
    add("words", nargs="*", metavar="WORDS", help="a search, such as: christmas or length:>20")
    add("--clear", action="store_true", help="leave nothing out")
    add("--undo", action="store_true", help="take back the latest change")


def _never_in_mixes(options: Options) -> None:
    if bool(options.words) + options.clear + options.undo > 1:
        raise QbdError("Give only one of a search, --clear and --undo.")
    catalog = (library := open_library(options)).catalog()
    if options.undo:
        mixes.undo_standing_search(library.store)
    elif options.words or options.clear:
        mixes.checked_count(library, catalog, text := " ".join(options.words))
        if before := mixes.set_standing_search(library.store, text):
            tell(f"It was: {before}")
    text = mixes.standing_search(library.store)
    left_out = int(mixes.never_in_mixes(library, catalog).sum())
    line = f"{text}  ({count(left_out, 'track')})" if text else "Mixes leave nothing out."
    emit(options, {"query": text or None, "tracks": left_out}, line)
