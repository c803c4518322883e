"""Writes imported captions and playlist names, and which tracks they are about."""

import sqlite3
from collections.abc import Iterable, Mapping, Sequence

from qbd_desktop.library.track import Track


def save_import(
    db: sqlite3.Connection, path: bytes, kind: str, texts: Mapping[str, Iterable[Track]]
) -> None:
    """In place of an earlier import of that file."""
    delete_import(db, path)
    import_id = db.execute("INSERT INTO imports (kind, path) VALUES (?, ?)", (kind, path)).lastrowid
    for text, tracks in texts.items():
        insert = "INSERT INTO imported_texts (import_id, text) VALUES (?, ?)"
        text_id = db.execute(insert, (import_id, text)).lastrowid
        db.executemany(
            "INSERT INTO subjects (text_id, file_id, start, recording_id) VALUES (?, ?, ?, ?)",
            ((text_id, track.file_id, track.start, track.recording_id) for track in tracks),
        )


def delete_import(db: sqlite3.Connection, path: bytes) -> None:
    db.execute("DELETE FROM imports WHERE path = ?", (path,))


def spread_over_spans(db: sqlite3.Connection, recording_id: int) -> None:
    """Texts about a whole file come to be about each track that is marked in it."""
    db.execute(
        """REPLACE INTO subjects (text_id, file_id, start) SELECT text_id, file_id, t.start
           FROM subjects s JOIN tracks t USING (file_id)
           WHERE s.recording_id = ? AND (t.start > 0 OR t."end" NOT NULL)""",
        (recording_id,),
    )


def hand_over(db: sqlite3.Connection, old: Track, heir: Track) -> list[Sequence[float]]:
    """Texts about one track come to be about another too."""
    insert = """INSERT OR IGNORE INTO subjects (text_id, file_id, start, recording_id)
        SELECT text_id, ?1, ?2, ?3 FROM subjects
        WHERE iif(recording_id IS NULL, file_id = ?5, recording_id = ?4 AND ?4 != ?3)
        RETURNING text_id, file_id, start"""
    values = heir.file_id, heir.start, heir.recording_id, old.recording_id, old.file_id
    return db.execute(insert, values).fetchall()


def take_back(db: sqlite3.Connection, added: Iterable[Sequence[float]]) -> None:
    db.executemany("DELETE FROM subjects WHERE (text_id, file_id, start) = (?, ?, ?)", added)
