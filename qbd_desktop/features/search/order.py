"""The evidence for words that are placed in time, as in "piano intro, then drums".

Excerpts stay in the store. Every track is first tried by its course and its level, which are in
memory, and only the excerpts of the best are read.
"""

from collections.abc import Mapping
from dataclasses import replace
from itertools import groupby

import numpy as np

from qbd_desktop.features.search.context import SearchContext
from qbd_desktop.features.search.shapes import intensity
from qbd_desktop.features.search.timelines import Stretch, Timelines, ear_word, is_audible
from qbd_desktop.hearing.shape import STEPS
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.catalog.shapes import has_shape, row_marker
from qbd_desktop.meaning.courses import PARTS, shifts
from qbd_desktop.meaning.lexicon import lexicon
from qbd_desktop.meaning.query.objects import Degree, Term, When
from qbd_desktop.meaning.query.query import Query
from qbd_desktop.meaning.query.scoring import Part, part_for
from qbd_desktop.meaning.query.stretches import SLOTS, Stretches, best_in_order
from qbd_desktop.meaning.traits import Floats
from qbd_desktop.probability import logistic

MOST_TRACKS = 600
# In a part of a track these compare it with the rest: a rock song's quiet intro is no lullaby.
_LOUDER = {"loud": 1, "big": 1, "builds": 1, "a drop": 1}
_LOUDER |= {"quiet": -1, "soft": -1, "silence": -1, "dies down": -1, "drops": -1}
# The longer a description, the likelier that it speaks of order only in passing.
_SOUNDS, _SHARE_OF_ORDER = (6, 10), (1.0, 0.25)
# A clip of a few seconds has no parts to speak of.
_SECONDS, _SHARE_BY_LENGTH = (10, 25), (0.0, 1.0)
_IN_A_CLIP = np.float32(0.5)
_VOICE_SLACK, _AN_OPENING = 2.0, 8.0  # seconds
_SLOPE = 2.0  # log odds for a standard deviation, roughly, of any word
# The step of the level in each slot. Nearly every track is quiet as it stops.
_STEPS = ((np.arange(SLOTS).clip(max=SLOTS - 2) + 0.5) * STEPS / SLOTS).astype(int)
_UNREAD = np.float32(0.01)
_LEAST = np.float32(1e-4)


def placed_terms(query: Query) -> list[Term]:
    """In their order in a track."""
    terms = (t for t in query.terms if t.when and (is_audible(t) or t.kind == "shape"))
    return sorted(terms, key=lambda term: _when(term).step)


def _when(term: Term) -> When:
    assert term.when
    return term.when


def _direction(term: Term) -> int:
    return _LOUDER.get(term.label, 0) * (-1 if term.is_down else 1)


def likely_parts(
    catalog: Catalog, chances: Mapping[Term, Floats], whole: Mapping[Term, Part]
) -> dict[Term, Part]:
    """For every row, from the placed terms' chances in whole tracks: a rough form of `Order`."""
    levels, heard, found = _levels(catalog, list(chances), slice(None), PARTS), {}, {}
    if audible := list(filter(is_audible, chances)):
        profiles = np.array([lexicon().profile(t.entry) if t.entry else t.guess for t in audible])
        for term, shift in zip(audible, shifts(catalog.sounds.courses, profiles), strict=True):
            heard[term] = _in_each_part(term, chances[term], shift)
    for term in chances:
        stretches = Stretches(_when(term), catalog.durations, PARTS)
        fit = _fit(term, stretches, heard.get(term), levels, catalog.durations)
        fit = (fit * stretches.may if _when(term).in_seconds else fit).max(axis=0)
        fit *= _voice_agrees(catalog, term)
        found[term] = whole[term]._replace(chances=fit, is_negation=False)
    return found


def _in_each_part(term: Term, whole: Floats, shift: Floats) -> Floats:
    """The parts' odds are spread by their standard scores, and have the whole's as their mean."""
    ceiling, odds = ear_word(term).curve.ceiling, np.exp(_SLOPE * shift)
    odds *= whole / (ceiling - whole).clip(_LEAST) / odds.mean(axis=0)
    return part_for(term, ceiling * odds / (1 + odds), 1).chances


