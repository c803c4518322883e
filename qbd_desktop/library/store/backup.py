"""Copying the library to one file, and putting such a copy back."""

import re
import shutil
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path

from qbd_desktop.disk import Kind, saving
from qbd_desktop.errors import QbdError
from qbd_desktop.library.store.database import (
    APPLICATION_ID,
    FILE_NAME,
    DamagedLibrary,
    Store,
    upgrade,
)
from qbd_desktop.library.store.tag_journal import carry_journal
from qbd_desktop.runtime.locks import turn_at

SUFFIX = ".qbdbackup"
_WAIT_SECONDS = 5
_CHANGES = "SELECT track_id, revision FROM track_changes"
_BUSY = {
    "tagging": "Tags are being written. Stop that, or let it finish, and then restore.",
    # A scan under way would file what it hears under the wrong tracks of the restored library.
    "listing": "A scan is running. Pause it, or let it finish, and then restore.",
}
_BUSY["listening"] = _BUSY["listing"]


def back_up(store: Store, target: Path) -> None:
    """One consistent file, even while another process is writing."""
    if target.exists() and target.samefile(store.path):
        raise QbdError(f"{target} is the library itself. Choose another name.")
    with saving(target, Kind.BACKUP) as draft:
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


def restore(folder: Path, backup: Path, in_use: Store | None = None) -> Path | None:
    """Make the library in `folder` what the backup holds. Returns where the old one is kept.

    `in_use` is this process's open store, which goes on working afterwards.
    """
    folder.mkdir(parents=True, exist_ok=True)
    # A database with no name is one that the system deletes, even if this process is killed.
    with closing(sqlite3.connect("")) as restored:
        _load(backup, restored)
        with _all_turns(folder), in_use.disconnected() if in_use else nullcontext():
            for abandoned in folder.glob(".restoring-*"):  # by release 0.1
                shutil.rmtree(abandoned, ignore_errors=True)
            return _put_in_place(restored, folder)


def _load(backup: Path, copy: sqlite3.Connection) -> None:
    if not backup.is_file():
        raise QbdError(f"There is no backup at {backup}.")
    # SQLite refuses a host name, so a Windows share must be spelt file:////server/share.
    uri = re.sub("^file://(?!/)", "file:////", backup.absolute().as_uri())
    try:
        with closing(sqlite3.connect(f"{uri}?mode=ro", uri=True)) as source:
            if source.execute("PRAGMA application_id").fetchone() != (APPLICATION_ID,):
                raise QbdError(f"{backup} is not a backup of a QBD library.")
            source.backup(copy)
        if copy.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise sqlite3.DatabaseError("it is damaged")
        copy.execute("PRAGMA foreign_keys = ON")
        with copy:
            copy.execute("BEGIN")
            upgrade(copy, backup)
    except sqlite3.DatabaseError as error:
        raise QbdError(f"Cannot restore {backup}: {error}. Nothing was changed.") from error


def _put_in_place(restored: sqlite3.Connection, folder: Path) -> Path | None:
    kept = _free_name(folder) if (folder / FILE_NAME).exists() else None
    try:
        _replace_contents(folder, restored, kept)
    except DamagedLibrary:
        for ending in ("", "-wal", "-shm"):
            try:
                with suppress(FileNotFoundError):
                    (folder / f"{FILE_NAME}{ending}").replace(f"{kept}{ending}")
            except PermissionError as error:
                raise QbdError("Close QBD's other windows and commands, then restore.") from error
        _replace_contents(folder, restored, None)
    return kept


def _free_name(folder: Path) -> Path:
    name = time.strftime("before-restore-%Y-%m-%d")
    names = (folder / f"{name}-{number}{SUFFIX}" for number in range(1, 10**6))
    return next(path for path in names if not path.exists())


def _replace_contents(folder: Path, restored: sqlite3.Connection, keep_at: Path | None) -> None:
    with closing(Store(folder)) as store:
        # The journal first, so that it outlives damage elsewhere in the library.
        with store.reading() as db, restored:
            carry_journal(db, restored)
        with store.reading() as db, restored:
            _announce_every_track(restored, db.execute(_CHANGES).fetchall())
        if keep_at:
            back_up(store, keep_at)
        # Through SQLite and not by renaming, so that it is atomic and other processes see it.
        with store.reading(), closing(sqlite3.connect(store.path)) as target:
            restored.backup(target)


@contextmanager
def _all_turns(folder: Path) -> Iterator[None]:
    deadline = time.monotonic() + _WAIT_SECONDS

    def waiting(message: str, _: object) -> None:
        if time.monotonic() > deadline:
            raise QbdError(message)

    with ExitStack() as turns:
        for stage, message in _BUSY.items():
            turns.enter_context(
                turn_at(stage, folder, partial(waiting, message), threading.Event())
            )
        yield


def _announce_every_track(db: sqlite3.Connection, seen: list[tuple[int, int]]) -> None:
    """Make every track of either library a newer change than any open window has seen."""
    changes = dict(seen), dict(db.execute(_CHANGES))
    latest = max(max(revisions.values(), default=0) for revisions in changes)
    track_ids = changes[0].keys() | changes[1].keys()
    announce = "REPLACE INTO track_changes (revision, track_id) VALUES (?, ?)"
    db.executemany(announce, enumerate(track_ids, latest + 1))
    # A new track must not take the id of one that was just announced as gone.
    db.execute("DELETE FROM sqlite_sequence WHERE name = 'tracks'")
    insert = "INSERT INTO sqlite_sequence (name, seq) VALUES ('tracks', ?)"
    db.execute(insert, (max(track_ids, default=0),))
