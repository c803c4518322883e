"""The one word scorer: the ear, what the library has learnt, the public, and the user."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np

from qbd_desktop.features.teach.stored_words import LearntWord
from qbd_desktop.features.teach.vocabulary import Vocabulary, vocabulary
from qbd_desktop.features.words.tagged import tagged_as
from qbd_desktop.library.catalog.catalog import Catalog, Rows, as_run
from qbd_desktop.library.catalog.row_figures import row_detector_odds, row_music_chance, row_traits
from qbd_desktop.library.catalog.sampling import sample_of
from qbd_desktop.library.library import Library
from qbd_desktop.meaning.chances import (
    LIKELY,
    PUBLIC,
    SHOWN,
    TAGGED,
    Chances,
    Chosen,
    Evidence,
    Flags,
    Word,
    WordList,
    as_learnt,
    evidence_for,
    plain_words,
)
from qbd_desktop.meaning.learning.public_tags import (
    WHOLES,
    sound_named_by,
    when_said,
    when_unheard,
    when_unsaid,
)
from qbd_desktop.meaning.lexicon import Entry, lexicon, profile_of_phrase, root_of
from qbd_desktop.meaning.spelling import key_of
from qbd_desktop.meaning.traits import TRAITS, Floats, scores
from qbd_desktop.runtime.memo import Memo, memo

BLOCK = 2000  # rows to ask for at once, when there are many
KIND_OF_TAG = {"genre": "genre", "style": "genre", "mood": "mood"}
# Playlist names and comments describe a person's life more than the music.
LABEL_SOURCES = ("genre", "mood", "style", "grouping", "taught")
_MOST_OTHER_WORDS, _MOST_PUBLIC_STYLES = 100, 200
_MOST_ROWS_TOGETHER = 300
_OF_SEVERAL = 0.7  # tracks agree on less than one does
_WHEN_SAID = {
    Evidence.REVIEW: (0.5, 0.96),  # it may be about one song of twelve
    Evidence.TAG: (TAGGED, TAGGED + 0.004),
    Evidence.TAUGHT: (0.996, 1.0),
}
_Said = tuple[int, Flags, Evidence]  # a column, and the rows of the catalog


def track_words(library: Library, catalog: Catalog) -> "TrackWords":
    """The same object until the words or the catalog change."""
    return _usual_words(library, vocabulary(library, catalog))


class TrackWords(WordList):
    """Rows are those of `catalog`."""

    def __init__(self, own: Vocabulary, words: Sequence[Word]) -> None:
        # Learnt words come last, since a slice of columns is much quicker than a choice of them.
        super().__init__(sorted(words, key=lambda word: bool(word.learnt)))
        self.vocabulary, self.catalog = own, own.catalog
        self.memo = Memo()

    def chances(self, rows: Rows | None = None, said: bool = False) -> Chances:
        """Every word's chance for each row, or for all, with its evidence.

        It rests on the sound, on what was learnt and on thumbs. With `said`, the tracks' own tags
        and reviews count too, which a proposal to replace a tag must do without.
        """
        chances = self._with_denied(rows, said)
        chances.values[chances.evidence == Evidence.DENIED] = 0
        return chances

    def of_each(self, rows: Rows, least: float = SHOWN, guessed: Flags | None = None) -> Chosen:
        """The words that each row shows, down to a chance of `least`. What is said of the artist
        does not count for the catalog's `guessed` rows."""
        chances = self._with_denied(rows, guessed=guessed)
        return self.shown(self._worth_showing(chances), max(least, SHOWN))

    def of_all(self, rows: Rows, least: float = SHOWN) -> Chosen:
        """The same for one track or several together, as one row."""
        if len(rows) == 1:
            return self.of_each(rows, least)
        return self.shown(self._worth_showing(self.together(rows)), max(least, SHOWN) * _OF_SEVERAL)

    def together(self, rows: Rows) -> Chances:
        """One row: the mean of the heard ones, with the evidence that gives most of it."""
        rows = sample_of(rows[self.catalog.heard[rows]], _MOST_ROWS_TOGETHER)
        values, evidence = self.chances(rows)
        shares = np.array([(values * (evidence == kind)).sum(axis=0) for kind in Evidence])
        mean = shares.sum(axis=0) / max(len(rows), 1)
        mean[2 * (evidence == Evidence.DENIED).sum(axis=0) > len(rows)] = 0
        return Chances(mean[None], shares.argmax(axis=0).astype(np.int8)[None])

    def _worth_showing(self, chances: Chances) -> Chances:
        styles = [column for column, word in enumerate(self.words) if word.source in PUBLIC]
        chances.values[:, styles] *= chances.evidence[:, styles] != Evidence.INFERRED
        return chances

    def _with_denied(
        self, rows: Rows | None, said: bool = False, guessed: Flags | None = None
    ) -> Chances:
        """A word with a thumb down keeps its chance here, so that it keeps its place in a cloud."""
        run = as_run(rows)
        denied = {column: mask[run] for column, mask in self._denied.items()}
        values, evidence = chances = self._with_the_public(
            *self._by_sound(rows, denied), rows, guessed
        )
        for column, mask in self._contradicted.items():
            values[mask[run], column] = 0
        unheard = np.flatnonzero(~self.catalog.heard[run])
        is_told = np.isin(evidence[unheard], (Evidence.ARTIST, Evidence.ALBUM)) & self._is_no_sound
        values[unheard] *= is_told
        for column, mask, kind in [*(self._said if said else ()), *self._confirmed]:
            least, most = _WHEN_SAID[kind]  # between the two, the sound decides the order
            values[mask[run], column] = least + (most - least) * values[mask[run], column]
            evidence[mask[run], column] = kind
        for column, mask in denied.items():
            evidence[mask, column] = Evidence.DENIED
        return chances

    def _by_sound(self, rows: Rows | None, denied: dict[int, Flags]) -> tuple[Chances, Floats]:
        """Also the chances by the ear alone."""
        catalog, run = self.catalog, as_run(rows)
        traits, odds = row_traits(catalog).take(run), row_detector_odds(catalog).take(run)
        music = row_music_chance(catalog)[run]
        if not (words := [word for word in self.words if word.learnt]):
            chances = self.by_traits(traits, odds, music)
            return chances, chances.values
        keys, last = [key_of(word.learnt or "") for word in words], slice(-len(words), None)
        guesses = self.vocabulary.guesses(keys, rows)
        # How far tags and thumbs have moved the standard scores of the lexicon's words.
        lessons = np.zeros((len(traits), len(self.words)), np.float32)
        lessons[:, last] = (guesses - scores(traits, self._priors)) * self._priors.any(axis=1)
        for column, mask in denied.items():
            lessons[mask, column] = 0
        chances = self.by_traits(traits, odds, music, lessons)
        by_ear = chances.values.copy() if self.vocabulary.lessons.public else chances.values
        values, evidence = chances.values[:, last], chances.evidence[:, last]
        learnt = self.vocabulary.chances_from(keys, guesses, rows)
        learnt = as_learnt(learnt, values, [word.entry for word in words])
        evidence[(learnt >= LIKELY) | (learnt > values)] = Evidence.LEARNT
        np.maximum(values, learnt, out=values)
        return chances, by_ear

    def _with_the_public(
        self, chances: Chances, by_ear: Floats, rows: Rows | None, guessed: Flags | None
    ) -> Chances:
        """A prior starts from the ear, since what was learnt has seen these very tags."""
        if not (self.words and self.vocabulary.lessons.public):
            return chances
        (values, evidence), (bounds, columns, uses) = chances, self._public
        starts, ends = bounds[:-1][as_run(rows)], bounds[1:][as_run(rows)]
        lines = np.repeat(np.arange(len(values)), ends - starts)
        places = np.arange(len(lines)) + (ends - np.cumsum(ends - starts))[lines]
        if guessed is not None:
            counts = uses["of_album"][places] | ~guessed[as_run(rows)][lines]
            lines, places = lines[counts], places[counts]
        cells, uses = (lines, columns[places]), uses.take(places)
        shares, is_no_sound = uses["share"].astype(np.float32), self._is_no_sound[cells[1]]
        priors = np.where(is_no_sound, when_unheard(shares), when_said(by_ear[cells], shares))
        lacking, roots = self._lacking
        np.copyto(values, when_unsaid(values), where=lacking[as_run(rows)][:, roots])
        values[cells] = priors
        evidence[cells] = np.where(uses["of_album"], Evidence.ALBUM, Evidence.ARTIST)
        return chances

    @cached_property
    def _lacking(self) -> tuple[Flags, Rows]:
        """Rows by top genres, where the public names only others; and each word's column in that.
        Nobody lists every style, so only a whole genre can be missing."""
        own = self.vocabulary
        tops = [root_of(w.entry).word if w.entry and w.kind == "genre" else "" for w in self.words]
        roots, columns = np.unique(tops, return_inverse=True)
        lacking = np.zeros((len(self.catalog), len(roots)), bool)
        for column in np.flatnonzero(roots != ""):
            lacking[:, column] = own.has_public_genre & ~own.has_public(roots[column])
        return lacking, columns

    @cached_property
    def _public(self) -> tuple[Rows, Rows, np.ndarray]:
        """Where each row's uses by the public begin; and their columns and the uses, row by row."""
        said = [self.vocabulary.said(w.entry.word if w.entry else w.text) for w in self.words]
        rows, uses = map(np.concatenate, zip(*said, strict=True))
        columns = np.repeat(np.arange(len(said)), [len(each) for each, _ in said])
        order = np.argsort(rows, kind="stable")
        bounds = np.bincount(rows + 1, minlength=len(self.catalog) + 1).cumsum()
        return bounds, columns[order], uses.take(order)

    @cached_property
    def _is_no_sound(self) -> Flags:
        return np.array([word.entry is None for word in self.words], bool)

    @cached_property
    def _priors(self) -> Floats:
        """For each learnt word, the lexicon's profile that its model started from, or zeros."""
        priors = (w.entry and profile_of_phrase(w.learnt) for w in self.words if w.learnt)
        none = np.zeros(len(TRAITS), np.float32)
        return np.array([none if prior is None else prior for prior in priors])

    @cached_property
    def _denied(self) -> dict[int, Flags]:
        return self._thumbed(self.vocabulary.rejected)

    @cached_property
    def _confirmed(self) -> list[_Said]:
        thumbed = self._thumbed(self.vocabulary.confirmed)
        return [(column, mask, Evidence.TAUGHT) for column, mask in thumbed.items()]

    def _thumbed(self, rows_of: Callable[[str], Rows]) -> dict[int, Flags]:
        """By column. A thumb counts in any spelling of its word."""
        given: dict[Entry | str, list[str]] = defaultdict(list)
        for key, taught in self.vocabulary.taught.items():
            given[meaning_of(taught.word)].append(key)
        thumbed = enumerate(given.get(word.entry or key_of(word.text)) for word in self.words)
        return {c: self.catalog.mask_of(*map(rows_of, keys)) for c, keys in thumbed if keys}

    @cached_property
    def _said(self) -> list[_Said]:
        own, said = self.vocabulary, []
        for column, word in enumerate(self.words):
            spellings = (word.entry.word, *word.entry.synonyms) if word.entry else ()
            keys = [key for key in {word.text, *spellings} if key in own]
            tagged = self.catalog.mask_of(*(own.carriers(key, mentions=False) for key in keys))
            if word.entry:
                tagged |= tagged_as(own, word.entry)
            said.append((column, self.catalog.mask_of(*map(own.mentioned, keys)), Evidence.REVIEW))
            said.append((column, tagged, Evidence.TAG))
        return said

    @cached_property
    def _contradicted(self) -> dict[int, Flags]:
        """What a person said of a track rules out a guess at its opposite."""
        own = self.vocabulary
        opposed = self.opposed_to(own.stated_entries)
        return {
            column: self.catalog.mask_of(*(own.carriers(own.stated_keys[n], False) for n in stated))
            for column in range(len(self.words))
            if len(stated := np.flatnonzero(opposed[:, column]))
        }


