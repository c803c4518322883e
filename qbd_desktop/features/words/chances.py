"""The one source of tracks' words: the ear, what the library has learnt, and what people said."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from qbd_desktop.features.teach.stored_words import LearntWord
from qbd_desktop.features.teach.vocabulary import Vocabulary, vocabulary
from qbd_desktop.library.catalog.albums import sample_of
from qbd_desktop.library.catalog.catalog import Catalog, Rows, as_run
from qbd_desktop.library.catalog.row_figures import row_cues, row_music_chance, row_traits
from qbd_desktop.library.library import Library
from qbd_desktop.meaning.chances import (
    LIKELY,
    SHOWN,
    Chances,
    Chosen,
    Evidence,
    Flags,
    Word,
    WordList,
    as_learnt,
    plain_words,
)
from qbd_desktop.meaning.lexicon import Entry, lexicon, profile_of_phrase
from qbd_desktop.meaning.spelling import key_of
from qbd_desktop.meaning.traits import Floats, scores
from qbd_desktop.runtime.memo import Memo, memo

BLOCK = 2000  # rows to ask for at once, when there are many
KIND_OF_TAG = {"genre": "genre", "style": "genre", "mood": "mood"}
# Playlist names and comments describe a person's life more than the music.
LABEL_SOURCES = ("genre", "mood", "style", "grouping", "taught")
_MOST_OTHER_WORDS = 100
_MOST_ROWS_TOGETHER = 300
_OF_SEVERAL = 0.7  # tracks agree on less than one does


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

    def chances(self, rows: Rows) -> Chances:
        """Every word's chance for each row, with its evidence. 0 for a track not yet heard."""
        chances = self._with_denied(rows)
        chances.values[chances.evidence == Evidence.DENIED] = 0
        return chances

    def of_each(self, rows: Rows, least: float = SHOWN) -> Chosen:
        """The words that each row shows, down to a chance of `least`."""
        return self.shown(self._with_denied(rows), max(least, SHOWN))

    def of_all(self, rows: Rows, least: float = SHOWN) -> Chosen:
        """The same for one track or several together, as one row."""
        if len(rows) == 1:
            return self.of_each(rows, least)
        return self.shown(self.together(rows), max(least, SHOWN) * _OF_SEVERAL)

    def together(self, rows: Rows) -> Chances:
        """One row: the mean of the heard ones, with the evidence that gives most of it."""
        rows = sample_of(rows[self.catalog.heard[rows]], _MOST_ROWS_TOGETHER)
        values, evidence = self.chances(rows)
        shares = np.array([(values * (evidence == kind)).sum(axis=0) for kind in Evidence])
        mean = shares.sum(axis=0) / max(len(rows), 1)
        mean[2 * (evidence == Evidence.DENIED).sum(axis=0) > len(rows)] = 0
        return Chances(mean[None], shares.argmax(axis=0).astype(np.int8)[None])

    def _with_denied(self, rows: Rows) -> Chances:
        denied = self._denied(rows)
        traits, cues, music = (
            each(self.catalog)[as_run(rows)] for each in (row_traits, row_cues, row_music_chance)
        )
        lessons = self._lessons(rows, traits, denied)
        values, evidence = chances = self.by_traits(traits, cues, music, lessons)
        self._add_learnt(chances, rows)
        for column, fits in denied.items():
            evidence[fits, column] = Evidence.DENIED
        # What a person said of a track rules out a guess at its opposite.
        stated, opposed = self._opposed_to_stated
        if len(stated):
            said = self.vocabulary.stated(rows)[:, stated].astype(np.float32)
            columns = np.flatnonzero(opposed.any(axis=0))
            is_free = (said @ opposed[:, columns] == 0) | (evidence[:, columns] == Evidence.TAUGHT)
            values[:, columns] *= is_free
        values[~self.catalog.heard[rows]] = 0
        return chances

    def _add_learnt(self, chances: Chances, rows: Rows) -> None:
        if not (words := [word for word in self.words if word.learnt]):
            return
        learnt = self.vocabulary.probabilities([word.learnt or "" for word in words], rows)
        is_taught = learnt == 1
        values, evidence = chances.values[:, -len(words) :], chances.evidence[:, -len(words) :]
        learnt = as_learnt(learnt, values, [word.entry for word in words])
        learnt[is_taught] = 1
        counts = (learnt >= LIKELY) | (learnt > values)
        np.maximum(values, learnt, out=values)
        np.maximum(evidence, counts * np.int8(Evidence.LEARNT), out=evidence)
        evidence[is_taught] = Evidence.TAUGHT

    def _denied(self, rows: Rows) -> dict[int, Flags]:
        """For each column with a thumb down in any spelling, the rows that have it."""
        denied: dict[int, Flags] = {}
        recordings = self.catalog.recording_ids[rows]
        for column, key in self._thumbed_down:
            given = self.vocabulary.taught[key]
            found = np.isin(recordings, given.recording_ids[~given.fits])
            denied[column] = denied.get(column, False) | found
        return denied

    def _lessons(self, rows: Rows, traits: Floats, denied: dict[int, Flags]) -> Floats | None:
        """Rows by words: how far tags and thumbs have moved the lexicon's standard scores."""
        if not self._modelled:
            return None
        columns, keys, priors = map(list, zip(*self._modelled, strict=True))
        before = scores(traits, np.array(priors))
        lessons = np.zeros((len(rows), len(self.words)), np.float32)
        lessons[:, columns] = self.vocabulary.guesses(keys, rows) - before
        for column, fits in denied.items():  # it keeps its place, so that it can be taken back
            lessons[fits, column] = 0
        return lessons

    @cached_property
    def _modelled(self) -> list[tuple[int, str, Floats]]:
        """The lexicon's words that the library has a model of: column, key and written profile."""
        keys = dict(self._thumbed_down)
        keys |= {column: key_of(w.learnt) for column, w in enumerate(self.words) if w.learnt}
        return [
            (column, key, prior)
            for column, key in keys.items()
            if self.words[column].entry
            and self.vocabulary.model(key)
            and (prior := profile_of_phrase(key)) is not None
        ]

    @cached_property
    def _thumbed_down(self) -> list[tuple[int, str]]:
        keys: dict[Entry | str, list[str]] = {}
        for key, given in self.vocabulary.taught.items():
            if not given.fits.all():
                keys.setdefault(meaning_of(given.word), []).append(key)
        meanings = enumerate(word.entry or key_of(word.text) for word in self.words)
        return [(column, key) for column, meaning in meanings for key in keys.get(meaning, ())]

    @cached_property
    def _opposed_to_stated(self) -> tuple[Rows, np.ndarray]:
        """The columns of `Vocabulary.stated` that have opposites here, and those by words."""
        opposed = self.opposed_to(list(map(lexicon().find, self.vocabulary.stated_keys)))
        stated = np.flatnonzero(opposed.any(axis=1))
        return stated, opposed[stated].astype(np.float32)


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
        entry, learnt = lexicon().find(word.word), word.word if word.guessed else None
        if entry in unclaimed:
            plain[entry] = unclaimed.pop(entry)._replace(learnt=learnt)
            if _is_label(word) and word.examples and (learnt or word.source != "taught"):
                plain[entry] = plain[entry]._replace(text=word.word, source=word.source)
        elif learnt:
            source = word.source if word.is_label else ""
            spelt = plain[entry].text if entry in plain else word.word
            spelt = spellings.setdefault(entry or word.word, spelt)
            others.append(Word(spelt, kind_of(entry, source), entry, None, learnt, source))
    return TrackWords(own, [*plain.values(), *others])


