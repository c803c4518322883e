"""The standing search whose tracks are left out wherever QBD picks the music."""

from datetime import date

from qbd_desktop.errors import QbdError
from qbd_desktop.features.teach.stored_words import stored_stamps
from qbd_desktop.library.catalog.catalog import CATALOG, Catalog, Mask
from qbd_desktop.library.catalog.history import history_stamp
from qbd_desktop.library.library import Library
from qbd_desktop.library.names import displayable
from qbd_desktop.library.store.database import Store
from qbd_desktop.runtime.memo import memo


def standing_search(store: Store) -> str:
    with store.reading() as db:
        latest = db.execute("SELECT query FROM never_in_mixes ORDER BY rowid DESC").fetchone()
    return latest[0] if latest else ""


def set_standing_search(store: Store, text: str) -> str:
    """For a text that `checked_count` has passed. Gives the one before."""
    with store.writing() as db:
        if (before := standing_search(store)) != (text := displayable(text).strip()):
            db.execute("INSERT INTO never_in_mixes (query) VALUES (?)", (text,))
    return before


def undo_standing_search(store: Store) -> None:
    delete = "DELETE FROM never_in_mixes WHERE rowid = (SELECT max(rowid) FROM never_in_mixes)"
    with store.writing() as db:
        if not db.execute(delete).rowcount:
            raise QbdError("There is no change to Never in Mixes to undo.")


def checked_count(library: Library, catalog: Catalog, text: str) -> int:
    """How many tracks it would leave out. An error if it is not understood, or leaves none in."""
    found, troubles = _found(library, catalog, displayable(text))
    if troubles:
        raise QbdError(troubles[0])
    if len(found) and found.all():
        raise QbdError("That search finds every track, so no mix could be made.")
    return int(found.sum())


def _stamp(library: Library, _: Catalog) -> object:
    if not (text := standing_search(library.store)):
        return None
    return text, history_stamp(library.store), date.today(), stored_stamps(library.store)


@memo(CATALOG, until=_stamp)
def never_in_mixes(library: Library, catalog: Catalog) -> Mask:
    return _found(library, catalog, standing_search(library.store))[0]


def _found(library: Library, catalog: Catalog, text: str) -> tuple[Mask, list[str]]:
    if not text.strip():
        return catalog.mask_of(), []
    from qbd_desktop.features.explore.either_search import found_by_either  # holds the search back

    return found_by_either(library, catalog, text)
