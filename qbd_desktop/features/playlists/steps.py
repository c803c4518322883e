"""The step from one track to the next: how far apart they sound, and whether a DJ can mix them."""

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.library.catalog import Catalog, Rows
from qbd_desktop.library.fields import numbers_of
from qbd_desktop.library.store import Store
from qbd_desktop.meaning.query.filters import CAMELOT
from qbd_desktop.meaning.traits import Floats
from qbd_desktop.tags.fields import TRACK_FIELDS

MOST_TEMPO_CHANGE = 0.06
_UNKNOWN = np.float32(0.15)  # what a tempo or key that cannot be checked adds to a step


def _keys_clash(one: str, other: str) -> bool:
    hours = (int(one[:-1]) - int(other[:-1])) % 12
    return hours not in ((0, 1, 11) if one[-1] == other[-1] else (0,))


# The last row and column are for no key.
_CLASHES = np.pad([[_keys_clash(one, other) for other in CAMELOT] for one in CAMELOT], (0, 1))


class Steps:
    """Each method takes rows of the catalog, and gives a table of `before` by `after`."""

    def __init__(self, store: Store, catalog: Catalog) -> None:
        self._directions = catalog.sounds.directions
        self._octaves = np.log2(numbers_of(store, catalog, TRACK_FIELDS["tempo"]).clip(1))
        keys = numbers_of(store, catalog, TRACK_FIELDS["tonality"])
        self._keys = np.nan_to_num(keys, nan=-1).astype(np.int8)
        self.is_unchecked = np.isnan(self._octaves) | np.isnan(keys)

    def sizes(self, before: Rows, after: Rows) -> Floats:
        """One minus the cosine that "more like this" uses: 0 for the same, about 1 for any two."""
        return 1 - self._directions[before] @ self._directions[after].T

    def sizes_along(self, rows: Rows) -> Floats:
        return 1 - np.einsum("ij,ij->i", self._directions[rows[:-1]], self._directions[rows[1:]])

    def clash(self, before: Rows, after: Rows) -> NDArray[np.bool_]:
        """Half and double time go together. What is not known does not clash."""
        apart = self._octaves[before][:, None] - self._octaves[after]
        is_off = np.abs(apart - np.rint(apart).clip(-1, 1)) > np.log2(1 + MOST_TEMPO_CHANGE)
        return is_off | _CLASHES[self._keys[before]][:, self._keys[after]]

    def costs(self, before: Rows, after: Rows, clash: float = 0) -> Floats:
        """The sizes. If a `clash` costs anything, so does the risk of one."""
        sizes = self.sizes(before, after)
        if clash:
            sizes += _UNKNOWN * (self.is_unchecked[before][:, None] | self.is_unchecked[after])
            sizes[self.clash(before, after)] += clash
        return sizes

    def clashes_along(self, rows: Rows) -> int:
        pairs = (rows[place : place + 2] for place in range(len(rows) - 1))
        return sum(int(self.clash(pair[:1], pair[1:])[0, 0]) for pair in pairs)
