"""`qbd saved`."""

from qbd_desktop.cli.commands import Commands
from qbd_desktop.cli.common import Options, emit, open_library
from qbd_desktop.features.search import saved
from qbd_desktop.formatting import count
from qbd_desktop.library.names import displayable


def register(commands: Commands) -> None:
    listing = commands.add("saved", _saved)
    listing.add_argument("--delete", metavar="NAME", help="delete one")


def _saved(options: Options) -> None:
    store = open_library(options).store
    if options.delete is not None:
        saved.delete_search(store, displayable(options.delete))
    for name, query, like, ranges, sort, descending in saved.saved_searches(store):
        examples = f"  (like {count(len(like), 'track')})" if like else ""
        record = {"name": name, "query": query, "examples": len(like)}
        spans = [f"{low}–{high} {least} to {most}" for low, high, least, most in ranges]
        more = "".join(f"  ({span})" for span in spans)
        if sort:
            more += f"  (sorted by {sort}{', descending' if descending else ''})"
        view = {"ranges": spans, "sort": sort or None, "descending": descending}
        emit(options, record | view, f"{name}: {query}{examples}{more}")
