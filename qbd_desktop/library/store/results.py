"""What each analyser found, or why it found nothing, as the store keeps it."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.hearing.analysers import ANALYSERS, NO_VERSION, Analyser, Result

# SQL over `files`, which differs after any change to a file's bytes.
FILE_STATE = "size || ' ' || modified || ' ' || touched"
# Excerpt scores take a byte each. Most are tiny, so the byte holds their cube root.
EXCERPT_LEVELS = ((np.arange(256) / 255) ** 3).astype(np.float32)


class ResultKey(NamedTuple):
    """What a result is about: a recording, or a file in one FILE_STATE."""

    id: int
    state: str = ""


class Outcome(NamedTuple):
    version: int | None  # of the analyser that made `data`; None if it has never succeeded
    data: Any
    problem: str | None  # why the latest try failed


def subject_sql(analyser: Analyser) -> tuple[str, str]:
    """A track's Subject, as SQL over `tracks` joined with `files`."""
    return ("tracks.file_id", FILE_STATE) if analyser.needs == "file" else ("recording_id", "''")


def is_due(db: sqlite3.Connection, analyser: Analyser, subject: ResultKey) -> bool:
    query = "SELECT 1 FROM results WHERE (subject, state, analyser, tried) = (?, ?, ?, ?)"
    return not db.execute(query, (*subject, analyser.name, analyser.version)).fetchone()


def save_outcome(
    db: sqlite3.Connection, analyser: Analyser, subject: ResultKey, outcome: Result | str
) -> None:
    """A result replaces the last one. A problem leaves the last one in service."""
    which = subject.id, analyser.name
    if isinstance(outcome, str):
        stale = "DELETE FROM results WHERE subject = ? AND analyser = ? AND state != ?"
        db.execute(stale, (*which, subject.state))
        db.execute(
            """INSERT INTO results (subject, analyser, state, tried, problem) VALUES (?, ?, ?, ?, ?)
               ON CONFLICT DO UPDATE SET tried = excluded.tried, problem = excluded.problem""",
            (*which, subject.state, analyser.version, outcome),
        )
        return
    columns = _columns_id(db, analyser)
    measures = np.array([outcome.measures[name] for name in analyser.measures], "<f4").tobytes()
    detectors, vector = (p.astype("<f2").tobytes() for p in (outcome.detectors, outcome.vector))
    data = None if outcome.data is None else json.dumps(outcome.data)
    db.execute(
        """REPLACE INTO results (subject, analyser, state, tried, version,
               columns_id, detectors, measures, vector, data)
           VALUES (?1, ?2, ?3, ?4, ?4, ?5, ?6, ?7, ?8, ?9)""",
        (*which, subject.state, analyser.version, columns, detectors, measures, vector, data),
    )
    db.execute("DELETE FROM excerpt_scores WHERE recording_id = ? AND analyser = ?", which)
    if len(outcome.excerpt_starts):
        starts = outcome.excerpt_starts.astype("<f4").tobytes()
        levels = np.rint(np.cbrt(outcome.excerpt_detectors) * 255).astype(np.uint8).tobytes()
        db.execute(
            """INSERT INTO excerpt_scores (recording_id, analyser, starts, levels)
               VALUES (?, ?, ?, ?)""",
            (*which, starts, levels),
        )


def forget_first_listen(db: sqlite3.Connection, recording_id: int) -> None:
    found = "DELETE FROM results WHERE subject = ? AND version = ? RETURNING subject, analyser"
    db.executemany(
        "DELETE FROM excerpt_scores WHERE recording_id = ? AND analyser = ?",
        db.execute(found, (recording_id, NO_VERSION)).fetchall(),
    )


def retry_failed(db: sqlite3.Connection, analyser: Analyser, track_ids: str) -> None:
    """`track_ids` is a JSON list."""
    db.execute(
        f"""UPDATE results SET tried = 0 WHERE analyser = ? AND problem IS NOT NULL
            AND subject IN (SELECT {subject_sql(analyser)[0]} FROM tracks
                WHERE id IN (SELECT value FROM json_each(?)))""",
        (analyser.name, track_ids),
    )


def make_due(db: sqlite3.Connection, analyser: Analyser, subject_ids: Iterable[int]) -> None:
    """Their results are served until the new ones are in."""
    update = "UPDATE results SET tried = 0 WHERE subject = ? AND analyser = ?"
    db.executemany(update, [(subject_id, analyser.name) for subject_id in subject_ids])


@contextmanager
def keeping_results(db: sqlite3.Connection, file_id: int) -> Iterator[None]:
    """Around a change to a file's row that left its audio as it was."""
    state = f"SELECT {FILE_STATE} FROM files WHERE id = ?1"
    (before,) = db.execute(state, (file_id,)).fetchone()
    yield
    update = f"UPDATE results SET state = ({state}) WHERE subject = ?1 AND state = ?2"
    db.execute(update, (file_id, before))


def outcomes_of(
    db: sqlite3.Connection, analyser: Analyser, track_ids: Iterable[int]
) -> dict[int, Outcome]:
    """By track id, for those of the tracks that the analyser has tried."""
    query = f"""SELECT tracks.id, version, data, results.problem
        FROM json_each(?) CROSS JOIN tracks ON tracks.id = value JOIN files ON files.id = file_id
        JOIN results ON analyser = ? AND (subject, state) = ({", ".join(subject_sql(analyser))})"""
    found = db.execute(query, (json.dumps(list(map(int, track_ids))), analyser.name))
    return {
        track_id: Outcome(version, json.loads(data or "null"), problem)
        for track_id, version, data, problem in found
    }


def problems_of(db: sqlite3.Connection, analyser: Analyser) -> dict[int, str]:
    """By track id."""
    subject, state = subject_sql(analyser)
    query = f"""SELECT tracks.id, results.problem FROM results
        CROSS JOIN tracks ON subject = {subject} JOIN files ON files.id = file_id
        WHERE analyser = ? AND results.problem IS NOT NULL AND state = {state}"""
    return dict(db.execute(query, (analyser.name,)))


def vectors_of(
    db: sqlite3.Connection, analyser: str, recording_ids: NDArray[np.int64]
) -> NDArray[np.float16]:
    """A row for each recording: zeros where there is no vector of today's size."""
    vectors = np.zeros((len(recording_ids), ANALYSERS[analyser].vector_size), np.float16)
    query = """SELECT key, vector FROM json_each(?) CROSS JOIN results
               ON subject = value AND analyser = ? WHERE length(vector) = ?"""
    asked = str(recording_ids.tolist()), analyser, 2 * vectors.shape[1]
    found = db.execute(query, asked)
    while batch := found.fetchmany(1024):
        rows, blobs = zip(*batch, strict=True)
        vectors[list(rows)] = np.frombuffer(b"".join(blobs), "<f2").reshape(len(rows), -1)
    return vectors


def _columns_id(db: sqlite3.Connection, analyser: Analyser) -> int:
    names = ",".join(analyser.detectors), ",".join(analyser.measures)
    db.execute("INSERT OR IGNORE INTO result_columns (detectors, measures) VALUES (?, ?)", names)
    query = "SELECT id FROM result_columns WHERE detectors = ? AND measures = ?"
    return int(db.execute(query, names).fetchone()[0])
