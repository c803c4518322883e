"""The third stage: from arrays of evidence to one figure for each track.

One word's score is its chance. A brief's is a weighted geometric mean of its words' chances, so
that each adds to the evidence and none caps the rest. See docs/development/accuracy.md.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qbd_desktop.meaning.chances import Word
from qbd_desktop.meaning.curves import GOOD
from qbd_desktop.meaning.lexicon import CURVE_DATA, lexicon
from qbd_desktop.meaning.query.objects import Degree, Term
from qbd_desktop.meaning.traits import Floats, scores
from qbd_desktop.meaning.vectors import Table
from qbd_desktop.probability import logistic, logit

WEAK = 0.05  # where even the weaker matches end
WHEN_REFUSED = np.float32(1e-4)  # they come last, in the one list that holds every track
NEEDED = float("inf")  # as a weight: a part that the rest cannot make up for
_BRIEFS = CURVE_DATA["briefs"]
SHORTEST_MUSIC = _BRIEFS["shortest_music"]
_LEAST, _HEADROOM = np.float32(1e-4), np.float32(1.005)
# "Not" asks for more than doubt: no track is a good match for both a word and its negation.
_POWER_OF_NOT, _POWER_OF_NOT_TOO, _POWER_OF_VERY = 3.5, 1.5, 1.4
_STEP_FROM_EXAMPLE, _STEEPNESS_FROM_EXAMPLE = 0.4, 3.4
# No weighted sum can ask for a middle value, so these ask for the middle of another word.
_MIDDLES = {"medium tempo": "fast"}


class Part(NamedTuple):
    """One thing that was asked for."""

    chances: Floats  # that each track is as asked
    weight: float
    ceiling: float = 1.0  # the most that the sound alone can give
    least: float = float(_LEAST)  # the most that lacking it can cost
    is_alternative: bool = False  # to the part before
    is_purpose: bool = False
    is_negation: bool = False
    is_quoted: bool = False


def part_for(term: Term, chances: Floats, weight: float) -> Part:
    """From the chance of the plain word, with the term's negation and degree."""
    if term.is_down:
        power = _POWER_OF_NOT_TOO if term.degree is Degree.TOO else _POWER_OF_NOT
        chances = (1 - chances) ** power
    elif term.degree is Degree.VERY:
        chances = chances**_POWER_OF_VERY
    elif term.degree is Degree.SLIGHT:
        chances = 3 * chances * (1 - chances)
    is_negation = term.negated and weight != NEEDED
    roles = {
        "is_alternative": term.alternative,
        "is_purpose": term.is_purpose,
        "is_quoted": term.is_quoted,
    }
    return Part(chances, weight, is_negation=is_negation, **roles)


def word_part(term: Term, word: Word, chances: Floats, traits: Table) -> Part:
    """A word counts by how well it can be heard."""
    curve = word.curve
    if between := _MIDDLES.get(word.name):
        standard = scores(traits, lexicon().profile(lexicon().by_word[between]))
        middling = np.where(chances > 0, logistic(2 - 3 * np.abs(standard)), 0)
        return part_for(term, middling, _BRIEFS["weight_of_a_middle"])
    if word.learnt:
        weight = "weight_of_a_label" if word.entry or word.source else "weight_of_prose"
        return part_for(term, chances, _BRIEFS[weight])
    if not curve.ceiling:  # only tags and notes have it, and they are never complete
        return part_for(term, chances, 1)._replace(least=_BRIEFS["least_without_a_tag"])
    part = part_for(term, chances, curve.weight)
    return part if term.is_down else part._replace(ceiling=curve.ceiling)


def is_refused(term: Term, chances: Floats) -> np.ndarray:
    """For a negated term, from the chance of the plain word."""
    return part_for(term, chances, 1).chances < GOOD


def beyond(term: Term, standard: Floats, example: float) -> Floats:
    """For "slower" and "less sad", which compare with the examples' standard score."""
    ahead = example - standard if term.is_down else standard - example
    return logistic(_STEEPNESS_FROM_EXAMPLE * (ahead - _STEP_FROM_EXAMPLE))


class _Roles(NamedTuple):
    core: list[Part]
    purposes: list[Part]
    conditions: list[Part]  # strict, so the tracks that fail them are gone already
    needed: list[Part]


def _by_role(parts: Sequence[Part]) -> _Roles:
    """Quoted words, or else purposes, are the core where nothing else is."""
    parts = _with_alternatives(parts)
    needed = [part for part in parts if part.weight == NEEDED]
    rest = [part for part in parts if part.weight != NEEDED]
    negations = [part for part in rest if part.is_negation]
    quoted = [part for part in rest if part.is_quoted and not part.is_negation]
    free = [part for part in rest if not (part.is_negation or part.is_quoted)]
    purposes = [part for part in free if part.is_purpose]
    if core := [part for part in free if not part.is_purpose]:
        return _Roles(core, purposes, negations + quoted, needed)
    return _Roles(quoted or purposes, purposes if quoted else [], negations, needed)


