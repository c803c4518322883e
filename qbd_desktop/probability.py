"""Chances and log odds."""

from typing import Any

import numpy as np

_FURTHEST = 30


def logistic(log_odds: Any) -> Any:
    return 1 / (1 + np.exp(-np.clip(log_odds, -_FURTHEST, _FURTHEST)))


def logit(chances: Any) -> Any:
    """Finite for 0 and 1 too."""
    return np.log((chances + 1e-12) / (1 - chances + 1e-12))


def held_under(chances: Any, most: Any) -> Any:
    """In the same order, and hardly changed where they are small."""
    return chances * most / (most + chances * (1 - most) + np.float32(1e-12))
