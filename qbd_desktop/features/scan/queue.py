"""The tracks that wait to be listened to, and what is recorded when one has been."""

import os
import sqlite3
import threading
from pathlib import Path
from typing import NamedTuple

from qbd_desktop.hearing.figures import ANALYSIS_VERSION, Figures
from qbd_desktop.library.figures import recording_for, save_figures, span_fingerprint
from qbd_desktop.library.folders import INSIDE, span_of
from qbd_desktop.library.store import Store

_WAITING = "tracks JOIN files ON files.id = file_id WHERE turn IS NOT NULL AND presence = 'here'"


class Job(NamedTuple):
    track_id: int
    file_id: int
    raw_path: bytes
    touched: int
    start: float
    end: float | None

    @property
    def path(self) -> Path:
        return Path(os.fsdecode(self.raw_path))


class Queue:
    """The order lives in the store, so it survives a restart and can be changed from outside."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._taken: set[int] = set()
        self._lock = threading.Lock()

    def add_outdated(self) -> None:
        """Queue what another version of the analysis heard."""
        outdated = "SELECT recording_id FROM figures WHERE version < ?1 OR version > ?1"
        with self._store.writing() as db:
            db.execute(
                f"""UPDATE tracks SET turn = 0
                    WHERE recording_id IN ({outdated}) AND turn IS NULL AND problem IS NULL""",
                (ANALYSIS_VERSION,),
            )

    def __len__(self) -> int:
        with self._store.reading() as db:
            return int(db.execute(f"SELECT count(*) FROM {_WAITING}").fetchone()[0])

    def take(self) -> Job | None:
        query = f"""SELECT tracks.id, file_id, path, touched, start, "end" FROM {_WAITING}
                    ORDER BY turn DESC, tracks.id LIMIT ?"""
        with self._lock, self._store.reading() as db:
            for job in map(Job._make, db.execute(query, (len(self._taken) + 1,)).fetchall()):
                if job.track_id not in self._taken:
                    self._taken.add(job.track_id)
                    return job
        return None

    def release(self, job: Job) -> None:
        with self._lock:
            self._taken.discard(job.track_id)

    def heard(self, job: Job, file_fingerprint: str, figures: Figures | None) -> None:
        """`figures` is None for a recording that was heard before."""
        with self._store.writing() as db:
            recording_id = recording_for(db, span_fingerprint(file_fingerprint, job.start, job.end))
            if figures:
                save_figures(db, recording_id, figures)
            if _still_stands(db, job):
                db.execute(
                    "UPDATE tracks SET recording_id = ?, problem = NULL, turn = NULL WHERE id = ?",
                    (recording_id, job.track_id),
                )
                _identify(db, job, file_fingerprint)

    def failed(self, job: Job, reason: str, file_fingerprint: str | None, may_pass: bool) -> None:
        """Trouble that `may_pass`, such as a dropped connection, gets another try next scan."""
        with self._store.writing() as db:
            if _still_stands(db, job):
                db.execute(
                    "UPDATE tracks SET recording_id = NULL, problem = ?, turn = NULL WHERE id = ?",
                    (reason, job.track_id),
                )
                if may_pass:
                    db.execute("UPDATE files SET touched = -1 WHERE id = ?", (job.file_id,))
                elif file_fingerprint:
                    _identify(db, job, file_fingerprint)

    def vanished(self, job: Job) -> None:
        with self._store.writing() as db:
            if _still_stands(db, job):
                db.execute("UPDATE files SET presence = 'offline' WHERE id = ?", (job.file_id,))


def _still_stands(db: sqlite3.Connection, job: Job) -> bool:
    """False if a listing changed the file while it was being listened to."""
    query = "SELECT path, touched FROM tracks JOIN files ON files.id = file_id WHERE tracks.id = ?"
    return bool(db.execute(query, (job.track_id,)).fetchone() == (job.raw_path, job.touched))


def _identify(db: sqlite3.Connection, job: Job, fingerprint: str) -> None:
    """A new file with the audio of a missing one is that file, moved: it gets the old row."""
    query = "SELECT fingerprint, size, modified, touched, sheets FROM files WHERE id = ?"
    known, *stamp = db.execute(query, (job.file_id,)).fetchone()
    old_id = None if known else _missing_twin(db, fingerprint, stamp[0])
    if old_id is not None:
        db.execute("DELETE FROM tracks WHERE file_id = ?", (old_id,))
        db.execute("UPDATE tracks SET file_id = ? WHERE file_id = ?", (old_id, job.file_id))
        # Emptied rather than deleted, in case the undo history already points at it.
        db.execute("UPDATE files SET presence = 'removed', path = id WHERE id = ?", (job.file_id,))
        db.execute(
            """UPDATE files SET (path, size, modified, touched, sheets) = (?, ?, ?, ?, ?),
               presence = 'here' WHERE id = ?""",
            (job.raw_path, *stamp, old_id),
        )
    elif known != fingerprint:
        db.execute("UPDATE files SET fingerprint = ? WHERE id = ?", (fingerprint, job.file_id))


def _missing_twin(db: sqlite3.Connection, fingerprint: str, size: int) -> int | None:
    query = "SELECT id, path, size FROM files WHERE presence != 'here' AND fingerprint = ?"
    for file_id, path, old_size in db.execute(f"{query} ORDER BY size != ?", (fingerprint, size)):
        # While its whole drive is away, a twin with other tags is more likely a second copy.
        if old_size == size or not _is_unplugged(db, path):
            return int(file_id)
    return None


def _is_unplugged(db: sqlite3.Connection, path: bytes) -> bool:
    for (root,) in db.execute("SELECT path FROM folders WHERE NOT excluded").fetchall():
        first, last = span_of(Path(os.fsdecode(root)))
        query = f"SELECT 1 FROM files WHERE {INSIDE} AND presence = 'here'"
        if first <= path < last and not db.execute(query, (first, last)).fetchone():
            return True
    return False
