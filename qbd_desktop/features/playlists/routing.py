"""Filling a journey's slots with tracks: a beam search from first to last, and then small moves."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from qbd_desktop.features.playlists.steps import Steps
from qbd_desktop.library.catalog.catalog import Rows
from qbd_desktop.library.catalog.sampling import best_of
from qbd_desktop.meaning.traits import Floats

TOLERANCE = 0.03
_AIM = 0.028  # so that a rounded length is still inside
_WIDEST_BEAM, _NARROWEST_BEAM, _ROUTES_IN_ALL_SLOTS, _CHOICES = 64, 8, 3000, 300
_WEIGHT_OF_STEPS = 4.0
_SAME_ARTIST_NEXT, _SAME_ARTIST_AGAIN, _FORGETTING = 3.0, 1.5, 0.8
_WRONG_LENGTH, _BARRED = 20.0, 1000.0


@dataclass(frozen=True)
class Router:
    """A route is an array of places in `rows`, the tracks to choose from."""

    rows: Rows
    durations: Floats
    artists: Rows  # numbered from 0; a track with no artist has a number of its own
    slot_costs: Callable[[float], Floats]  # of each track, at a point of the journey
    steps: Steps
    mix: bool
    seconds: float
    pins: Mapping[int, float]  # the tracks that must be there, each with its point

    def route(self, slots: int) -> Rows | None:
        """None if the tracks run out, or none mixes with the one before."""
        pinned = self._pinned_slots(slots)
        free = np.ones(len(self.rows), bool)
        free[list(self.pins)] = False
        planned, leeway = self._timetable(slots, pinned)
        beam = min(max(_ROUTES_IN_ALL_SLOTS // slots, _NARROWEST_BEAM), _WIDEST_BEAM)
        used = np.zeros((1, len(self.rows)), bool)
        crowding = np.zeros((1, self.artists.max() + 1), np.float32)
        routes, totals, elapsed = np.zeros((1, 0), np.intp), np.zeros(1), np.zeros(1)
        for slot, point in enumerate(np.linspace(0, 1, slots)):
            here = self.slot_costs(point)
            is_left = free & ~used.all(axis=0)
            options = np.array([pinned[slot]]) if slot in pinned else self._best(here, is_left)
            costs = totals[:, None] + here[options] + crowding[:, self.artists[options]]
            if slot:
                # Two pinned tracks stay together even if they clash.
                is_forced = slot in pinned and slot - 1 in pinned
                costs += self._joins(routes[:, -1], options, _BARRED if is_forced else np.inf)
            costs[used[:, options]] = np.inf
            ends = elapsed[:, None] + self.durations[options]
            judged = costs + np.log1p(((ends - planned[slot]) / leeway[slot]) ** 2)
            if slot == slots - 1:
                judged += self._wrong_length(ends)
            parents, picks = _survivors(judged, beam)
            if not len(picks):
                return None
            totals, elapsed, chosen = costs[parents, picks], ends[parents, picks], options[picks]
            routes, each = np.column_stack([routes[parents], chosen]), np.arange(len(chosen))
            used, crowding = used[parents], crowding[parents] * np.float32(_FORGETTING)
            used[each, chosen] = True
            crowding[each, self.artists[chosen]] += _SAME_ARTIST_AGAIN
        return self._tidied(routes[0])

    def swapped(self, route: Rows, slot: int, is_refused: np.ndarray) -> Rows | None:
        """With the best other track in one slot."""
        options = np.setdiff1d(np.flatnonzero(~is_refused), route)
        neighbours = route[[place for place in (slot - 1, slot + 1) if 0 <= place < len(route)]]
        costs = self.slot_costs(slot / max(len(route) - 1, 1))[options]
        costs += self._joins(neighbours, options, np.inf).sum(axis=0)
        others = np.delete(route, slot)
        nearness = _FORGETTING ** (np.abs(np.delete(np.arange(len(route)), slot) - slot) - 1)
        crowding = np.bincount(self.artists[others], nearness, self.artists.max() + 1)
        costs += _SAME_ARTIST_AGAIN * crowding[self.artists[options]]
        costs += self._wrong_length(self.durations[others].sum() + self.durations[options])
        if not np.isfinite(costs).any():
            return None
        return np.insert(others, slot, options[costs.argmin()])

    def _pinned_slots(self, slots: int) -> dict[int, int]:
        """In the order of their points, each as near to its own as the others allow."""
        pinned, earliest = {}, 0
        for number, track in enumerate(sorted(self.pins, key=self.pins.__getitem__)):
            latest = slots - len(self.pins) + number
            slot = min(max(round(self.pins[track] * (slots - 1)), earliest), latest)
            pinned[slot], earliest = track, slot + 1
        return pinned

    def _timetable(self, slots: int, pinned: dict[int, int]) -> tuple[np.ndarray, np.ndarray]:
        """When each slot should end, and how much the slots after it can still make up."""
        known = self.durations[list(pinned.values())]
        lengths = np.full(slots, (self.seconds - known.sum()) / max(slots - len(pinned), 1))
        lengths[list(pinned)] = known
        is_free = ~np.isin(np.arange(slots), list(pinned))
        to_come = is_free.sum() - np.cumsum(is_free)
        spread = np.subtract(*np.percentile(self.durations, [75, 25])) / 2
        return np.cumsum(lengths), _AIM * self.seconds / 2 + spread * np.sqrt(to_come)

    def _best(self, costs: Floats, is_left: np.ndarray) -> Rows:
        return best_of(np.flatnonzero(is_left), -costs, _CHOICES * (4 if self.mix else 1))

    def _joins(self, before: Rows, after: Rows, clash: float) -> Floats:
        steps = self.steps.costs(self.rows[before], self.rows[after], clash if self.mix else 0)
        steps *= _WEIGHT_OF_STEPS
        steps[self.artists[before][:, None] == self.artists[after]] += _SAME_ARTIST_NEXT
        return steps

    def _wrong_length(self, lengths: np.ndarray) -> np.ndarray:
        error = np.abs(lengths / self.seconds - 1)
        return (error > _AIM) * _WRONG_LENGTH * (1 + error)

    def _tidied(self, route: Rows) -> Rows:
        """The search takes the best first, and so can leave a track for a slot that it does not
        suit. This moves single tracks for as long as that helps."""
        size = len(route)
        fits = np.array([self.slot_costs(at)[route] for at in np.linspace(0, 1, size)], float)
        for slot in self._pinned_slots(size):
            fits[:, slot] = _BARRED * size
            fits[slot, slot] = 0
        joins = np.pad(self._joins(route, route, _BARRED), (0, 1))  # a made-up track at both ends
        order, slots = np.arange(size), np.arange(size)
        for _ in range(5):
            before = order
            for track in range(size):
                rest = order[order != track]
                ring = np.concatenate([[size], rest, [size]])
                costs = fits[:, track] + joins[track, ring[:-1]] + joins[track, ring[1:]]
                costs -= joins[ring[:-1], ring[1:]]
                costs[1:] += np.cumsum(fits[slots[:-1], rest] - fits[slots[1:], rest])
                if costs.min() < costs[order == track][0] - 1e-4:
                    order = np.insert(rest, costs.argmin(), track)
            if order is before:
                break
        return route[order]


def _survivors(costs: np.ndarray, beam: int) -> tuple[Rows, Rows]:
    """The best cells, best first, with few from one column so that the routes stay varied."""
    few = max(2, 2 * beam // max(costs.shape[1], 1))
    parents = np.argsort(costs, axis=0)[:few]
    kept = np.take_along_axis(costs, parents, axis=0).ravel()
    best = np.argsort(kept)[:beam]
    best = best[np.isfinite(kept[best])]
    return parents.ravel()[best], best % max(costs.shape[1], 1)
