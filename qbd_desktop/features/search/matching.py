"""Gathers the evidence for a resolved query, and has it scored."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.features.lyrics.subjects import subject_chances
from qbd_desktop.features.search import alike_passages, order
from qbd_desktop.features.search.context import SearchContext
from qbd_desktop.features.search.filtering import said_to_be
from qbd_desktop.features.search.shapes import shape_chances
from qbd_desktop.features.texts.evidence import AskedWord, TextEvidence, text_evidence
from qbd_desktop.features.words.chances import TrackWords, asked_word
from qbd_desktop.hearing.figures import Sounds
from qbd_desktop.library.catalog.catalog import Mask, Rows
from qbd_desktop.library.catalog.fields import distinct_values
from qbd_desktop.library.catalog.row_figures import row_music_chance, row_traits
from qbd_desktop.library.catalog.salience import row_salience
from qbd_desktop.library.catalog.sampling import best_of
from qbd_desktop.library.catalog.shapes import has_shape
from qbd_desktop.meaning.chances import Evidence, Word
from qbd_desktop.meaning.curves import GOOD
from qbd_desktop.meaning.query import scoring, whole_brief
from qbd_desktop.meaning.query.objects import Degree, Name, Term
from qbd_desktop.meaning.query.query import Query
from qbd_desktop.meaning.query.scoring import Part
from qbd_desktop.meaning.similarity import likeness
from qbd_desktop.meaning.traits import Floats, scores, traits_of
from qbd_desktop.probability import logit
from qbd_desktop.runtime.memo import memo
from qbd_desktop.tags.fields import TRACK_FIELDS

_RECENT_WORDS = 24
_BY_TITLE = 0.4  # a track called "Calm" is listed for "calm", but below those that really are
_SUBJECT_BY_TITLE = 0.6
_PART_OF_A_NAME = 0.9
_NOT_THE_PREFERRED = 0.2
_ALIKE = 0.5
_UNTOLD = np.float32(0.2)  # under a good match, so it is never given as a reason
_WEIGHT_OF_EXAMPLES = 1.5
_WEIGHT_OF_TEXT = 0.5
_BY_NAME_ALONE = np.float32(1e-6)


class WordChances(NamedTuple):
    word: Word
    values: Floats
    evidence: NDArray[np.int8]


@memo(
    lambda context, _: context.catalog.memo,
    key=lambda context, term: (context.vocabulary.stamps, term.own, term.label, term.entry),
    recent=_RECENT_WORDS,
)
def word_chances(context: SearchContext, term: Term) -> WordChances:
    """While a person types, all the words but the last were scored a moment ago."""
    word = asked_word(context.vocabulary, term.own or term.label, term.entry, term.guess)
    values, evidence = TrackWords(context.vocabulary, [word]).chances(said=True)
    if term.kind == "shape":
        word, is_unsaid = Word(term.label, term.kind, None, None), evidence < Evidence.REVIEW
        is_unsaid &= evidence != Evidence.DENIED
        heard = shape_chances(context.catalog, term.label, values[:, 0])[:, None]
        values = np.where(is_unsaid, heard, values)
        evidence[is_unsaid & has_shape(context.catalog)[:, None]] = Evidence.HEARD
    return WordChances(word, values[:, 0], evidence[:, 0])


class Match:
    """What each track's evidence comes to. Rows are those of the context's catalog."""

    def __init__(
        self, query: Query, context: SearchContext, like: Rows, like_sounds: Sequence[Sounds]
    ) -> None:
        self.query, self.context, self._catalog = query, context, context.catalog
        self.words = {term: word_chances(context, term) for term in query.terms if term.is_sound}
        named = [context.mask(*t.examples) for t in query.terms if t.examples and not t.negated]
        self._named_examples = np.logical_or.reduce([self._none, *named])
        heard = np.flatnonzero(self._named_examples & self._catalog.heard)
        self.example_rows = np.union1d(like, heard)
        self._examples = [*like_sounds]
        if len(self.example_rows):
            self._examples.append(self._catalog.sounds.take(self.example_rows))
        self.has_examples = bool(self._examples)
        self.asks_for_sound = bool(self.words) or self.has_examples
        self._names = [t.name for t in query.terms if t.name and t.kind == "name" and not t.negated]
        self.has_names = bool(self._names)
        # What the excerpts say, once `scores` has read them.
        self.order: order.Order | None = None
        self.alike: alike_passages.AlikePassages | None = None

    @property
    def _none(self) -> Mask:
        return np.zeros(len(self._catalog), bool)

    @cached_property
    def named(self) -> Mask:
        """The tracks that have the names asked for, and lack those refused."""
        groups = [~self._none]
        for term in self.query.terms:
            if term.name and term.kind == "name" and (term.negated or not term.preferred):
                found = self.context.mask(term.name) != term.negated
                groups.append(groups.pop() | found if term.alternative else found)
            elif term.negated and term.examples:
                theirs = self.context.mask(*term.examples)
                directions = self._catalog.sounds.directions
                alike = likeness(directions, directions[theirs & self._catalog.heard]) >= _ALIKE
                groups.append(~(theirs | alike))
            elif term.negated and term.degree is Degree.PLAIN and not (term.sung or term.when):
                groups.append(~said_to_be(term, self.context) | (self._first > 0))
        return np.logical_and.reduce(groups)

    @cached_property
    def refused(self) -> Mask:
        """By their sound or a thumb: those that have what is negated, or lack what is quoted."""
        found = self._none
        for term, (_, values, evidence) in self.words.items():
            if term.when and (term.is_down or term.is_quoted):
                continue  # "no drums at first" refuses no track
            if term.negated:
                found |= scoring.is_refused(term, values)
            elif term.is_quoted and not term.alternative:
                found |= self.parts[term].chances < GOOD
            elif not term.is_purpose:
                found |= evidence == Evidence.DENIED
        return found & (self._first == 0)

    def by_the_examples_artists(self) -> Mask:
        """ "Like Slayer" asks for other artists, unless the library has no other."""
        if not self._named_examples.any():
            return self._none
        store, artist = self.context.library.store, TRACK_FIELDS["artist"]
        of_track, names = distinct_values(store, self._catalog, artist)
        theirs = np.zeros(len(names), bool)
        theirs[[n for n in np.unique(of_track[self._named_examples]) if names[n]]] = True
        found = self._named_examples | theirs[of_track]
        return self._none if found.all() else found

    @cached_property
    def parts(self) -> dict[Term, Part]:
        """Each term that counts for more or less."""
        found = {term: self._part(term) for term in self.query.terms}
        return {term: part for term, part in found.items() if part}

    @cached_property
    def firsts(self) -> dict[Term, Floats]:
        return {
            term: self._exactness(term.name) if term.name else self._surely_sung(term)
            for term in self.query.first
        }

    @cached_property
    def texts(self) -> TextEvidence | None:
        """What titles, albums and notes say of the brief."""
        if not (words := self._asked_words()):
            return None
        context = self.context
        return text_evidence(context.library, self._catalog, context.guesser.encoder, words)

    @cached_property
    def mentions(self) -> Floats | None:
        """From 0 to 1: how plainly the words on each track speak of the brief."""
        if self.texts is None:
            return None
        terms = [term for term in self.query.terms if self._is_affirmed(term)]
        exact = np.zeros(len(self._catalog), np.float32)
        for term in terms:
            if term.name and term.kind in ("text", "guessed"):
                exact[self.context.rows(term.name)] += 1 / np.sqrt(len(terms))
        # What is too faint to be given as a reason does not count.
        return np.maximum(self.texts.strength * (self.texts.strength >= GOOD), exact.clip(max=1))

    @property
    def is_brief(self) -> bool:
        return scoring.is_brief(self._all_parts)

    def scores(self, passes: Mask) -> Floats | None:
        """None if the query gives no reason to prefer one track to another."""
        if not (self._all_parts or self.texts):
            if not self.firsts:
                return self._by_exactness()
            return scoring.with_firsts(self._has_a_name * np.float32(_PART_OF_A_NAME), self._first)
        self._read_excerpts(passes)
        return self._total(self._all_parts)

    def found_by_words(self, passes: Mask) -> Mask:
        """Roughly those that the text would list without the examples. It reads no excerpts."""
        if not (parts := list(self.parts.values())) and not self.texts:
            return passes
        total = self._total(parts)
        return passes & (total >= scoring.least_good(total[passes], scoring.is_brief(parts)))

    def _total(self, parts: list[Part]) -> Floats:
        total = scoring.score(parts, self._as_a_whole(), self.mentions)
        if self.asks_for_sound:
            # An unheard track stays only if names or tags speak for it.
            total[~self._catalog.heard & (total < GOOD)] = 0
        total[self._has_a_name & (total == 0)] = _BY_NAME_ALONE
        if self._asks_for_music:
            total *= scoring.musicality(row_music_chance(self._catalog), self._catalog.durations)
        total[self.refused] *= scoring.WHEN_REFUSED
        return scoring.with_firsts(total, self._first)

    @cached_property
    def _has_a_name(self) -> Mask:
        """One of those asked for."""
        return self._catalog.mask_of(*map(self.context.rows, self._names))

    @property
    def _asks_for_music(self) -> bool:
        """And not for talk, noise or a sting, which would be the best answers to "not sad"."""
        words = [each.word for term, each in self.words.items() if not term.is_down]
        has_length = any(each.field == "length" for each in self.query.filters)
        kinds = {each.word.kind for term, each in self.words.items() if not term.is_purpose}
        is_musical = self.is_brief and any(word.kind in ("mood", "genre") for word in words)
        is_musical = is_musical or "use" in kinds
        is_musical = is_musical or (bool(self.words) and all(word.kind == "use" for word in words))
        return is_musical and not has_length and all(word.curve.needs_music for word in words)

    @cached_property
    def _first(self) -> Floats:
        return np.max([self._none.astype(np.float32), *self.firsts.values()], axis=0)

    @property
    def _all_parts(self) -> list[Part]:
        return [*self.parts.values(), *self._likeness]

    @cached_property
    def passage_sound(self) -> Floats | None:
        """That of the example's stretch, if one is asked for."""
        when = next((term.when for term in self.query.terms if term.kind == "passage"), None)
        return alike_passages.sound_of(self.context, self.example_rows, when) if when else None

    @cached_property
    def _likeness(self) -> list[Part]:
        """The examples' part, if there are any."""
        if self.passage_sound is not None:
            alike = alike_passages.likely_chances(self._catalog, self.passage_sound)
        elif self._examples:
            examples = np.vstack([sounds.directions for sounds in self._examples])
            alike = likeness(self._catalog.sounds.directions, examples) * self._catalog.heard
        else:
            return []
        return [Part(alike, _WEIGHT_OF_EXAMPLES)]

    def _read_excerpts(self, passes: Mask) -> None:
        """Replaces the parts that ask about passages, for the tracks that are likeliest to fit."""
        placed = order.placed_terms(self.query)
        if not placed and self.passage_sound is None:
            return
        rows = np.flatnonzero(passes & self._catalog.heard & ~self.refused)
        if len(rows) > order.MOST_TRACKS:
            chances = {term: self.words[term].values for term in placed}
            likely = self.parts | order.likely_parts(self._catalog, chances, self.parts)
            guess = scoring.score([*likely.values(), *self._likeness], None, None)
            rows = best_of(rows, guess, order.MOST_TRACKS)
        if placed:
            self.order = order.Order(self.query, self.context, rows)
            self.parts |= self.order.parts(self.parts)
        if self.passage_sound is not None:
            self.alike = alike_passages.AlikePassages(self.context, rows, self.passage_sound)
            self._likeness = [
                p._replace(chances=self.alike.chances(p.chances)) for p in self._likeness
            ]

    def _part(self, term: Term) -> Part | None:
        if term.kind in ("lyrics", "subject"):
            return scoring.part_for(term, self._sung(term), scoring.NEEDED)
        if term.name and term.preferred and not term.negated:
            chances = np.where(self.context.mask(term.name), 1, _NOT_THE_PREFERRED)
            return scoring.part_for(term, chances.astype(np.float32), 1)
        if term not in self.words:
            return None
        word, values, _ = self.words[term]
        if term.name and not term.is_down and (term.entry or term.kind == "shape"):
            named, values = self.context.rows(term.name), values.copy()
            values[named] += _BY_TITLE * (1 - values[named])
        if word.curve.needs_music and not term.is_down and self._talk is not None:
            values = np.maximum(values, _UNTOLD * self._talk)
        part = scoring.word_part(term, word, values, row_traits(self._catalog))
        if term.degree in (Degree.MORE, Degree.LESS) and self._examples:
            return part._replace(chances=self._beyond_the_examples(term, word, values))
        return part._replace(chances=part.chances * self._catalog.heard) if term.is_down else part

    @cached_property
    def _talk(self) -> Floats | None:
        """The chance that a track is the talk or noise that is asked for, with no music. The ear
        cannot tell if that is "quiet" or "a woman", so such words must not count against it."""
        asked = [each for term, each in self.words.items() if not term.is_down]
        found = [each.values for each in asked if not each.word.curve.needs_music]
        kinds = {each.word.kind for each in asked if each.word.curve.needs_music}
        if not found or kinds & {"genre", "instrument"}:
            return None
        return np.max(found, axis=0) * (row_music_chance(self._catalog) == 0)

    def _beyond_the_examples(self, term: Term, word: Word, values: Floats) -> Floats:
        has_profile = word.profile.any()
        own = scores(row_traits(self._catalog), word.profile) if has_profile else logit(values)
        theirs = [*own[self.example_rows]]
        if not theirs:
            theirs = [scores(traits_of(sounds), word.profile).mean() for sounds in self._examples]
        return scoring.beyond(term, own, float(np.mean(theirs))) * self._catalog.heard

    def _sung(self, term: Term) -> Floats:
        context = self.context
        if term.kind == "lyrics":
            return context.line_chances(term.sung)
        chances = subject_chances(context.lyrics, term.sung, context.guesser.encoder)
        if term.name:
            named = context.rows(term.name)
            chances[named] += _SUBJECT_BY_TITLE * (1 - chances[named])
        return chances

    def _surely_sung(self, term: Term) -> Floats:
        chances = self._sung(term)
        return chances * (chances >= self.context.SURELY_SUNG)

    def _by_exactness(self) -> Floats | None:
        """For names alone, if some tracks are called just that and others are not."""
        if any(term.alternative for term in self.query.terms):
            return None
        fits = (np.maximum(self._exactness(name), _PART_OF_A_NAME) for name in self._names)
        return next((fit for fit in fits if len(np.unique(fit[self.named])) > 1), None)

    def _exactness(self, name: Name) -> Floats:
        """Puts "Yesterday" before "Yesterday Once More"."""
        fit = self.context.mask(name) * np.float32(_PART_OF_A_NAME)
        fit[self.context.rows(replace(name, whole=True, unfinished=False))] = 1
        return fit

    def _is_affirmed(self, term: Term) -> bool:
        return (term.is_sound or term.kind == "text") and not term.is_down

    def _asked_words(self) -> list[AskedWord]:
        """In English, and as typed where they were."""
        asked = []
        for term in filter(self._is_affirmed, self.query.terms):
            if term.kind == "shape" or term.when:  # a title cannot say when
                continue
            entry, part = term.entry, self.parts.get(term)
            text = term.label if self.query.language or term.is_corrected else term.word
            weight = part.weight if part and not term.is_purpose else _WEIGHT_OF_TEXT
            asked.append(AskedWord(text, weight, entry.opposite if entry else None))
        return asked

    def _as_a_whole(self) -> Floats | None:
        if not (text := whole_brief.affirmed_text(self.query)):
            return None
        profile = self.context.guesser.described(text)
        return whole_brief.fit(row_traits(self._catalog), row_salience(self._catalog), profile)
