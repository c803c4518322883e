"""The chance that each track fits a query: by its sound, its own words and its names."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from qbd_desktop.features.search.filtering import Mask
from qbd_desktop.features.search.query_context import LibraryContext, guesser_for
from qbd_desktop.features.search.reasons import Reason
from qbd_desktop.features.search.sung import sung_chances
from qbd_desktop.features.words.chances import TrackWords, asked_word
from qbd_desktop.hearing.figures import Sounds
from qbd_desktop.library.catalog.catalog import CATALOG, Catalog, Rows
from qbd_desktop.library.catalog.row_figures import (
    row_is_music,
    row_is_talk,
    row_traits,
)
from qbd_desktop.meaning.chances import Evidence, Word
from qbd_desktop.meaning.curves import GOOD
from qbd_desktop.meaning.lexicon import profile_of_phrase
from qbd_desktop.meaning.query import scoring
from qbd_desktop.meaning.query.objects import Degree, Query, Term
from qbd_desktop.meaning.similarity import likeness
from qbd_desktop.meaning.traits import Floats, scores, traits_of
from qbd_desktop.probability import logit
from qbd_desktop.runtime.memo import memo

# A track called "Calm" is listed for "calm", but below those that really are.
_BY_TITLE = 0.4
_PART_OF_A_NAME = 0.9
_WEIGHT_OF_EXAMPLES = 1.5
_SHARE_OF_A_REFUSAL = 0.15


@memo(CATALOG)
def _extremeness(catalog: Catalog) -> Floats:
    return scoring.extremeness_of(row_traits(catalog))


class WordChances(NamedTuple):
    values: Floats
    grounds: np.ndarray
    scores: Floats  # standard scores, for "slower" and "a bit slow"
    ceiling: float  # the most that a guess can reach
    is_inferred: bool


def _word(around: LibraryContext, term: Term) -> Word:
    entry, text = None if term.middling else term.entry, term.own or term.label
    guess = profile_of_phrase(text) if term.profile is None else term.profile
    return asked_word(around.vocabulary, text, entry, guess)


@memo(
    lambda around, _: around.catalog.memo,
    key=lambda around, term: (around.vocabulary.stamps, term.label, term.own),
    recent=16,
)
def word_chances(around: LibraryContext, term: Term) -> WordChances:
    word = _word(around, term)
    values, evidence = TrackWords(around.vocabulary, [word]).chances(said=True)
    standard = logit(values[:, 0]).clip(-5, 5)
    if term.profile is not None:
        standard = scores(row_traits(around.catalog), term.profile)
    is_inferred = word.curve.ceiling > 0 and not (
        word.learnt or word.curve.is_heard or term.middling
    )
    ceiling = word.curve.ceiling if is_inferred else 1
    return WordChances(values[:, 0], evidence[:, 0], standard, ceiling, is_inferred)


class Matcher:
    def __init__(
        self,
        around: LibraryContext,
        query: Query,
        example_rows: Rows,
        outside_examples: Sequence[Sounds],
    ) -> None:
        self._around, self._catalog, self._query = around, around.catalog, query
        self._example_rows = example_rows
        self._examples = [*outside_examples]
        if len(example_rows):
            self._examples.append(self._catalog.sounds.take(example_rows))
        self._sounds = [term for term in query.terms if term.is_sound]
        self._names = [
            term for term in query.terms if term.name and not (term.is_sound or term.sung)
        ]
        self.asks_for_sound = bool(self._sounds or self._examples or query.description)
        self._chances: dict[Term, Floats] = {}
        self._words: dict[Term, WordChances] = {}
        self._sung: dict[Term, Floats] = {}

    def named(self) -> Mask:
        """The tracks that have the names asked for, and lack those refused."""
        groups: list[Mask] = []
        for term in self._names:
            assert term.name
            found = self._around.mask(term.name) != term.negated
            self._chances[term] = found.astype(np.float32)
            if term.alternative and groups:
                groups[-1] |= found
            else:
                groups.append(found)
        return np.logical_and.reduce([np.ones(len(self._catalog), bool), *groups])

    def fit(self) -> Floats | None:
        """None if the query gives no reason to prefer one track to another."""
        rest = self._fit_without_lyrics()
        self._sung = {t: sung_chances(self._around, t) for t in self._query.terms if t.sung}
        if not self._sung:
            return rest
        return scoring.joint_chance(self._sung, *([] if rest is None else [rest]))

    def _fit_without_lyrics(self) -> Floats | None:
        if not self.asks_for_sound:
            return self._exactness()
        is_loose = scoring.is_loose(self._query.description, len(self._sounds))
        alone = [term for term in self._sounds if not is_loose or term.negated or not term.entry]
        self._words = {term: word_chances(self._around, term) for term in alone}
        each = {term: self._term_chance(term) for term in alone}
        self._chances |= each
        alike = []
        if self._examples:
            examples = np.vstack([sounds.directions for sounds in self._examples])
            alike = [likeness(self._catalog.sounds.directions, examples) * self._catalog.heard]
        if self._query.description and (whole := self._as_description(alike)) is not None:
            total = whole
        elif each or alike:
            total = scoring.joint_chance(each, *alike)
        else:
            return None
        # An unheard track stays only if names or tags speak for it.
        floor = 1e-6 if self._names and not all(term.negated for term in self._names) else 0
        unheard = ~self._catalog.heard & (total < GOOD)
        return np.where(unheard, np.float32(floor), total).astype(np.float32, copy=False)

    def inferred(self) -> list[Term]:
        """The words asked for that QBD can neither hear nor has learnt. Call `fit` first."""
        return [term for term, word in self._words.items() if word.is_inferred]

    def reasons(self, row: int) -> list[Reason]:
        """The words that one track fits, best first."""
        track, found = self._catalog.tracks[row], []
        for term, chances in self._chances.items():
            word = self._words.get(term)
            ground = Evidence.NAME if word is None else Evidence(word.grounds[row])
            if word and term.name and ground < Evidence.TAG and row in self._around.rows(term.name):
                is_heard = ground > Evidence.INFERRED and word.values[row] >= GOOD
                ground = ground if is_heard else Evidence.NAME
            found.append(Reason(term, ground, float(chances[row]), track))
        if self._catalog.heard[row]:
            found += self._in_passing(row)
        found = sorted((each for each in found if each.chance >= GOOD), key=lambda r: -r.chance)
        for term, chances in self._sung.items():  # a weak line is shown too, to be judged by eye
            is_title = term.name and row in self._around.rows(term.name)
            ground = Evidence.HEARD if chances[row] >= GOOD else Evidence.INFERRED
            if not term.negated and chances[row] >= (GOOD if len(self._sung) > 1 else 0):
                ground = Evidence.NAME if is_title else ground
                found.insert(0, Reason(term, ground, float(chances[row]), track))
        return found

    def _in_passing(self, row: int) -> list[Reason]:
        """The words of a long description, which were not scored one by one."""
        terms = [t for t in self._sounds if t not in self._words and not (t.middling or t.is_down)]
        if not terms:
            return []
        own, track = self._around.vocabulary, self._catalog.tracks[row]
        found = (TrackWords(own, [_word(self._around, t)]).chances(np.array([row])) for t in terms)
        return [
            Reason(term, Evidence(evidence.item()), values.item(), track)
            for term, (values, evidence) in zip(terms, found, strict=True)
        ]

    def _exactness(self) -> Floats | None:
        """Puts "Yesterday" before "Yesterday Once More"."""
        for term in self._names:
            if term.name and not term.negated:
                whole = self._around.rows(replace(term.name, whole=True, unfinished=False))
                if 0 < len(whole) < len(self._around.rows(term.name)):
                    fit = np.full(len(self._catalog), _PART_OF_A_NAME, np.float32)
                    fit[whole] = 1
                    return fit
        return None

    def _term_chance(self, term: Term) -> Floats:
        word = self._words[term]
        is_relative = term.degree in (Degree.MORE, Degree.LESS) and self._examples
        chance = None if is_relative else scoring.chance(term, word.values)
        if chance is None:
            chance = self._term_fit(term) * word.ceiling
        elif term.is_down:
            chance *= self._catalog.heard
        return self._or_named(term, chance)

    def _term_fit(self, term: Term) -> Floats:
        word = self._words[term]
        fit = scoring.fit(term, word.scores, self._example_score(term, word.scores))
        return fit * self._catalog.heard

    def _or_named(self, term: Term, values: Floats) -> Floats:
        if term.name:
            named, values = self._around.rows(term.name), values.copy()
            is_sure = term.name.columns == ("artist",) or " " in term.name.phrase
            floor = 1.0 if is_sure or term.kind == "guessed" else _BY_TITLE
            values[named] = floor + (1 - floor) * values[named]
        return values

    def _example_score(self, term: Term, score: Floats) -> float | None:
        known = list(score[self._example_rows])
        if not known and term.profile is not None:
            known = [scores(traits_of(sounds), term.profile).mean() for sounds in self._examples]
        return float(np.mean(known)) if known else None

    def _as_description(self, alike: list[Floats]) -> Floats | None:
        by_bridge = guesser_for(self._around.library).described(self._query.description)
        profile = scoring.description_profile(self._sounds, by_bridge)
        if profile is None:
            return None
        catalog = self._catalog
        each = {
            term: np.where(word.grounds >= Evidence.TAG, self._chances[term], self._term_fit(term))
            for term, word in self._words.items()
        }
        traits, extremeness = row_traits(catalog), _extremeness(catalog)
        whole = scoring.description_fit(traits, extremeness, profile)
        weight = scoring.description_weight(len(self._sounds))
        # What is refused stays refused, however much else is said.
        refusals = [(fit, weight * _SHARE_OF_A_REFUSAL) for t, fit in each.items() if t.negated]
        describable = row_is_music(catalog) | row_is_talk(catalog)
        others = [(whole * describable * catalog.heard, weight), *refusals]
        others += [(fit, _WEIGHT_OF_EXAMPLES) for fit in alike]
        return scoring.description_chance(scoring.together(each, *others))