def meaning_of(text: str) -> Entry | str:
    """Equal for synonyms, and for spellings of one word."""
    return lexicon().find(text) or key_of(text)


def kind_of(entry: Entry | None, source: str) -> str:
    return entry.kind if entry else KIND_OF_TAG.get(source, "")


@memo()
def _usual_words(library: Library, own: Vocabulary) -> TrackWords:
    """The lexicon's plain words, spelt as the library spells them, and those that it can guess."""
    plain: dict[Entry | None, Word] = {word.entry: word for word in plain_words().words}
    for entry, heard in plain.items():
        if entry and own.measured_grounding(entry.word) == 0:
            plain[entry] = heard._replace(by_ear=Evidence.INFERRED)
    others, unclaimed = [], dict(plain)
    spellings: dict[Entry | str, str] = {}  # "Rap" and "hiphop" are shown and written as one
    for word in _own_words(own):
        entry = lexicon().find(word.word)
        learnt = word.word if word.guessed and own.model(word.word) else None
        if word.source in PUBLIC and entry not in unclaimed:
            continue
        if entry in unclaimed:
            plain[entry] = unclaimed.pop(entry)._replace(learnt=learnt)
            if _is_label(word) and word.examples and (learnt or word.source != "taught"):
                plain[entry] = plain[entry]._replace(text=word.word, source=word.source)
        elif learnt:
            source = word.source if word.is_label else ""
            spelt = plain[entry].text if entry in plain else word.word
            spelt = spellings.setdefault(entry or word.word, spelt)
            others.append(Word(spelt, kind_of(entry, source), entry, None, learnt, source))
    taken = {word.entry for word in (*plain.values(), *others)}
    taken |= {lexicon().by_word[whole] for whole in WHOLES.values()}  # which nobody said
    return TrackWords(own, [*plain.values(), *others, *_public_styles(own, taken)])


