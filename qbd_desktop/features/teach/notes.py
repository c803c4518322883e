"""Notes that people type about tracks, and the other texts that the library has about them."""

import os
from collections.abc import Iterable

from qbd_desktop.errors import QbdError
from qbd_desktop.features.teach.side_notes import note_matcher
from qbd_desktop.library.library import Library
from qbd_desktop.library.names import displayable
from qbd_desktop.library.track import Track

MOST_NOTE_LETTERS = 100_000


def note_of(library: Library, recording_id: int) -> str:
    with library.store.reading() as db:
        query = "SELECT text FROM notes WHERE recording_id = ?"
        return str((db.execute(query, (int(recording_id),)).fetchone() or [""])[0])


def save_note(library: Library, recording_ids: Iterable[int], text: str) -> None:
    """Replace these recordings' notes; no text removes them. The next update learns from it."""
    if len(text) > MOST_NOTE_LETTERS:
        raise QbdError(f"A note can have at most {MOST_NOTE_LETTERS:,} characters.")
    ids = [(int(recording),) for recording in recording_ids]
    with library.store.writing() as db:
        db.executemany("DELETE FROM notes WHERE recording_id = ?", ids)
        if text := displayable(text).strip():
            insert = "INSERT OR IGNORE INTO notes (recording_id, text) VALUES (?, ?)"
            db.executemany(insert, ((*id_, text) for id_ in ids))


def put_notes(library: Library, notes: dict[int, str | None]) -> None:
    with library.store.writing():
        for recording, text in notes.items():
            save_note(library, [recording], text or "")


def texts_about(library: Library, track: Track) -> list[tuple[str, str]]:
    """Where each came from ("note", "caption", "playlist" or a file's name), and its text."""
    catalog, folder = library.catalog(), os.path.dirname(os.fsencode(track.path))
    texts = [("note", note_of(library, track.recording_id or 0))]
    with library.store.reading() as db:
        texts += db.execute(
            """SELECT kind, text FROM imported_texts t JOIN imports i ON i.id = import_id
               WHERE replaced_by IS NULL AND t.id IN (
                   SELECT text_id FROM subjects WHERE file_id = ? AND start = ?
                   UNION SELECT text_id FROM subjects WHERE recording_id = ?)""",
            (track.file_id, track.start, track.recording_id),
        )
        above = os.path.dirname(folder)
        query = "SELECT path FROM side_notes WHERE path BETWEEN ? AND ?"
        near = [path for (path,) in db.execute(query, (above, above + b"\xff"))]
        row = next(iter(catalog.rows_of([track.id])), None)
        for path in near:
            is_beside = os.path.dirname(path) in (folder, above)
            if is_beside and row in note_matcher(catalog).rows_for(path):
                found = db.execute("SELECT text FROM side_notes WHERE path = ?", (path,))
                texts.append(
                    (displayable(os.fsdecode(os.path.basename(path))), found.fetchone()[0])
                )
    return [(origin, text) for origin, text in texts if text]