def is_brief(parts: Sequence[Part]) -> bool:
    """Whether the score rests on several parts, and so is not one word's chance."""
    return len(_by_role(parts).core) > 1


def score(parts: Sequence[Part], whole: Floats | None, mentions: Floats | None) -> Floats:
    """`whole` is the fit of the brief read as one text, in log odds, and `mentions` is how plainly
    each track's titles and notes speak of it, from 0 to 1. There must be parts or mentions."""
    core, purposes, conditions, needed = _by_role(parts)
    if not core and mentions is not None and not needed:
        return _BRIEFS["most_by_text"] * mentions * _product(conditions, 1)
    total = _together(core) if core else np.ones_like(parts[0].chances)
    if purposes:
        fit = _mean_log([p._replace(chances=(p.chances / p.ceiling).clip(max=1)) for p in purposes])
        # In log odds of the best score, which spreads out the many that lie just under it.
        best = total.max(initial=0) * _HEADROOM + _LEAST
        nudged = best * logistic(logit(total / best) + fit * _BRIEFS["weight_of_a_purpose"])
        # A good match stays one, however badly it suits the purpose.
        kept = GOOD + (1 - GOOD / np.maximum(total, GOOD)) * nudged
        total = np.where(total >= GOOD, kept, nudged * (total > 0))
    total *= _product(conditions, _BRIEFS["share_of_a_condition"] if core else 1)
    lift = np.zeros_like(total)
    if whole is not None and len(core) > 2:
        lift += whole * (_BRIEFS["weight_of_the_whole"] * (1 - 2 / len(core)))
    if mentions is not None and core:
        lift += mentions * _BRIEFS["weight_of_mentions"]
    if len(rows := np.flatnonzero((lift != 0) & (total > 0))):
        total[rows] = logistic(logit(total[rows]) + lift[rows])
    return (total * _product(needed, 1)).astype(np.float32, copy=False)


def musicality(music: Floats, seconds: Floats) -> Floats:
    """A chainsaw is hard, fast and dark, but whoever describes music wants music."""
    is_hardly = (music < 1) | (seconds < SHORTEST_MUSIC)
    return np.where(is_hardly, np.float32(_BRIEFS["when_hardly_music"]), np.float32(1))


def with_firsts(total: Floats, firsts: Floats) -> Floats:
    """A track that is called what was typed, or sings it, comes before those that only fit."""
    if not firsts.any():
        return total
    return np.where(firsts > 0, 0.97 + 0.029 * firsts + 0.001 * total, total.clip(max=0.97))


def least_good(found: Floats, is_a_brief: bool) -> float:
    """The score at which a list ends. A brief is seldom all there in one track, so its list goes
    on to the best tenth of the library, for as long as they fit passably."""
    if not (is_a_brief and len(found)):
        return GOOD
    wanted = min(len(found), max(_BRIEFS["fewest_listed"], round(len(found) * _BRIEFS["listed"])))
    last = float(np.partition(found, -wanted)[-wanted])
    return float(np.clip(last, *_BRIEFS["list_ends_between"]))


def _together(parts: list[Part]) -> Floats:
    if len(parts) == 1:
        return parts[0].chances.astype(np.float32)
    weights = np.array([part.weight for part in parts])
    # From 0 for one word that outweighs the rest, toward 1 for many.
    plurality = 1 - (weights**2).sum() / weights.sum() ** 2
    total = np.exp(_mean_log(parts) * np.float32(1 - plurality * _BRIEFS["leniency"]))
    return total * np.logical_or.reduce([part.chances > 0 for part in parts])


def _mean_log(parts: list[Part]) -> Floats:
    whole = sum(part.weight for part in parts)
    total = np.zeros(len(parts[0].chances), np.float32)
    for part in parts:
        total += np.log(np.maximum(part.chances, part.least)) * (part.weight / whole)
    return total


def _product(parts: list[Part], power: float) -> Floats | float:
    return np.prod([part.chances for part in parts], axis=0) ** power if parts else 1.0


def _with_alternatives(parts: Sequence[Part]) -> list[Part]:
    joined: list[Part] = []
    for part in parts:
        if part.is_alternative and joined:
            either = np.maximum(joined[-1].chances, part.chances)
            joined[-1] = joined[-1]._replace(chances=either)
        else:
            joined.append(part)
    return joined
