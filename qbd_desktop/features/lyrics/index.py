"""Which tracks have which lyrics, and in what language, without their texts."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.library.catalog.catalog import Catalog, Mask
from qbd_desktop.library.catalog.fields import distinct_values
from qbd_desktop.library.library import Library
from qbd_desktop.library.store.database import Store, changes_to
from qbd_desktop.meaning.vectors import Quantised, from_blobs
from qbd_desktop.runtime.memo import memo
from qbd_desktop.tags.fields import TRACK_FIELDS
from qbd_desktop.tags.languages import LANGUAGES, language_named, languages_in_tag

_NUMBERS = np.dtype(
    [("id", "i8"), ("track", "i8"), ("recording", "i8"), ("language", "i1"), ("is_empty", "?")]
)
_NUMBER_OF = {name: number for number, name in enumerate(LANGUAGES)}


class Texts:
    """Every stored text, in order of id. Place 0 stands for none."""

    def __init__(self, store: Store) -> None:
        self.store = store
        query = """SELECT id, coalesce(track_id, 0), coalesce(recording_id, 0), language, is_empty
                   FROM lyrics INDEXED BY lyrics_in_brief ORDER BY id"""
        with store.reading() as db:
            rows = ((*ids, _NUMBER_OF.get(name, -1), no) for *ids, name, no in db.execute(query))
            self.numbers = np.append(
                np.array((0, 0, 0, -1, 1), _NUMBERS), np.fromiter(rows, _NUMBERS)
            )
        self.ids = self.numbers["id"].copy()
        self._places = np.zeros(self.ids[-1] + 2, np.int32)
        self._places[self.ids] = np.arange(len(self.ids))

    def __len__(self) -> int:
        return len(self.ids)

    def places_of(self, lyrics_ids: NDArray[np.int64]) -> NDArray[np.int32]:
        return self._places.take(lyrics_ids, mode="clip")

    @cached_property
    def meanings(self) -> Quantised:
        """Zeros for a text whose meaning is not known yet."""
        vectors = np.zeros((len(self), 0), np.int8)
        with self.store.reading() as db:
            found = db.execute("SELECT lyrics_id, vector FROM lyrics_meanings")
            while batch := found.fetchmany(2000):
                ids, blobs = zip(*batch, strict=True)
                block = from_blobs(blobs)
                if not vectors.size:
                    vectors = np.zeros((len(self), block.shape[1]), np.int8)
                vectors[self.places_of(np.array(ids))] = block
        vectors[0] = 0
        return vectors


@dataclass(eq=False)
class LyricsIndex:
    texts: Texts
    catalog: Catalog
    places: NDArray[np.intp]  # in `texts`, for each row

    @cached_property
    def has_words(self) -> Mask:
        return ~self.texts.numbers["is_empty"][self.places]

    @property
    def awaited(self) -> Mask:
        """The tracks that have no lyrics of their own, and have not been transcribed."""
        return np.asarray(self.places == 0)

    def sung_in(self, name: str | None) -> Mask:
        """By the language tag, else by the words, else by a genre such as "French Pop".
        None stands for any language."""
        wanted = set(LANGUAGES) if name is None else {language_named(name)}
        heard = self.texts.numbers["language"][self.places]
        found = np.isin(heard, [_NUMBER_OF.get(each, -2) for each in wanted])
        if name is not None:
            found |= (heard < 0) & self._tagged("genre", _languages_in_genre, wanted)
        is_tagged = self._tagged("language", languages_in_tag, set(LANGUAGES))
        return np.where(is_tagged, self._tagged("language", languages_in_tag, wanted), found)

    def language(self, row: int) -> str:
        of_track, tags = self._tags("language", languages_in_tag)
        number = self.texts.numbers["language"][self.places[row]]
        return ", ".join(sorted(tags[of_track[row]])) or ("" if number < 0 else LANGUAGES[number])

    def _tags(self, field: str, read: Any) -> tuple[Any, list[set[str]]]:
        return distinct_values(self.texts.store, self.catalog, TRACK_FIELDS[field], read)

    def _tagged(self, field: str, read: Any, wanted: set[str]) -> Mask:
        of_track, tags = self._tags(field, read)
        return np.array([not wanted.isdisjoint(tag) for tag in tags], bool)[of_track]


def _languages_in_genre(genre: str) -> set[str]:
    """Latin and Irish are kinds of music, and French house has hardly any words."""
    styles = (part.lower().split() for part in genre.split(";"))
    sung = (words[0] for words in styles if words[1:] in (["pop"], ["rap"], ["rock"]))
    return set(sung) & set(LANGUAGES) - {"latin", "irish", "welsh"}


@memo(until=changes_to("lyrics"))
def _texts(store: Store) -> Texts:
    return Texts(store)


@memo(until=changes_to("lyrics"))
def lyrics_index(library: Library, catalog: Catalog) -> LyricsIndex:
    texts = _texts(library.store)

    def places_by(owners: NDArray[np.int64], of_rows: NDArray[np.int64]) -> NDArray[np.intp]:
        places = np.zeros(max(owners.max(), of_rows.max(initial=0)) + 1, np.intp)
        places[owners] = np.arange(len(owners))
        places[0] = 0
        return places[of_rows]

    own = places_by(texts.numbers["track"] * ~texts.numbers["is_empty"], catalog.ids)
    heard = places_by(texts.numbers["recording"], catalog.recording_ids)
    return LyricsIndex(texts, catalog, np.where(own > 0, own, heard))
