"""The smoothest order of some tracks, and what mixes well after one."""

import numpy as np

from qbd_desktop.errors import QbdError
from qbd_desktop.features.explore.never_in_mixes import never_in_mixes
from qbd_desktop.features.playlists.steps import Steps
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.catalog.copies import copies_of, without_duplicates
from qbd_desktop.library.catalog.groups import heard_rows, subject_of
from qbd_desktop.library.library import Library
from qbd_desktop.library.store.database import Store
from qbd_desktop.meaning.traits import Floats

MOST_ORDERED = 3000
_CLASH = 1.0
_REPEAT = 3.0
_TRACKS_IN_ALL_TRIES = 400
_FURTHEST_MIX = 1.0  # the step between any two tracks


def smoothest_order(store: Store, catalog: Catalog, rows: Rows, mix: bool = False) -> Rows:
    """Places in `rows`. Repeats are kept apart, and what has not been heard goes last."""
    heard = np.flatnonzero(catalog.heard[rows])
    if len(heard) > MOST_ORDERED:
        raise QbdError(f"QBD can find the smoothest order of up to {MOST_ORDERED:,} tracks.")
    if (size := len(heard)) > 2:
        costs = Steps(store, catalog).costs(rows[heard], rows[heard], _CLASH * mix)
        recordings = catalog.recording_ids[rows[heard]]
        costs[recordings[:, None] == recordings] = _REPEAT
        starts = np.unique(np.linspace(0, size - 1, 1 + _TRACKS_IN_ALL_TRIES // size, dtype=int))
        tries = [np.arange(size), *(_nearest_first(costs, start) for start in starts)]
        untangled = [_untangled(costs, order) for order in tries]
        best = min(untangled, key=lambda order: round(float(costs[order[:-1], order[1:]].sum()), 4))
        heard = heard[best if best[0] < best[-1] else best[::-1]]
    return np.concatenate([heard, np.flatnonzero(~catalog.heard[rows])])


def mixes_after(library: Library, catalog: Catalog, row: int, most: int = 50) -> Rows:
    """Tracks that sound like it and clash with neither its tempo nor its key, best first."""
    store = library.store
    own = heard_rows(catalog, subject_of(catalog, "track", row))
    others = catalog.heard & ~catalog.offline & ~copies_of(store, catalog).of(np.array([row]))
    rows = np.flatnonzero(others & ~never_in_mixes(library, catalog))
    (costs,) = Steps(store, catalog).costs(own, rows, clash=np.inf)
    rows, costs = rows[costs <= _FURTHEST_MIX], costs[costs <= _FURTHEST_MIX]
    return without_duplicates(store, catalog, rows[np.argsort(costs, kind="stable")])[0][:most]


def mixing_note(store: Store, catalog: Catalog, row: int, found: Rows) -> str:
    """What a person should know about a list from `mixes_after`, if anything."""
    if not len(found):
        return f"Nothing in the library mixes well after “{catalog.tracks[row].title}”."
    return Steps(store, catalog).doubt_about(np.append(found, row))


def _nearest_first(costs: Floats, start: int) -> Rows:
    order, taken = [start], np.zeros(len(costs), np.float32)
    for _ in range(len(costs) - 1):
        taken[order[-1]] = np.inf
        order.append(int((costs[order[-1]] + taken).argmin()))
    return np.array(order)


def _untangled(costs: Floats, order: Rows) -> Rows:
    """Reverses stretches for as long as that helps (2-opt). A made-up track frees both ends."""
    costs = np.pad(costs, (0, 1))
    ring = np.array([len(order), *order, len(order)])
    steps, has_changed = costs[ring[:-1], ring[1:]], True
    while has_changed:
        has_changed = False
        for first in range(1, len(order)):
            joins = costs[ring[first - 1], ring[first:-1]] + costs[ring[first], ring[first + 1 :]]
            gains = steps[first - 1] + steps[first:] - joins
            if gains.max() > 1e-4:
                stretch = slice(first, first + int(gains.argmax()) + 1)
                ring[stretch] = ring[stretch][::-1]
                steps, has_changed = costs[ring[:-1], ring[1:]], True
    return ring[1:-1]
