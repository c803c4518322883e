"""Matching a whole description, in which no track is expected to fit every word."""

import numpy as np

from qbd_desktop.meaning.fits import strength
from qbd_desktop.meaning.query.objects import Term
from qbd_desktop.meaning.sentence_bridge import bridge
from qbd_desktop.meaning.traits import HEARD, TRAITS, Floats, scores, unit_spread

_TERMS_OF_A_TYPICAL_CAPTION = 12
_EXPECTED_OF_A_DESCRIPTION = np.float32(0.5)  # standard deviations more than of a single word
_MOST_STRICT_TERMS_IN_PROSE = 5
_MOST_STRICT_TERMS_IN_A_LIST = 10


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
