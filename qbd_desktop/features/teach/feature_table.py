"""Every recording's features: kept in the store, since a large library takes seconds to map."""

import itertools
import sqlite3
import threading

import numpy as np

from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.store.database import Store
from qbd_desktop.meaning.learning.features import METHOD, FeatureMap
from qbd_desktop.meaning.vectors import ByteTable, quantised

GROWTH = 1.25  # a library that has grown by this much gets a new map
_RUN = 1024  # recordings in one row of the store
_BLOCK = 8192
_SERIALS = itertools.count()


class FeatureTable:
    """Features by recording id. Row 0, for tracks that are not heard, stays zero."""

    def __init__(self, feature_map: FeatureMap, fitted_to: int) -> None:
        self.map, self.fitted_to = feature_map, fitted_to
        self._values = np.zeros((1, feature_map.size), np.int8)
        self._known = np.zeros(1, bool)
        self._stored = self._known.copy()
        self._lock = threading.Lock()
        self.serial = next(_SERIALS)

    @classmethod
    def fit(cls, store: Store, catalog: Catalog) -> "FeatureTable":
        rows = np.flatnonzero(catalog.heard)
        rows = rows[np.unique(catalog.recording_ids[rows], return_index=True)[1]]
        sample = np.random.default_rng(0).permutation(rows)[:_BLOCK]
        return cls(FeatureMap.fit(catalog.full_sounds(store, sample)), len(rows))

    @classmethod
    def load(cls, db: sqlite3.Connection) -> "FeatureTable | None":
        query = "SELECT arrays, fitted_to FROM feature_map WHERE method = ?"
        if not (stored := db.execute(query, (METHOD,)).fetchone()):
            return None
        table = cls(FeatureMap.from_bytes(stored[0]), stored[1])
        (last,) = db.execute("SELECT coalesce(max(id), 0) FROM recordings").fetchone()
        table._make_room(last + _RUN)
        for first, blob in db.execute("SELECT first_recording_id, features FROM features"):
            run = np.frombuffer(blob, np.int8).reshape(-1, table.map.size)
            table._values[first : first + len(run)] = run
            table._known[first : first + len(run)] = run.any(axis=1)
        table._stored = table._known.copy()
        return table

    def is_outgrown(self, catalog: Catalog) -> bool:
        """Whether the library has changed enough to deserve a new map."""
        heard = len(np.unique(catalog.recording_ids[catalog.heard]))
        ever = max(int(self._known.sum()), heard)
        return ever > GROWTH * self.fitted_to or heard < self.fitted_to / 2

    def by_recording(self, store: Store, catalog: Catalog) -> ByteTable:
        """With a row for every recording in the catalog."""
        ids = catalog.recording_ids
        last = int(ids.max(initial=0))
        with self._lock:
            self._make_room(last)
            missing = np.flatnonzero(catalog.heard & ~self._known[ids])
            for start in range(0, len(missing), _BLOCK):
                rows = missing[start : start + _BLOCK]
                sounds = catalog.full_sounds(store, rows)
                self._values[ids[rows]] = quantised(self.map(sounds), self.map.step)
                self._known[ids[rows]] = True
            return ByteTable(self._values[: last + 1], self.map.step)

    def save_map(self, db: sqlite3.Connection) -> None:
        db.execute("DELETE FROM feature_map")
        db.execute("DELETE FROM features")
        record = METHOD, self.fitted_to, self.map.to_bytes()
        db.execute("INSERT INTO feature_map (method, fitted_to, arrays) VALUES (?, ?, ?)", record)

    def save_new_features(self, db: sqlite3.Connection) -> None:
        end = int(np.flatnonzero(self._known).max(initial=0)) + 1
        for first in np.unique(np.flatnonzero(self._known & ~self._stored) // _RUN * _RUN).tolist():
            insert = "REPLACE INTO features (first_recording_id, features) VALUES (?, ?)"
            db.execute(insert, (first, self._values[first : min(first + _RUN, end)].tobytes()))
        self._stored = self._known.copy()

    def _make_room(self, last: int) -> None:
        if last >= (size := len(self._known)):
            # Spare rows cost no memory until they are written.
            values = np.zeros((last + last // 4 + 1, self.map.size), np.int8)
            values[:size] = self._values
            self._values = values
            self._known = np.pad(self._known, (0, len(values) - size))
            self._stored = np.pad(self._stored, (0, len(values) - size))