def _own_words(own: Vocabulary) -> Iterator[LearntWord]:
    """Labels, and then the best heard of the words from playlists and prose."""
    yield from sorted(filter(_is_label, own.words()), key=lambda word: not word.examples)
    others = [word for word in own.words() if word.guessed and not _is_label(word)]
    others = [word for word in others if word.is_label or word.audible]
    yield from sorted(others, key=lambda word: -word.grounding)[:_MOST_OTHER_WORDS]


def _is_label(word: LearntWord) -> bool:
    return word.is_label and word.source in LABEL_SOURCES


def listed_words(own: Vocabulary, texts: Sequence[str]) -> TrackWords:
    """Those of a person's list that QBD knows. "Pop/Rock" stands for each of its parts too."""
    words = []
    for text in {key_of(text): text for text in texts}.values():
        known = own.find(text)
        learnt = known.word if known and known.guessed else None
        source = known.source if known else ""
        parts = (lexicon().find(part) for part in (text, *text.split("/")))
        entries = dict.fromkeys(filter(None, parts))
        # Whoever lists a word asks for it, however little of it can be heard.
        words += [Word(text, e.kind, e, Evidence.HEARD, learnt, source) for e in entries]
        if learnt and not entries:
            words.append(Word(text, kind_of(None, source), None, None, learnt, source))
    return TrackWords(own, words)
