"""Writes `files`: where each file is, and what was last seen of it. No row is ever deleted."""

import os
import sqlite3
from collections.abc import Iterable
from pathlib import Path

from qbd_desktop.disk import PLACEHOLDER

STALE = -1  # in place of the change time of a file that the next scan must read
STAMP = "size, modified, touched, sheets"
# With `span_of(folder)`: true for the paths inside that folder.
INSIDE = "(path >= ? AND path < ?)"


def span_of(folder: Path) -> tuple[bytes, bytes]:
    first = os.path.join(bytes(folder), b"")
    return first, first[:-1] + bytes([first[-1] + 1])


def file_row(db: sqlite3.Connection, path: bytes) -> int:
    """The id of a path, for the journal. A new row stays out of sight until a scan finds it."""
    insert = (
        f"INSERT OR IGNORE INTO files (path, presence, {STAMP}) VALUES (?, 'removed', -1, 0, 0, 0)"
    )
    db.execute(insert, (path,))
    return int(db.execute("SELECT id FROM files WHERE path = ?", (path,)).fetchone()[0])


def save(db: sqlite3.Connection, path: bytes, stamp: tuple[int, ...], presence: str) -> int:
    """Returns the file's id."""
    if known := db.execute("SELECT id FROM files WHERE path = ?", (path,)).fetchone():
        update = f"UPDATE files SET ({STAMP}, presence) = (?, ?, ?, ?, ?) WHERE id = ?"
        db.execute(update, (*stamp, presence, *known))
        return int(known[0])
    insert = f"INSERT INTO files (path, {STAMP}, presence) VALUES (?, ?, ?, ?, ?, ?)"
    return db.execute(insert, (path, *stamp, presence)).lastrowid or 0


def set_tags_version(db: sqlite3.Connection, path: bytes, version: int) -> None:
    db.execute("UPDATE files SET tags_version = ? WHERE path = ?", (version, path))


def set_fingerprint(db: sqlite3.Connection, file_id: int, fingerprint: str) -> None:
    db.execute("UPDATE files SET fingerprint = ? WHERE id = ?", (fingerprint, file_id))


def set_sample(db: sqlite3.Connection, path: bytes, sample: str) -> None:
    """Another sample makes the digest unknown."""
    db.execute(
        """UPDATE files SET sample = ?1, digest = NULL, digested = NULL
           WHERE path = ?2 AND sample IS NOT ?1""",
        (sample, path),
    )


def set_digest(
    db: sqlite3.Connection, file_id: int, sample: str, digest: str | None, state: str
) -> None:
    db.execute(
        """UPDATE files SET (sample, digest, digested) = (?1, ?2, ?3)
           WHERE id = ?4 AND digested IS NOT ?3""",
        (sample, digest, state, file_id),
    )


def mark_stale(db: sqlite3.Connection, path: bytes) -> None:
    """Makes the next scan read it."""
    db.execute("UPDATE files SET touched = ? WHERE path = ?", (STALE, path))


def mark_here(db: sqlite3.Connection, path: bytes) -> None:
    db.execute("UPDATE files SET presence = 'here' WHERE path = ?", (path,))


def mark_missing(db: sqlite3.Connection, paths: Iterable[bytes]) -> None:
    update = f"""UPDATE files SET presence = 'offline',
        touched = iif(touched = {PLACEHOLDER}, {STALE}, touched) WHERE path = ?"""
    db.executemany(update, ((path,) for path in paths))


def mark_removed(db: sqlite3.Connection, file_ids: Iterable[int]) -> None:
    """Their tracks leave the list."""
    update = "UPDATE files SET presence = 'removed' WHERE id = ?"
    db.executemany(update, [(file_id,) for file_id in file_ids])


def move(db: sqlite3.Connection, old: bytes, new: bytes) -> bool:
    """False if another row has the new path."""
    return bool(
        db.execute("UPDATE OR IGNORE files SET path = ? WHERE path = ?", (new, old)).rowcount
    )


def take_place(db: sqlite3.Connection, file_id: int, twin_id: int) -> None:
    """A missing file turns out to be its new twin, and gets that one's path and stamp."""
    place = db.execute(f"SELECT path, {STAMP} FROM files WHERE id = ?", (twin_id,)).fetchone()
    # Emptied rather than deleted, in case the undo history already points at it.
    db.execute("UPDATE files SET presence = 'removed', path = id WHERE id = ?", (twin_id,))
    update = f"UPDATE files SET (path, {STAMP}, presence) = (?, ?, ?, ?, ?, 'here') WHERE id = ?"
    db.execute(update, (*place, file_id))
