"""Each heard recording's summary: all analysers' columns in one blob, so a catalog loads fast.

Summaries are made from the results alone. When the columns or reference.npz change, they are made
again without listening.
"""

import sqlite3
import zlib
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.bundled import RESOURCES
from qbd_desktop.hearing.analysers import FIRST_LISTEN, MUSICNN, SHAPE, TRANSCRIPT, Analyser, Result
from qbd_desktop.hearing.figures import (
    DETECTORS,
    DIRECTION_SIZE,
    MEASURES,
    Figures,
    FullSounds,
    Sounds,
)
from qbd_desktop.library.store.database import Store
from qbd_desktop.library.store.excerpts import excerpts_of
from qbd_desktop.library.store.lyrics import save_transcript
from qbd_desktop.library.store.results import (
    ResultKey,
    forget_first_listen,
    save_outcome,
    vectors_of,
)
from qbd_desktop.library.store.shapes import save_shape
from qbd_desktop.meaning.courses import COURSE_SIZE, courses_of
from qbd_desktop.meaning.similarity import directions_of

SUMMARY = np.dtype(
    [
        ("detectors", "<f2", len(DETECTORS)),
        ("measures", "<f4", len(MEASURES)),
        ("directions", "<f4", DIRECTION_SIZE),
        ("courses", "i1", COURSE_SIZE),
    ]
)
UNHEARD = np.array([(0, np.nan, 0, 0)], SUMMARY).tobytes()
_NAMED = {"detectors": DETECTORS, "measures": MEASURES}
_REPACK = "UPDATE figures SET summary = ? WHERE recording_id = ?"
_BATCH = 1024


def recording_for(db: sqlite3.Connection, fingerprint: str) -> int:
    """The id of a recording, made if it is new."""
    known = db.execute("SELECT id FROM recordings WHERE fingerprint = ?", (fingerprint,)).fetchone()
    new = "INSERT INTO recordings (fingerprint) VALUES (?) RETURNING id"
    return int((known or db.execute(new, (fingerprint,)).fetchone())[0])


def span_fingerprint(file_fingerprint: str, start: float, end: float | None) -> str:
    if start == 0 and end is None:
        return file_fingerprint
    return f"{file_fingerprint}@{start:.2f}-{end or 0:.2f}"


def is_heard(db: sqlite3.Connection, fingerprint: str) -> bool:
    query = "SELECT 1 FROM recordings JOIN figures ON recording_id = id WHERE fingerprint = ?"
    return db.execute(query, (fingerprint,)).fetchone() is not None


def save_outcomes(
    db: sqlite3.Connection,
    recording_id: int,
    duration: float | None,
    outcomes: Mapping[Analyser, Result | str],
) -> None:
    """Keep them, and bring the summary up to date. The duration comes with musicnn's result."""
    if isinstance(outcomes.get(MUSICNN), Result):
        forget_first_listen(db, recording_id)
        db.execute(
            """UPDATE figures SET is_provisional = 0, duration = ?
               WHERE recording_id = ? AND is_provisional""",
            (duration, recording_id),
        )
    for analyser, outcome in outcomes.items():
        if analyser == TRANSCRIPT and isinstance(outcome, Result):
            save_transcript(db, recording_id, outcome)
            outcome = Result()
        elif analyser.name == SHAPE.name and isinstance(outcome, Result) and outcome.data:
            save_shape(db, recording_id, outcome.data)
            outcome = Result()
        save_outcome(db, analyser, ResultKey(recording_id), outcome)
    if any(each.detectors or each.measures for each in outcomes):
        _follow_layout(db)
        (summary,) = _summaries(db, np.array([recording_id]))
        if not db.execute(_REPACK, (summary, recording_id)).rowcount:
            db.execute(
                """INSERT INTO figures (recording_id, duration, summary, is_provisional)
                   VALUES (?, ?, ?, ?)""",
                (recording_id, duration, summary, FIRST_LISTEN[0] in outcomes),
            )


