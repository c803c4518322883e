"""How a recording's figures are kept in the store."""

import sqlite3
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.hearing.figures import (
    ANALYSIS_VERSION,
    DETECTORS,
    DIRECTION_SIZE,
    EMBEDDING_SIZE,
    MEASURES,
    TIMBRE_SIZE,
    Figures,
    FullSounds,
    Sounds,
)
from qbd_desktop.meaning.similarity import directions_of

SUMMARY = np.dtype(
    [
        ("detectors", "<f2", len(DETECTORS)),
        ("measures", "<f4", len(MEASURES)),
        ("directions", "<f4", DIRECTION_SIZE),
    ]
)
UNHEARD = np.array([(0, np.nan, 0)], SUMMARY).tobytes()
# Excerpt scores take a byte each. Most are tiny, so the byte holds their cube root.
_LEVELS = ((np.arange(256) / 255) ** 3).astype(np.float32)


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
    query = """SELECT 1 FROM recordings JOIN figures ON recording_id = id
               WHERE fingerprint = ? AND version = ?"""
    return db.execute(query, (fingerprint, ANALYSIS_VERSION)).fetchone() is not None


def save_figures(db: sqlite3.Connection, recording_id: int, figures: Figures) -> None:
    db.execute(
        "INSERT OR REPLACE INTO figures VALUES (?, ?, ?, ?)",
        (recording_id, ANALYSIS_VERSION, figures.duration, summary_of(figures)),
    )
    halves = (part.astype("<f2").tobytes() for part in (figures.embedding, figures.timbre))
    db.execute("INSERT OR REPLACE INTO embeddings VALUES (?, ?, ?)", (recording_id, *halves))
    levels = np.rint(np.cbrt(figures.excerpt_detectors) * 255).astype(np.uint8)
    db.execute(
        "INSERT OR REPLACE INTO excerpts VALUES (?, ?, ?)",
        (recording_id, figures.excerpt_starts.astype("<f4").tobytes(), levels.tobytes()),
    )


def summary_of(figures: Figures) -> bytes:
    parts = figures.detectors, figures.measures, directions_of(figures.embedding)
    return np.array([parts], SUMMARY).tobytes()


def sounds_from(summaries: Iterable[bytes]) -> Sounds:
    table = np.frombuffer(b"".join(summaries), SUMMARY)
    return Sounds(table["detectors"], table["measures"], table["directions"])


def with_embeddings(
    db: sqlite3.Connection, sounds: Sounds, recording_ids: NDArray[np.int64]
) -> FullSounds:
    embedding = np.zeros((len(sounds), EMBEDDING_SIZE), np.float16)
    timbre = np.zeros((len(sounds), TIMBRE_SIZE), np.float16)
    query = """SELECT key, embedding, timbre
               FROM json_each(?) JOIN embeddings ON recording_id = value"""
    for row, *parts in db.execute(query, (str(recording_ids.tolist()),)):
        embedding[row], timbre[row] = (np.frombuffer(part, "<f2") for part in parts)
    return FullSounds(**vars(sounds), embedding=embedding, timbre=timbre)


def load_excerpts(
    db: sqlite3.Connection, recording_id: int
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Where each excerpt starts, and its detector scores."""
    query = "SELECT starts, detectors FROM excerpts WHERE recording_id = ?"
    starts, levels = db.execute(query, (recording_id,)).fetchone() or (b"", b"")
    scores = _LEVELS[np.frombuffer(levels, np.uint8)]
    return np.frombuffer(starts, "<f4"), scores.reshape(-1, len(DETECTORS))
