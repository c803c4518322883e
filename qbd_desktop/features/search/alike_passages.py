"""Finding passages that sound like a stretch of an example."""

import numpy as np

from qbd_desktop.dsp import unit
from qbd_desktop.features.search.context import SearchContext
from qbd_desktop.features.search.timelines import Stretch, Timelines
from qbd_desktop.hearing.spectra import PATCH_SECONDS
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.catalog.row_figures import row_traits
from qbd_desktop.meaning.courses import best_cosines
from qbd_desktop.meaning.query.objects import When
from qbd_desktop.meaning.query.stretches import best_run
from qbd_desktop.meaning.traits import DETECTED, Floats
from qbd_desktop.probability import logistic

_HALF_FIT, _STEEPNESS = 0.62, 10  # of a cosine
_AS_ALIKE = 0.7  # the share of its best moment's fit that a passage keeps up
_UNREAD = np.float32(0.01)


def wording_of(start: float, end: float) -> str:
    """What to search for, beside the example."""
    times = (divmod(round(seconds), 60) for seconds in (start, end))
    return "passage " + "-".join(f"{minutes}:{seconds:02}" for minutes, seconds in times)


def sound_of(context: SearchContext, examples: Rows, when: When) -> Floats | None:
    """From the stored excerpts in the stretch, or else the nearest. None past the example's end."""
    lines, start, end = Timelines(context, examples), when.begins[0], when.ends[1]
    if not (lines.durations > start).any():
        return None
    middles = lines.starts + PATCH_SECONDS / 2
    outside = np.maximum(start - middles, middles - end).clip(0)
    return unit(lines.traits[outside == outside.min(), : len(DETECTED)].mean(axis=0))


def _likeness(cosines: Floats) -> Floats:
    return logistic((cosines - _HALF_FIT) * _STEEPNESS)


def likely_chances(catalog: Catalog, sound: Floats) -> Floats:
    """By their courses, to choose which tracks to read."""
    cosines = best_cosines(catalog.sounds.courses, row_traits(catalog), sound)
    return _likeness(cosines) * catalog.heard


class AlikePassages:
    def __init__(self, context: SearchContext, rows: Rows, sound: Floats) -> None:
        self._lines = lines = Timelines(context, rows)
        self._fits = _likeness(unit(lines.traits[:, : len(DETECTED)]) @ sound)

    def chances(self, likely: Floats) -> Floats:
        """For every row of the catalog: the fit of its best two slots in a row."""
        fits, found = self._fits[self._lines.slots], likely * _UNREAD
        found[self._lines.rows] = (fits[:, 1:] + fits[:, :-1]).max(axis=1) / 2
        return found

    def stretch(self, row: int) -> Stretch | None:
        if (track := self._lines.track_of.get(row)) is None:
            return None
        start, end = self._lines.bounds[track : track + 2]
        first, last = best_run(self._fits[start:end], _AS_ALIKE)
        return self._lines.stretch(track, start + first, start + last)
