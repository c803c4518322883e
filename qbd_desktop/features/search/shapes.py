"""The evidence for words about a whole track's shape, such as "builds" and "hard ending"."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.library.catalog import shapes
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.catalog.row_figures import row_traits
from qbd_desktop.meaning import level_shapes
from qbd_desktop.meaning.traits import COLUMN, Floats
from qbd_desktop.probability import logistic

_QUIETEST = 30  # dB; a gap counts for no more than a very quiet passage
_LONG_INTRO, _SHORT_INTRO, _NO_INTRO = 25, 12, 4  # seconds
_MOST = np.float32(0.96)


def decibels(levels: NDArray[np.uint8]) -> Floats:
    """Steps by tracks, relative to each one's loudest."""
    return np.negative(np.minimum(levels.T, _QUIETEST, order="C"), dtype=np.float32)


def _by_level(chance: Callable[[Floats], Floats]) -> Callable[[Catalog], Floats]:
    return lambda catalog: chance(decibels(shapes.sounding_levels(catalog)))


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
    "fades in": _by_level(level_shapes.fades_in),
    "builds": _by_level(level_shapes.builds),
    "dies down": _by_level(level_shapes.dies_down),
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
