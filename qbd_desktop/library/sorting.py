"""Putting tracks in order by a column. Tracks without a value come last, either way round."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.library.catalog import Catalog, Rows
from qbd_desktop.library.names import fold

Values = NDArray[np.floating[Any]]
_COMPARED_BYTES = 48


def _ranks(texts: Iterable[str]) -> Values:
    """Each text's place in the alphabet, and NaN for none."""
    numbers: dict[str, int] = {}
    each = np.array([numbers.setdefault(text, len(numbers)) for text in texts], np.intp)
    # As bytes, because numpy sorts those without holding the GIL.
    folded = np.array([fold(text).encode() for text in numbers], f"S{_COMPARED_BYTES}")
    ranks = np.unique(folded, return_inverse=True)[1].astype(np.float32)
    ranks[folded == b""] = np.nan
    return ranks[each]


def _titles(catalog: Catalog) -> Values:
    return _ranks(track.title for track in catalog.tracks)


def _artists(catalog: Catalog) -> Values:
    return _ranks(track.artist for track in catalog.tracks)


def _albums(catalog: Catalog) -> Values:
    return _ranks(track.album for track in catalog.tracks)


def _shelf_order(catalog: Catalog) -> Rows:
    """Album after album, each in its own order. It settles every tie."""
    places = np.array([(track.disc or 0) * 1e4 + (track.number or 0) for track in catalog.tracks])
    owners = _ranks(track.album_artist or track.artist for track in catalog.tracks)
    return np.lexsort((places, catalog.from_tags(_albums), owners))


SORT_VALUES: dict[str, Callable[[Catalog], Values]] = {
    "Title": lambda catalog: catalog.from_tags(_titles),
    "Artist": lambda catalog: catalog.from_tags(_artists),
    "Album": lambda catalog: catalog.from_tags(_albums),
    "Year": lambda catalog: catalog.years,
    "Length": lambda catalog: catalog.durations,
    "BPM": lambda catalog: catalog.sounds.measure("bpm"),
    "Key": lambda catalog: catalog.sounds.measure("key"),
}


def sort_rows(catalog: Catalog, rows: Rows, values: Values | None, descending: bool) -> Rows:
    """By `values`, which has one for each row of the catalog; without them, in shelf order."""
    wanted = np.zeros(len(catalog), bool)
    wanted[rows] = True
    shelf = catalog.from_tags(_shelf_order)
    rows = shelf[wanted[shelf]]
    if values is None:
        return rows
    return rows[np.argsort(-values[rows] if descending else values[rows], kind="stable")]


def prepare_sorting(catalog: Catalog) -> None:
    for values in SORT_VALUES.values():
        values(catalog)
