"""What the parser and the ranking look up in a library: names, artists and its own words."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.features.lyrics.index import LyricsIndex, lyrics_index
from qbd_desktop.features.lyrics.lines import line_chances
from qbd_desktop.features.teach.stored_words import Lessons
from qbd_desktop.features.teach.vocabulary import vocabulary
from qbd_desktop.features.words.tagged import having
from qbd_desktop.library.catalog.catalog import TAGS, Catalog, Rows
from qbd_desktop.library.library import Library
from qbd_desktop.library.names import OTHER_SPELLING, fold, index_words, text_match, tracks_named
from qbd_desktop.meaning.lexicon import lexicon
from qbd_desktop.meaning.query.objects import ANY, LANGUAGE, LYRICS, REMARKS, Name
from qbd_desktop.meaning.query.parsing import parse
from qbd_desktop.meaning.query.phrases import artist_key
from qbd_desktop.meaning.sentence_bridge import Guesser
from qbd_desktop.meaning.spelling import key_of
from qbd_desktop.runtime.memo import memo

_MOST_WHOLE_NAMES = 5000
_SURELY_SUNG = 0.7


@memo()
def guesser_for(library: Library) -> Guesser:
    return Guesser(library.models)


@memo(TAGS)
def artists_of(catalog: Catalog) -> dict[str, str]:
    names = sorted(catalog.tracks.distinct("artist")[1])
    return {key: name for name in names if (key := artist_key(key_of(fold(name))))}


@memo()
def _learnt_words(lessons: Lessons) -> dict[str, str]:
    """Whole tags, and those words of prose that say something about sound."""
    return {
        key: word.word
        for key, word in lessons.listed.items()
        if word.is_label or key in lexicon().by_key or (word.guessed and " " not in key)
    }


class LibraryContext:
    """For one search: it remembers its answers."""

    def __init__(self, library: Library, catalog: Catalog) -> None:
        self.library, self.catalog = library, catalog
        self.vocabulary = vocabulary(library, catalog)
        self._rows: dict[Name, Rows] = {}

    @cached_property
    def own_words(self) -> Mapping[str, str]:
        taught = {key: given.word for key, given in self.vocabulary.taught.items()}
        return taught | _learnt_words(self.vocabulary.lessons)

    def mentions(self, key: str) -> bool:
        return key in self.vocabulary

    def carrying(self, word: str) -> NDArray[np.bool_]:
        found = np.zeros(len(self.catalog), bool)
        if word in self.vocabulary:
            found[self.vocabulary.carriers(word)] = True
        return found

    def having(self, field: str, *phrases: str, unfinished: bool = False) -> NDArray[np.bool_]:
        return having(self.library.store, self.catalog, field, *phrases, unfinished=unfinished)

    @cached_property
    def artists(self) -> Mapping[str, str]:
        return artists_of(self.catalog)

    @cached_property
    def songbook(self) -> LyricsIndex:
        return lyrics_index(self.library, self.catalog)

    def has(self, name: Name) -> bool:
        if name.columns == LANGUAGE:
            return bool(self.songbook.sung_in(None).any())
        if name.columns == LYRICS and name.phrase == ANY:
            return bool(self.songbook.has_words.any())
        if name.columns == LYRICS:
            return bool((line_chances(self.songbook, name.phrase) >= _SURELY_SUNG).any())
        if name.whole or name.columns == REMARKS:
            return len(self.rows(name)) > 0
        query = "SELECT 1 FROM track_text WHERE track_text MATCH ? LIMIT 1"
        with self.library.store.reading() as db:
            return db.execute(query, [_match(name)]).fetchone() is not None

    def is_usual(self, name: Name) -> bool:
        return len(self.rows(name)) > max(len(self.catalog) / 2, 1)

    def rows(self, name: Name) -> Rows:
        if name not in self._rows:
            self._rows[name] = self.catalog.rows_of(self._track_ids(name))
        return self._rows[name]

    def mask(self, name: Name) -> NDArray[np.bool_]:
        found = np.zeros(len(self.catalog), bool)
        found[self.rows(name)] = True
        return found

    def _track_ids(self, name: Name) -> NDArray[np.int64] | list[int]:
        if name.columns == REMARKS:
            masks = [self.having(field, name.phrase) for field in REMARKS]
            return self.catalog.ids[np.logical_or.reduce(masks)]
        with self.library.store.reading() as db:
            if not name.whole:
                return tracks_named(db, name.phrase, name.columns, name.unfinished)
            # The index finds the names that start so, and their length rules out most.
            lengths = " OR ".join(f"instr({each} || :end, :end) <= :most" for each in name.columns)
            query = f"""SELECT rowid, {", ".join(name.columns)} FROM track_text
                        WHERE track_text MATCH :match AND ({lengths}) LIMIT {_MOST_WHOLE_NAMES}"""
            words = index_words(name.phrase)
            values = {"match": _match(name), "most": 2 * len(words) + 13, "end": OTHER_SPELLING}
            found = db.execute(query, values)
            key = key_of(words)
            return [
                track_id
                for track_id, *names in found
                if any(key == key_of(each.partition(OTHER_SPELLING)[0]) for each in names if each)
            ]


def words_asked(library: Library, catalog: Catalog, text: str) -> list[str]:
    """The words of a search that a thumb on one of its results is about."""
    around = LibraryContext(library, catalog)
    terms = parse(text, around, guesser_for(library), False).terms
    wanted = (term for term in terms if term.is_sound and not (term.is_down or term.middling))
    found = (around.vocabulary.find(term.own or "") or term.label for term in wanted)
    return list(dict.fromkeys(word if isinstance(word, str) else word.word for word in found))


def _match(name: Name) -> str:
    return text_match(name.phrase, name.columns, name.unfinished, name.whole)
