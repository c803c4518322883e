"""What was heard of each track, as the values of its fields: words, tempo and key."""

import json
import re
from collections import Counter
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.features.tag.edits import MOST_BPM
from qbd_desktop.features.tag.tag_settings import TagSettings
from qbd_desktop.features.words.chances import LABEL_SOURCES, listed_words, track_words
from qbd_desktop.hearing.figures import KEYS
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.catalog.community import by_guessed_artists
from qbd_desktop.library.catalog.estimates import is_sure
from qbd_desktop.library.catalog.row_figures import row_traits
from qbd_desktop.library.library import Library
from qbd_desktop.library.store.database import Store
from qbd_desktop.meaning.chances import (
    PUBLIC,
    Chosen,
    Evidence,
    Word,
    has_unheard_rival,
    is_unplayed,
    music_chance,
)
from qbd_desktop.meaning.curves import DOUBTFUL
from qbd_desktop.meaning.query.filters import CAMELOT
from qbd_desktop.meaning.query.scoring import SHORTEST_MUSIC
from qbd_desktop.meaning.spelling import key_of
from qbd_desktop.meaning.traits import Floats
from qbd_desktop.probability import held_under

SLOTS = 3  # the most words in a field
NONE = -1
_MOST_WORDS = {"mood": 2, "qbd_instruments": 3, "qbd_words": 3}
_FIELD_OF_KIND = {"genre": "genre", "mood": "mood", "instrument": "qbd_instruments"}
# Players sort by the genre, so it may leave only this share of the doubt.
_DOUBT_OF_A_GENRE = 0.8
_UNWRITTEN_KINDS = ("era", "use")
_FIRST_LETTERS = re.compile(r"(?<![\w'])(?!and\b|of\b)[a-z]")


class Picks(NamedTuple):
    """Rows by SLOTS: indexes into `Picker.texts`, or NONE, best first; and their confidences."""

    words: NDArray[np.int32]
    confidences: Floats