def _public_styles(own: Vocabulary, taken: set[Entry | None]) -> Iterator[Word]:
    """The commonest of the public's genres. They show only where more than the ear speaks."""
    public = (word for word in own.words() if word.source in PUBLIC)
    styles = [(e, w) for w in public if (e := sound_named_by(w.word)) and e.kind == "genre"]
    for entry, word in [each for each in styles if each[0] not in taken][:_MOST_PUBLIC_STYLES]:
        learnt = word.word if word.audible and own.model(word.word) else None
        yield Word(entry.word, entry.kind, entry, None, learnt, word.source)


def _own_words(own: Vocabulary) -> Iterator[LearntWord]:
    """Labels, and then the best heard of the words from playlists and prose."""
    yield from sorted(filter(_is_label, own.words()), key=lambda word: not word.examples)
    others = [word for word in own.words() if word.guessed and not _is_label(word)]
    others = [word for word in others if word.is_label or word.audible]
    prose = (word for word in others if word.source not in PUBLIC)
    yield from sorted(prose, key=lambda word: -word.grounding)[:_MOST_OTHER_WORDS]
    yield from (word for word in others if word.source in PUBLIC)


def _is_label(word: LearntWord) -> bool:
    return word.is_label and word.source in LABEL_SOURCES


def asked_word(own: Vocabulary, text: str, entry: Entry | None, guess: Floats | None) -> Word:
    """A word of a search. `guess` serves only if neither the lexicon nor a model knows it."""
    spellings = (text, entry.word, *entry.synonyms) if entry else (text,)
    modelled = [found for each in spellings if (found := own.find(each)) and own.model(each)]
    modelled.sort(key=lambda word: word.source in PUBLIC)  # the user's own come first
    learnt = modelled[0].word if modelled else None
    if entry is None:
        known = own.find(text)
        source = known.source if known and known.is_label else ""
        return Word(text, "", None, None, learnt, source, None if learnt else guess)
    by_ear = Evidence.INFERRED if own.measured_grounding(entry.word) == 0 else evidence_for(entry)
    return Word(text, entry.kind, entry, by_ear, learnt)


def listed_words(own: Vocabulary, texts: Sequence[str]) -> TrackWords:
    """Those of a person's list that QBD knows. "Pop/Rock" stands for each of its parts too."""
    words = []
    for text in {key_of(text): text for text in texts}.values():
        known = own.find(text)
        learnt = known.word if known and known.guessed and own.model(text) else None
        source = known.source if known else ""
        parts = (lexicon().find(part) for part in (text, *text.split("/")))
        entries = dict.fromkeys(filter(None, parts))
        # Whoever lists a word asks for it, however little of it can be heard.
        words += [Word(text, e.kind, e, Evidence.HEARD, learnt, source) for e in entries]
        if learnt and not entries:
            words.append(Word(text, kind_of(None, source), None, None, learnt, source))
    return TrackWords(own, words)
