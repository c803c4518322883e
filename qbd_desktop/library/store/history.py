"""Writes `history`: stars, the log of plays, and what other programs knew.

`library/catalog/history.py` reads it. Each change by hand returns an `Edit`, for `take_back`.
"""

import json
import os
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from qbd_desktop.errors import QbdError
from qbd_desktop.library.store.batches import insert_many
from qbd_desktop.library.store.database import Store
from qbd_desktop.library.track import Track

MOST_STARS = 5
_PLACE = "file_id, start, recording_id"
_COLUMNS = f"id, {_PLACE}, stars, rating"  # of a rating
_AMONG = "id IN (SELECT value FROM json_each(?))"
Record = Sequence[Any]


class Edit(NamedTuple):
    added: Sequence[int] = ()  # ids
    removed: Sequence[Record] = ()  # whole ratings
    moved: Sequence[Record] = ()  # the place that a row had, then its id
    toggled: Sequence[int] = ()  # ids that were cleared from the log, or brought back


class Imported(NamedTuple):
    """What another program knows of a track. Times are Unix seconds."""

    track: Track
    stars: int | None = None  # from 1 to 5, or 0 if they were taken away
    plays: int = 0
    skips: int = 0
    last_played: float | None = None
    added: float | None = None


def set_stars(store: Store, rated: Iterable[tuple[Track, int]]) -> Edit:
    """0 stars means none, whatever an import or the tag says."""
    records = [(*_place(track), stars) for track, stars in rated]
    if not all(0 <= record[-1] <= MOST_STARS for record in records):
        raise QbdError(f"Stars go from 1 to {MOST_STARS}, or 0 for none.")
    with store.writing(tells_mirrors=False) as db:  # they watch this table's own stamps
        last = _last_id(db)
        insert = f"INSERT INTO history ({_PLACE}, stars, rating) VALUES (?, ?, ?, ?, {last})"
        db.executemany(insert, records)
        return Edit(_ids_after(db, last))


def undo_rating(store: Store) -> int:
    """Takes back the latest `set_stars`, and counts its tracks."""
    with store.writing() as db:
        return len(_remove(db, "rating = (SELECT max(rating) FROM history)"))


def log_listen(
    store: Store, track: Track, time: float, seconds: float, is_play: bool, credits: Sequence[str]
) -> None:
    """A play, or else a skip, that began at `time`."""
    insert = f"""INSERT INTO history ({_PLACE}, plays, skips, time, seconds, credits)
                 VALUES (?, ?, ?, ?, ?, ?, ?, ?)"""
    values = is_play, not is_play, int(time), seconds, json.dumps(credits)
    with store.writing(tells_mirrors=False) as db:
        db.execute(insert, (*_place(track), *values))


def clear_log(store: Store) -> Edit:
    """Stars and imported counts stay. What was cleared before goes for good."""
    with store.writing() as db:
        db.execute("DELETE FROM history WHERE cleared")
        return Edit(toggled=_toggle(db, "credits NOT NULL"))


def undo_clearing(store: Store) -> int:
    """Counts the plays and skips that are back."""
    with store.writing() as db:
        return len(_toggle(db, "cleared"))


def follow_typed_stars(db: sqlite3.Connection, file_id: int, batch_id: int, stars: int) -> None:
    """Stars that are written to a file also take the place of other ones in the library."""
    insert = f"""INSERT INTO history ({_PLACE}, stars, tag_batch)
        SELECT {_PLACE}, ?3, ?2 FROM tracks t WHERE file_id = ?1 AND ?3 != (
            SELECT stars FROM history WHERE stars NOT NULL
            AND (file_id = ?1 AND start = t.start OR recording_id = t.recording_id)
            ORDER BY file_id != ?1, source NOT NULL, id DESC)"""
    db.execute(insert, (file_id, batch_id, stars))


def drop_typed_stars(db: sqlite3.Connection, file_id: int, write_id: int) -> None:
    delete = """DELETE FROM history
        WHERE file_id = ? AND tag_batch = (SELECT batch_id FROM tag_writes WHERE id = ?)"""
    db.execute(delete, (file_id, write_id))


def add_imported(store: Store, source: str, found: Iterable[Imported]) -> None:
    """Its counts add to those of other sources, and the latest stars hold."""
    name = os.fsencode(source)
    insert = f"""INSERT INTO history ({_PLACE}, stars, plays, skips, time, added, source)
        VALUES (?, ?, ?, ?, ?, ?, CAST(? AS INTEGER), CAST(? AS INTEGER), ?)"""
    with store.writing() as db:
        insert_many(db, insert, ((*_place(track), *known, name) for track, *known in found))


def drop_imported(db: sqlite3.Connection, source: str) -> None:
    db.execute("DELETE FROM history WHERE source = ?", (os.fsencode(source),))


def move_rows(store: Store, tracks_by_id: Mapping[int, Track]) -> Edit:
    with store.writing() as db:
        places = [(*_place(track), row_id) for row_id, track in tracks_by_id.items()]
        return Edit(moved=_move(db, places))


def take_back(store: Store, edit: Edit) -> Edit:
    """Taking back the result makes the change again."""
    marks = ", ".join("?" * len(_COLUMNS.split()))
    with store.writing() as db:
        removed = _remove(db, _AMONG, json.dumps([*edit.added]))
        db.executemany(f"INSERT OR IGNORE INTO history ({_COLUMNS}) VALUES ({marks})", edit.removed)
        toggled = _toggle(db, _AMONG, json.dumps([*edit.toggled]))
        return Edit([record[0] for record in edit.removed], removed, _move(db, edit.moved), toggled)


def _place(track: Track) -> tuple[int, float, int | None]:
    return track.file_id, track.start, track.recording_id


def _last_id(db: sqlite3.Connection) -> int:
    query = "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'history'"
    return int(db.execute(query).fetchone()[0])


def _ids_after(db: sqlite3.Connection, last: int) -> list[int]:
    return list(range(last + 1, _last_id(db) + 1))


def _remove(db: sqlite3.Connection, which: str, *values: object) -> list[Record]:
    return db.execute(f"DELETE FROM history WHERE {which} RETURNING {_COLUMNS}", values).fetchall()


def _toggle(db: sqlite3.Connection, which: str, *values: object) -> list[int]:
    update = f"UPDATE history SET cleared = NOT cleared WHERE {which} RETURNING id"
    return [number for (number,) in db.execute(update, values)]


def _move(db: sqlite3.Connection, places: Sequence[Record]) -> list[Record]:
    ids = json.dumps([place[-1] for place in places])
    before = db.execute(f"SELECT {_PLACE}, id FROM history WHERE {_AMONG}", (ids,)).fetchall()
    db.executemany(f"UPDATE history SET ({_PLACE}) = (?, ?, ?) WHERE id = ?", places)
    return before