class Picker:
    def __init__(self, library: Library, catalog: Catalog, choices: TagSettings) -> None:
        self.words, self._least = track_words(library, catalog), choices.confidence / 100
        self._guessed = by_guessed_artists(library.store, catalog)
        self._most_words = {"genre": choices.most_genres, **_MOST_WORDS}
        if choices.own_words is None:
            words = self.words.words
            tags = _spellings(library.store) if any(word.is_own for word in words) else {}
            self.spellings = [tags.get(key_of(w.text)) or _capitalised(w.text) for w in words]
        else:
            self.words = listed_words(self.words.vocabulary, choices.own_words)
            self.spellings = [word.text for word in self.words.words]
        fields = [_field(word, choices.own_words is not None) for word in self.words.words]
        written = (text for text, field in zip(self.spellings, fields, strict=True) if field)
        numbers = {text: number for number, text in enumerate(dict.fromkeys(written))}
        # By a word's column, with a last place for an empty one.
        self._fields = np.array([*fields, ""])
        self._numbers = np.array([*(numbers.get(text, NONE) for text in self.spellings), NONE])
        self._first_bpm, self._first_key = len(numbers), len(numbers) + MOST_BPM + 1
        keys = CAMELOT if choices.camelot else KEYS
        self.texts = [*numbers, *map(str, range(MOST_BPM + 1)), *keys]

    def pick(self, rows: Rows) -> dict[str, Picks]:
        """For a block of rows. Those not yet heard get nothing."""
        picks = self.from_shown(self.words.of_each(rows, self._least, self._guessed), rows)
        sounds = self.words.catalog.sounds.take(rows)
        for field, first in (("bpm", self._first_bpm), ("key", self._first_key)):
            chances = np.where(is_sure(sounds, field), sounds.measure(f"{field}_chance"), np.nan)
            picks[field] = self._measured(first + sounds.measure(field).round(), chances)
        # Ticks have a true tempo, but an engine's pitch is no key.
        picks["key"].words[is_unplayed(sounds) | (music_chance(sounds) < 1)] = NONE
        return picks

    def from_shown(self, shown: Chosen, rows: Rows) -> dict[str, Picks]:
        """The best claimed words of each field. A track's own rejection stays among them, so that
        the preview can take it back."""
        columns, chances, evidence = self.words.claimed(shown.where(shown.chances >= self._least))
        is_own = np.array([*(word.is_own for word in self.words.words), False])[columns]
        is_by_sound = (evidence == Evidence.HEARD) | ((evidence == Evidence.LEARNT) & ~is_own)
        is_genre, is_mood = ((self._fields == field)[columns] for field in ("genre", "mood"))
        chances = self._beside_unheard_styles(columns, chances, is_genre & is_by_sound, rows)
        is_doubted = chances < 1 - (1 - self._least) * _DOUBT_OF_A_GENRE
        columns[is_genre & is_doubted] = NONE
        catalog = self.words.catalog
        columns[is_by_sound & is_unplayed(catalog.sounds.take(rows))[:, None]] = NONE
        # In a few seconds, a bark or a sneeze passes for talk.
        is_brief = catalog.durations[rows] < SHORTEST_MUSIC
        columns[is_by_sound & (is_genre | is_mood) & is_brief[:, None]] = NONE
        for column in np.unique(columns[(evidence == Evidence.DENIED) & (columns != NONE)]):
            # The preview knows a rejection by its spelling, and would write a synonym.
            is_known = np.isin(rows, self.words.vocabulary.rejected(self.spellings[column]))
            columns[(columns == column) & (evidence == Evidence.DENIED) & ~is_known[:, None]] = NONE
        picks = {}
        for field, most in self._most_words.items():
            belongs = (self._fields == field)[columns]
            slots = belongs.cumsum(axis=1) - 1
            lines, _ = at = np.nonzero(belongs & (slots < most))
            picks[field] = words, confidences = _empty(len(rows))
            words[lines, slots[at]] = self._numbers[columns[at]]
            confidences[lines, slots[at]] = chances[at]
        return picks

    def _beside_unheard_styles(
        self, columns: NDArray[np.intp], chances: Floats, genres: NDArray[np.bool_], rows: Rows
    ) -> Floats:
        """The chances, with each of those `genres` in doubt if such a style fits."""
        lines, places = np.nonzero(genres)
        entries = [self.words.words[column].entry for column in columns[lines, places].tolist()]
        is_rivalled = has_unheard_rival(row_traits(self.words.catalog)[rows[lines]], entries)
        at, chances = (lines[is_rivalled], places[is_rivalled]), chances.copy()
        chances[at] = held_under(chances[at], DOUBTFUL)
        return chances

    def _measured(self, values: NDArray, confidences: NDArray) -> Picks:
        picks, sure = _empty(len(values)), confidences >= np.float32(self._least)
        picks.words[sure, 0], picks.confidences[sure, 0] = values[sure], confidences[sure]
        return picks


def _empty(rows: int) -> Picks:
    return Picks(np.full((rows, SLOTS), NONE, np.int32), np.zeros((rows, SLOTS), np.float32))


def _field(word: Word, is_listed: bool) -> str:
    """Empty for a word that is never written."""
    is_plain = (word.by_ear or word.source in PUBLIC) and word.kind not in _UNWRITTEN_KINDS
    if not (is_plain or is_listed or word.source in LABEL_SOURCES):
        return ""
    if word.source in ("genre", "mood"):
        return word.source
    return _FIELD_OF_KIND.get(word.kind if word.entry else "", "qbd_words")


def _spellings(store: Store) -> dict[str, str]:
    """The commonest spelling of each word in the tags, by its key."""
    query = """SELECT json_extract(fields, '$.genre', '$.mood', '$.style', '$.grouping'), count(*)
               FROM track_fields GROUP BY 1"""
    uses: Counter[str] = Counter()
    with store.reading() as db:
        for lists, tracks in db.execute(query):
            for text in chain.from_iterable(filter(None, json.loads(lists))):
                uses[text] += tracks
    return {key_of(text): text for text, _ in reversed(uses.most_common())}


def _capitalised(word: str) -> str:
    """For a word that no tag spells. A semicolon would make it two."""
    return _FIRST_LETTERS.sub(lambda letter: letter[0].upper(), word).replace(";", "")
