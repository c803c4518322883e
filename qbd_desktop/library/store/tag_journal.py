"""Writes the tables of the undo journal. `features/tag/journal.py` says when."""

import json
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from qbd_desktop.library.store.database import Store
from qbd_desktop.library.store.files import INSIDE, file_row, span_of

SAME_FILE = "(path, seen) = (SELECT path, seen FROM tag_writes WHERE id = ?)"
_INTEND = """INSERT INTO tag_intents (temporary, file_id, batch_id, undoes, follows, edit)
    VALUES (?, ?, ?, ?, ?, ?)"""
_WRITES = """SELECT made, files.path, w.id, undone, w.fingerprint, edit, w.path, seen
    FROM tag_writes w JOIN tag_batches b ON b.id = batch_id JOIN files ON files.id = file_id
    ORDER BY w.id"""
_INTENTS = """SELECT made, path, undoes, follows, temporary, edit FROM tag_intents
    LEFT JOIN tag_batches b ON b.id = batch_id JOIN files ON files.id = file_id"""


class Intent(NamedTuple):
    temporary: Path
    file_id: int
    batch_id: int | None = None  # for a write
    undoes: int | None = None  # for an undo
    follows: int | None = None  # any earlier write to the same file


def begin_batch(store: Store) -> int:
    with store.writing() as db:
        insert = "INSERT INTO tag_batches (made) VALUES (?) RETURNING id"
        return int(db.execute(insert, (time.time(),)).fetchone()[0])


def intend(store: Store, intent: Intent) -> None:
    with store.writing() as db:
        db.execute(_INTEND, (bytes(intent.temporary), *intent[1:], None))


def note_edit(store: Store, intent: Intent, edit: str | None) -> None:
    with store.writing() as db:
        update = "UPDATE tag_intents SET edit = ? WHERE temporary = ?"
        db.execute(update, (edit, bytes(intent.temporary)))


def record_write(
    db: sqlite3.Connection, intent: Intent, path: Path, seen: str, edit: str | None
) -> None:
    place = bytes(path), seen, intent.file_id
    db.execute(
        f"UPDATE tag_writes SET (path, seen, file_id) = (?, ?, ?) WHERE {SAME_FILE}",
        (*place, intent.undoes or intent.follows),
    )
    if intent.undoes is not None:
        db.execute("UPDATE tag_writes SET undone = 1 WHERE id = ?", (intent.undoes,))
    elif intent.batch_id is not None and edit is not None:
        db.execute(
            """INSERT INTO tag_writes (batch_id, edit, path, seen, file_id, fingerprint)
               SELECT ?1, ?2, ?3, ?4, id, coalesce(fingerprint, json_extract(?2, '$.fingerprint'))
               FROM files WHERE id = ?5""",
            (intent.batch_id, edit, *place),
        )


def has_intents(store: Store) -> bool:
    """Whether a write is under way, or was cut short."""
    with store.reading() as db:
        return db.execute("SELECT 1 FROM tag_intents").fetchone() is not None


def forget_intent(db: sqlite3.Connection, intent: Intent) -> None:
    db.execute("DELETE FROM tag_intents WHERE temporary = ?", (bytes(intent.temporary),))


def moved_writes(store: Store, old: Path, new: Path) -> Iterator[tuple[bytes, str, int]]:
    """Undo must go to the new place, even if the very file that was written stays behind."""
    with store.reading() as db:
        query = f"SELECT id, path, seen FROM tag_writes WHERE {INSIDE}"
        written = db.execute(query, span_of(old)).fetchall()
    for write_id, path, seen in written:
        path = span_of(new)[0] + path.removeprefix(span_of(old)[0])
        stamp, inode = json.loads(seen)[:2], [0, 0]
        with suppress(OSError):
            if stamp == [(status := os.stat(path)).st_size, status.st_mtime_ns]:
                inode = [status.st_dev, status.st_ino]
        yield path, json.dumps(stamp + inode), write_id


def save_moved_writes(db: sqlite3.Connection, moved: Iterable[tuple[bytes, str, int]]) -> None:
    db.executemany("UPDATE tag_writes SET (path, seen) = (?, ?) WHERE id = ?", moved)


def carry_journal(source: sqlite3.Connection, db: sqlite3.Connection) -> None:
    """The music files are not restored, so their journal must stay as it is now."""
    writes, intents = source.execute(_WRITES).fetchall(), source.execute(_INTENTS).fetchall()
    db.execute("DELETE FROM tag_intents")
    batch_ids, write_ids = {}, {}
    for made in sorted({made for made, *_ in writes + intents if made}):
        db.execute("INSERT OR IGNORE INTO tag_batches (made) VALUES (?)", (made,))
        found = db.execute("SELECT id FROM tag_batches WHERE made = ?", (made,))
        (batch_ids[made],) = found.fetchone()
        db.execute("DELETE FROM tag_writes WHERE batch_id = ?", (batch_ids[made],))
    for made, listed_at, old_id, *write in writes:
        write_ids[old_id] = db.execute(
            """INSERT INTO tag_writes (batch_id, file_id, undone, fingerprint, edit, path, seen)
               VALUES (?, ?, ?, ?, ?, ?, ?)""",
            (batch_ids[made], file_row(db, listed_at), *write),
        ).lastrowid
    for made, path, undoes, follows, temporary, edit in intents:
        ids = file_row(db, path), batch_ids.get(made), write_ids.get(undoes)
        db.execute(_INTEND, (temporary, *ids, write_ids.get(follows), edit))