def save_edition(db: sqlite3.Connection, edition: str) -> None:
    """That of the analysers for which whatever is outdated has been queued."""
    db.execute("UPDATE hearing_stamps SET edition = ?", (edition,))


def keep_summaries_current(store: Store) -> None:
    with store.reading() as db:
        if _has_layout(db):
            return
    with store.writing() as db:
        _follow_layout(db)


@cache
def layout() -> int:
    """Differs whenever the same results would give another summary."""
    columns = ",".join([*DETECTORS, *MEASURES, str(SUMMARY.descr)]).encode()
    return zlib.crc32(columns + (RESOURCES / "reference.npz").read_bytes())


def _has_layout(db: sqlite3.Connection) -> bool:
    return bool(db.execute("SELECT layout = ? FROM hearing_stamps", (layout(),)).fetchone()[0])


def _follow_layout(db: sqlite3.Connection) -> None:
    if _has_layout(db):
        return
    every = np.array([found for (found,) in db.execute("SELECT recording_id FROM figures")])
    for first in range(0, len(every), _BATCH):
        ids = every[first : first + _BATCH]
        db.executemany(_REPACK, zip(_summaries(db, ids), ids.tolist(), strict=True))
    db.execute("UPDATE hearing_stamps SET layout = ?", (layout(),))


def _summaries(db: sqlite3.Connection, recording_ids: NDArray[np.int64]) -> list[bytes]:
    table = np.zeros(len(recording_ids), SUMMARY)
    table["detectors"] = table["measures"] = np.nan
    embeddings = vectors_of(db, MUSICNN.name, recording_ids)
    table["directions"] = directions_of(embeddings.astype(np.float32))
    excerpts = excerpts_of(db, recording_ids.tolist())
    table["courses"] = courses_of(excerpts.detectors, excerpts.counts)
    query = """SELECT columns_id, key, detectors, measures FROM json_each(?) CROSS JOIN results
               ON subject = value WHERE state = '' AND columns_id IS NOT NULL"""
    alike: dict[int, list[list[bytes]]] = {}
    for columns_id, *found in db.execute(query, (str(recording_ids.tolist()),)):
        alike.setdefault(columns_id, []).append(found)
    for columns_id, results in alike.items():
        rows, *kept = zip(*results, strict=True)
        query = "SELECT detectors, measures FROM result_columns WHERE id = ?"
        names = db.execute(query, (columns_id,)).fetchone()
        for (part, columns), own, blobs in zip(_NAMED.items(), names, kept, strict=True):
            if not own:
                continue
            values = np.frombuffer(b"".join(blobs), table[part].dtype).reshape(len(rows), -1)
            _copy_columns(values, own, table[part], rows, columns)
    return [row.tobytes() for row in table]


def summary_of(figures: Figures) -> bytes:
    (course,) = courses_of(figures.excerpt_detectors, np.array([len(figures.excerpt_starts)]))
    parts = figures.detectors, figures.measures, directions_of(figures.embedding), course
    return np.array([parts], SUMMARY).tobytes()


def sounds_from(summaries: Iterable[bytes]) -> Sounds:
    table = np.frombuffer(b"".join(summaries), SUMMARY)
    return Sounds(*(table[name] for name in SUMMARY.names or ()))


def with_embeddings(
    db: sqlite3.Connection, sounds: Sounds, recording_ids: NDArray[np.int64]
) -> FullSounds:
    embedding, timbre = (vectors_of(db, name, recording_ids) for name in (MUSICNN.name, "texture"))
    return FullSounds(**vars(sounds), embedding=embedding, timbre=timbre)


def _copy_columns(
    kept: NDArray[Any], names: str, table: NDArray[Any], rows: Any, columns: tuple[str, ...]
) -> None:
    """By name, since an earlier version's result may have fewer columns, or others."""
    column_of = dict(zip(columns, count(), strict=False))
    places = {at: column_of[name] for at, name in enumerate(names.split(",")) if name in column_of}
    table[np.ix_(rows, list(places.values()))] = kept[:, list(places)]
