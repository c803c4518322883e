"""Semantic basis functions: a few well-grounded words that between them say the most."""

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.meaning.traits import Floats

_LEAST_NEW = 0.02  # of a word's variance
_TELLING_SPREAD = 0.2


def choose_basis(strengths: Floats, groundings: NDArray[np.floating], size: int) -> list[int]:
    """Columns of `strengths` (tracks by words, 0 to 1), best first.

    Each is the word with the highest grounding times what it adds: how much it says, of all the
    words, that those before it did not. Novelty alone would favour the rarest instruments.
    """
    if len(strengths) < 2:
        return []
    spread = strengths.std(axis=0, dtype=np.float64)
    standard = (strengths - strengths.mean(axis=0)) / spread.clip(1e-6)
    unexplained = standard.T @ standard / len(strengths)
    # A word that fits all the tracks alike, or none, does not tell them apart.
    worth = groundings * np.minimum(spread / _TELLING_SPREAD, 1)
    chosen: list[int] = []
    for _ in range(min(size, len(worth))):
        new = np.diag(unexplained)
        merit = worth * np.sqrt(np.square(unexplained) @ worth) * (new > _LEAST_NEW)
        if merit[best := int(merit.argmax())] <= 0:
            break
        chosen.append(best)
        unexplained = unexplained - np.outer(unexplained[best], unexplained[best]) / new[best]
    return chosen
