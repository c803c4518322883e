"""From standard scores to how well a track fits, from 0 to 1."""

import numpy as np

from qbd_desktop.meaning.query.objects import Degree, Term
from qbd_desktop.meaning.traits import Floats

MATCHES = 0.5
_STEEPNESS = 1.7
# The standard score at which a track half fits.
_THRESHOLD = {Degree.PLAIN: 0.3, Degree.VERY: 1.0, Degree.MORE: 0.3, Degree.SLIGHT: -0.2}
_NEGATED_THRESHOLD = {Degree.TOO: 0.5}
_MORE_THAN_A_BIT = 1.8
_STEP_FROM_EXAMPLE = 0.4
_WEIGHT = {Degree.VERY: 1.5, Degree.SLIGHT: 0.7}
_LEAST = np.float32(1e-9)


def strength(score: Floats) -> Floats:
    """The fit of a plain word: a half for a little above average."""
    return _rising(score - _THRESHOLD[Degree.PLAIN])


def _rising(value: Floats) -> Floats:
    return 1 / (1 + np.exp(np.clip(value * -_STEEPNESS, -30, 30)))


def fit(term: Term, score: Floats, example: float | None = None) -> Floats:
    """`example` is the score of the tracks that "slower" or "less sad" compares with."""
    is_down = term.is_down
    if term.middling:
        score = 1.5 - 2 * np.abs(score)
    if term.degree in (Degree.MORE, Degree.LESS) and example is not None:
        return _rising(2 * ((example - score if is_down else score - example) - _STEP_FROM_EXAMPLE))
    if is_down:
        return _rising(_NEGATED_THRESHOLD.get(term.degree, -0.1) - score)
    rising = _rising(score - _THRESHOLD.get(term.degree, 0.3))
    if term.degree is Degree.SLIGHT:
        return np.minimum(1.2 * rising * _rising(_MORE_THAN_A_BIT - score), 1)
    return rising


def together(fits: dict[Term, Floats], *others: tuple[Floats, float]) -> Floats:
    """How well all the terms fit, and any other fits with their weights.

    It is a weighted geometric mean. No fit is over 1, so a strong word cannot make up for another.
    """
    parts: list[tuple[Floats, float]] = []
    for term, each in fits.items():
        if term.alternative and parts:
            parts[-1] = np.maximum(parts[-1][0], each), parts[-1][1]
        else:
            parts.append((each, _WEIGHT.get(term.degree, 1.0)))
    parts += others
    if len(parts) == 1:
        return parts[0][0]
    whole = sum(weight for _, weight in parts)
    total = np.zeros_like(parts[0][0])
    for each, weight in parts:
        total += np.log(np.maximum(each, _LEAST)) * (weight / whole)
    return np.exp(total)
