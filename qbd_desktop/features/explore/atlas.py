"""The map of a library: a place for every track, and regions with names."""

import threading
import zlib
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.bundled import RESOURCES
from qbd_desktop.features.explore.axes import Axis
from qbd_desktop.features.explore.basis import groundings_of
from qbd_desktop.features.words.chances import TrackWords, track_words
from qbd_desktop.hearing.analysers import MUSICNN
from qbd_desktop.library.catalog.catalog import ROWS, Catalog, Rows
from qbd_desktop.library.catalog.sampling import sample_of
from qbd_desktop.library.library import Library
from qbd_desktop.meaning.chances import SHOWN
from qbd_desktop.meaning.explore.map_layout import (
    FEWEST_FOR_TSNE,
    MOST_LANDMARKS,
    MapLayout,
    fine_layout,
    nearest_region,
    quick_layout,
    region_centres,
)
from qbd_desktop.meaning.traits import Floats
from qbd_desktop.runtime.children import Child
from qbd_desktop.runtime.memo import memo

MOST_REGIONS = 12
_GROWTH = 1.1  # a library that has changed in size by this much is laid out afresh
_NAMING_SAMPLE = 3000


class Region(NamedTuple):
    words: tuple[str, ...]
    x: float
    y: float
    tracks: int

    @property
    def name(self) -> str:
        return ", ".join(self.words) or "mixed"


@dataclass(frozen=True, eq=False)
class Atlas:
    catalog: Catalog
    rows: Rows  # the tracks that have a place
    places: Floats  # x and y for each of `rows`, from 0 to 100
    region_numbers: NDArray[np.intp]
    regions: list[Region]
    axes: tuple[Axis, Axis] | None = None
    is_final: bool = True  # otherwise `lay_out` would improve it


def atlas_of(library: Library, catalog: Catalog, axes: tuple[Axis, Axis] | None = None) -> Atlas:
    """On two axes, which have no regions, or else on the automatic layout as far as it is made."""
    rows = np.flatnonzero(catalog.heard)
    if axes:
        places = np.column_stack([axis.places(library, catalog) for axis in axes])
        rows = np.flatnonzero(np.isfinite(places).all(axis=1))
        return Atlas(catalog, rows, places[rows], np.zeros(len(rows), np.intp), [], axes)
    if not len(rows):
        return Atlas(catalog, rows, np.zeros((0, 2), np.float32), rows, [])
    layout, is_final = _layout(library, catalog)
    places = _places(catalog, *_to_blobs(layout))[rows]
    most = int(np.clip(np.sqrt(len(layout.places) / 2.5), 1, MOST_REGIONS))
    centres = region_centres(layout.places, most)
    used, numbers = np.unique(nearest_region(places, centres), return_inverse=True)
    names = _names(track_words(library, catalog), rows, numbers)
    regions = [
        Region(words, float(x), float(y), int(size))
        for words, (x, y), size in zip(names, centres[used], np.bincount(numbers), strict=True)
    ]
    return Atlas(catalog, rows, places, numbers, regions, None, is_final)


def lay_out(library: Library, catalog: Catalog, cancel: threading.Event | None = None) -> None:
    """Make the automatic layout if it is due. It takes a few seconds, in a child process."""
    if not catalog.heard.any() or _layout(library, catalog)[1]:
        return
    with Child(background=False) as child:
        layout = child.call(fine_layout, _landmarks(catalog), cancel=cancel)
    record = (_method(), _amount_heard(catalog), *_to_blobs(layout))
    with library.store.writing() as db:
        db.execute("DELETE FROM map_layout")
        db.execute(
            "INSERT INTO map_layout (method, tracks, landmarks, places) VALUES (?, ?, ?, ?)", record
        )


def _layout(library: Library, catalog: Catalog) -> tuple[MapLayout, bool]:
    query = "SELECT * FROM map_layout WHERE method = ?"
    with library.store.reading() as db:
        stored = db.execute(query, [_method()]).fetchone()
    if stored and catalog.heard.sum() >= FEWEST_FOR_TSNE:
        growth = _amount_heard(catalog) / stored[1]
        return _from_blobs(*stored[2:]), 1 / _GROWTH <= growth <= _GROWTH
    layout = quick_layout(_landmarks(catalog))
    return layout, len(layout.landmarks) < FEWEST_FOR_TSNE


def _amount_heard(catalog: Catalog) -> int:
    """In tracks. A first listen counts half, so that the layout follows their completion."""
    return int(catalog.heard.sum() - catalog.provisional.sum() // 2)


@memo(ROWS, recent=1)
def _places(catalog: Catalog, landmarks: bytes, places: bytes) -> Floats:
    return _from_blobs(landmarks, places).place(catalog.sounds.directions)


def _to_blobs(layout: MapLayout) -> tuple[bytes, bytes]:
    return layout.landmarks.astype("<f4").tobytes(), layout.places.astype("<f4").tobytes()


def _from_blobs(landmarks: bytes, places: bytes) -> MapLayout:
    points = np.frombuffer(places, "<f4").reshape(-1, 2)
    return MapLayout(np.frombuffer(landmarks, "<f4").reshape(len(points), -1), points)


def _landmarks(catalog: Catalog) -> Floats:
    rows = sample_of(np.flatnonzero(catalog.heard), MOST_LANDMARKS)
    return np.unique(catalog.sounds.directions[rows], axis=0)


@cache
def _method() -> str:
    return f"1 {MUSICNN.version} {zlib.crc32((RESOURCES / 'reference.npz').read_bytes())}"


def _names(words: TrackWords, rows: Rows, regions: NDArray[np.intp]) -> list[tuple[str, ...]]:
    """Two words for each region that fit it, and fit it better than the rest. None is reused."""
    count = regions.max() + 1
    samples = [sample_of(rows[regions == each], _NAMING_SAMPLE // count) for each in range(count)]
    fits = np.array([words.chances(sample).backed().mean(axis=0) for sample in samples])
    groundings = groundings_of(words)
    merits = (1.3 * fits - fits.mean(axis=0)) * np.sqrt(groundings) * (fits >= SHOWN)
    names: list[list[int]] = [[] for _ in range(count)]
    for length in range(2):
        for _ in range(count):
            offered = merits * np.array([len(name) == length for name in names])[:, None]
            region, column = map(int, np.unravel_index(offered.argmax(), offered.shape))
            if offered[region, column] <= 0:
                break
            names[region].append(column)
            merits[:, column] = 0
            # The second word should add something: after a genre, a mood or an instrument.
            merits[region, words.kinds == words.kinds[column]] *= 0.5
    return [tuple(words.words[column].name for column in name) for name in names]
