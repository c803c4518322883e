"""A cloud: what people said of some tracks, and the words that they show."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from qbd_desktop.features.teach.vocabulary import Vocabulary
from qbd_desktop.features.words.chances import KIND_OF_TAG, kind_of, meaning_of, track_words
from qbd_desktop.hearing.figures import Sounds
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.catalog.sampling import sample_of
from qbd_desktop.library.library import Library
from qbd_desktop.library.track import fields_of
from qbd_desktop.meaning.chances import (
    LIKELY,
    SHOWN,
    TAGGED,
    Chosen,
    Evidence,
    WordList,
    plain_words,
)
from qbd_desktop.meaning.lexicon import Entry, lexicon
from qbd_desktop.meaning.spelling import key_of
from qbd_desktop.tags.fields import by_people

_MOST_ROWS = 500
_MOST_STATED = 40
_SOURCES: dict[int, str] = {
    Evidence.LEARNT: "learnt",
    Evidence.ARTIST: "artist",
    Evidence.ALBUM: "album",
    Evidence.TAUGHT: "learnt",  # through a synonym; the taught word itself is among those stated
}


class ShownWord(NamedTuple):
    word: str
    score: float  # its chance
    source: str  # "tag", "taught", "album", "artist", "learnt" or "lexicon"
    kind: str  # a lexicon kind, or ""


def describe(
    library: Library, catalog: Catalog, rows: Rows | Sequence[int], most: int | None = None
) -> list[ShownWord]:
    """Words for one track or for several together, best first. Synonyms appear once.

    Past the first `most`, only likely words are kept, since a tag may be written from them.
    """
    if not len(rows := sample_of(np.asarray(rows, np.intp), _MOST_ROWS)):
        return []
    words = track_words(library, catalog)
    denied = set(map(meaning_of, words.vocabulary.denied(rows)))
    said = [*_tags(library, catalog, rows), *_stated(words.vocabulary, rows)]
    kept: dict[Entry | str, ShownWord] = {}
    for word in (*said, *_guessed(words, words.of_all(rows))):
        if (meaning := meaning_of(word.word)) not in denied:
            first = kept.setdefault(meaning, word)
            kept[meaning] = first._replace(score=max(first.score, word.score))
    found = sorted(kept.values(), key=lambda word: -word.score)
    return found[: most and max(most, sum(word.score >= LIKELY for word in found))]


def describe_sounds(sounds: Sounds) -> list[ShownWord]:
    """The lexicon's words alone, for a file that is not in the library."""
    words = plain_words()
    return list(_guessed(words, words.shown(words.by_ear(sounds))))


def _guessed(words: WordList, chosen: Chosen) -> Iterator[ShownWord]:
    for column, chance, evidence in chosen.of(0):
        word = words.words[column]
        yield ShownWord(word.text, chance, _SOURCES.get(evidence, "lexicon"), word.kind)


def _said(text: str, score: float, source: str, origin: str) -> ShownWord:
    return ShownWord(text, score, source, kind_of(lexicon().find(text), origin))


def _stated(own: Vocabulary, rows: Rows) -> Iterator[ShownWord]:
    shares = own.stated(rows).mean(axis=0)
    for column in np.argsort(-shares, kind="stable")[:_MOST_STATED].tolist():
        if shares[column] >= SHOWN and (word := own.find(own.stated_keys[column])):
            is_taught = np.isin(own.confirmed(word.word), rows).any()
            score = float(shares[column]) * (1 if is_taught else TAGGED)
            yield _said(word.word, score, "taught" if is_taught else "tag", word.source)


def _tags(library: Library, catalog: Catalog, rows: Rows) -> Iterator[ShownWord]:
    """Straight from the files' tags, since the vocabulary has them only once a scan has ended."""
    uses: Counter[tuple[str, str]] = Counter()
    with library.store.reading() as db:
        for track_id in catalog.ids[rows].tolist():
            tags = by_people(fields_of(db, track_id))
            uses.update({(word, name): 1 for name in KIND_OF_TAG for word in tags.get(name, ())})
    for (word, field), number in uses.most_common():
        if number >= SHOWN * len(rows) and key_of(word):
            yield _said(word, TAGGED * number / len(rows), "tag", field)
