"""The line from stop to stop, and how far each track is from any point on it.

Only the order of a search's scores is used: a track's standing at a stop is its rank in the
library, in standard deviations. A point on the line is a fraction of the journey, from 0 to 1.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from qbd_desktop.dsp import unit
from qbd_desktop.errors import QbdError
from qbd_desktop.features.search.ranking import search
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.catalog.groups import heard_rows, subject_of
from qbd_desktop.library.library import Library
from qbd_desktop.meaning.curves import GOOD
from qbd_desktop.meaning.traits import Floats

Stop = str | int  # a description, or a track's id
_BEST_SHARE = 0.005
_SLACK = 0.3
_WEIGHT_OF_SOUND = 0.7


class _Rating(NamedTuple):
    standings: Floats
    listed: Rows  # what a search for the stop shows, and on a route its near misses
    notices: list[str]


class Course:
    def __init__(
        self, library: Library, catalog: Catalog, stops: Sequence[Stop], usable: Rows, slots: int
    ) -> None:
        """Every array here, and every `among`, counts through `usable`."""
        is_steady = len(stops) == 1
        ratings = [_rating(library, catalog, stop, usable, is_steady) for stop in stops]
        self.notices = [notice for rating in ratings for notice in rating.notices]
        if is_steady:  # a line that ends where it starts
            stops, ratings = [*stops, *stops], ratings * 2
        self._standings = np.array([rating.standings for rating in ratings])
        self._listed = np.array([np.isin(usable, rating.listed) for rating in ratings])
        # A stop stands where its best tracks do, and there must be enough of them to dwell on.
        dwell = max(2, slots // (4 * len(stops)), int(len(usable) * _BEST_SHARE))
        best = np.argpartition(-self._standings, min(dwell, len(usable) - 1))[:, :dwell]
        self._anchors = self._standings[:, best].mean(axis=2).T
        directions = catalog.sounds.directions
        centres = directions[usable[best]].mean(axis=1)
        for number, stop in enumerate(stops):
            if isinstance(stop, int):
                centres[number] = directions[stop_row(catalog, stop)]
        self._centres = unit(centres)
        self._cosines = (self._centres @ directions.T)[:, usable]

    def fitting(self) -> NDArray[np.bool_]:
        """What a search lists for a stop, and what lies between one stop and the next."""
        found = np.logical_or.reduce(self._listed)
        for one, other in pairwise(range(len(self._anchors))):
            found |= (self._standings[one] >= self._anchors[other, one] - _SLACK) & (
                self._standings[other] >= self._anchors[one, other] - _SLACK
            )
        return found

    def costs(self, point: float, among: Rows | slice = slice(None)) -> Floats:
        """For being ahead of the point or behind it, for fitting less than the tracks there
        should, and for sounding like neither stop."""
        leg, shares = self._leg(point)
        ahead = self._standings[leg][:, among] - (shares @ self._anchors[leg, leg])[:, None]
        blend = shares / max(float(np.linalg.norm(shares @ self._centres[leg])), 0.3)
        astray = 1 - blend @ self._cosines[leg][:, among]
        misses = ((ahead[1] - ahead[0]) / 2) ** 2 + np.minimum(shares @ ahead, 0) ** 2 / 2
        return misses + _WEIGHT_OF_SOUND * astray

    def progress(self, point: float, index: int) -> float:
        """Where a track stands, judged by the two stops around this point."""
        leg, _ = self._leg(point)
        start, end = np.diff(self._anchors[leg, leg])[:, 0]
        (own,) = np.diff(self._standings[leg, index])
        share = np.clip((own - start) / max(end - start, 1e-3), 0, 1)
        return float((leg.start + share) / (len(self._anchors) - 1))

    def _leg(self, point: float) -> tuple[slice, Floats]:
        legs = len(self._anchors) - 1
        first = min(int(point * legs), legs - 1)
        share = point * legs - first
        return slice(first, first + 2), np.array([1 - share, share], np.float32)


def stop_row(catalog: Catalog, track_id: int) -> int:
    if not len(rows := catalog.rows_of([track_id])):
        raise QbdError("A track of this journey is no longer in the library.")
    return int(heard_rows(catalog, subject_of(catalog, "track", int(rows[0])))[0])


def _rating(
    library: Library, catalog: Catalog, stop: Stop, usable: Rows, is_steady: bool
) -> _Rating:
    text = stop if isinstance(stop, str) else ""
    like = [int(catalog.recording_ids[stop_row(catalog, stop)])] if isinstance(stop, int) else []
    listed = search(library, catalog, text, like, weaker=not is_steady)
    if text and not len(listed.rows):
        why = listed.notice or "Describe how the music should sound."
        raise QbdError(f"No music was found for “{text}”. {why}")
    every = search(library, catalog, text, like, everything=True)
    # What a name or a filter rules out is ranked below the rest, by its likeness to them.
    directions = catalog.sounds.directions
    scores = (directions @ directions[every.rows[:200]].mean(axis=0)).astype(float) - 2
    scores[every.rows] = every.scores + 1e-9 * scores[every.rows]
    _, levels, sizes = np.unique(scores[usable], return_inverse=True, return_counts=True)
    standings = ndtri((np.cumsum(sizes) - sizes / 2) / len(usable)).astype(np.float32)
    near_miss = GOOD if listed.match.is_brief else GOOD * 2 / 3  # a brief's score is lenient
    notices = [f"“{text}”: {listed.notice}"] if text and listed.notice else []
    return _Rating(standings[levels], listed.rows[listed.scores >= near_miss], notices)
