"""Which tracks have which texts, and enough of each text's vector to find the near ones."""

import io
import json
import sqlite3
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.library.store.database import Store, changes_to
from qbd_desktop.meaning.traits import Floats
from qbd_desktop.meaning.vectors import Quantised, Signs, from_blobs
from qbd_desktop.runtime.memo import memo

SOURCES = ("title", "note", "caption", "comment", "album", "description")
USE = np.dtype([("track", "i4"), ("text", "i4"), ("source", "u1")])


class TextIndex(NamedTuple):
    # For each text that says something:
    ids: NDArray[np.int32]
    signs: Signs
    sizes: NDArray[np.uint8]  # in words
    nearest: NDArray[np.int16]  # the place in `words` of the lexicon's nearest word
    closeness: Floats  # to that word

    words: NDArray[np.str_]
    uses: NDArray[np.void]  # a track's id, a text's place above and a place in SOURCES; by track


@memo(until=changes_to("text_index"))
def text_index(store: Store) -> TextIndex | None:
    with store.reading() as db:
        if not (found := db.execute("SELECT rowid FROM text_index").fetchone()):
            return None
        with db.blobopen("text_index", "arrays", found[0], readonly=True) as stream:
            return TextIndex._make(np.load(stream) for _ in TextIndex._fields)


def save_index(db: sqlite3.Connection, index: TextIndex, state: str) -> None:
    stream = io.BytesIO()
    for array in index:
        np.save(stream, array)
    db.execute("DELETE FROM text_index")
    db.execute("INSERT INTO text_index (state, arrays) VALUES (?, ?)", (state, stream.getbuffer()))


def stored_vectors(store: Store, ids: NDArray[np.int32], width: int) -> Quantised:
    """Zeros for a text that has gone since the index was read."""
    query = """SELECT coalesce(vector, zeroblob(?)) FROM json_each(?) wanted
               LEFT JOIN text_vectors t ON t.id = wanted.value"""
    with store.reading() as db:
        blobs = [blob for (blob,) in db.execute(query, (width, json.dumps(ids.tolist())))]
    return from_blobs(blobs) if blobs else np.zeros((0, width), np.int8)


def stored_text(store: Store, text_id: int) -> str:
    with store.reading() as db:
        found = db.execute("SELECT text FROM text_vectors WHERE id = ?", (text_id,)).fetchone()
    return found[0] if found else ""
