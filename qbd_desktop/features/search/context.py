"""What a search looks up in a library: names, artists, lyrics and its own words."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.features.lyrics.index import LyricsIndex, lyrics_index
from qbd_desktop.features.lyrics.lines import line_chances
from qbd_desktop.features.teach.stored_words import Lessons
from qbd_desktop.features.teach.vocabulary import vocabulary
from qbd_desktop.features.words.tagged import having
from qbd_desktop.library.catalog.catalog import TAGS, Catalog, Mask, Rows
from qbd_desktop.library.library import Library
from qbd_desktop.library.names import OTHER_SPELLING, fold, index_words, text_match
from qbd_desktop.library.store.tracks import tracks_named
from qbd_desktop.meaning.chances import PUBLIC
from qbd_desktop.meaning.everyday import is_everyday
from qbd_desktop.meaning.lexicon import lexicon
from qbd_desktop.meaning.query.objects import FILE_NAME, NAME_COLUMNS, PEOPLE, REMARKS, Name
from qbd_desktop.meaning.sentence_bridge import Guesser
from qbd_desktop.meaning.spelling import corrected, key_of
from qbd_desktop.meaning.traits import Floats
from qbd_desktop.runtime.memo import Memo, memo

_MOST_WHOLE_NAMES = 5000


@memo()
def guesser_for(library: Library) -> Guesser:
    return Guesser(library.models)


def artist_key(key: str) -> str:
    """Makes "beatles" equal to "The Beatles", and "acdc" to "AC/DC"."""
    return key.removeprefix("the ").replace(" ", "")


@memo(TAGS)
def _artists_of(catalog: Catalog) -> dict[str, str]:
    names = sorted(catalog.tracks.distinct("artist")[1])
    return {key: name for name in names if (key := artist_key(key_of(fold(name))))}


@memo()
def _learnt_words(lessons: Lessons) -> dict[str, str]:
    """The user's whole tags, and those words of prose that say something about sound."""
    return {
        key: word.word
        for key, word in lessons.listed.items()
        if word.source not in PUBLIC
        if word.is_label or key in lexicon().by_key or (word.guessed and " " not in key)
    }


class SearchContext:
    """For one search: it remembers its answers."""

    SURELY_SUNG = 0.7

    def __init__(self, library: Library, catalog: Catalog) -> None:
        self.library, self.catalog = library, catalog
        self.vocabulary = vocabulary(library, catalog)
        self.guesser = guesser_for(library)
        self.memo = Memo()

    @cached_property
    def own_words(self) -> Mapping[str, str]:
        taught = {key: given.word for key, given in self.vocabulary.taught.items()}
        return taught | _learnt_words(self.vocabulary.lessons)

    @property
    def remarks(self) -> Mapping[str, str]:
        return self.vocabulary.lessons.remarks

    def carrying(self, word: str) -> Mask:
        return self.catalog.mask_of(self.vocabulary.carriers(word))

    def having(self, field: str, *phrases: str, unfinished: bool = False) -> Mask:
        return having(self.library.store, self.catalog, field, *phrases, unfinished=unfinished)

    @cached_property
    def _artists(self) -> Mapping[str, str]:
        return _artists_of(self.catalog)

    def artist(self, key: str) -> str | None:
        """The one whose whole name this is, as the library spells it."""
        return self._artists.get(artist_key(key))

    def misspelt_artist(self, key: str) -> Name | None:
        meant = corrected(artist_key(key), self._artists.keys())
        return Name(self._artists[meant], ("artist",)) if meant else None

    @cached_property
    def lyrics(self) -> LyricsIndex:
        return lyrics_index(self.library, self.catalog)

    @memo()
    def line_chances(self, line: str) -> Floats:
        return line_chances(self.lyrics, line)

    def is_sung(self, line: str, least: float = SURELY_SUNG) -> bool:
        has_any = self.lyrics.has_words.any()
        return bool(has_any and (self.line_chances(line) >= least).any())

    def name_anywhere(self, typed: str) -> Name:
        """In the names, else in remarks, else in the file's name. A rare word is looked for in
        genres and files' names from the start."""
        is_rare = not is_everyday(key_of(typed))
        first = Name(typed, (*NAME_COLUMNS, "genre", *FILE_NAME) if is_rare else NAME_COLUMNS)
        others = (Name(typed, columns) for columns in (("genre",), REMARKS, FILE_NAME))
        return next(
            (n for n in (first, *others) if self.has(n) and not self.is_boilerplate(n)), first
        )

    def is_boilerplate(self, name: Name) -> bool:
        """Everyday words in most files' names, such as "final mix", point at none of them."""
        is_plain = name.columns == FILE_NAME and all(map(is_everyday, key_of(name.phrase).split()))
        return is_plain and len(self.rows(name)) > max(len(self.catalog) / 2, 1)

    @memo()
    def has(self, name: Name) -> bool:
        if name.whole or name.by or name.columns == REMARKS:
            return len(self.rows(name)) > 0
        query = "SELECT 1 FROM track_text WHERE track_text MATCH ? LIMIT 1"
        with self.library.store.reading() as db:
            return db.execute(query, [_match(name)]).fetchone() is not None

    def first_known(self, *names: Name) -> Name | None:
        return next(filter(self.has, names), None)

    @memo()
    def rows(self, name: Name) -> Rows:
        rows = self.catalog.rows_of(self._track_ids(name))
        return np.intersect1d(rows, self.rows(Name(name.by, PEOPLE))) if name.by else rows

    def mask(self, *names: Name) -> Mask:
        """The tracks that have all of them."""
        counts = np.zeros(len(self.catalog), np.int16)
        for name in names:
            counts[self.rows(name)] += 1
        return counts == len(names)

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


def _match(name: Name) -> str:
    return text_match(name.phrase, name.columns, name.unfinished, name.whole)
