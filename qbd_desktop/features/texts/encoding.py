"""Gives each distinct text on a track a vector, and indexes them. It runs in a child process."""

import hashlib
import re
import sqlite3
import textwrap
from collections.abc import Iterator

import numpy as np

from qbd_desktop.features.teach.mining import gather_texts
from qbd_desktop.features.teach.stored_words import state_of
from qbd_desktop.features.teach.text_cache import Texts
from qbd_desktop.features.texts.index import SOURCES, USE, TextIndex, save_index
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.catalog.fields import distinct_values
from qbd_desktop.library.library import Library
from qbd_desktop.library.names import displayable
from qbd_desktop.library.store.database import Store
from qbd_desktop.meaning.learning.cleaning import is_word, sentences_about_music
from qbd_desktop.meaning.lexicon import lexicon
from qbd_desktop.meaning.sentence_bridge import Encoder
from qbd_desktop.meaning.topics import nearest_word, topic_of
from qbd_desktop.meaning.vectors import from_blobs, signs_of, to_blob
from qbd_desktop.tags.fields import TRACK_FIELDS

_METHOD = 2  # raise it when a text would get another vector
_NAMES = ("title", "album")
_MOST_LETTERS = 400  # a vector of more says less about each word, and takes longer
_DOUBT = 0.3  # a word in n pieces counts for less, by n to this power
_BATCH = 500
_LEADING_NUMBER = re.compile(r"^\d{1,3}\s*[.\-–]\s+|^0\d\W")
_INSERT = """INSERT OR IGNORE INTO text_vectors (digest, text, word, closeness, vector)
             VALUES (?, ?, ?, ?, ?)"""


def encode_texts(library: Library) -> Iterator[tuple[int, int]]:
    """Yields how many new texts are done, and of how many. What is done is kept."""
    store, encoder = library.store, Encoder(library.models)
    with store.reading() as db:
        state = state_of(db)  # first, so that a change meanwhile leaves the index out of date
    catalog = library.catalog()
    texts = _gather(store, catalog)
    with store.reading() as db:
        known = {digest for (digest,) in db.execute("SELECT digest FROM text_vectors")}
    digests = {found: _digest(*found) for found in texts}
    new = list({d: found for found, d in digests.items() if d not in known}.items())
    for first in range(0, len(new), _BATCH):
        if first:  # a single batch is over before anyone would look
            yield first, len(new)
        batch = new[first : first + _BATCH]
        records = [(digest, *_encoded(_cleaned(*found), encoder)) for digest, found in batch]
        with store.writing() as db:
            db.executemany(_INSERT, records)
    with store.reading() as db:
        index = _index(db, catalog, texts, digests)
    with store.writing() as db:
        gone = known.difference(digests.values())
        db.executemany("DELETE FROM text_vectors WHERE digest = ?", ((each,) for each in gone))
        save_index(db, index, state)


def _gather(store: Store, catalog: Catalog) -> Texts:
    descriptions = set(distinct_values(store, catalog, TRACK_FIELDS["description"])[1])
    with store.reading() as db:
        written = gather_texts(db, catalog)  # for learning, a description is a comment
    texts = {
        ("description" if source == "comment" and text in descriptions else source, text): rows
        for (source, text), rows in written.items()
        if source in SOURCES
    }
    for source in _NAMES:
        for row, name in enumerate(catalog.tracks.values(source)):
            texts.setdefault((source, name), []).append(row)
    return texts


def _digest(source: str, text: str) -> bytes:
    return hashlib.sha256(ascii([_METHOD, source in _NAMES, text]).encode()).digest()[:12]


def _cleaned(source: str, text: str) -> str:
    text = displayable(text)
    if source not in _NAMES:
        return textwrap.shorten(
            " ".join(sentences_about_music(text)), _MOST_LETTERS, placeholder=""
        )
    name = _LEADING_NUMBER.sub("", text.replace("_", " ")).strip()  # it may be a file's name
    return name if is_word(name) else ""


def _encoded(text: str, encoder: Encoder) -> tuple[str, str, float, bytes]:
    if not text:
        return "", "", 0, b""
    topic = topic_of(text, encoder) * _familiarity(text, encoder)
    return text, *nearest_word(topic), to_blob(topic)


def _familiarity(text: str, encoder: Encoder) -> float:
    """The encoder spells out a word that it does not know, and so puts Merrimack beside merry."""
    words = re.findall(r"[^\W\d]+", text.lower())
    pieces = [1 if lexicon().find(word) else len(encoder.pieces(word)) for word in words]
    return float(np.mean(np.clip(pieces, 1, None) ** -_DOUBT)) if words else 1


def _index(
    db: sqlite3.Connection, catalog: Catalog, texts: Texts, digests: dict[tuple[str, str], bytes]
) -> TextIndex:
    places: dict[bytes, int] = {}
    words: dict[str, int] = {}
    facts, signs = [], []
    query = "SELECT digest, id, text, word, closeness, vector FROM text_vectors WHERE text != ''"
    found = db.execute(query)
    while batch := found.fetchmany(_BATCH):
        signs.append(signs_of(from_blobs([record[-1] for record in batch])))
        for digest, text_id, text, word, closeness, _ in batch:
            places[digest] = len(places)
            nearest = words.setdefault(word, len(words))
            facts.append((text_id, len(text.split()), nearest, closeness))
    track_ids = catalog.ids.tolist()
    uses = np.array(
        [
            (track_ids[row], places[digests[key]], SOURCES.index(key[0]))
            for key, rows in texts.items()
            if digests[key] in places
            for row in rows
        ],
        USE,
    )
    ids, sizes, nearests, closenesses = np.array(facts).reshape(-1, 4).T
    return TextIndex(
        ids.astype(np.int32),
        np.hstack(signs) if signs else np.zeros((0, 0), np.uint64),
        sizes.astype(np.uint8),
        nearests.astype(np.int16),
        closenesses.astype(np.float32),
        np.array(list(words), str),
        uses[np.lexsort((uses["source"], uses["track"]))],
    )
