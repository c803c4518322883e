"""How alike two recordings sound."""

from functools import cache

import numpy as np

from qbd_desktop.bundled import RESOURCES
from qbd_desktop.dsp import unit
from qbd_desktop.meaning.traits import Floats
from qbd_desktop.probability import logistic

_MOST_EXAMPLES = 8
_HALF_FIT = 0.4  # a cosine that about one pair of records in twenty reaches
_STEEPNESS = 7


@cache
def _projection() -> tuple[Floats, Floats]:
    with np.load(RESOURCES / "reference.npz") as stored:
        return stored["centre"], stored["projection"]


def directions_of(embeddings: Floats) -> Floats:
    """Rows of unit length, whose products are cosines."""
    centre, projection = _projection()
    return unit((embeddings - centre) @ projection)


def likeness(directions: Floats, examples: Floats) -> Floats:
    """From 0 to 1. With several examples, both the nearest one and their middle count."""
    middle = unit(examples.mean(axis=0))
    if 1 < len(examples) <= _MOST_EXAMPLES:
        cosines = np.vstack([middle, examples]) @ directions.T
        cosine = (cosines[0] + cosines[1:].max(axis=0)) / 2
    else:
        cosine = directions @ middle
    return logistic((cosine - _HALF_FIT) * _STEEPNESS)
