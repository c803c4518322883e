"""Moving spare copies to the system's trash and back, with a journal that outlives a crash.

What people made goes to the keeper before the file moves, in the transaction that notes the
move. So wherever the program dies, nothing hangs on a file that has gone.
"""

import json
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, NoReturn

from qbd_desktop.errors import QbdError
from qbd_desktop.features.scan.listing import relist
from qbd_desktop.features.upkeep import system_trash
from qbd_desktop.features.upkeep.groups import regroup
from qbd_desktop.features.upkeep.spares import Spare, refusal_after_reading, spares_in
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.catalog.handover import hand_over_history
from qbd_desktop.library.library import Library
from qbd_desktop.library.store import files, history, imports, playlists, recordings, tracks
from qbd_desktop.library.store.database import Store
from qbd_desktop.runtime.children import Child
from qbd_desktop.runtime.locks import turn_at
from qbd_desktop.runtime.pools import check
from qbd_desktop.runtime.progress import Progress, Report, unwatched

_ABOUT_PAIRS = {"keepers", "not_copies"}
_ABOUT_MOMENTS = {"edited_sections", "edited_markers", "chosen_details"}
_IN_STEP_SECONDS = 0.1


class Outcome(NamedTuple):
    path: str
    refusal: str = ""  # empty if the file was moved
    batch: int = 0
    in_trash: str | None = None


class _Entry(NamedTuple):
    id: int
    path: Path
    stamp: list[int]  # size, modification time and inode, which a move leaves as they are
    recording_id: int
    handed: str
    in_trash: Path | None


def trash(
    library: Library,
    wanted: list[Spare],
    report: Report = unwatched,
    cancel: threading.Event | None = None,
) -> Iterator[Outcome]:
    """Moves those that are still spare, beside the same keeper."""
    store, cancel = library.store, cancel or threading.Event()
    with _turn(store, report, cancel), Child() as child:
        with store.reading() as db:
            query = "SELECT coalesce(max(seq), 0) + 1 FROM sqlite_sequence WHERE name = 'trashed'"
            (batch,) = db.execute(query).fetchone()
        catalog = library.catalog()
        spares = spares_in(regroup(store, catalog))
        still = {_verdict(spare): spare for spare in spares}
        for done, asked in enumerate(wanted):
            check(cancel)
            report(Progress("Moving copies to the trash", done, len(wanted)))
            if not (spare := still.get(_verdict(asked))):
                yield Outcome(asked.path, "Its copies have changed since the preview.")
            elif refusal := refusal_after_reading(store, spare, asked.own_tags, child, cancel):
                yield Outcome(spare.path, refusal)
            else:
                yield _move(store, catalog, spare, batch)


def put_back(
    store: Store,
    batch: int | None,
    report: Report = unwatched,
    cancel: threading.Event | None = None,
) -> Iterator[Outcome]:
    """The files return, with what went to their keepers. None is the latest batch."""
    with _turn(store, report, cancel or threading.Event()):
        entries = _entries(store, "batch = coalesce(?, (SELECT max(batch) FROM trashed))", batch)
        for done, entry in enumerate(entries):
            check(cancel)
            report(Progress("Putting copies back", done, len(entries)))
            try:
                _put_back(store, entry)
                yield Outcome(str(entry.path))
            except OSError as error:
                yield Outcome(str(entry.path), f"It cannot be put back: {error.strerror}.")
            except QbdError as error:
                yield Outcome(str(entry.path), str(error))


def can_put_back(store: Store) -> bool:
    """Whether the trash still has some of the latest batch."""
    entries = _entries(store, "batch = (SELECT max(batch) FROM trashed)")
    return any(entry.in_trash and _is_at(entry.in_trash, entry) for entry in entries)


def recover(store: Store, report: Report, cancel: threading.Event) -> None:
    """Settles a move that a crash cut short."""
    if _entries(store, "in_trash IS NULL"):
        with _turn(store, report, cancel):
            pass


@contextmanager
def _turn(store: Store, report: Report, cancel: threading.Event) -> Iterator[None]:
    """No tags are written meanwhile, and no scan takes a file that goes for one that is missing."""
    folder = store.path.parent
    with turn_at("tagging", folder, report, cancel), turn_at("listing", folder, report, cancel):
        for entry in _entries(store, "in_trash IS NULL"):
            if _is_at(entry.path, entry):
                _take_back(store, entry)
            elif (place := _find(entry)) or os.path.isdir(entry.path.parent):
                _finish(store, entry, place)
        yield


def _verdict(spare: Spare) -> tuple[int, int, bool]:
    return spare.copy.track.id, spare.keeper.track.id, spare.is_tied


def _move(store: Store, catalog: Catalog, spare: Spare, batch: int) -> Outcome:
    try:
        entry = _hand_over(store, catalog, spare, batch)
    except OSError as error:
        return Outcome(spare.path, f"It cannot be read: {error.strerror}.")
    try:
        place = system_trash.move_to_trash(entry.path) or _find(entry)
    except QbdError as error:
        _take_back(store, entry)
        return Outcome(spare.path, str(error))
    if place and not _can_open(spare.keeper.track.path):  # two mounts can hide that they are one
        _put_back(store, entry._replace(in_trash=place))
        return Outcome(spare.path, "The keeper went away when it was moved, so it was put back.")
    _finish(store, entry, place)
    if not place:
        raise QbdError(f"{spare.path} has gone, but not to a known trash. No more were moved.")
    return Outcome(spare.path, "", batch, str(place))


