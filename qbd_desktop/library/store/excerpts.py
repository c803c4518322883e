"""Reading what the detectors found in each excerpt, for many recordings at once."""

import sqlite3
from collections import defaultdict
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.hearing.analysers import MUSICNN
from qbd_desktop.hearing.figures import DETECTORS
from qbd_desktop.library.store.results import EXCERPT_LEVELS


class StoredExcerpts(NamedTuple):
    """A row for each excerpt, recording after recording."""

    starts: NDArray[np.float32]  # seconds
    detectors: NDArray[np.float32]  # NaN for those that have not heard it
    counts: NDArray[np.intp]  # for each recording


def excerpts_of(db: sqlite3.Connection, recording_ids: list[int]) -> StoredExcerpts:
    query = """SELECT key, analyser, columns_id, starts, levels FROM json_each(?)
        CROSS JOIN excerpt_scores ON recording_id = value
        CROSS JOIN results USING (analyser) WHERE subject = value"""
    starts, alike = [b""] * len(recording_ids), defaultdict(list)
    for place, analyser, columns_id, *found in db.execute(query, (str(recording_ids),)):
        alike[columns_id].append((place, *found))
        if analyser == MUSICNN.name:
            starts[place] = found[0]
    counts = np.array([len(each) // 4 for each in starts], np.intp)
    detectors = np.full((len(DETECTORS), counts.sum()), np.nan, np.float32)
    for columns_id, results in alike.items():
        query = "SELECT detectors FROM result_columns WHERE id = ?"
        names = db.execute(query, (columns_id,)).fetchone()[0]
        blobs = (_at(starts[place], own, levels) for place, own, levels in results)
        levels = np.frombuffer(b"".join(blobs), np.uint8).reshape(-1, names.count(",") + 1).T
        has = np.isin(np.arange(len(counts)), [place for place, *_ in results])
        rows = slice(None) if has.all() else np.repeat(has, counts)
        for kept, column in _columns(names):
            detectors[column, rows] = EXCERPT_LEVELS.take(levels[kept])
    return StoredExcerpts(np.frombuffer(b"".join(starts), "<f4"), detectors.T, counts)


def _at(starts: bytes, own_starts: bytes, levels: bytes) -> bytes:
    """Another analyser or version may have chosen other excerpts, and then the nearest serve."""
    if starts == own_starts:
        return levels
    apart = np.abs(np.frombuffer(starts, "<f4")[:, None] - np.frombuffer(own_starts, "<f4"))
    own = np.frombuffer(levels, np.uint8).reshape(apart.shape[1], -1)
    return own[apart.argmin(axis=1)].tobytes()


@cache
def _columns(names: str) -> list[tuple[int, int]]:
    """By name, since an earlier version's result may have fewer columns, or others."""
    kept = enumerate(names.split(","))
    return [(place, DETECTORS.index(name)) for place, name in kept if name in DETECTORS]
