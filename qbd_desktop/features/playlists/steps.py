"""The step from one track to the next: how far apart they sound, and whether a DJ can mix them."""

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.formatting import count
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.catalog.estimates import is_sure
from qbd_desktop.library.catalog.fields import numbers_of
from qbd_desktop.library.store.database import Store
from qbd_desktop.meaning.query.filters import CAMELOT
from qbd_desktop.meaning.traits import Floats
from qbd_desktop.tags.fields import TRACK_FIELDS

MOST_TEMPO_CHANGE = 0.06
_UNKNOWN = np.float32(0.15)  # what a tempo or key that is not sure adds to a step


def _keys_clash(one: str, other: str) -> bool:
    hours = (int(one[:-1]) - int(other[:-1])) % 12
    return hours not in ((0, 1, 11) if one[-1] == other[-1] else (0,))


# The last row and column are for no key.
_CLASHES = np.pad([[_keys_clash(one, other) for other in CAMELOT] for one in CAMELOT], (0, 1))


class Steps:
    """Tracks are rows of the catalog. `before` and `after` give a table of one by the other."""

    def __init__(self, store: Store, catalog: Catalog) -> None:
        self._directions = catalog.sounds.directions
        self._octaves = np.log2(numbers_of(store, catalog, TRACK_FIELDS["tempo"]).clip(1))
        keys = numbers_of(store, catalog, TRACK_FIELDS["tonality"])
        self._keys = np.nan_to_num(keys, nan=-1).astype(np.int8)
        self._is_unsure = np.zeros(len(catalog), bool)
        for name in ("bpm", "key"):
            is_untagged = np.isnan(numbers_of(store, catalog, TRACK_FIELDS[name]))
            self._is_unsure |= is_untagged & ~is_sure(catalog.sounds, name)

    def sizes(self, before: Rows, after: Rows) -> Floats:
        """One minus the cosine that "more like this" uses: 0 for the same, about 1 for any two."""
        # Not "@": on a busy machine its threads wait far longer than these small products take.
        return 1 - np.einsum("ik,jk->ij", self._directions[before], self._directions[after])

    def clash(self, before: Rows, after: Rows) -> NDArray[np.bool_]:
        """Half and double time go together. What is not known does not clash."""
        apart = self._octaves[before][:, None] - self._octaves[after]
        is_off = np.abs(apart - np.rint(apart).clip(-1, 1)) > np.log2(1 + MOST_TEMPO_CHANGE)
        return is_off | _CLASHES[self._keys[before]][:, self._keys[after]]

    def costs(self, before: Rows, after: Rows, clash: float = 0) -> Floats:
        """The sizes. If a `clash` costs anything, so does the risk of one."""
        sizes = self.sizes(before, after)
        if clash:
            sizes += _UNKNOWN * (self._is_unsure[before][:, None] | self._is_unsure[after])
            sizes[self.clash(before, after)] += clash
        return sizes

    def doubt_about(self, rows: Rows) -> str:
        unsure = int(self._is_unsure[rows].sum())
        doubt = f"The tempo or key of {count(unsure, 'track')} is a guess or unknown: check by ear."
        return doubt if unsure else ""

    def clashes_along(self, rows: Rows) -> int:
        pairs = (rows[place : place + 2] for place in range(len(rows) - 1))
        return sum(int(self.clash(pair[:1], pair[1:])[0, 0]) for pair in pairs)
