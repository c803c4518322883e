"""Finding the stretches of tracks that fit the parts of a query, in their order.

A track is cut into equal shares, its slots. Every run of slots is a stretch, and is tried.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.meaning.query.objects import When
from qbd_desktop.meaning.traits import Floats
from qbd_desktop.probability import logistic

Places = NDArray[np.intp]

SLOTS = 18
_NEXT = 1 / 6  # of a track
_SLIP = 0.35 / SLOTS  # one excerpt may be a slip of the ear, which so many stretches would find
# What is left of a sound's chance if the rest of the track has as much of it. A piece for piano
# does start with piano, but drums that were there all along do not come in.
_WITHOUT_CHANGE = {"after": 0.45, "": 1.0}
_USUALLY_WITHOUT_CHANGE = 0.15
_CLEAR_STEP, _STEP_SPREAD = 4.0, 1.5  # dB
_IMPOSSIBLE = np.float32(-1e3)


class Stretches:
    """Those in which a part may lie. Fits are stretches by tracks, from slots by tracks."""

    def __init__(self, when: When, durations: Floats, slots: int = SLOTS) -> None:
        self.when, self.slots = when, slots
        first, stop = np.triu_indices(slots + 1, 1)  # a stretch stops before that slot
        may = _allowed(when, durations, first[:, None], stop[:, None], slots)
        kept = may.any(axis=1) if may.any() else [0]
        self.first, self.stop, self.may = first[kept], stop[kept], may[kept]
        shares = (self.stop - self.first)[:, None] / slots
        self._trust = (shares / (shares + _SLIP)).astype(np.float32)

    def sound_fit(self, chances: Floats, only_change: bool = False) -> Floats:
        """With `only_change`, as for "gets darker", it need not be dark even then."""
        inside, elsewhere = self._weights()
        if only_change:
            gain = ((inside - elsewhere) @ chances).clip(0)
            return self._trust * gain / (inside @ chances).clip(1e-6) ** 0.75
        least = _WITHOUT_CHANGE.get(self.when.unlike, _USUALLY_WITHOUT_CHANGE)
        fit = (self._trust * (inside - (1 - least) * elsewhere)) @ chances
        return np.maximum(fit, (self._trust * least * inside) @ chances, out=fit)

    def level_fit(self, decibels: Floats) -> Floats:
        """The chance that each is plainly louder than the rest."""
        inside, elsewhere = self._weights()
        step = (inside - elsewhere) @ decibels
        return self._trust * logistic((step - _CLEAR_STEP) / _STEP_SPREAD)

    def _weights(self) -> list[Floats]:
        """Stretches by slots, for the mean of each and for that of what it should be unlike."""
        slot, when = np.arange(self.slots), self.when
        before, after = slot < self.first[:, None], slot >= self.stop[:, None]
        inside = ~(before | after)
        elsewhere = {
            "before": before,
            "after": after,
            "next": after & (slot < self.stop[:, None] + round(_NEXT * self.slots)),
            "around": ~inside,
            "": inside,
        }[when.unlike]
        # However long an opening lasts, its first moments are how the track starts.
        own = inside / (1 + slot) if when.begins == (0, 0) and not when.in_seconds else inside
        both = own, np.where(elsewhere.any(axis=1, keepdims=True), elsewhere, own)
        return [(each / each.sum(axis=1, keepdims=True)).astype(np.float32) for each in both]


def _allowed(
    when: When, durations: Floats, first: Places, stop: Places, slots: int
) -> NDArray[np.bool_]:
    """Stretches by tracks, or one column for all."""
    bounds = np.array([*when.begins, *when.ends], np.float32)[:, None]
    if when.in_seconds:
        bounds = (bounds / durations.clip(1e-3) + (bounds < 0)).clip(0, 2)
    first_from, first_to, stop_from, stop_to = np.rint(bounds * slots).astype(np.int8)
    first_from -= (first_from == slots) & (bounds[0] < 1)  # a last few seconds are in a slot
    first, stop = first.astype(np.int8), stop.astype(np.int8)
    begins = (first_from <= first) & (first_to >= first)
    return begins & (stop_from <= stop) & (stop_to.clip(1) >= stop)


def best_in_order(fits: Sequence[Floats], parts: Sequence[Stretches]) -> list[Places]:
    """For each part, every track's stretch: those with the highest sum of `fits`, each after the
    one before. Parts with times of their own, and one that leaves, may overlap their neighbours."""
    totals = [np.where(part.may, fit, _IMPOSSIBLE) for fit, part in zip(fits, parts, strict=True)]
    befores = []
    for place, (earlier, part) in enumerate(pairwise(parts)):
        is_free = any(p.when.in_seconds or p.when.unlike == "next" for p in (earlier, part))
        stops = np.zeros_like(earlier.stop) if is_free else earlier.stop
        # For each slot, the best that the earlier parts can do before it.
        best = np.full((part.slots + 1, totals[place].shape[1]), 2 * _IMPOSSIBLE)
        for stop in np.unique(stops):
            best[stop] = totals[place][stops == stop].max(axis=0)
        totals[place + 1] += np.maximum.accumulate(best)[part.first]
        befores.append(stops)
    chosen = [totals.pop().argmax(axis=0)]
    for total, stops, later in zip(totals[::-1], befores[::-1], parts[::-1], strict=False):
        is_before = stops[:, None] <= later.first[chosen[0]]
        chosen.insert(0, np.where(is_before, total, 2 * _IMPOSSIBLE).argmax(axis=0))
    return chosen


def best_run(fits: Floats, share: float) -> tuple[int, int]:
    """The first and last of the passages that stay, on the whole, over a share of the best fit."""
    sums = np.concatenate([[0], np.cumsum(fits - share * fits.max())])
    last = int((sums - np.minimum.accumulate(sums))[1:].argmax())
    return int(sums[: last + 1].argmin()), last
