"""Lyrics as the store keeps and indexes them. A track's own come before a transcript."""

import json
import re
import sqlite3
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.hearing.analysers import Result
from qbd_desktop.library.names import split_words
from qbd_desktop.meaning.vectors import to_blob
from qbd_desktop.tags.lyrics import Line, Lyrics

_NOT_A_WORD = re.compile(r"[^\w\u0900-\u0963\u0966-\u0dff\ue000-\uf8ff]+|_")


def words_of(text: str) -> list[str]:
    return _NOT_A_WORD.sub(" ", split_words(text)).split()


def pairs_of(words: list[str]) -> list[str]:
    return list(map("_".join, pairwise(words)))


def save_own(db: sqlite3.Connection, track_id: int, lyrics: Lyrics | None) -> None:
    query = "SELECT source, lines FROM lyrics WHERE track_id = ?"
    before = db.execute(query, (track_id,)).fetchone()
    if lyrics or before:
        lyrics = lyrics or Lyrics([], "tags")
        if before != (lyrics.source, json.dumps(lyrics.lines, ensure_ascii=False)):
            _save(db, "track_id", track_id, lyrics)


def save_transcript(db: sqlite3.Connection, recording_id: int, result: Result) -> None:
    lines = [Line(*line) for line in result.data["lines"]]
    transcript = Lyrics(lines, "transcribed", result.data["language"])
    lyrics_id = _save(db, "recording_id", recording_id, transcript)
    if len(result.vector):
        save_meaning(db, lyrics_id, result.vector)


def _save(db: sqlite3.Connection, owner: str, owner_id: int, lyrics: Lyrics) -> int:
    words, lines = words_of(lyrics.text), json.dumps(lyrics.lines, ensure_ascii=False)
    db.execute(f"DELETE FROM lyrics WHERE {owner} = ?", (owner_id,))
    lyrics_id = db.execute(
        f"""INSERT INTO lyrics ({owner}, source, language, is_empty, words, lines)
            VALUES (?, ?, ?, ?, ?, ?)""",
        (owner_id, lyrics.source, lyrics.language, not words, " ".join(words), lines),
    ).lastrowid
    terms = " ".join({*words, *pairs_of(words)})
    db.execute("INSERT INTO lyrics_index (rowid, terms) VALUES (?, ?)", (lyrics_id, terms))
    return lyrics_id or 0


def save_meaning(db: sqlite3.Connection, lyrics_id: int, vector: NDArray[Any]) -> None:
    db.execute(
        "REPLACE INTO lyrics_meanings (lyrics_id, vector) SELECT id, ? FROM lyrics WHERE id = ?",
        (to_blob(vector), lyrics_id),
    )


def save_languages(db: sqlite3.Connection, told: list[tuple[str, int]]) -> None:
    """Each is a language and an id."""
    db.executemany("UPDATE lyrics SET language = ? WHERE id = ?", told)


def lyrics_of(db: sqlite3.Connection, track_id: int) -> Lyrics | None:
    """None if it has none yet. A transcript in which no words were heard has no lines."""
    found = db.execute(
        """SELECT lines, source, language FROM lyrics WHERE (track_id = ?1 AND NOT is_empty)
           OR recording_id = (SELECT recording_id FROM tracks WHERE id = ?1)
           ORDER BY track_id IS NULL""",
        (track_id,),
    ).fetchone()
    return Lyrics([Line(*line) for line in json.loads(found[0])], *found[1:]) if found else None


def holding(db: sqlite3.Connection, terms: list[str], most: int = -1) -> NDArray[np.int64]:
    """The ids of the lyrics that have all of these words or pairs. Some may be gone."""
    query = """SELECT group_concat(rowid) FROM
               (SELECT rowid FROM lyrics_index WHERE lyrics_index MATCH ? LIMIT ?)"""
    (ids,) = db.execute(query, (" ".join(f'"{term}"' for term in terms), most)).fetchone()
    return np.fromstring(ids or "", np.int64, sep=",")
