"""Choosing the tracks that stand for a library."""

import numpy as np

from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.meaning.traits import Floats


def distinct_rows(catalog: Catalog, rows: Rows | None = None) -> Rows:
    """The heard ones, with one row for a recording that has several copies."""
    rows = np.flatnonzero(catalog.heard) if rows is None else rows[catalog.heard[rows]]
    return rows[np.sort(np.unique(catalog.recording_ids[rows], return_index=True)[1])]


def sample_of(rows: Rows, most: int) -> Rows:
    """The same each time."""
    return rows if len(rows) <= most else np.sort(np.random.default_rng(0).permutation(rows)[:most])


def best_of(rows: Rows, scores: Floats, most: int) -> Rows:
    """Those that score highest, still in ascending order. `scores` is indexed by row."""
    return rows if len(rows) <= most else np.sort(rows[np.argpartition(-scores[rows], most)[:most]])
