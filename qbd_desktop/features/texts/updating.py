"""Keeps the texts' vectors in step with the library."""

import threading

from qbd_desktop.features.teach.stored_words import state_of
from qbd_desktop.library.library import Library
from qbd_desktop.runtime.children import Child, ChildOnly
from qbd_desktop.runtime.locks import turn_at
from qbd_desktop.runtime.progress import Progress, Report, unwatched

_ENCODE = ChildOnly("qbd_desktop.features.texts.encoding:encode_texts")


def update_text_vectors(
    library: Library, report: Report, cancel: threading.Event, child: Child | None
) -> None:
    """The child is started only if a track or a text has changed. Without one, the work is done
    in this process."""
    with library.store.reading() as db:
        last = db.execute("SELECT state FROM text_index").fetchone()
        if last == (state_of(db),) or not (last or db.execute("SELECT 1 FROM tracks").fetchone()):
            return
    if library.models.missing(("text_encoder", "tokenizer")):
        return
    with turn_at("texts", library.folder, report, cancel):
        steps = child.stream(_ENCODE, library, cancel=cancel) if child else _ENCODE(library)
        for done, total in steps:
            report(Progress("Reading titles and notes", done, total))


def follow_edits(library: Library, report: Report) -> None:
    """For a command that changed a note or a tag. The first, long reading is left to a scan."""
    if _is_indexed(library):
        update_text_vectors(library, report, threading.Event(), None)


def follow_edits_in_child(library: Library, cancel: threading.Event) -> None:
    """The same for the window."""
    if _is_indexed(library):
        with Child() as child:
            update_text_vectors(library, unwatched, cancel, child)


def _is_indexed(library: Library) -> bool:
    with library.store.reading() as db:
        return db.execute("SELECT 1 FROM text_index").fetchone() is not None
