"""The evidence for words that are placed in time, as in "piano intro, then drums".

Excerpts stay in the store. What is known of whole tracks picks the likeliest, and only theirs are
read, so a search costs the same in any library and nothing is held in memory for it.
"""

from collections.abc import Mapping
from dataclasses import replace
from itertools import groupby

import numpy as np

from qbd_desktop.features.search.context import SearchContext
from qbd_desktop.features.search.shapes import decibels
from qbd_desktop.features.search.timelines import Stretch, Timelines, is_audible
from qbd_desktop.hearing.shape import STEPS
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.catalog.shapes import has_shape, row_marker, sounding_levels
from qbd_desktop.meaning.lexicon import lexicon
from qbd_desktop.meaning.query import stretches
from qbd_desktop.meaning.query.objects import Degree, Term, When
from qbd_desktop.meaning.query.query import Query
from qbd_desktop.meaning.query.scoring import Part
from qbd_desktop.meaning.query.stretches import FIRST, IMPOSSIBLE, SLOTS, STOP
from qbd_desktop.meaning.traits import COLUMN, Floats, reference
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


def likely_part(catalog: Catalog, term: Term, whole: Part) -> Part:
    """A guess from the whole track, good enough to choose which tracks to read. A sound that is in
    one part shows faintly in the whole, and one that brings energy shows in the level."""
    if term.is_down:  # "no drums at first" hints that there are some later
        chances = np.full_like(whole.chances, 0.5)
    else:
        chances = np.sqrt(whole.chances.clip(0.3 if _direction(term) else 0, 0.5))
    if (energy := _direction(term) or _energy_of(term)) and not _when(term).in_seconds:
        chances = chances * logistic(energy * _rise(catalog, _when(term)) / 2 - 0.5)
    chances = chances * _voice_agrees(catalog, term)
    return whole._replace(chances=chances.astype(np.float32), is_negation=False)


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


def _energy_of(term: Term) -> float:
    profile = lexicon().profile(term.entry) if term.entry else term.guess
    energy = 0 if profile is None else profile @ reference().correlation[COLUMN["energy"]]
    return float(-energy if term.is_down else energy)


def _rise(catalog: Catalog, when: When) -> Floats:
    """Roughly how many dB louder each track is there than elsewhere."""
    early, middle, late = (
        decibels(sounding_levels(catalog)[:, [round(at * STEPS) for at in shares]]).mean(axis=0)
        for shares in ((0.03, 0.08, 0.15), (0.4, 0.5, 0.6), (0.72, 0.8, 0.88))
    )
    if when.unlike == "around":
        return middle - (early + late) / 2
    return early - (middle + late) / 2 if when.unlike != "before" else late - early


class Order:
    """Where the parts of a query lie in some tracks, and how well they fit there."""

    def __init__(self, query: Query, context: SearchContext, rows: Rows) -> None:
        self._query, self._catalog = query, context.catalog
        self._lines = lines = Timelines(context, rows)
        self._terms = terms = placed_terms(query)
        audible = list(filter(is_audible, terms))
        heard = dict(zip(audible, lines.parts(audible), strict=True))
        fits = {term: self._fit(term, heard.get(term)) for term in terms}
        steps = [list(each) for _, each in groupby(terms, lambda term: _when(term).step)]
        whens = [_when(step[0]) for step in steps]
        allowed = [stretches.allowed(when, lines.durations) for when in whens]
        together = (
            np.where(may, _together(step, fits), IMPOSSIBLE)
            for step, may in zip(steps, allowed, strict=True)
        )
        chosen, tracks = stretches.best_in_order(list(together), whens), np.arange(len(lines.rows))
        self._chosen, self._chances = {}, {}
        for step, may, stretch in zip(steps, allowed, chosen, strict=True):
            is_there = np.broadcast_to(may, (len(tracks), len(FIRST)))[tracks, stretch]
            for term in step:
                self._chosen[term] = stretch
                self._chances[term] = (fits[term][tracks, stretch] * is_there).clip(_LEAST)

    def _fit(self, term: Term, heard: Part | None) -> Floats:
        """Tracks by stretches."""
        lines, when = self._lines, _when(term)
        if term.kind == "shape" and when.unlike == "after":  # it builds from what came before
            when = replace(when, unlike="before")
        fit = np.zeros((len(lines.rows), len(FIRST)), np.float32)
        if heard:
            is_change = term.degree in (Degree.MORE, Degree.LESS) and bool(when.unlike)
            fit = stretches.sound_fit(heard.chances[lines.slots], when, is_change)
        if (direction := _direction(term)) and when.unlike:
            levels = decibels(sounding_levels(self._catalog)[lines.rows])
            steps = ((np.arange(SLOTS) + 0.5) * STEPS / SLOTS).astype(int)
            steps[-1] = steps[-2]  # nearly every track is quiet as it stops
            by_level = stretches.level_fit(direction * levels[steps].T, when)
            has_level = has_shape(self._catalog)[lines.rows, None]
            fit = np.where(has_level, 0.75 * by_level + 0.25 * fit if heard else by_level, fit)
        return fit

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
        if term not in self._chosen or (track := self._lines.track_of.get(row)) is None:
            return None
        chosen, slots = self._chosen[term][track], self._lines.slots[track]
        return self._lines.stretch(track, slots[FIRST[chosen]], slots[STOP[chosen] - 1])


def _together(terms: list[Term], fits: Mapping[Term, Floats]) -> Floats:
    """In log chances. Of those that "or" joins, the better counts."""
    groups: list[Floats] = []
    for term in terms:
        is_or = term.alternative and groups
        groups.append(np.maximum(groups.pop(), fits[term]) if is_or else fits[term])
    return np.log(np.maximum(groups, _LEAST)).sum(axis=0)
