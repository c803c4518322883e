"""Writes `tracks`, with each one's tags in `track_fields` and its names in `track_text`."""

import sqlite3
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.library.names import text_match
from qbd_desktop.library.store.files import INSIDE, span_of
from qbd_desktop.library.store.lyrics import save_own
from qbd_desktop.tags.lyrics import Lyrics

_COLUMNS = """title, artist, album, album_artist, genre, release,
    year, disc, number, side, compilation, duration"""


class TrackEntry(NamedTuple):
    start: float
    end: float | None
    names: tuple[str, ...]  # title, artist, album, album artist, genre, release ID
    numbers: tuple[int | None, ...]  # year, disc, track, side, compilation
    duration: float | None
    folded: tuple[str, ...]  # for the text index
    fields: str
    lyrics: Lyrics | None = None


def spans_of(db: sqlite3.Connection, file_id: int) -> dict[tuple[float, float | None], int]:
    """A file's track ids, by start and end."""
    found = db.execute('SELECT start, "end", id FROM tracks WHERE file_id = ?', (file_id,))
    return {(start, end): track_id for start, end, track_id in found}


def save(
    db: sqlite3.Connection, file_id: int, track_id: int | None, entry: TrackEntry, same_audio: bool
) -> None:
    """With no `track_id`, it is a new track."""
    values = (*entry.names, *entry.numbers, entry.duration)
    marks = ", ".join("?" * len(values))
    if track_id is None:
        insert = f'INSERT INTO tracks ({_COLUMNS}, file_id, start, "end") VALUES ({marks}, ?, ?, ?)'
        track_id = db.execute(insert, (*values, file_id, entry.start, entry.end)).lastrowid
    else:
        # It keeps its figures while it waits to have its audio checked.
        again = "" if same_audio else ", problem = NULL, turn = coalesce(turn, 1)"
        update = f"UPDATE tracks SET ({_COLUMNS}) = ({marks}){again} WHERE id = ?"
        db.execute(update, (*values, track_id))
        db.execute("DELETE FROM track_text WHERE rowid = ?", (track_id,))
    db.execute(
        """INSERT INTO track_fields (track_id, fields) VALUES (?, ?)
           ON CONFLICT DO UPDATE SET fields = excluded.fields""",
        (track_id, entry.fields),
    )
    db.execute(
        """INSERT INTO track_text (rowid, title, artist, album, genre, credits, file)
           VALUES (?, ?, ?, ?, ?, ?, ?)""",
        (track_id, *entry.folded),
    )
    save_own(db, track_id or 0, entry.lyrics)


def delete(db: sqlite3.Connection, track_ids: Iterable[int]) -> None:
    db.executemany("DELETE FROM tracks WHERE id = ?", [(track_id,) for track_id in track_ids])


def move(db: sqlite3.Connection, old_file_id: int, new_file_id: int) -> None:
    """In place of the tracks that the new file had."""
    db.execute("DELETE FROM tracks WHERE file_id = ?", (new_file_id,))
    db.execute("UPDATE tracks SET file_id = ? WHERE file_id = ?", (new_file_id, old_file_id))


def end_turn(
    db: sqlite3.Connection, track_id: int, recording_id: int | None, problem: str | None = None
) -> None:
    """It has been listened to: it holds a recording, or else has a problem."""
    update = "UPDATE tracks SET recording_id = ?, problem = ?, turn = NULL WHERE id = ?"
    db.execute(update, (recording_id, problem, track_id))


def queue_again(db: sqlite3.Connection, file_id: int) -> None:
    """For a file whose audio may have changed."""
    db.execute("UPDATE tracks SET turn = coalesce(turn, 1) WHERE file_id = ?", (file_id,))


def queue_first(db: sqlite3.Connection, folder: Path) -> int:
    return db.execute(
        f"""UPDATE tracks SET turn = (SELECT max(turn) + 1 FROM tracks WHERE turn IS NOT NULL)
            WHERE turn IS NOT NULL AND file_id IN (SELECT id FROM files WHERE {INSIDE})""",
        span_of(folder),
    ).rowcount


def queue_failed(db: sqlite3.Connection, track_ids: Iterable[int]) -> None:
    update = "UPDATE tracks SET problem = NULL, turn = 0 WHERE id = ? AND problem IS NOT NULL"
    db.executemany(update, [(track_id,) for track_id in track_ids])


def tracks_named(
    db: sqlite3.Connection,
    phrase: str,
    columns: Sequence[str] = ("title", "artist", "album", "credits"),
    prefix: bool = False,
) -> NDArray[np.int64]:
    """Ids of the tracks that have these words, in this order, in one of the columns (title,
    artist, album, genre, credits, file). With `prefix` the last word may be unfinished."""
    match = text_match(phrase, columns, prefix)
    query = "SELECT group_concat(rowid) FROM track_text WHERE track_text MATCH ?"
    # As one string: a Python row for each of 100,000 matches would take ten times as long.
    (ids,) = db.execute(query, (match,)).fetchone()
    return np.fromstring(ids or "", np.int64, sep=",")
