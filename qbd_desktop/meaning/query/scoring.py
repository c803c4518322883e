"""From a query's words to one figure for each track.

A `fit` compares a track or a passage with ordinary music, and serves whole descriptions, in which
no track is expected to fit every word. A `chance` is what a search shows.
"""

import numpy as np

from qbd_desktop.meaning.query.objects import Degree, Term
from qbd_desktop.meaning.sentence_bridge import bridge
from qbd_desktop.meaning.traits import (
    HALF_FIT,
    HEARD,
    TRAITS,
    Floats,
    rising_fit,
    scores,
    strength,
    unit_spread,
)

MATCHES = 0.5
# "Not" asks for more than doubt: no track is a good match for both a word and its negation.
_POWER_OF_NOT, _POWER_OF_NOT_TOO, _POWER_OF_VERY = 3.5, 1.5, 1.4
_SHARE_OF_THE_REST = 0.35
_MOST_FOR_A_DESCRIPTION, _POWER_OF_A_DESCRIPTION = 0.7, 3
# The standard score at which a track half fits.
_THRESHOLD = {Degree.PLAIN: HALF_FIT, Degree.VERY: 1.0, Degree.MORE: HALF_FIT, Degree.SLIGHT: -0.2}
_NEGATED_THRESHOLD = {Degree.TOO: 0.5}
_MORE_THAN_A_BIT = 1.8
_STEP_FROM_EXAMPLE = 0.4
_WEIGHT = {Degree.VERY: 1.5, Degree.SLIGHT: 0.7}
_LEAST = np.float32(1e-9)
_TERMS_OF_A_TYPICAL_CAPTION = 12
_EXPECTED_OF_A_DESCRIPTION = np.float32(0.5)  # standard deviations more than of a single word
_MOST_STRICT_TERMS_IN_PROSE = 5
_MOST_STRICT_TERMS_IN_A_LIST = 10


def fit(term: Term, score: Floats, example: float | None = None) -> Floats:
    """`example` is the score of the tracks that "slower" or "less sad" compares with."""
    is_down = term.is_down
    if term.middling:
        score = 1.5 - 2 * np.abs(score)
    if term.degree in (Degree.MORE, Degree.LESS) and example is not None:
        return rising_fit(
            2 * ((example - score if is_down else score - example) - _STEP_FROM_EXAMPLE)
        )
    if is_down:
        return rising_fit(_NEGATED_THRESHOLD.get(term.degree, -0.1) - score)
    rising = rising_fit(score - _THRESHOLD.get(term.degree, HALF_FIT))
    if term.degree is Degree.SLIGHT:
        return np.minimum(1.2 * rising * rising_fit(_MORE_THAN_A_BIT - score), 1)
    return rising


def together(fits: dict[Term, Floats], *others: tuple[Floats, float]) -> Floats:
    """How well all the terms fit, and any other fits with their weights.

    It is a weighted geometric mean. No fit is over 1, so a strong word cannot make up for another.
    """
    parts = [*_with_alternatives(fits), *others]
    if len(parts) == 1:
        return parts[0][0]
    whole = sum(weight for _, weight in parts)
    total = np.zeros_like(parts[0][0])
    for each, weight in parts:
        total += np.log(np.maximum(each, _LEAST)) * (weight / whole)
    return np.exp(total)


def chance(term: Term, plain: Floats) -> Floats | None:
    """From the chance of the plain word. None for a degree that only a `fit` can judge."""
    if term.middling or (term.degree is Degree.SLIGHT and not term.negated):
        return None
    if term.is_down:
        return (1 - plain) ** (_POWER_OF_NOT_TOO if term.degree is Degree.TOO else _POWER_OF_NOT)
    return plain**_POWER_OF_VERY if term.degree is Degree.VERY else plain


def joint_chance(chances: dict[Term, Floats], *others: Floats) -> Floats:
    """The chance that all the terms fit. It is never more than that of the weakest, and the rest
    count for less than in a product, since words that are asked for together go together."""
    parts = [each for each, _ in _with_alternatives(chances)] + list(others)
    if len(parts) == 1:
        return parts[0]
    logs = np.log(np.maximum(parts, _LEAST))
    weakest = logs.min(axis=0)
    return np.exp(weakest + (logs.sum(axis=0) - weakest) * (_SHARE_OF_THE_REST / (len(parts) - 1)))


def description_chance(whole: Floats) -> Floats:
    """Much of any description cannot be heard, so it is never sure."""
    return _MOST_FOR_A_DESCRIPTION * whole**_POWER_OF_A_DESCRIPTION


def _with_alternatives(fits: dict[Term, Floats]) -> list[tuple[Floats, float]]:
    parts: list[tuple[Floats, float]] = []
    for term, each in fits.items():
        if term.alternative and parts:
            parts[-1] = np.maximum(parts[-1][0], each), parts[-1][1]
        else:
            parts.append((each, _WEIGHT.get(term.degree, 1.0)))
    return parts


def is_loose(description: str, terms: int) -> bool:
    """Whether it counts only as a whole. Prose mentions much in passing, whereas each word of a
    bare list is wanted."""
    is_prose = len(description.split()) >= 2 * terms
    return terms > (_MOST_STRICT_TERMS_IN_PROSE if is_prose else _MOST_STRICT_TERMS_IN_A_LIST)


def sum_of_terms(terms: list[Term]) -> Floats:
    total = np.zeros(len(TRAITS), np.float32)
    for term in terms:
        if term.profile is not None and not term.middling:
            total += -term.profile if term.is_down else term.profile
    return unit_spread(total)


def description_profile(terms: list[Term], by_bridge: Floats | None) -> Floats | None:
    """The lexicon's reading and the bridge's count equally. None if there is neither."""
    # What nearly every description mentions (a melody, a bass) tells little.
    usual = bridge()["typical"] * min(len(terms) / _TERMS_OF_A_TYPICAL_CAPTION, 1)
    readings = [] if by_bridge is None else [by_bridge]
    if any(term.profile is not None for term in terms):
        readings.append(sum_of_terms(terms) - usual)
    return unit_spread(unit_spread(np.array(readings)).sum(axis=0)) if readings else None


def extremeness_of(traits: Floats) -> Floats:
    """How far each recording is from an average one; about 1 for most."""
    heard = traits[:, : len(HEARD)]
    return np.sqrt(np.einsum("ij,ij->i", heard, heard) / len(HEARD))


def description_fit(traits: Floats, extremeness: Floats, profile: Floats) -> Floats:
    """By direction alone, or the same few extreme tracks would answer every description."""
    return strength(scores(traits, profile) / extremeness - _EXPECTED_OF_A_DESCRIPTION)


def description_weight(terms: int) -> float:
    """Against one for each term: the longer the description, the more it counts as a whole."""
    return max(terms * (terms - 4) / 4, 1)
