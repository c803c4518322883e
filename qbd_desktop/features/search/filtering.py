"""Which tracks pass a query's filters."""

import os
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.features.browse.cover_words import gallery_of
from qbd_desktop.features.lyrics.lines import line_chances
from qbd_desktop.features.search.query_context import LibraryContext
from qbd_desktop.features.words.tagged import tagged_as
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.catalog.fields import TEXT_KINDS, distinct_values, numbers_of
from qbd_desktop.library.names import fold
from qbd_desktop.library.store.database import Store
from qbd_desktop.meaning.curves import GOOD
from qbd_desktop.meaning.lexicon import lexicon
from qbd_desktop.meaning.query.objects import ANY, NAME_COLUMNS, Degree, Filter, Name, Query, Term
from qbd_desktop.meaning.query.phrases import artist_key
from qbd_desktop.meaning.query.same_meaning import in_titles
from qbd_desktop.meaning.spelling import key_of
from qbd_desktop.tags.fields import TRACK_FIELDS

Mask = NDArray[np.bool_]


# What people call a format, and the names that tracks have.
_LOSSLESS = ("flac", "alac", "wav", "aiff", "ape", "wavpack", "dsf", "tta")
_FORMATS = {
    "lossless": _LOSSLESS,
    "lossy": ("mp3", "mp2", "aac", "vorbis", "opus", "wma", "musepack", "speex"),
    "m4a": ("aac", "alac"),
    "ogg": ("opus", "speex"),
}


def passing_all(query: Query, around: LibraryContext) -> Mask:
    """The tracks that pass the filters, and whose tags and titles say nothing that is refused."""
    groups = [np.ones(len(around.catalog), bool)]
    for condition in query.filters:
        found = passing(condition, around)
        groups.append(groups.pop() | found if condition.alternative else found)
    for term in query.terms:
        if term.negated and term.is_sound and term.degree is Degree.PLAIN:
            groups.append(~_said_to_be(term, around))
    return np.logical_and.reduce(groups)


def passing(condition: Filter, around: LibraryContext) -> Mask:
    """A track that lacks the figure fails, and so passes the filter's negation."""
    return _meeting(condition, around) != condition.negated


def _said_to_be(term: Term, around: LibraryContext) -> Mask:
    found = np.zeros(len(around.catalog), bool)
    if term.entry:
        found |= tagged_as(around.vocabulary, term.entry)
    if term.own and not term.entry:
        found |= around.carrying(term.own)
    words, columns = in_titles(term)
    for word in words:
        if len(rows := around.rows(Name(word, columns))):
            denials = [around.rows(Name(f"{no} {word}", columns)) for no in ("no", "without")]
            found[np.setdiff1d(rows, np.concatenate(denials))] = True  # but not "(No Drums)"
    return found


def _meeting(condition: Filter, around: LibraryContext) -> Mask:
    field, text = TRACK_FIELDS[condition.field], condition.text
    store, catalog = around.library.store, around.catalog
    if condition.name:
        return around.mask(condition.name)
    if field.name == "cover":
        return gallery_of(around.library).having(around.catalog, None if text == ANY else text)
    if field.name == "lyrics":
        book = around.songbook
        return book.has_words if text == ANY else line_chances(book, text) >= GOOD
    if field.name == "language":
        return around.songbook.sung_in(None if text == ANY else text)
    if text == ANY and field.kind in TEXT_KINDS:
        of_track, texts = distinct_values(store, catalog, field)
        return np.array(list(map(bool, texts)), bool)[of_track]
    if text == ANY:
        return ~np.isnan(numbers_of(store, catalog, field))
    if answer := _ANSWERED_BY.get(field.name):
        return answer(around, condition)
    if field.name in NAME_COLUMNS:
        return _named(around, Name(text, (field.name,)))
    if field.kind in TEXT_KINDS:
        return _with_text(around, condition)
    values = numbers_of(store, catalog, field)
    if field.kind == "key":
        return np.isin(values, condition.keys)
    if field.kind == "flag":
        return values > 0
    shown = np.floor(values) if field.kind == "number" else np.rint(values)
    within = (shown >= condition.low) & (shown <= condition.high)
    return within | around.mask(Name(text)) if text else within  # "1999" may be a name


def _named(around: LibraryContext, name: Name) -> Mask:
    found = around.mask(name)
    key = artist_key(key_of(fold(name.phrase)))  # "acdc" is AC/DC, as it is among plain words
    if name.columns == ("artist",) and key in around.artists:
        found |= around.mask(replace(name, phrase=around.artists[key]))
    return found if found.any() else around.mask(replace(name, unfinished=True))


def _with_text(around: LibraryContext, condition: Filter, *synonyms: str) -> Mask:
    field = condition.field
    found = around.having(field, condition.text, *synonyms)
    if f"{field}sort" in TRACK_FIELDS:
        found = found | around.having(f"{field}sort", condition.text)
    return found if found.any() else around.having(field, condition.text, unfinished=True)


def _of_genre(around: LibraryContext, condition: Filter) -> Mask:
    found = _with_text(around, condition)
    entry = None if found.any() else lexicon().find(condition.text)
    return around.having("genre", entry.word, *entry.synonyms) if entry else found


def _of_mood(around: LibraryContext, condition: Filter) -> Mask:
    """Also the words that were taught."""
    found = around.carrying(condition.text)
    return found if found.any() else _with_text(around, condition)


def _of_format(around: LibraryContext, condition: Filter) -> Mask:
    return _with_text(around, condition, *_FORMATS.get(condition.text.lower().lstrip("."), ()))


def _explicit(around: LibraryContext, condition: Filter) -> Mask:
    marked = numbers_of(around.library.store, around.catalog, TRACK_FIELDS["explicit"]) > 0
    marked |= around.mask(Name("explicit", ("title", "album", "genre")))
    return marked | around.carrying("explicit")


def folders_of(store: Store, catalog: Catalog) -> tuple[Rows, list[str]]:
    """The number of each track's folder, and each folder once, folded and with slashes."""
    return distinct_values(store, catalog, TRACK_FIELDS["folder"], _as_folder)


def _as_folder(path: str) -> str:
    return _comparable(path) + "/"


def _comparable(path: str) -> str:
    return fold(path).replace("\\", "/")


def _in_folder(around: LibraryContext, condition: Filter) -> Mask:
    """A whole path means that folder and those in it; anything else is part of a folder's path."""
    text = condition.text
    of_track, folders = folders_of(around.library.store, around.catalog)
    if text.startswith(("~/", "~\\")):
        text = os.path.expanduser("~") + text[1:]
    wanted = _comparable(text)
    if os.path.isabs(text):
        wanted = wanted.rstrip("/") + "/"
    return np.array([wanted in folder for folder in folders], bool)[of_track]


# The filters that are more than a comparison with the field's value.
_ANSWERED_BY: dict[str, Callable[[LibraryContext, Filter], Mask]] = {
    "folder": _in_folder,
    "genre": _of_genre,
    "mood": _of_mood,
    "format": _of_format,
    "explicit": _explicit,
}
