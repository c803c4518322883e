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
    stored_stamps,
)
from qbd_desktop.library.catalog.catalog import Catalog, Rows, as_run
from qbd_desktop.library.catalog.folds import learning_albums, learning_artists
from qbd_desktop.library.catalog.row_figures import row_music_chance
from qbd_desktop.library.library import Library
from qbd_desktop.meaning.chances import PUBLIC
from qbd_desktop.meaning.learning.public_tags import is_remark
from qbd_desktop.meaning.learning.reach import Reach, fit_reach
from qbd_desktop.meaning.lexicon import Entry, lexicon
from qbd_desktop.meaning.spelling import key_of
from qbd_desktop.meaning.traits import Floats
from qbd_desktop.probability import held_under, logistic
from qbd_desktop.runtime.memo import memo

_MOST_STATED_WORDS = 1500
# With fewer examples, failing the test says more about the examples than about the word.
_FEWEST_TO_REFUTE = 30
_NEAR_CHANCE = 0.6
_MOST_NOISE, _LEAST_OF_NOISE = 0.1, 0.05


@memo(until=lambda library, _: stored_stamps(library.store))
def vocabulary(library: Library, catalog: Catalog) -> "Vocabulary":
    """The same object until the words or the catalog change."""
    store = library.store
    with store.reading():
        words = read_lessons(store), read_taught(store)
        return Vocabulary(store, catalog, stored_stamps(store), *words)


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
        """In the order of `keys`, without the public's remarks."""
        listed = self.lessons.listed
        others = (word for key, word in listed.items() if key not in self.taught)
        taught = [(listed.get(key) or given).word for key, given in self.taught.items()]
        return taught + [each.word for each in others if not is_remark(each.word, each.source)]

    @memo()
    def words(self) -> list[LearntWord]:
        """In the order of `keys`."""
        return list(map(self._described, self.keys))

    def find(self, text: str) -> LearntWord | None:
        return self._described(key_of(text)) if text in self else None

    def measured_grounding(self, text: str) -> float | None:
        """P(a), or 0 for a word that proved inaudible, or None if the library cannot tell."""
        word = self.find(text)
        # That artists' tags cannot be heard in all their tracks says little about the word.
        if word is None or word.area is None or word.source in PUBLIC:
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
        """The tracks that have the word from text or from a thumb up, and no thumb down.
        `mentions` are its uses in reviews, and by the public."""
        lesson = self.lessons.lesson(key := key_of(text))
        rows = np.sort(self.catalog.rows_of(lesson.carrier_ids))
        if mentions and len(lesson.mentioned_ids) + len(lesson.public_uses):
            rows = np.unique(np.concatenate([rows, self.mentioned(key), self.said(key)[0]]))
        if key in self.taught:
            rows = np.setdiff1d(np.union1d(rows, self.confirmed(key)), self.rejected(key))
        return rows

    def mentioned(self, text: str) -> Rows:
        """The tracks whose reviews use the word."""
        return self.catalog.rows_of(self.lessons.lesson(key_of(text)).mentioned_ids)

    def said(self, text: str) -> tuple[Rows, np.ndarray]:
        """The tracks of whose artist or album the public says the word, each with its use."""
        uses = self.lessons.lesson(key_of(text)).public_uses
        if len(rows := self.catalog.rows_of(uses["id"])) < len(uses):
            uses = uses[np.isin(uses["id"], self.catalog.ids[rows])]
        return rows, uses

    @memo()
    def has_public(self, text: str) -> np.ndarray:
        return self.catalog.mask_of(self.said(text)[0])

    @cached_property
    def has_public_genre(self) -> np.ndarray:
        """For each row, whether the public names any genre for its artist or album."""
        roots = (e.word for e in lexicon().entries if e.kind == "genre" and not e.parent)
        masks = [self.has_public(root) for root in roots if root in self]
        return np.logical_or.reduce([np.zeros(len(self.catalog), bool), *masks])

    def chances_from(self, keys: list[str], guesses: Floats, rows: Rows | None) -> Floats:
        """Rows by words: the chance that a person would give a track the word, from `guesses`."""
        models = filter(None, map(self.model, keys))
        slope, intercept = np.array([(m.slope, m.intercept) for m in models], np.float32).T
        chances = logistic(guesses * slope + intercept)
        sources = np.array([w.source if (w := self.lessons.listed.get(k)) else "" for k in keys])
        for source in set(sources) & set(ABOUT_SOUND):
            reach = self._whole_reach(source) if rows is None else self._reach(source, rows)
            its = sources == source
            chances[:, its] = held_under(chances[:, its], reach[:, None])
        music = row_music_chance(self.catalog)[as_run(rows)].clip(_LEAST_OF_NOISE)
        if len(odd := np.flatnonzero(music < 1)):
            cells = np.ix_(odd, np.flatnonzero(list(map(self._is_about_music, keys))))
            chances[cells] = held_under(chances[cells], music[odd, None])
        return chances

    @cached_property
    def stated_keys(self) -> list[str]:
        """Taught words, labels, and the audible words of prose."""
        own = (word for word in self.lessons.listed.values() if word.source not in PUBLIC)
        shown = (word.key for word in own if word.is_label or word.grounding.audible)
        return list(dict.fromkeys([*self.taught, *shown]))[:_MOST_STATED_WORDS]

    @cached_property
    def stated_entries(self) -> list[Entry | None]:
        return list(map(lexicon().find, self.stated_keys))

    def stated(self, rows: Rows) -> np.ndarray:
        """Rows by `stated_keys`: whether a person gave the track that word, by text or thumb."""
        owners, ids = self._uses
        wanted, of_row = np.unique(self.catalog.ids[rows], return_inverse=True)
        given = np.zeros((len(wanted), len(self.stated_keys)), bool)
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
        tagged, reach = self._fitted_reach(source)
        if reach is None:
            return np.ones(len(rows), np.float32)
        directions, artists = self.catalog.sounds.directions, learning_artists(self.catalog)
        return np.maximum(reach.shares(directions[as_run(rows)], artists[rows]), tagged[rows])

    @memo()
    def _whole_reach(self, source: str) -> Floats:
        return self._reach(source, np.arange(len(self.catalog)))

    @memo()
    def _fitted_reach(self, source: str) -> tuple[np.ndarray, Reach | None]:
        catalog, (owners, ids) = self.catalog, self._uses
        words = map(self.lessons.listed.get, self.stated_keys)
        wanted = np.array([word is not None and word.source == source for word in words])
        tagged = np.isin(catalog.ids, ids[wanted[owners]], kind="table")
        kinds = (np.flatnonzero(kind & catalog.heard) for kind in (tagged, ~tagged))
        return tagged, fit_reach(catalog.sounds.directions, learning_artists(catalog), *kinds)

    @memo()
    def _is_about_music(self, key: str) -> bool:
        """Whether its examples are music. Those of "rain" are not, so noise may have that word."""
        rows = self.carriers(key)
        music = row_music_chance(self.catalog)[rows[self.catalog.heard[rows]]]
        return bool((music < 1).sum() <= _MOST_NOISE * len(music))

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
    def _uses(self) -> tuple[np.ndarray, np.ndarray]:
        """For each use of one of `stated_keys`: its place among them, and the track's id."""
        with self.store.reading():
            ids = [self.lessons.lesson(key).carrier_ids for key in self.stated_keys]
        owners = np.repeat(np.arange(len(ids), dtype=np.int16), list(map(len, ids)))
        return owners, np.concatenate([np.zeros(0, np.int32), *ids])
