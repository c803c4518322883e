"""Keeps the learnt words in step with the library."""

import threading

from qbd_desktop.features.teach.side_notes import notes_changed
from qbd_desktop.features.teach.stored_words import state_of, stored_stamps
from qbd_desktop.library.library import Library
from qbd_desktop.library.scope import EVERYTHING, Scope
from qbd_desktop.runtime.children import Child, ChildOnly
from qbd_desktop.runtime.locks import turn_at
from qbd_desktop.runtime.progress import unwatched

RELEARN = ChildOnly("qbd_desktop.features.teach.relearning:relearn")


def update_learnt_words(
    library: Library,
    cancel: threading.Event | None = None,
    scope: Scope = EVERYTHING,
    child: Child | None = None,
) -> bool:
    """Learn from whatever has changed, in a child process, and say whether the words changed.

    Notes beside albums are looked for in `scope`, and in folders that are new.
    """
    if _is_current(library, cancel, scope):
        return False
    with turn_at("learning", library.folder, unwatched, cancel or threading.Event()):
        before = stored_stamps(library.store).words
        with child or Child() as learner:
            learner.call(RELEARN, library, scope, cancel=cancel)
    return stored_stamps(library.store).words != before


def _is_current(
    library: Library, cancel: threading.Event | None, scope: Scope = EVERYTHING
) -> bool:
    with library.store.reading() as db:
        last = db.execute("SELECT state, folders FROM last_learning").fetchone()
        if not last:
            return db.execute("SELECT 1 FROM tracks").fetchone() is None
        if last[0] != state_of(db):
            return False
    return not notes_changed(library.store, last[1], cancel, scope)
