"""The library's own words, and their scores for every track."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from qbd_desktop.features.teach.predictions import Predictions
from qbd_desktop.features.teach.stored_words import (
    ABOUT_SOUND,
    LearntWord,
    read_lessons,
    read_taught,
    stamps_of,
    stored_stamps,
)
from qbd_desktop.library.catalog.albums import learning_albums, learning_artists
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.catalog.row_figures import row_music_chance
from qbd_desktop.library.library import Library
from qbd_desktop.meaning.curves import held_under
from qbd_desktop.meaning.learning import word_model as scale
from qbd_desktop.meaning.learning.from_thumbs import UNCALIBRATED
from qbd_desktop.meaning.learning.reach import Reach, fit_reach
from qbd_desktop.meaning.learning.word_model import as_guesses
from qbd_desktop.meaning.spelling import key_of
from qbd_desktop.meaning.traits import Floats
from qbd_desktop.runtime.memo import memo

_MOST_STATED_WORDS = 1500
# With fewer examples, failing the test says more about the examples than about the word.
_FEWEST_TO_REFUTE = 30
_NEAR_CHANCE = 0.6
# What a review's use of a word adds to a guess. It may be about one song of twelve.
MENTION = 1.5
_ROWS_AT_ONCE = 8192
_MOST_NOISE, _LEAST_OF_NOISE = 0.1, 0.05


@memo(until=lambda library, _: stored_stamps(library.store))
def vocabulary(library: Library, catalog: Catalog) -> "Vocabulary":
    """The same object until the words or the catalog change."""
    store = library.store
    with store.reading() as db:
        return Vocabulary(store, catalog, stamps_of(db), read_lessons(store), read_taught(store))


class Vocabulary(Predictions):
    """Adds what people said of each track to what is guessed from its sound."""

    def __contains__(self, text: str) -> bool:
        return (key := key_of(text)) in self.lessons.listed or key in self.taught

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def keys(self) -> list[str]:
        """Taught words first, then the others from the most used down."""
        return list(dict.fromkeys([*self.taught, *self.lessons.listed]))

    @cached_property
    def texts(self) -> list[str]:
        return [(self.lessons.listed.get(key) or self.taught[key]).word for key in self.keys]

    @cached_property
    def longest(self) -> int:
        return max((key.count(" ") + 1 for key in self.keys), default=0)

    def words(self) -> list[LearntWord]:
        """In the order of `keys`."""
        return self._words

    def find(self, text: str) -> LearntWord | None:
        return self._described(key_of(text)) if text in self else None

    def measured_grounding(self, text: str) -> float | None:
        """P(a), or 0 for a word that proved inaudible, or None if the library cannot tell."""
        word = self.find(text)
        if word is None or word.area is None:
            return None
        if word.audible:
            return word.grounding
        return 0.0 if word.examples >= _FEWEST_TO_REFUTE and word.area < _NEAR_CHANCE else None

    def warm_up(self) -> None:
        if self.catalog.heard.any() and (self.taught or self.lessons.listed):
            self.features()
            learning_albums(self.catalog)
            for source in {word.source for word in self.lessons.listed.values()} & {*ABOUT_SOUND}:
                self._whole_reach(source)

    def confirmed(self, text: str) -> Rows:
        return self._answered(key_of(text), True)

    def rejected(self, text: str) -> Rows:
        return self._answered(key_of(text), False)

    def carriers(self, text: str, mentions: bool = True) -> Rows:
        """The tracks that have the word from text or from a thumb up, and no thumb down."""
        lesson = self.lessons.lesson(key := key_of(text))
        ids = np.concatenate([lesson.carrier_ids, lesson.mentioned_ids[: None if mentions else 0]])
        rows = np.sort(self.catalog.rows_of(ids))
        if key in self.taught:
            rows = np.setdiff1d(np.union1d(rows, self.confirmed(key)), self.rejected(key))
        return rows

    def mentioned(self, text: str) -> Rows:
        """The tracks whose reviews use the word."""
        return self.catalog.rows_of(self.lessons.lesson(key_of(text)).mentioned_ids)

    def chances_from(self, text: str, guesses: Floats) -> Floats:
        """`probabilities` of one word for every track, from its `guess` and without the thumbs."""
        model, listed = self.model(text), self.lessons.listed.get(key_of(text))
        slope, intercept = (model.slope, model.intercept) if model else UNCALIBRATED
        chances = 1 / (1 + np.exp(-(guesses * slope + intercept).clip(-30, 30)))
        if listed and listed.source in ABOUT_SOUND:
            chances = held_under(chances, self._whole_reach(listed.source))
        if self._is_about_music(key_of(text)):
            chances = held_under(chances, row_music_chance(self.catalog).clip(_LEAST_OF_NOISE))
        return chances

    def score(self, text: str, lexicon: Floats | None = None) -> Floats:
        """`guess`, with what people said of each track placed above or below every guess."""
        guesses, key = self.guess(text, lexicon), key_of(text)
        mentioned = self.mentioned(key)
        if guesses is None:
            result = np.full(len(self.catalog), scale.NEVER, np.float32)
        else:
            guesses = guesses.copy()
            guesses[mentioned] += MENTION
            result = as_guesses(guesses)
        order = (result - scale.NEVER) / 13
        for rows, floor in (
            (self.carriers(key, mentions=guesses is None), scale.CARRIED),
            (self.confirmed(key), scale.CONFIRMED),
        ):
            result[rows] = floor + order[rows]
        result[self.rejected(key)] = scale.REJECTED
        return result

    def probabilities(self, texts: Sequence[str], rows: Rows | slice = slice(None)) -> Floats:
        """Rows by words: the chance that a person would give the track that word."""
        rows = np.arange(len(self.catalog))[rows]
        keys = list(map(key_of, texts))
        chances = np.zeros((len(rows), len(keys)), np.float32)
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            block = slice(start, start + _ROWS_AT_ONCE)
            chances[block] = self._chances(keys, rows[block])
        sources = np.array([w.source if (w := self.lessons.listed.get(k)) else "" for k in keys])
        for source in set(sources) & set(ABOUT_SOUND):
            its = sources == source
            chances[:, its] = held_under(chances[:, its], self._reach(source, rows)[:, None])
        music = row_music_chance(self.catalog)[rows].clip(_LEAST_OF_NOISE)
        if len(odd := np.flatnonzero(music < 1)):
            cells = np.ix_(odd, np.flatnonzero(list(map(self._is_about_music, keys))))
            chances[cells] = held_under(chances[cells], music[odd, None])
        recordings = self.catalog.recording_ids[rows]
        for column, key in enumerate(keys):
            if given := self.taught.get(key):
                chances[np.isin(recordings, given.recording_ids[given.fits]), column] = 1
                chances[np.isin(recordings, given.recording_ids[~given.fits]), column] = 0
        return chances

    @property
    def stated_keys(self) -> list[str]:
        """Taught words, labels, and the audible words of prose."""
        return self._uses[0]

    def stated(self, rows: Rows) -> np.ndarray:
        """Rows by `stated_keys`: whether a person gave the track that word, by text or thumb."""
        keys, owners, ids = self._uses
        wanted, of_row = np.unique(self.catalog.ids[rows], return_inverse=True)
        given = np.zeros((len(wanted), len(keys)), bool)
        hits = np.flatnonzero(np.isin(ids, wanted))
        given[np.searchsorted(wanted, ids[hits]), owners[hits]] = True
        given, recordings = given[of_row], self.catalog.recording_ids[rows]
        for column, thumbs in zip(given.T, self.taught.values(), strict=False):
            column |= np.isin(recordings, thumbs.recording_ids[thumbs.fits])
            column &= ~np.isin(recordings, thumbs.recording_ids[~thumbs.fits])
        return given

    def denied(self, rows: Sequence[int] | Rows) -> set[str]:
        """The keys of the words that have a thumb down for most of these tracks."""
        recordings = self.catalog.recording_ids[np.asarray(rows, np.intp)]
        return {
            key
            for key, given in self.taught.items()
            if 2 * np.isin(recordings, given.recording_ids[~given.fits]).sum() > len(recordings)
        }

    def _reach(self, source: str, rows: Rows) -> Floats:
        """The share of their chances that these tracks keep, for words from one kind of tag."""
        catalog, artists = self.catalog, learning_artists(self.catalog)
        directions = catalog.sounds.directions
        if source not in self._reaches:
            keys, owners, ids = self._uses
            words = map(self.lessons.listed.get, keys)
            wanted = np.array([word is not None and word.source == source for word in words])
            tagged = np.isin(catalog.ids, ids[wanted[owners]], kind="table")
            kinds = (np.flatnonzero(kind & catalog.heard) for kind in (tagged, ~tagged))
            self._reaches[source] = tagged, fit_reach(directions, artists, *kinds)
        tagged, reach = self._reaches[source]
        if reach is None:
            return np.ones(len(rows), np.float32)
        return np.maximum(reach.shares(directions[rows], artists[rows]), tagged[rows])

    def _is_about_music(self, key: str) -> bool:
        """Whether its examples are music. Those of "rain" are not, so noise may have that word."""
        if key not in self._about_music:
            rows = self.carriers(key)
            music = row_music_chance(self.catalog)[rows[self.catalog.heard[rows]]]
            self._about_music[key] = (music < 1).sum() <= _MOST_NOISE * len(music)
        return self._about_music[key]

    @cached_property
    def _about_music(self) -> dict[str, bool]:
        return {}

    def _whole_reach(self, source: str) -> Floats:
        if source not in self._whole_reaches:
            self._whole_reaches[source] = self._reach(source, np.arange(len(self.catalog)))
        return self._whole_reaches[source]

    @cached_property
    def _whole_reaches(self) -> dict[str, Floats]:
        return {}

    @cached_property
    def _reaches(self) -> dict[str, tuple[np.ndarray, Reach | None]]:
        return {}

    @cached_property
    def _words(self) -> list[LearntWord]:
        return list(map(self._described, self.keys))

    def _described(self, key: str) -> LearntWord:
        listed, given = self.lessons.listed.get(key), self.taught.get(key)
        if given:
            model, grounding = self._tested(key)
            counts, guessed = (len(self.carriers(key)), len(self.rejected(key))), model is not None
        else:
            assert listed
            grounding, counts, guessed = listed.grounding, (listed.examples, 0), listed.guessed
        return LearntWord(
            (listed or self.taught[key]).word,
            listed.source if listed else "taught",
            *counts,
            grounding.area,
            grounding.accuracy,
            grounding.bits,
            grounding.audible,
            bool(guessed),
            bool(given or (listed and listed.is_label)),
        )

    def _answered(self, key: str, answer: bool) -> Rows:
        if not (given := self.taught.get(key)):
            return np.zeros(0, np.intp)
        wanted = given.recording_ids[given.fits == answer]
        return np.flatnonzero(np.isin(self.catalog.recording_ids, wanted))

    @cached_property
    def _uses(self) -> tuple[list[str], np.ndarray, np.ndarray]:
        """`stated_keys`, then each use of one: its column and its track id."""
        listed = self.lessons.listed
        shown = (key for key, word in listed.items() if word.is_label or word.grounding.audible)
        keys = list(dict.fromkeys([*self.taught, *shown]))[:_MOST_STATED_WORDS]
        with self._store.reading():
            ids = [self.lessons.lesson(key).carrier_ids for key in keys]
        owners = np.repeat(np.arange(len(keys), dtype=np.int16), list(map(len, ids)))
        return keys, owners, np.concatenate([np.zeros(0, np.int32), *ids])
