"""Keeps the texts' vectors in step with the library."""

import sqlite3
import threading

from qbd_desktop.features.teach.stored_words import state_of
from qbd_desktop.library.library import Library
from qbd_desktop.runtime.children import Child, ChildOnly
from qbd_desktop.runtime.locks import turn_at
from qbd_desktop.runtime.progress import Progress, Report, unwatched

_ENCODE = ChildOnly("qbd_desktop.features.texts.encoding:encode_texts")


def update_text_vectors(
    library: Library,
    child: Child,
    report: Report = unwatched,
    cancel: threading.Event | None = None,
) -> None:
    """The child is started only if a track or a text has changed."""
    with library.store.reading() as db:
        if _is_current(db):
            return
    if library.models.missing(("text_encoder", "tokenizer")):
        return
    with turn_at("texts", library.folder, report, cancel or threading.Event()):
        for done, total in child.stream(_ENCODE, library, cancel=cancel):
            report(Progress("Reading titles and notes", done, total))


def _is_current(db: sqlite3.Connection) -> bool:
    if last := db.execute("SELECT state FROM text_index").fetchone():
        return bool(last[0] == state_of(db))
    return db.execute("SELECT 1 FROM tracks").fetchone() is None
