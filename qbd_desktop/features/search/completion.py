"""Suggestions while a query is being typed."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import chain, islice, takewhile

from qbd_desktop.features.browse.cover_words import cover_words_of
from qbd_desktop.features.search.context import SearchContext
from qbd_desktop.hearing.figures import KEYS
from qbd_desktop.library.catalog.catalog import TAGS, Catalog
from qbd_desktop.library.catalog.fields import distinct_values
from qbd_desktop.library.library import Library
from qbd_desktop.library.names import fold
from qbd_desktop.library.store.database import Store
from qbd_desktop.meaning.lexicon import lexicon
from qbd_desktop.meaning.query.filters import CAMELOT, FIELDS
from qbd_desktop.meaning.query.grammar import GRAMMAR
from qbd_desktop.meaning.query.parsing import MOST_CHARACTERS
from qbd_desktop.meaning.query.words import completions
from qbd_desktop.meaning.spelling import key_of, tokens_in
from qbd_desktop.runtime.memo import memo
from qbd_desktop.tags.fields import CHOICES, FIELD_OF_FILTER, TRACK_FIELDS
from qbd_desktop.tags.languages import LANGUAGES

MOST = 8
_MOST_NAMES = 3
_PEOPLE = ("artist", "composer", "conductor", "performer")
_LONGEST_PHRASE = 3
_TOO_MANY_TO_OFFER = ("title", "comment", "description", "isrc", "release")
_FILTER = re.compile(rf'\b({"|".join(FIELDS)}):("[^"]*|\S*)$', re.IGNORECASE | re.ASCII)


def complete(library: Library, catalog: Catalog, text: str, camelot: bool = False) -> list[str]:
    """Whole texts that `text` may be on its way to, likeliest first. It may be one itself."""
    if len(text) > MOST_CHARACTERS:
        return []
    context = SearchContext(library, catalog)
    offers: Iterator[str]
    if found := _FILTER.search(text):
        values = _values(context, found[1].lower(), found[2].lstrip('"'), camelot)
        offers = (text[: found.start(2)] + _quoted(value) for value in values)
    else:
        offers = _phrases(context, text)
    distinct: dict[str, str] = {}
    for offer in offers:
        distinct.setdefault(offer.lower(), offer)
        if len(distinct) == MOST:
            break
    return list(distinct.values())


def _quoted(value: str) -> str:
    return '"{}"'.format(value.replace('"', "")) if " " in value else value


@memo(TAGS)
def _index(store: Store, catalog: Catalog, field: str) -> list[tuple[str, int, str]]:
    """Sorted keys, each with the word of a name at which it starts, and the name. A person is
    also found by a later word, such as the surname."""
    _, tags = distinct_values(store, catalog, TRACK_FIELDS[field])
    names = {part.partition(" (")[0].strip() for tag in tags for part in tag.split(";")}
    return sorted(
        (key_of(fold(" ".join(words[start:]))).replace(" ", ""), start, name)
        for name in names
        if (words := name.split())
        for start in range(len(words) if field in _PEOPLE else 1)
        if not start or words[start][0].isupper()
    )


def _names(context: SearchContext, field: str, begun: str) -> Iterator[tuple[str, str]]:
    """Each name from the word that starts so, and whole."""
    index = _index(context.library.store, context.catalog, field)
    wanted = key_of(fold(begun)).replace(" ", "")
    later = (index[place] for place in range(bisect_left(index, (wanted,)), len(index)))
    for _, start, name in takewhile(lambda entry: entry[0].startswith(wanted), later):
        yield " ".join(name.split()[start:]), name


def _values(context: SearchContext, typed: str, begun: str, camelot: bool) -> Iterator[str]:
    field = FIELD_OF_FILTER[typed]
    if field.name in (*_PEOPLE, "album"):
        return (name for _, name in _names(context, field.name, begun))
    known: Iterable[str] = CHOICES.get(field.name, ())
    if field.kind == "key":
        known = sorted(CAMELOT, key=lambda key: key.zfill(3)) if camelot else KEYS
    elif field.name == "cover":
        known = cover_words_of(context.library).words()
    elif field.name == "language":
        known = LANGUAGES
    elif field.kind in ("text", "list") and field.name not in _TOO_MANY_TO_OFFER:
        _, tags = distinct_values(context.library.store, context.catalog, field)
        known = sorted({part.strip() for tag in tags for part in tag.split(";")} - {""})
    return (value for value in known if fold(value).startswith(fold(begun)))


def _phrases(context: SearchContext, text: str) -> Iterator[str]:
    tokens = tokens_in(text)
    if not tokens or tokens[-1].end < len(text) or (len(tokens) > 1 and tokens[-1].key in GRAMMAR):
        return
    for token in tokens[-_LONGEST_PHRASE:]:
        before, typed = text[: token.start], text[token.start :]
        if len(begun := key_of(typed)) < 2:
            continue
        own = [word for key, word in context.own_words.items() if key.startswith(begun)]
        # One spelling for each entry is enough.
        keys = {lexicon().by_key[key]: key for key in completions()[::-1] if key.startswith(begun)}
        words = [
            next(word for word in (entry.word, *entry.synonyms) if key_of(word) == key)
            for entry, key in sorted(keys.items(), key=lambda pair: completions().index(pair[1]))
        ]
        fields = [f"{field}:" for field in FIELDS if field.startswith(begun)]
        people = [pair for field in _PEOPLE for pair in islice(_names(context, field, typed), MOST)]
        albums = islice(_names(context, "album", typed), MOST)
        # "Bach" before "Johann Sebastian Bach", and both before "Bachman" and "bachata".
        people.sort(key=lambda pair: key_of(fold(pair[0].split()[0])) != begun)
        names = [*dict.fromkeys([*chain(*people), *(name for _, name in albums)])]
        first = (*names[:_MOST_NAMES], *own[:2], *words[:3], *fields)
        remarks = (word for key, word in context.remarks.items() if key.startswith(begun))
        yield from (before + offer for offer in chain(first, own, words, names, remarks))
