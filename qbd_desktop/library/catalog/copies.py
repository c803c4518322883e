"""Which tracks are copies of one piece of music, and which of them to use."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.library.catalog.catalog import CATALOG, Catalog, Rows
from qbd_desktop.library.store.database import Store
from qbd_desktop.runtime.memo import memo


class Copies(NamedTuple):
    """A value for each row of a catalog."""

    pieces: NDArray[np.int64]  # equal for copies, and 0 for a track that has not been heard
    ranks: NDArray[np.int64]  # the lowest is the best copy that is online
    has_copy: NDArray[np.bool_]

    def of(self, rows: Rows) -> NDArray[np.bool_]:
        """These rows and their copies."""
        found = np.zeros(len(self.pieces), bool)
        if self.has_copy[rows].any():
            found = np.isin(self.pieces, self.pieces[rows]) & self.has_copy
        found[rows] = True
        return found

    def shared(self, scores: NDArray[Any], among: NDArray[np.bool_]) -> NDArray[Any]:
        """Each copy gets the highest of their scores, so that none is listed without the best."""
        if not len(rows := np.flatnonzero(self.has_copy & among)):
            return scores
        highest, scores = np.zeros(self.pieces.max() + 1, scores.dtype), scores.copy()
        np.maximum.at(highest, self.pieces[rows], scores[rows])
        scores[rows] = highest[self.pieces[rows]]
        return scores


@memo(CATALOG)
def copies_of(store: Store, catalog: Catalog) -> Copies:
    """Files with the very same audio are always copies. Other encodings are, once found."""
    with store.reading() as db:
        found = np.array(db.execute("SELECT * FROM copies").fetchall(), np.int64).reshape(-1, 4)
    found = found[np.isin(found[:, 0], catalog.ids)]
    rows = catalog.rows_of(found[:, 0])
    holds = catalog.recording_ids[rows] == found[:, 1]
    # By recording, so that a twin which came later is in its group at once.
    piece_of = np.arange(catalog.recording_ids.max(initial=0) + 1)
    piece_of[found[holds, 1]] = found[holds, 2]
    pieces, ranks = piece_of[catalog.recording_ids], np.full(len(catalog), 1 << 30)
    ranks[rows[holds]] = found[holds, 3]
    has_copy = (np.bincount(pieces)[pieces] > 1) & (pieces > 0)
    return Copies(pieces, ranks + (catalog.offline.astype(np.int64) << 31), has_copy)


def without_duplicates(
    store: Store, catalog: Catalog, rows: Rows
) -> tuple[Rows, NDArray[np.int32]]:
    """Of the copies among `rows`, the best that is online, in the place of the first.

    Also, for each catalog row, how many others it stands for.
    """
    copies = copies_of(store, catalog)
    places = np.flatnonzero(copies.has_copy[rows])
    pieces = copies.pieces[doubled := rows[places]]
    _, firsts, sizes = np.unique(pieces, return_index=True, return_counts=True)
    best = doubled[np.lexsort((copies.ranks[doubled], pieces))[sizes.cumsum() - sizes]]
    rows, folded = rows.copy(), np.zeros(len(catalog), np.int32)
    rows[places[firsts]], folded[best] = best, sizes - 1
    return np.delete(rows, np.delete(places, firsts)), folded
