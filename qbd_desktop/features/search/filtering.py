"""Which tracks pass a query's filters."""

import os
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from qbd_desktop.features.browse.cover_words import cover_words_of
from qbd_desktop.features.search.context import SearchContext
from qbd_desktop.features.words.tagged import tagged_as
from qbd_desktop.library.catalog.catalog import Catalog, Mask, Rows
from qbd_desktop.library.catalog.fields import TEXT_KINDS, Values, distinct_values, numbers_of
from qbd_desktop.library.catalog.history import counts_within
from qbd_desktop.library.names import fold
from qbd_desktop.library.store.database import Store
from qbd_desktop.meaning.curves import GOOD
from qbd_desktop.meaning.lexicon import lexicon
from qbd_desktop.meaning.query.objects import ANY, LEAST, MOST, NAME_COLUMNS, Filter, Name, Term
from qbd_desktop.meaning.query.query import Query
from qbd_desktop.meaning.query.same_meaning import in_titles
from qbd_desktop.meaning.spelling import key_of
from qbd_desktop.tags.fields import TRACK_FIELDS

# What people call a format, and the names that tracks have.
_LOSSLESS = ("flac", "alac", "wav", "aiff", "ape", "wavpack", "dsf", "tta")
_FORMATS = {
    "lossless": _LOSSLESS,
    "lossy": ("mp3", "mp2", "aac", "vorbis", "opus", "wma", "musepack", "speex"),
    "m4a": ("aac", "alac"),
    "ogg": ("opus", "speex"),
}


def passing_all(query: Query, context: SearchContext) -> Mask:
    """A track that lacks a figure fails its filter, and so passes the filter's negation."""
    groups = [np.ones(len(context.catalog), bool)]
    for condition in query.filters:
        found = _meeting(condition, context) != condition.negated
        groups.append(groups.pop() | found if condition.alternative else found)
    return np.logical_and.reduce(groups)


def said_to_be(term: Term, context: SearchContext) -> Mask:
    """The tracks whose tags or titles have the word, which its negation rules out."""
    found = context.mask(term.name) if term.name else context.catalog.mask_of()
    if term.entry:
        found |= tagged_as(context.vocabulary, term.entry)
    elif term.own:
        found |= context.carrying(term.own)
    words, columns = in_titles(term)
    for word in words:
        if len(rows := context.rows(Name(word, columns))):
            denials = [context.rows(Name(f"{no} {word}", columns)) for no in ("no", "without")]
            found[np.setdiff1d(rows, np.concatenate(denials))] = True  # but not "(No Drums)"
    return found


def _meeting(condition: Filter, context: SearchContext) -> Mask:
    field, text = TRACK_FIELDS[condition.field], condition.text
    store, catalog = context.library.store, context.catalog
    if condition.name:
        return context.mask(condition.name)
    if field.name == "cover":
        return cover_words_of(context.library).having(catalog, None if text == ANY else text)
    if field.name == "lyrics":
        return context.lyrics.has_words if text == ANY else context.line_chances(text) >= GOOD
    if field.name == "language":
        return context.lyrics.sung_in(None if text == ANY else text)
    if text == ANY and field.kind in TEXT_KINDS:
        of_track, texts = distinct_values(store, catalog, field)
        return np.array(list(map(bool, texts)), bool)[of_track]
    if text == ANY:
        return ~np.isnan(numbers_of(store, catalog, field))
    if answer := _ANSWERED_BY.get(field.name):
        return answer(context, condition)
    if field.name in NAME_COLUMNS:
        return _named(context, Name(text, (field.name,)))
    if field.kind in TEXT_KINDS:
        return _with_text(context, condition)
    values: Values = numbers_of(store, catalog, field)
    if condition.days:
        values = counts_within(store, catalog, field.name, condition.days)
    if text in (MOST, LEAST):
        return _by_count(values, text)
    if field.kind == "key":
        return np.isin(values, condition.keys)
    if field.kind == "flag":
        return values > 0
    shown = np.floor(values) if field.kind in ("number", "day") else np.rint(values)
    within = (shown >= condition.low) & (shown <= condition.high)
    return within | context.mask(Name(text)) if text else within  # "1999" may be a name


def _by_count(counts: Values, end: str) -> Mask:
    """The top third of the tracks that have a count, or the bottom third and all that have none."""
    if not len(counted := counts[counts > 0]):
        return np.full(len(counts), end == LEAST)
    if end == MOST:
        return counts >= np.quantile(counted, 2 / 3, method="lower")
    return counts <= np.quantile(counted, 1 / 3, method="lower")


def _named(context: SearchContext, name: Name) -> Mask:
    found = context.mask(name)
    # "acdc" is AC/DC, as it is among plain words.
    if name.columns == ("artist",) and (artist := context.artist(key_of(fold(name.phrase)))):
        found |= context.mask(replace(name, phrase=artist))
    return found if found.any() else context.mask(replace(name, unfinished=True))


def _with_text(context: SearchContext, condition: Filter, *synonyms: str) -> Mask:
    field = condition.field
    found = context.having(field, condition.text, *synonyms)
    if f"{field}sort" in TRACK_FIELDS:
        found = found | context.having(f"{field}sort", condition.text)
    return found if found.any() else context.having(field, condition.text, unfinished=True)


def _of_genre(context: SearchContext, condition: Filter) -> Mask:
    found = _with_text(context, condition)
    entry = None if found.any() else lexicon().find(condition.text)
    return context.having("genre", entry.word, *entry.synonyms) if entry else found


def _of_mood(context: SearchContext, condition: Filter) -> Mask:
    """Also the words that were taught."""
    found = context.carrying(condition.text)
    return found if found.any() else _with_text(context, condition)


def _of_format(context: SearchContext, condition: Filter) -> Mask:
    return _with_text(context, condition, *_FORMATS.get(condition.text.lower().lstrip("."), ()))


def _explicit(context: SearchContext, condition: Filter) -> Mask:
    marked = numbers_of(context.library.store, context.catalog, TRACK_FIELDS["explicit"]) > 0
    marked |= context.mask(Name("explicit", ("title", "album", "genre")))
    return marked | context.carrying("explicit")


def folders_of(store: Store, catalog: Catalog) -> tuple[Rows, list[str]]:
    """The number of each track's folder, and each folder once, folded and with slashes."""
    return distinct_values(store, catalog, TRACK_FIELDS["folder"], _as_folder)


def _as_folder(path: str) -> str:
    return _comparable(path) + "/"


def _comparable(path: str) -> str:
    return fold(path).replace("\\", "/")


def _in_folder(context: SearchContext, condition: Filter) -> Mask:
    """A whole path means that folder and those in it; anything else is part of a folder's path."""
    text = condition.text
    of_track, folders = folders_of(context.library.store, context.catalog)
    if text.startswith(("~/", "~\\")):
        text = os.path.expanduser("~") + text[1:]
    wanted = _comparable(text)
    if os.path.isabs(text):
        wanted = wanted.rstrip("/") + "/"
    return np.array([wanted in folder for folder in folders], bool)[of_track]


# The filters that are more than a comparison with the field's value.
_ANSWERED_BY: dict[str, Callable[[SearchContext, Filter], Mask]] = {
    "folder": _in_folder,
    "genre": _of_genre,
    "mood": _of_mood,
    "format": _of_format,
    "explicit": _explicit,
}
