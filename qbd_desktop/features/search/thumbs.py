"""Thumbs up and down for the words of a search."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from qbd_desktop.features.search.context import SearchContext
from qbd_desktop.features.search.resolve.resolving import resolve
from qbd_desktop.features.teach.examples import put_answers
from qbd_desktop.features.teach.vocabulary import vocabulary
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.library import Library
from qbd_desktop.meaning.query.parsing import parse

# For each word of a search: the thumb that every one of some tracks has for it, if any.
ThumbsByWord = dict[str, bool | None]


def heard_recordings(catalog: Catalog, rows: Rows) -> list[int]:
    """Only these can be examples, or carry a note."""
    return list(map(int, np.unique(catalog.recording_ids[rows[catalog.heard[rows]]])))


def words_asked(library: Library, catalog: Catalog, text: str) -> list[str]:
    """The words of a search that a thumb on one of its results is about."""
    context, words = SearchContext(library, catalog), []
    for term in resolve(parse(text, finished=False), context).terms:
        if term.is_sound and not (term.is_down or term.is_purpose):
            spellings = (term.own or term.label, *(term.entry.synonyms if term.entry else ()))
            own = next(filter(None, map(context.vocabulary.find, spellings)), None)
            words.append(own.word if own else term.label)
    return list(dict.fromkeys(words))


def thumbs_of(library: Library, catalog: Catalog, text: str, rows: Rows) -> ThumbsByWord:
    own = vocabulary(library, catalog)
    thumbs: ThumbsByWord = {}
    for word in words_asked(library, catalog, text) if len(rows) else ():
        is_up, is_down = (np.isin(rows, side(word)).all() for side in (own.confirmed, own.rejected))
        thumbs[word] = True if is_up else False if is_down else None
    return thumbs


def taken_back(thumbs: ThumbsByWord, fits: bool) -> list[str]:
    """The words that a second press takes back: all of them for up, any of them for down."""
    words = [word for word, thumb in thumbs.items() if thumb == fits]
    return [] if fits and len(words) < len(thumbs) else words


def give_thumbs(
    library: Library, words: Sequence[str], fits: bool | None, recordings: list[int]
) -> None:
    """None takes theirs back."""
    put_answers(library, dict.fromkeys(product(words, recordings), fits))
