"""The evidence for words about a whole track's shape, such as "builds" and "hard ending"."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.hearing.levels import opening_level
from qbd_desktop.hearing.shape import STEPS
from qbd_desktop.library.catalog import shapes
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.catalog.row_figures import row_traits
from qbd_desktop.meaning import level_shapes
from qbd_desktop.meaning.courses import PARTS, shifts
from qbd_desktop.meaning.traits import COLUMN, TRAITS, Floats
from qbd_desktop.probability import logistic

_QUIETEST = 30  # dB; a gap counts for no more than a very quiet passage
_DB_FOR_DENSITY = 6  # a standard deviation
_LONG_INTRO, _SHORT_INTRO, _NO_INTRO = 25, 12, 4  # seconds
_MOST = np.float32(0.96)


def intensity(catalog: Catalog, rows: Rows | slice, steps: NDArray[np.intp]) -> Floats:
    """Steps by rows, in dB. Mastering evens out the level, so a fuller sound counts as louder."""
    dense = np.eye(1, len(TRAITS), COLUMN["dense"], np.float32) * _DB_FOR_DENSITY
    found = shifts(catalog.sounds.courses[rows], dense)[0][steps * PARTS // STEPS]
    found -= np.minimum(shapes.sounding_levels(catalog)[rows].T[steps], _QUIETEST)
    return found


def _decibels(catalog: Catalog) -> Floats:
    """Steps by rows, relative to each one's loudest."""
    levels = shapes.sounding_levels(catalog)
    return np.negative(np.minimum(levels.T, _QUIETEST, order="C"), dtype=np.float32)


def _by_level(chance: Callable[[Floats], Floats]) -> Callable[[Catalog], Floats]:
    return lambda catalog: chance(_decibels(catalog))


def _by_intensity(chance: Callable[[Floats], Floats]) -> Callable[[Catalog], Floats]:
    return lambda catalog: chance(intensity(catalog, slice(None), np.arange(STEPS)))


def _fades_in(catalog: Catalog) -> Floats:
    opening = opening_level(shapes.cold_start_chance(catalog))
    seconds = shapes.row_marker(catalog, "end") - shapes.row_marker(catalog, "start")
    return level_shapes.fades_in(_decibels(catalog), opening, np.fmax(seconds, 0.1))


def _intro_over(catalog: Catalog, seconds: float) -> Floats:
    """NaN without singing."""
    return logistic((shapes.intro_seconds(catalog) / seconds - 1).clip(max=3) * 4)


def _no_intro(catalog: Catalog) -> Floats:
    """An instrumental has none if it starts at strength."""
    sung = 1 - _intro_over(catalog, _NO_INTRO)
    return np.where(np.isnan(sung), shapes.cold_start_chance(catalog) / 2, sung)


_CHANCES: dict[str, Callable[[Catalog], Floats]] = {
    "fades out": shapes.fade_chance,
    "hard ending": shapes.hard_ending_chance,
    "cold start": shapes.cold_start_chance,
    "long intro": lambda catalog: _intro_over(catalog, _LONG_INTRO),
    "short intro": lambda catalog: 1 - _intro_over(catalog, _SHORT_INTRO),
    "no intro": _no_intro,
    "fades in": _fades_in,
    "builds": _by_intensity(level_shapes.builds),
    "dies down": _by_intensity(level_shapes.dies_down),
    "big ending": _by_level(level_shapes.big_ending),
    "steady": _by_level(level_shapes.steady),
    "drops": _by_level(level_shapes.drops),
    "a drop": _by_level(level_shapes.drop_after_a_lull),
}


def shape_chances(catalog: Catalog, label: str, by_style: Floats) -> Floats:
    """`by_style` stands in for a track whose shape has yet to be heard."""
    found = _MOST * np.nan_to_num(_CHANCES[label](catalog)).clip(1e-3)
    if label == "a drop":  # an orchestra that returns after a lull has none
        found *= logistic(2 * row_traits(catalog)[:, COLUMN["electronic"]])
    return np.where(shapes.has_shape(catalog), found, by_style).astype(np.float32)