def _hand_over(store: Store, catalog: Catalog, spare: Spare, batch: int) -> _Entry:
    own, keeper, status = spare.copy.track, spare.keeper.track, os.stat(spare.path)
    shift = spare.copy.offset - spare.keeper.offset
    longer = (own.duration or 0) - (keeper.duration or 0)
    is_in_step = max(abs(shift), abs(longer)) < _IN_STEP_SECONDS
    left = _ABOUT_PAIRS if is_in_step else _ABOUT_PAIRS | _ABOUT_MOMENTS
    (own_row,), (keeper_row,) = (catalog.rows_of([each.id]).tolist() for each in (own, keeper))
    stamp = [status.st_size, status.st_mtime_ns, status.st_ino]
    old_id, heir = spare.copy.recording, spare.keeper.recording
    with store.writing() as db:
        handed = {
            "attached": recordings.hand_over(db, old_id, heir, left),
            "playlists": playlists.hand_over(db, own, keeper),
            "texts": imports.hand_over(db, own, keeper),
            "history": hand_over_history(store, catalog, {own_row: keeper_row}),
        }
        insert = """INSERT INTO trashed (batch, path, stamp, recording, handed)
                    VALUES (?, ?, ?, ?, ?)"""
        values = os.fsencode(own.path), json.dumps(stamp), own.recording_id, json.dumps(handed)
        return _entries(store, "id = ?", db.execute(insert, (batch, *values)).lastrowid)[0]


def _finish(store: Store, entry: _Entry, place: Path | None) -> None:
    with store.writing() as db:
        update = "UPDATE trashed SET in_trash = ? WHERE id = ?"
        db.execute(update, (bytes(place) if place else b"", entry.id))
        if not os.path.lexists(entry.path):
            files.mark_removed(db, [files.file_row(db, bytes(entry.path))])


def _take_back(store: Store, entry: _Entry) -> None:
    handed = json.loads(entry.handed)
    with store.writing() as db:
        recordings.take_back(db, handed["attached"])
        playlists.take_back(db, handed["playlists"])
        imports.take_back(db, handed["texts"])
        history.take_back(store, history.Edit(*handed["history"]))
        db.execute("DELETE FROM trashed WHERE id = ?", (entry.id,))


def _put_back(store: Store, entry: _Entry) -> None:
    if not _is_back(store, entry):  # as by the system's own Restore
        if not (place := _find(entry)):
            _give_up(store, entry)
        system_trash.put_back(place, entry.path)
    with store.writing() as db:
        _take_back(store, entry)
        file_id = files.file_row(db, bytes(entry.path))
        if not tracks.spans_of(db, file_id):
            files.mark_here(db, bytes(entry.path))
            files.mark_stale(db, bytes(entry.path))  # which keeps its check
            relist(store, [entry.path])
            if track_id := tracks.spans_of(db, file_id).get((0, None)):
                tracks.end_turn(db, track_id, entry.recording_id)


def _is_back(store: Store, entry: _Entry) -> bool:
    query = """SELECT 1 FROM tracks JOIN files ON files.id = file_id
               WHERE path = ? AND recording_id = ? AND presence = 'here'"""
    with store.reading() as db:
        is_listed = db.execute(query, (bytes(entry.path), entry.recording_id)).fetchone()
    return _is_at(entry.path, entry) or bool(is_listed and not _find(entry))


def _give_up(store: Store, entry: _Entry) -> NoReturn:
    """If it has gone for good, the keeper keeps all, and the batch before can be put back."""
    if entry.in_trash:
        with suppress(FileNotFoundError):
            entry.in_trash.lstat()  # a trash that may not be read is not an empty one
    # An album's folder may have been cleared away since its files went.
    if not any(path and os.path.isdir(path.parent) for path in (entry.path, entry.in_trash)):
        raise QbdError("Its drive is not connected.")
    with store.writing() as db:
        db.execute("DELETE FROM trashed WHERE id = ?", (entry.id,))
    raise QbdError("It is no longer in the trash.")


def _find(entry: _Entry) -> Path | None:
    if entry.in_trash:
        return entry.in_trash if _is_at(entry.in_trash, entry) else None
    found = system_trash.files_in_trash(entry.path)
    return next((place for place in found if _is_at(place, entry, by_inode=True)), None)


def _is_at(path: Path, entry: _Entry, by_inode: bool = False) -> bool:
    """An inode number is seldom asked for, since on FAT it lasts only until the next mount."""
    with suppress(OSError):
        status = path.lstat()
        is_alike = [status.st_size, status.st_mtime_ns] == entry.stamp[:2]
        return is_alike and (not by_inode or status.st_ino == entry.stamp[2])
    return False


def _can_open(path: str) -> bool:
    """Opening asks a share's server, where `stat` may answer from memory."""
    with suppress(OSError), open(path, "rb"):
        return True
    return False


def _entries(store: Store, which: str, *values: object) -> list[_Entry]:
    """The latest first."""
    query = f"""SELECT id, path, stamp, recording, handed, in_trash FROM trashed
                WHERE {which} ORDER BY id DESC"""
    with store.reading() as db:
        found = db.execute(query, values).fetchall()
    return [
        _Entry(
            id, _path(path), json.loads(stamp), recording, handed, _path(place) if place else None
        )
        for id, path, stamp, recording, handed, place in found
    ]


def _path(stored: bytes) -> Path:
    return Path(os.fsdecode(stored))