def _levels(catalog: Catalog, terms: list[Term], rows: Rows | slice, slots: int) -> Floats | None:
    """Slots by rows, if a term needs them. NaN for a track whose shape has yet to be heard."""
    if not any(map(_direction, terms)):
        return None
    levels = intensity(catalog, rows, _STEPS).reshape(slots, SLOTS // slots, -1).mean(axis=1)
    return np.where(has_shape(catalog)[rows], levels, np.nan)


def _fit(
    term: Term, stretches: Stretches, heard: Floats | None, levels: Floats | None, durations: Floats
) -> Floats:
    """Stretches by tracks, by the ear and by the level."""
    when = _when(term)
    if heard is None:
        fit = np.zeros((len(stretches.first), len(durations)), np.float32)
    else:
        fit = stretches.sound_fit(
            heard, term.degree in (Degree.MORE, Degree.LESS) and bool(when.unlike)
        )
    if levels is None or not (_direction(term) and when.unlike):
        return fit
    if term.kind == "shape" and when.unlike == "after":  # it builds from what came before
        stretches = Stretches(replace(when, unlike="before"), durations, stretches.slots)
    by_level = stretches.level_fit(_direction(term) * levels)
    return np.where(
        np.isnan(levels[0]), fit, by_level if heard is None else 0.75 * by_level + 0.25 * fit
    )


def _voice_agrees(catalog: Catalog, term: Term) -> Floats:
    """Where singing starts is known more closely than excerpts tell, and people can correct it."""
    when, starts = _when(term), row_marker(catalog, "voice")
    is_wanted = (term.label == "vocals") != term.is_down
    if term.label not in ("vocals", "instrumental") or when.begins[0] < 0:
        return np.ones_like(starts)
    if when.enters and is_wanted:
        inside = np.minimum(starts - when.begins[0], when.begins[1] - starts)
    elif when.begins == (0, 0):
        until = when.ends[0] if when.in_seconds else _AN_OPENING
        inside = until - starts if is_wanted else starts - until
    else:
        return np.ones_like(starts)
    return np.nan_to_num(logistic(inside / _VOICE_SLACK + 1).clip(0.1), nan=0.6)


class Order:
    """Where the parts of a query lie in some tracks, and how well they fit there."""

    def __init__(self, query: Query, context: SearchContext, rows: Rows) -> None:
        self._query, self._catalog = query, context.catalog
        self._lines = lines = Timelines(context, rows)
        self._terms = terms = placed_terms(query)
        audible = list(filter(is_audible, terms))
        parts = zip(audible, lines.parts(audible), strict=True)
        heard = {term: part.chances[lines.slots.T] for term, part in parts}
        levels, fits = _levels(context.catalog, terms, lines.rows, SLOTS), dict[Term, Floats]()
        steps = [list(each) for _, each in groupby(terms, lambda term: _when(term).step)]
        stretches = [Stretches(_when(step[0]), lines.durations) for step in steps]
        for step, own in zip(steps, stretches, strict=True):
            fits |= {t: _fit(t, own, heard.get(t), levels, lines.durations) for t in step}
        chosen = best_in_order([_together(step, fits) for step in steps], stretches)
        self._slots, self._chances = {}, {}
        for step, own, best in zip(steps, stretches, chosen, strict=True):
            for term in step:
                self._slots[term] = np.column_stack([own.first[best], own.stop[best] - 1])
                self._chances[term] = (fits[term] * own.may)[best, range(len(best))].clip(_LEAST)

    def parts(self, whole: Mapping[Term, Part]) -> dict[Term, Part]:
        """The placed terms' parts for every row of the catalog, given those of whole tracks."""
        rows, sounds = self._lines.rows, sum(term.is_sound for term in self._query.terms)
        by_text = float(np.interp(sounds, _SOUNDS, _SHARE_OF_ORDER))
        by_length = np.interp(self._lines.durations, _SECONDS, _SHARE_BY_LENGTH)
        found = {}
        for term in self._terms:
            part = whole[term]
            placed = part.chances * _UNREAD
            lasts = self._lines.durations > _when(term).begins[0]  # or is over by "after 0:30"
            as_a_clip = part.chances[rows] * np.where(lasts, _IN_A_CLIP, _LEAST)
            placed[rows] = self._chances[term] ** by_length * as_a_clip ** (1 - by_length)
            placed *= _voice_agrees(self._catalog, term)
            if by_text < 1 and not term.is_down:
                placed = placed**by_text * part.chances ** (1 - by_text)
            found[term] = part._replace(chances=placed, is_negation=False)
        return found

    def stretch(self, term: Term, row: int) -> Stretch | None:
        if term not in self._slots or (track := self._lines.track_of.get(row)) is None:
            return None
        return self._lines.stretch(track, *self._lines.slots[track, self._slots[term][track]])


def _together(terms: list[Term], fits: Mapping[Term, Floats]) -> Floats:
    """In log chances. Of those that "or" joins, the better counts."""
    groups: list[Floats] = []
    for term in terms:
        is_or = term.alternative and groups
        groups.append(np.maximum(groups.pop(), fits[term]) if is_or else fits[term])
    return np.log(np.maximum(groups, _LEAST)).sum(axis=0)
