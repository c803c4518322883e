"""Finding the stretches of tracks that fit the parts of a query, in their order.

A track is cut into SLOTS equal shares. Every run of slots is a stretch, and is tried.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.meaning.query.objects import When
from qbd_desktop.meaning.traits import Floats
from qbd_desktop.probability import logistic

SLOTS = 18
# Each stretch's first slot, and the slot after its last.
FIRST, STOP = np.triu_indices(SLOTS + 1, 1)
_SLOT = np.arange(SLOTS)[:, None]
_INSIDE = (_SLOT >= FIRST) & (_SLOT < STOP)
_ELSEWHERE = {
    "before": _SLOT < FIRST,
    "after": _SLOT >= STOP,
    "next": (_SLOT >= STOP) & (_SLOT < STOP + 3),
    "around": ~_INSIDE,
    "": _INSIDE,
}
# One excerpt may be a slip of the ear, and among so many stretches a slip would be found.
_TRUST = ((STOP - FIRST) / (STOP - FIRST + 0.35)).astype(np.float32)
# What is left of a sound's chance if the rest of the track has as much of it. A piece for piano
# does start with piano, but drums that were there all along do not come in.
_WITHOUT_CHANGE = {"after": 0.45, "": 1.0}
_USUALLY_WITHOUT_CHANGE = 0.15
_CLEAR_STEP, _STEP_SPREAD = 4.0, 1.5  # dB
IMPOSSIBLE = np.float32(-1e3)


def _means(slots: Floats, weights: NDArray[Any]) -> Floats:
    return slots @ (weights / weights.sum(axis=0)).astype(np.float32)


def _inside_and_elsewhere(slots: Floats, when: When) -> tuple[Floats, Floats]:
    # However long an opening lasts, its first moments are how the track starts.
    inside = _INSIDE / (1 + _SLOT) if when.begins == (0, 0) and not when.in_seconds else _INSIDE
    elsewhere = _ELSEWHERE[when.unlike]
    return _means(slots, inside), _means(slots, np.where(elsewhere.any(axis=0), elsewhere, inside))


def sound_fit(chances: Floats, when: When, only_change: bool = False) -> Floats:
    """Tracks by stretches, from tracks by slots. With `only_change`, as for "gets darker", it need
    not be dark even then."""
    inside, elsewhere = _inside_and_elsewhere(chances, when)
    change = (1 - elsewhere / inside.clip(1e-6)).clip(0)
    if only_change:
        return _TRUST * change * inside**0.25
    least = np.float32(_WITHOUT_CHANGE.get(when.unlike, _USUALLY_WITHOUT_CHANGE))
    return _TRUST * inside * (least + (1 - least) * change)


def level_fit(decibels: Floats, when: When) -> Floats:
    """The chance that each stretch is plainly louder than the rest."""
    inside, elsewhere = _inside_and_elsewhere(decibels, when)
    return _TRUST * logistic((inside - elsewhere - _CLEAR_STEP) / _STEP_SPREAD)


def allowed(when: When, durations: Floats) -> NDArray[np.bool_]:
    """Tracks by stretches, or one row for all."""
    bounds = np.array([[*when.begins, *when.ends]], np.float32)
    if when.in_seconds:
        bounds = (bounds / durations[:, None].clip(1e-3) + (bounds < 0)).clip(0, 2)
    first_from, first_to, stop_from, stop_to = np.rint(bounds * SLOTS).T[:, :, None]
    first_from -= (first_from == SLOTS) & (bounds[:, :1] < 1)  # a last few seconds are in a slot
    begins = (first_from <= FIRST) & (first_to >= FIRST)
    return begins & (stop_from <= STOP) & (stop_to.clip(1) >= STOP)


def best_in_order(fits: Sequence[Floats], whens: Sequence[When]) -> NDArray[np.intp]:
    """Parts by tracks: the stretches with the highest sum of `fits`, each after the one before.
    Parts with times of their own, and one that leaves, may overlap their neighbours."""
    totals, befores = [fits[0]], []
    for fit, pair in zip(fits[1:], pairwise(whens), strict=True):
        is_free = any(when.in_seconds or when.unlike == "next" for when in pair)
        stops = np.zeros_like(STOP) if is_free else STOP
        # For each slot, the best that the earlier parts can do before it.
        best = np.full((len(fit), SLOTS + 1), 2 * IMPOSSIBLE)
        for stop in np.unique(stops):
            best[:, stop] = totals[-1][:, stops == stop].max(axis=1)
        totals.append(fit + np.maximum.accumulate(best, axis=1)[:, FIRST])
        befores.append(stops)
    chosen = [totals.pop().argmax(axis=1)]
    for total, stops in zip(totals[::-1], befores[::-1], strict=True):
        is_before = stops <= FIRST[chosen[0], None]
        chosen.insert(0, np.where(is_before, total, 2 * IMPOSSIBLE).argmax(axis=1))
    return np.array(chosen)


def best_run(fits: Floats, share: float) -> tuple[int, int]:
    """The first and last of the passages that stay, on the whole, over a share of the best fit."""
    sums = np.concatenate([[0], np.cumsum(fits - share * fits.max())])
    last = int((sums - np.minimum.accumulate(sums))[1:].argmax())
    return int(sums[: last + 1].argmin()), last
