"""The folders that make up a library, and the user's decisions about missing and failed tracks."""

import os
import sqlite3
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from qbd_desktop.errors import QbdError
from qbd_desktop.library.names import displayable
from qbd_desktop.library.store import files, tracks
from qbd_desktop.library.store.database import Store
from qbd_desktop.library.store.files import INSIDE, span_of
from qbd_desktop.library.store.tag_journal import moved_writes, save_moved_writes

_SAVE = "REPLACE INTO folders (path, excluded) VALUES (?, ?)"


class Folder(NamedTuple):
    path: Path
    excluded: bool


def list_folders(store: Store) -> list[Folder]:
    with store.reading() as db:
        found = db.execute("SELECT path, excluded FROM folders ORDER BY path")
        return [Folder(Path(os.fsdecode(path)), bool(excluded)) for path, excluded in found]


def unreadable(store: Store) -> list[tuple[str, str]]:
    """The folders and CUE sheets that the last listing could not read, each with its reason."""
    with store.reading() as db:
        found = db.execute("SELECT path, reason FROM unreadable ORDER BY path")
        return [(os.fsdecode(path), reason) for path, reason in found]


def add_unreadable(db: sqlite3.Connection, reasons: dict[bytes, str], is_sheet: bool) -> None:
    records = [(path, reason, is_sheet) for path, reason in reasons.items()]
    db.executemany("REPLACE INTO unreadable (path, reason, sheet) VALUES (?, ?, ?)", records)


def forget_unreadable(db: sqlite3.Connection, paths: Iterable[bytes]) -> None:
    db.executemany("DELETE FROM unreadable WHERE path = ?", [(path,) for path in paths])


def add_folders(store: Store, paths: Iterable[Path]) -> None:
    known = list_folders(store)
    new = [
        path for path in (spelt(store, path) for path in paths) if Folder(path, False) not in known
    ]
    for path in new:
        _require_folder(path)
    with store.writing() as db:
        db.executemany(_SAVE, [(bytes(path), False) for path in new])


def exclude_folder(store: Store, path: Path) -> None:
    """Leave a folder out of scans, and take its tracks off the list."""
    path = spelt(store, path)
    if not any(not root.excluded and root.path in path.parents for root in list_folders(store)):
        raise QbdError(f"{path} is not inside any of the library's folders.")
    with store.writing() as db:
        db.execute(_SAVE, (bytes(path), True))
        _drop_uncovered(store, db, path)


def remove_folder(store: Store, path: Path) -> None:
    """Forget a folder or an exclusion. What was heard and taught is kept, should it come back."""
    path = spelt(store, path)
    with store.writing() as db:
        if not db.execute("DELETE FROM folders WHERE path = ?", (bytes(path),)).rowcount:
            raise QbdError(f"{path} is not one of the library's folders.")
        _drop_uncovered(store, db, path)


def move_folder(store: Store, old: Path, new: Path) -> None:
    """Point everything that was in `old` at `new`, with no listening."""
    old, new = spelt(store, old), spelt(store, new)
    _require_folder(new)
    if old == new:
        return
    written = list(moved_writes(store, old, new))
    with store.writing() as db:
        folders = [folder for folder in list_folders(store) if folder.path.is_relative_to(old)]
        listed = db.execute(f"SELECT path FROM files WHERE {INSIDE}", span_of(old)).fetchall()
        save_moved_writes(db, written)
        if not (folders or listed or written):
            raise QbdError(f"The library has nothing in {old}.")
        for path, excluded in folders:
            db.execute("DELETE FROM folders WHERE path = ?", (bytes(path),))
            moved = bytes(new / path.relative_to(old))
            db.execute(_SAVE, (moved, excluded))
        if not covers(list_folders(store), new):
            db.execute(_SAVE, (bytes(new), False))
        before, after = span_of(old)[0], span_of(new)[0]
        for (file,) in listed:
            files.move(db, file, after + file.removeprefix(before))
        # What could not move was already listed at its new place.
        _drop_uncovered(store, db, old)


def retry(store: Store, track_ids: Iterable[int]) -> None:
    with store.writing() as db:
        tracks.queue_failed(db, track_ids)


def forget_missing(store: Store, track_ids: Iterable[int]) -> int:
    """Take offline tracks off the list, and count their files. Other tracks are passed over."""
    query = """SELECT file_id FROM tracks JOIN files ON files.id = file_id
               WHERE tracks.id = ? AND presence = 'offline'"""
    with store.writing() as db:
        file_ids = {found for track_id in track_ids for (found,) in db.execute(query, (track_id,))}
        files.mark_removed(db, file_ids)
    return len(file_ids)


def spelt(store: Store, path: Path) -> Path:
    """As the library spells it: with the same accents and links, and on Windows the same case."""
    path = _with_known_accents(store, Path(os.path.abspath(path)))
    known = [folder.path for folder in list_folders(store)]
    if path in known:
        return known[known.index(path)]
    real = Path(os.path.realpath(path))
    for folder in known:
        if real.is_relative_to(top := os.path.realpath(folder)):
            return _with_known_accents(store, folder / real.relative_to(top))
    return path


def _with_known_accents(store: Store, path: Path) -> Path:
    """A dialog may give "ö" as one character where the disk lists it as two."""
    if str(path).isascii():
        return path
    query = "SELECT path FROM files WHERE presence != 'removed'"
    with store.reading() as db:
        known = {os.path.dirname(each) for (each,) in db.execute(query)}
    known.update(bytes(folder.path) for folder in list_folders(store))
    spellings = {displayable(name): name for name in map(os.fsdecode, sorted(known))}
    for top in (path, *path.parents):
        start = os.path.join(displayable(str(top)), "")
        if below := [name for key, name in spellings.items() if (key + os.sep).startswith(start)]:
            listed = Path(*Path(below[0]).parts[: len(top.parts)])
            is_another = top.exists() and listed.exists() and not top.samefile(listed)
            return path if is_another else listed / path.relative_to(top)
    return path


def _require_folder(path: Path) -> None:
    if not os.path.isdir(path):
        what = "is a file, not a folder" if os.path.exists(path) else "cannot be found"
        raise QbdError(f"{path} {what}.")


def covers(folders: list[Folder], path: Path) -> bool:
    """Whether scans reach a path. The nearest folder above it decides."""
    above = [folder for folder in folders if path.is_relative_to(folder.path)]
    return bool(above) and not max(above, key=lambda folder: len(folder.path.parts)).excluded


def _drop_uncovered(store: Store, db: sqlite3.Connection, folder: Path) -> None:
    folders = list_folders(store)
    by_parent: dict[bytes, list[int]] = {}
    for file_id, path in db.execute(f"SELECT id, path FROM files WHERE {INSIDE}", span_of(folder)):
        by_parent.setdefault(os.path.dirname(path), []).append(file_id)
    for parent, file_ids in by_parent.items():
        if not covers(folders, Path(os.fsdecode(parent))):
            files.mark_removed(db, file_ids)
    db.execute(
        f"DELETE FROM unreadable WHERE path = ? OR {INSIDE}", (bytes(folder), *span_of(folder))
    )
