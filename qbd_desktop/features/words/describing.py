"""A track's words: its own tags, what the library has learnt, and what the lexicon hears."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qbd_desktop.features.teach.vocabulary import TrackWord, vocabulary
from qbd_desktop.hearing.figures import Sounds
from qbd_desktop.library.catalog import Catalog, Rows
from qbd_desktop.library.library import Library
from qbd_desktop.library.track import fields_of
from qbd_desktop.meaning.cloud import cloud
from qbd_desktop.meaning.lexicon import Entry, lexicon
from qbd_desktop.meaning.spelling import key_of
from qbd_desktop.tags.fields import by_people

_MOST_ROWS = 500
_SCORE_OF_A_TAG = 0.9
_LEAST_SHARE = 0.3
_KIND_OF_FIELD = {"genre": "genre", "style": "genre", "mood": "mood"}
_SOURCES = ("tag", "taught", "lexicon", "learnt")  # who keeps a word that two of them give


class Word(NamedTuple):
    word: str
    score: float  # from 0 to 1
    source: str  # "tag", "taught", "learnt" or "lexicon"
    kind: str  # a lexicon kind, or ""


def describe(library: Library, catalog: Catalog, rows: Rows | Sequence[int]) -> list[Word]:
    """Words for one track or for several together, best first. Synonyms appear once."""
    chosen = np.asarray(rows, np.intp)
    chosen = chosen[:: len(chosen) // _MOST_ROWS + 1]
    if not len(chosen):
        return []
    own = vocabulary(library, catalog)
    denied = {lexicon().find(key) or key for key in own.denied(chosen)}
    found: list[tuple[Entry | None, Word]] = []
    for text, score, source, field in (*own.words_of(chosen), *_tags(library, catalog, chosen)):
        entry = lexicon().find(text)
        kind = entry.kind if entry else _KIND_OF_FIELD.get(field, "")
        if (entry or key_of(text)) not in denied:
            found.append((entry, Word(text, float(score), source, kind)))
    if len(heard := chosen[catalog.heard[chosen]]):
        for entry, score in cloud(catalog.sounds.take(heard)):
            if entry not in denied:
                found.append((entry, Word(entry.word, score, "lexicon", entry.kind)))

    kept: dict[Entry | str, Word] = {}
    for entry, word in sorted(found, key=lambda pair: _SOURCES.index(pair[1].source)):
        others = (other for other in kept if isinstance(other, Entry))
        is_guess = word.source in ("lexicon", "learnt")
        if not (is_guess and entry and any(map(entry.opposes, others))):
            first = kept.setdefault(key := entry or key_of(word.word), word)
            kept[key] = first if is_guess else first._replace(score=max(first.score, word.score))
    return sorted(kept.values(), key=lambda word: -word.score)


def _tags(library: Library, catalog: Catalog, rows: Rows) -> list[TrackWord]:
    """Straight from the files' tags, since the vocabulary has them only once a scan has ended."""
    uses: Counter[tuple[str, str]] = Counter()
    with library.store.reading() as db:
        for track_id in catalog.ids[rows].tolist():
            tags = by_people(fields_of(db, track_id))
            uses.update({(word, name): 1 for name in _KIND_OF_FIELD for word in tags.get(name, ())})
    return [
        TrackWord(word, _SCORE_OF_A_TAG * number / len(rows), "tag", field)
        for (word, field), number in uses.most_common()
        if number >= _LEAST_SHARE * len(rows) and key_of(word)
    ]


def describe_sounds(sounds: Sounds) -> list[Word]:
    """The lexicon's words alone, for a file that is not in the library."""
    return [Word(entry.word, score, "lexicon", entry.kind) for entry, score in cloud(sounds)]
