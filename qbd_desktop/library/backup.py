"""Copying the library to one file, and putting such a copy back."""

import re
import sqlite3
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any

from qbd_desktop.errors import QbdError
from qbd_desktop.features.tag.journal import sole_writer
from qbd_desktop.library.store import APPLICATION_ID, FILE_NAME, DamagedLibrary, Store
from qbd_desktop.library.turns import turn_at
from qbd_desktop.textfiles import saving

SUFFIX = ".qbdbackup"
_SCAN_WAIT_SECONDS = 5
_CHANGES = "SELECT track_id, revision FROM track_changes"
_JOURNAL = """SELECT made, path, undone, w.fingerprint, edit FROM tag_writes w
    JOIN tag_batches b ON b.id = batch_id JOIN files ON files.id = file_id ORDER BY made, w.id"""


def back_up(store: Store, target: Path) -> None:
    """One consistent file, even while another process is writing."""
    if target.exists() and target.samefile(store.path):
        raise QbdError(f"{target} is the library itself. Choose another name.")
    with saving(target) as draft:
        try:
            with store.reading() as db, closing(sqlite3.connect(draft)) as copy:
                db.backup(copy)
                copy.execute("PRAGMA journal_mode = DELETE")
        except DamagedLibrary:
            raise
        except QbdError as error:
            raise QbdError(
                f"Cannot write {target}. Check its folder and the free space."
            ) from error


def restore(folder: Path, backup: Path) -> Path | None:
    """Make the library in `folder` what the backup holds. Returns where the old one is kept."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".restoring-", dir=folder) as scratch:
        restored = _checked_copy(backup, Path(scratch))
        try:
            return _put_in_place(restored, folder)
        finally:
            restored.close()


def _checked_copy(backup: Path, scratch: Path) -> Store:
    if not backup.is_file():
        raise QbdError(f"There is no backup at {backup}.")
    # SQLite refuses a host name, so a Windows share must be spelt file:////server/share.
    uri = re.sub("^file://(?!/)", "file:////", backup.absolute().as_uri())
    try:
        with (
            closing(sqlite3.connect(f"{uri}?mode=ro", uri=True)) as source,
            closing(sqlite3.connect(scratch / FILE_NAME)) as copy,
        ):
            if source.execute("PRAGMA application_id").fetchone() != (APPLICATION_ID,):
                raise QbdError(f"{backup} is not a backup of a QBD library.")
            source.backup(copy)
            if copy.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise sqlite3.DatabaseError("it is damaged")
            copy.execute("PRAGMA journal_mode = WAL")
    except sqlite3.DatabaseError as error:
        raise QbdError(f"Cannot restore {backup}: {error}. Nothing was changed.") from error
    try:
        return Store(scratch)
    except QbdError as error:
        raise QbdError(str(error).replace(str(scratch / FILE_NAME), str(backup))) from error


def _put_in_place(restored: Store, folder: Path) -> Path | None:
    existed = (folder / FILE_NAME).exists()
    kept = _free_name(folder)
    try:
        _replace_contents(Store(folder), restored, kept if existed else None)
    except DamagedLibrary:
        for ending in ("", "-wal", "-shm"):
            if (part := folder / f"{FILE_NAME}{ending}").exists():
                part.replace(f"{kept}{ending}")
        _replace_contents(Store(folder), restored, None)
    return kept if existed else None


def _free_name(folder: Path) -> Path:
    name = time.strftime("before-restore-%Y-%m-%d")
    names = (folder / f"{name}-{number}{SUFFIX}" for number in range(1, 10**6))
    return next(path for path in names if not path.exists())


def _replace_contents(store: Store, restored: Store, keep_at: Path | None) -> None:
    with closing(store), sole_writer(store), _no_scan(store.path.parent):
        if keep_at:
            back_up(store, keep_at)
        with store.reading() as db:
            journal = db.execute(_JOURNAL).fetchall()
            seen = db.execute(_CHANGES).fetchall()
        with restored.writing() as db:
            _carry_journal(db, journal)
            _announce_every_track(db, seen)
        # Through SQLite and not by renaming, so that it is atomic and open windows see it.
        with restored.reading() as source, closing(sqlite3.connect(store.path)) as target:
            source.backup(target)


@contextmanager
def _no_scan(folder: Path) -> Iterator[None]:
    """A scan under way would file what it hears under the wrong tracks of the restored library."""
    deadline, never = time.monotonic() + _SCAN_WAIT_SECONDS, threading.Event()

    def waiting(_: object) -> None:
        if time.monotonic() > deadline:
            raise QbdError("A scan is running. Pause it, or let it finish, and then restore.")

    with turn_at("listing", folder, waiting, never), turn_at("listening", folder, waiting, never):
        yield


def _carry_journal(db: sqlite3.Connection, journal: list[tuple[Any, ...]]) -> None:
    """The music files are not restored, so their journal must stay as it is now."""
    db.execute("DELETE FROM tag_intents")
    for made, writes in groupby(journal, key=lambda write: write[0]):
        db.execute("INSERT OR IGNORE INTO tag_batches (made) VALUES (?)", (made,))
        (batch_id,) = db.execute("SELECT id FROM tag_batches WHERE made = ?", (made,)).fetchone()
        db.execute("DELETE FROM tag_writes WHERE batch_id = ?", (batch_id,))
        for _, path, *write in writes:
            db.execute(
                """INSERT OR IGNORE INTO files (path, presence, size, modified, touched, sheets)
                   VALUES (?, 'offline', -1, 0, 0, 0)""",
                (path,),
            )
            db.execute(
                """INSERT INTO tag_writes (undone, fingerprint, edit, batch_id, file_id)
                   SELECT ?, ?, ?, ?, id FROM files WHERE path = ?""",
                (*write, batch_id, path),
            )


def _announce_every_track(db: sqlite3.Connection, seen: list[tuple[int, int]]) -> None:
    """Make every track of either library a newer change than any open window has seen."""
    changes = dict(seen), dict(db.execute(_CHANGES))
    latest = max(max(revisions.values(), default=0) for revisions in changes)
    track_ids = changes[0].keys() | changes[1].keys()
    db.executemany("REPLACE INTO track_changes VALUES (?, ?)", enumerate(track_ids, latest + 1))
