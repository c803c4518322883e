"""Keeps the learnt words in step with the library."""

import json
import sqlite3
import threading
from pathlib import Path

from qbd_desktop import __version__
from qbd_desktop.features.teach.lessons import stamps_of
from qbd_desktop.features.teach.side_notes import notes_changed
from qbd_desktop.library.children import Child
from qbd_desktop.library.library import Library
from qbd_desktop.library.progress import unwatched
from qbd_desktop.library.turns import turn_at
from qbd_desktop.meaning.learning.features import METHOD
from qbd_desktop.models.catalogue import Models


def update_learnt_words(library: Library, cancel: threading.Event | None = None) -> bool:
    """Learn from whatever has changed, in a child process, and say whether the words changed."""
    if _is_current(library, cancel):
        return False
    with turn_at("learning", library.folder, unwatched, cancel or threading.Event()):
        with library.store.reading() as db:
            before = stamps_of(db).words
        with Child() as child:
            child.call(_relearn, library.folder, library.models, cancel=cancel)
    with library.store.reading() as db:
        return stamps_of(db).words != before


def state_of(db: sqlite3.Connection) -> str:
    """Differs after any change to what words are learnt from, apart from files beside albums."""
    (revision,) = db.execute("SELECT coalesce(max(revision), 0) FROM track_changes").fetchone()
    return json.dumps([__version__, METHOD, revision, stamps_of(db).texts])


def _is_current(library: Library, cancel: threading.Event | None) -> bool:
    with library.store.reading() as db:
        last = db.execute("SELECT state, folders FROM last_learning").fetchone()
        if not last:
            return db.execute("SELECT 1 FROM tracks").fetchone() is None
        if last[0] != state_of(db):
            return False
    return not notes_changed(library.store, last[1], cancel)


def _relearn(folder: Path, models: Models) -> None:
    from qbd_desktop.features.teach.relearning import relearn

    relearn(Library(folder, models))
