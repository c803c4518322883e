"""How well each track fits a query: by its sound, its own words and its names."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from qbd_desktop.features.search.filtering import Mask
from qbd_desktop.features.search.query_context import LibraryContext, guesser_for
from qbd_desktop.hearing.figures import Sounds
from qbd_desktop.library.catalog import Catalog, Rows
from qbd_desktop.meaning.chances import is_music
from qbd_desktop.meaning.learning.word_model import REJECTED
from qbd_desktop.meaning.query import scoring
from qbd_desktop.meaning.query.filters import decade
from qbd_desktop.meaning.query.objects import Query, Term
from qbd_desktop.meaning.similarity import likeness
from qbd_desktop.meaning.traits import Floats, scores, traits_of

# Standard scores that stand in for the ear.
_UNHEARD = -9.0
_NOISE = -3.0
_TAGGED = 2.0
# A track called "Calm" is listed for "calm", but below those that really are.
_FIT_BY_TITLE = 0.6
_PART_OF_A_NAME = 0.9
_RECENT_WORDS = 16
_WEIGHT_OF_EXAMPLES = 1.5
_SHARE_OF_A_REFUSAL = 0.15
_WORDS_FOR_NOISE = ("white noise", "noisy", "hissy", "drone", "silence")


def _recent_scores(catalog: Catalog) -> dict[object, Floats]:
    return {}


def _extremeness(catalog: Catalog) -> Floats:
    return scoring.extremeness_of(catalog.per_row(traits_of))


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
        self._names = [term for term in query.terms if term.name and not term.is_sound]
        self.asks_for_sound = bool(self._sounds or self._examples or query.description)
        self._fits: dict[Term, Floats] = {}

    def named(self) -> Mask:
        """The tracks that have the names asked for, and lack those refused."""
        groups: list[Mask] = []
        for term in self._names:
            assert term.name
            found = self._around.mask(term.name) != term.negated
            self._fits[term] = found.astype(np.float32)
            if term.alternative and groups:
                groups[-1] |= found
            else:
                groups.append(found)
        return np.logical_and.reduce([np.ones(len(self._catalog), bool), *groups])

    def fit(self) -> Floats | None:
        """None if the query gives no reason to prefer one track to another."""
        if not self.asks_for_sound:
            return self._exactness()
        is_loose = scoring.is_loose(self._query.description, len(self._sounds))
        alone = [term for term in self._sounds if not is_loose or term.negated or not term.entry]
        each = {term: self._term_fit(term) for term in alone}
        self._fits |= each
        others = self._as_description(each) if self._query.description else []
        if self._examples:
            examples = np.vstack([sounds.directions for sounds in self._examples])
            alike = likeness(self._catalog.sounds.directions, examples)
            others.append((alike * self._catalog.heard, _WEIGHT_OF_EXAMPLES))
        if not (each or others):
            return None
        total = scoring.together(each, *others)
        # An unheard track stays only if names or tags speak for it.
        floor = 1e-6 if self._names and not all(term.negated for term in self._names) else 0
        unheard = ~self._catalog.heard & (total < scoring.MATCHES)
        return np.where(unheard, np.float32(floor), total).astype(np.float32, copy=False)

    def matched(self, row: int) -> list[str]:
        """The words that one track fits, best first."""
        found = {term: float(fit[row]) for term, fit in self._fits.items()}
        for term in self._sounds:
            if term not in found and term.profile is not None and self._catalog.heard[row]:
                found[term] = float(scoring.fit(term, self._traits[row] @ term.profile))
        best_first = sorted(found, key=lambda term: -found[term])
        return [term.wording for term in best_first if found[term] >= scoring.MATCHES]

    @cached_property
    def _traits(self) -> Floats:
        return self._catalog.per_row(traits_of)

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

    def _score(self, term: Term) -> Floats:
        """While a person types, all the words but the last were scored a moment ago."""
        profile = None if term.profile is None else term.profile.tobytes()
        key = self._around.vocabulary.stamps, term.label, term.own, term.is_down, profile
        recent = self._catalog.derived(_recent_scores)
        if (score := recent.pop(key, None)) is None:
            score = self._fresh_score(term)
        recent[key] = score
        for oldest in list(recent)[:-_RECENT_WORDS]:
            recent.pop(oldest, None)
        return score

    def _fresh_score(self, term: Term) -> Floats:
        score = None if term.profile is None else scores(self._traits, term.profile)
        if score is not None and term.label not in _WORDS_FOR_NOISE and not term.is_down:
            score[~self._catalog.per_row(is_music)] = _NOISE
        if term.own:
            score = self._around.own_score(term, score)
        else:
            assert score is not None
            score[~self._catalog.heard] = _UNHEARD
        if (tagged := self._tagged(term)) is not None:
            rows = np.flatnonzero(tagged & (score != REJECTED))
            score[rows] = np.maximum(score[rows], _TAGGED + score[rows].clip(-3, 3) / 4)
        return score

    def _term_fit(self, term: Term) -> Floats:
        score = self._score(term)
        fit = scoring.fit(term, score, self._example_score(term, score))
        if term.is_down:
            fit = fit * self._catalog.heard
        if term.name:
            named = self._around.rows(term.name)
            is_sure = term.name.columns == ("artist",) or " " in term.name.phrase
            floor = 1.0 if is_sure or term.kind == "guessed" else _FIT_BY_TITLE
            fit[named] = floor + (1 - floor) * fit[named]
        return fit

    def _tagged(self, term: Term) -> Mask | None:
        """A genre or a date speaks for a track but not against it: a date may be a reissue's."""
        if term.entry and term.kind == "genre":
            return self._around.of_genre(term.entry.word, *term.entry.synonyms)
        if term.kind == "era" and (years := decade(term.label)):
            return (self._catalog.years >= years[0]) & (self._catalog.years <= years[1])
        return None

    def _example_score(self, term: Term, score: Floats) -> float | None:
        known = list(score[self._example_rows])
        if not known and term.profile is not None:
            known = [scores(traits_of(sounds), term.profile).mean() for sounds in self._examples]
        return float(np.mean(known)) if known else None

    def _as_description(self, each: dict[Term, Floats]) -> list[tuple[Floats, float]]:
        by_bridge = guesser_for(self._around.library).described(self._query.description)
        profile = scoring.description_profile(self._sounds, by_bridge)
        if profile is None:
            return []
        extremeness = self._catalog.derived(_extremeness)
        whole = scoring.description_fit(self._traits, extremeness, profile)
        weight = scoring.description_weight(len(self._sounds))
        # What is refused stays refused, however much else is said.
        refusals = [(fit, weight * _SHARE_OF_A_REFUSAL) for t, fit in each.items() if t.negated]
        return [(whole * self._catalog.per_row(is_music) * self._catalog.heard, weight), *refusals]
