"""Titles, artists and albums as text: folded for comparing, and indexed for search."""

import re
import sqlite3
import unicodedata
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_ACCENTS = re.compile("[\u0300-\u036f]")
_SURROGATES = re.compile("[\ud800-\udfff]")
# Letters that Unicode does not take apart, but that people type plainly.
_PLAIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe"})


def fold(text: str) -> str:
    """Without case or accents, so that "bjork" equals "Björk"."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return bare if bare.isascii() else _SURROGATES.sub("\ufffd", bare).translate(_PLAIN)


def displayable(text: str) -> str:
    """Text that can be shown and stored, from a file name that may not be valid Unicode."""
    return text if text.isascii() else unicodedata.normalize("NFC", _SURROGATES.sub("\ufffd", text))


def tracks_named(
    db: sqlite3.Connection,
    phrase: str,
    columns: Sequence[str] = ("title", "artist", "album", "credits"),
    prefix: bool = False,
) -> NDArray[np.int64]:
    """Ids of the tracks that have these words, in this order, in one of the columns (title,
    artist, album, genre, credits). With `prefix` the last word may be unfinished."""
    quoted = fold(phrase).replace('"', " ").replace("\0", " ")
    match = f'{{{" ".join(columns)}}}: "{quoted}"{"*" if prefix else ""}'
    query = "SELECT group_concat(rowid) FROM track_text WHERE track_text MATCH ?"
    # As one string: a Python row for each of 100,000 matches would take ten times as long.
    (ids,) = db.execute(query, (match,)).fetchone()
    return np.fromstring(ids or "", np.int64, sep=",")
