"""Gathers everything that people wrote about the tracks, and turns it into words with carriers."""

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from qbd_desktop.features.teach.side_notes import note_matcher
from qbd_desktop.features.teach.text_cache import TagTexts, Texts
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.catalog.community import said_of_albums, said_of_artists
from qbd_desktop.library.store.database import Store
from qbd_desktop.meaning.chances import PUBLIC
from qbd_desktop.meaning.learning.from_labels import WordLabels
from qbd_desktop.meaning.learning.public_tags import (
    COMMUNITY,
    OPENING_LETTERS,
    shares_of,
    sound_named_by,
)
from qbd_desktop.meaning.learning.terms import (
    Kind,
    TextTerm,
    labels_in,
    terms_in,
    terms_of_name,
    weighted,
)
from qbd_desktop.meaning.lexicon import lexicon
from qbd_desktop.meaning.spelling import key_of
from qbd_desktop.tags.lyrics import is_verse

MOST_WORDS = 30_000
PUBLIC_POOL = "community"
_PROSE_SOURCES = ("comment", "note", "caption", "review")


@dataclass(slots=True)
class MinedWord:
    word: str
    is_label: bool = False
    # Each text that uses it: its source, the rows that it is about, and the word's strength there.
    uses: list[tuple[str, Rows, float]] = field(default_factory=list)

    @property
    def source(self) -> str:
        sizes = self._sizes()
        return max(sizes, key=lambda each: (each not in PUBLIC, each != "review", sizes[each]))

    @property
    def pool(self) -> str:
        """Whose texts it is learnt from: the public's only for a sound that they name more."""
        sizes, source = self._sizes(), self.source
        is_mostly_public = 2 * sum(sizes[each] for each in PUBLIC) > sizes.total()
        is_theirs = is_mostly_public and (source in PUBLIC or sound_named_by(self.word))
        return PUBLIC_POOL if is_theirs else source

    def _sizes(self) -> Counter[str]:
        sizes: Counter[str] = Counter()
        for source, rows, _ in self.uses:
            sizes[source] += len(rows)
        return sizes

    @property
    def size(self) -> int:
        return sum(len(rows) for _, rows, _ in self.uses)

    def label(self) -> WordLabels:
        least = COMMUNITY["least_share_to_learn_from"] if self.pool == PUBLIC_POOL else np.inf
        return _strongest([use for use in self.uses if use[0] not in PUBLIC or use[2] >= least])

    def rows_from(self, is_wanted: Callable[[str], bool]) -> WordLabels:
        return _strongest([use for use in self.uses if is_wanted(use[0])])


def _strongest(uses: list[tuple[str, Rows, float]]) -> WordLabels:
    uses = sorted(uses, key=lambda use: -use[2])
    every = np.concatenate([np.zeros(0, np.intp), *(use[1] for use in uses)])
    rows, first = np.unique(every, return_index=True)
    strengths = np.repeat([use[2] for use in uses], [len(use[1]) for use in uses])
    return WordLabels(rows, strengths[first].astype(np.float32))


@dataclass
class Mined:
    words: dict[str, MinedWord]  # by key: labels first, then from the most used down
    described: dict[str, np.ndarray]  # by source: for each row, how many words it gave

    def targets(self, word: MinedWord) -> WordLabels:
        """A track that has few words says more about each of them."""
        rows, strengths = word.label()
        return WordLabels(
            rows, strengths / np.sqrt(self.described[word.pool][rows].clip(1), dtype="f4")
        )


def gather_texts(db: sqlite3.Connection, catalog: Catalog, tags: TagTexts | None = None) -> Texts:
    texts: Texts = defaultdict(list, (tags or TagTexts(db, catalog)).by_row())
    typed = """
        SELECT 'note', text, group_concat(id) FROM notes JOIN tracks USING (recording_id)
        GROUP BY text"""
    imported = """
        SELECT kind, text, (SELECT group_concat(t.id) FROM subjects s JOIN tracks t
            ON t.recording_id = s.recording_id
                OR (s.recording_id IS NULL AND t.file_id = s.file_id AND t.start = s.start)
            WHERE s.text_id = x.id)
        FROM imported_texts x JOIN imports i ON i.id = import_id
        WHERE replaced_by IS NULL ORDER BY x.id"""
    for query in (typed, imported):
        for source, text, ids in db.execute(query):
            if ids and len(rows := catalog.rows_of(list(map(int, ids.split(","))))):
                texts[source, text] += sorted(rows.tolist())
    for path, text in db.execute(
        "SELECT path, text FROM side_notes WHERE text != '' ORDER BY path"
    ):
        if beside := note_matcher(catalog).rows_for(path):
            texts["review", text] += beside
    # Lyrics also turn up in comments and in text files.
    return {(source, text): rows for (source, text), rows in texts.items() if not is_verse(text)}


def public_texts(store: Store, catalog: Catalog) -> Texts:
    """What was looked up, each as the JSON of its tags and the start of its introduction."""
    texts: Texts = defaultdict(list)
    for source, read in zip(PUBLIC, (said_of_artists, said_of_albums), strict=True):
        said = read(store, catalog)
        keys = [json.dumps([a, b[:OPENING_LETTERS]]) for a, b in zip(*said[1:], strict=True)]
        rows = np.flatnonzero(said.of_row >= 0)
        for row, place in zip(rows.tolist(), said.of_row[rows].tolist(), strict=True):
            texts[source, keys[place]].append(row)
    return texts


def mine(
    texts: Texts, track_count: int, terms_of: Callable[[str, bool], list[TextTerm]] = terms_in
) -> Mined:
    words: dict[str, MinedWord] = {}
    described: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(track_count, np.int32))

    def add(source: str, about: list[int], terms: list[tuple[TextTerm, float]]) -> None:
        rows = np.array(about, np.intp)
        for (text, kind), strength in terms:
            word = words.get(key := key_of(text)) or words.setdefault(key, MinedWord(text))
            word.is_label |= kind == Kind.LABEL and (source not in PUBLIC or not word.uses)
            word.uses.append((source, rows, strength))
        described[PUBLIC_POOL if source in PUBLIC else source][rows] += len(terms)

    # The commonest spelling comes first, and is the one that is shown.
    ordered = sorted(texts, key=lambda found: -len(texts[found]))
    for source, text in ordered:
        if source not in (*_PROSE_SOURCES, *PUBLIC):
            terms = terms_of_name(text) if source == "playlist" else labels_in(text)
            add(source, texts[source, text], [(term, 1.0) for term in terms])
    _share_parts(words)
    prose = [found for found in ordered if found[0] in _PROSE_SOURCES]
    every = weighted(terms_of(text, source != "review") for source, text in prose)
    for (source, text), strong in zip(prose, every, strict=True):
        add(source, texts[source, text], strong)

    for source, text in ordered:
        if source in PUBLIC:
            shares = shares_of(*json.loads(text)).items()
            add(source, texts[source, text], [(TextTerm(w, Kind.LABEL), s) for w, s in shares])

    def rank(key: str) -> tuple[bool, int, int, str]:
        word = words[key]
        return not word.is_label, 0 if word.is_label else -len(word.uses), -word.size, key

    return Mined({key: words[key] for key in sorted(words, key=rank)[:MOST_WORDS]}, dict(described))


def _share_parts(words: dict[str, MinedWord]) -> None:
    """A track tagged "jazz/funk" has "funk" too, where the library uses that word on its own."""
    for word in words.values():
        if "/" in word.word and not lexicon().find(word.word):
            for part in filter(None, map(words.get, map(key_of, word.word.split("/")))):
                if part is not word:
                    part.uses += word.uses
