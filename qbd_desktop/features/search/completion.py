"""Suggestions while a query is being typed."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile

from qbd_desktop.features.search.query_context import LibraryContext, artists_of
from qbd_desktop.hearing.figures import KEYS
from qbd_desktop.library.catalog import Catalog
from qbd_desktop.library.fields import distinct_values
from qbd_desktop.library.library import Library
from qbd_desktop.library.names import fold
from qbd_desktop.meaning.lexicon import lexicon
from qbd_desktop.meaning.query.filters import FIELDS
from qbd_desktop.meaning.query.grammar import GRAMMAR
from qbd_desktop.meaning.query.parsing import MOST_CHARACTERS
from qbd_desktop.meaning.query.phrases import artist_key
from qbd_desktop.meaning.query.unknown_words import completions
from qbd_desktop.meaning.spelling import key_of, tokens_in
from qbd_desktop.tags.fields import FIELD_OF_FILTER

MOST = 8
_MOST_ARTISTS = 3
_LONGEST_PHRASE = 3
_TOO_MANY_TO_OFFER = ("title", "album", "comment", "isrc", "release")
_FILTER = re.compile(rf'\b({"|".join(FIELDS)}):("[^"]*|\S*)$', re.IGNORECASE | re.ASCII)


def complete(library: Library, catalog: Catalog, text: str) -> list[str]:
    """Whole texts that `text` may be on its way to, likeliest first. It may be one itself."""
    if len(text) > MOST_CHARACTERS:
        return []
    around = LibraryContext(library, catalog)
    offers: Iterator[str]
    if found := _FILTER.search(text):
        values = _values(around, found[1].lower(), found[2].lstrip('"'))
        offers = (text[: found.start(2)] + _quoted(value) for value in values)
    else:
        offers = _phrases(around, text)
    distinct: dict[str, str] = {}
    for offer in offers:
        distinct.setdefault(offer.lower(), offer)
        if len(distinct) == MOST:
            break
    return list(distinct.values())


def _quoted(value: str) -> str:
    return '"{}"'.format(value.replace('"', "")) if " " in value else value


def _artist_keys(catalog: Catalog) -> list[str]:
    return sorted(catalog.from_tags(artists_of))


def _artists(around: LibraryContext, begun: str) -> Iterator[str]:
    keys, wanted = around.catalog.from_tags(_artist_keys), artist_key(key_of(fold(begun)))
    later = islice(keys, bisect_left(keys, wanted), None)
    return (around.artists[key] for key in takewhile(lambda key: key.startswith(wanted), later))


def _values(around: LibraryContext, typed: str, begun: str) -> Iterator[str]:
    field = FIELD_OF_FILTER[typed]
    if field.name == "artist":
        return _artists(around, begun)
    known: Iterable[str] = KEYS * (field.kind == "key")
    if field.kind in ("text", "list") and field.name not in _TOO_MANY_TO_OFFER:
        _, tags = distinct_values(around.library.store, around.catalog, field)
        known = sorted({part.strip() for tag in tags for part in tag.split(";")} - {""})
    return (value for value in known if fold(value).startswith(fold(begun)))


def _phrases(around: LibraryContext, text: str) -> Iterator[str]:
    tokens = tokens_in(text)
    if not tokens or tokens[-1].end < len(text) or (len(tokens) > 1 and tokens[-1].key in GRAMMAR):
        return
    for token in tokens[-_LONGEST_PHRASE:]:
        before, typed = text[: token.start], text[token.start :]
        if len(begun := key_of(typed)) < 2:
            continue
        own = [word for key, word in around.own_words.items() if key.startswith(begun)]
        # One spelling for each entry is enough.
        keys = {lexicon().by_key[key]: key for key in completions()[::-1] if key.startswith(begun)}
        words = [
            next(word for word in (entry.word, *entry.synonyms) if key_of(word) == key)
            for entry, key in sorted(keys.items(), key=lambda pair: completions().index(pair[1]))
        ]
        fields = [f"{field}:" for field in FIELDS if field.startswith(begun)]
        artists = list(islice(_artists(around, typed), MOST))
        first = (*own[:2], *words[:3], *artists[:_MOST_ARTISTS], *fields)
        yield from (before + offer for offer in (*first, *own, *words, *artists))
