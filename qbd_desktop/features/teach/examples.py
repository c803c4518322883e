"""Thumbs up and down: the examples that a person gave for a word."""

import sqlite3
from collections.abc import Iterable

from qbd_desktop.errors import QbdError
from qbd_desktop.library.catalog import Catalog
from qbd_desktop.library.library import Library
from qbd_desktop.library.names import displayable
from qbd_desktop.meaning.spelling import key_of

MOST_WORD_LETTERS = 100


def add_examples(
    library: Library, word: str, yes: Iterable[int] = (), no: Iterable[int] = ()
) -> None:
    """Say that the word fits some recordings and not others. The latest answer counts."""
    key = checked_key(word)
    answers = {int(recording): True for recording in yes}
    denied = {int(recording): False for recording in no}
    if answers.keys() & denied.keys():
        raise QbdError("The same recording cannot be an example both for and against a word.")
    if not (answers := answers | denied):
        return
    with library.store.writing() as db:
        spelling = " ".join(displayable(word).split())
        db.execute("INSERT OR IGNORE INTO taught_words VALUES (?, ?, 0)", (key, spelling))
        records = ((key, recording, fits) for recording, fits in answers.items())
        db.executemany("REPLACE INTO examples VALUES (?, ?, ?)", records)
        _changed(db, key)


def remove_examples(library: Library, word: str, recording_ids: Iterable[int] | None = None) -> int:
    """Take back some of a word's examples, or all of them, and count those that there were."""
    key = key_of(word)
    with library.store.writing() as db:
        unwanted = examples_of(library, word) if recording_ids is None else recording_ids
        removed = db.executemany(
            "DELETE FROM examples WHERE key = ? AND recording_id = ?",
            ((key, int(recording)) for recording in unwanted),
        ).rowcount
        if not db.execute("SELECT 1 FROM examples WHERE key = ?", (key,)).fetchone():
            db.execute("DELETE FROM taught_words WHERE key = ?", (key,))
        _changed(db, key)
    return max(removed, 0)


def examples_of(library: Library, word: str) -> dict[int, bool]:
    """For each recording that was given as an example, whether the word fits it."""
    with library.store.reading() as db:
        found = db.execute("SELECT recording_id, fits FROM examples WHERE key = ?", [key_of(word)])
        return {recording: bool(fits) for recording, fits in found}


def recordings_at(catalog: Catalog, rows: Iterable[int]) -> list[int]:
    """The recordings of these tracks. An error if one has not been listened to."""
    rows = list(rows)
    for row in rows:
        if not catalog.heard[row]:
            track = catalog.tracks[row]
            reason = track.reason or "Let the scan finish first."
            raise QbdError(f"{displayable(track.path)} has not been listened to. {reason}")
    return list(dict.fromkeys(catalog.recording_ids[rows].tolist()))


def checked_key(word: str) -> str:
    if len(word) > MOST_WORD_LETTERS:
        raise QbdError(f"A word or phrase can have at most {MOST_WORD_LETTERS} characters.")
    if not (key := key_of(word)):
        raise QbdError("A word needs at least one letter or digit.")
    return key


def _changed(db: sqlite3.Connection, key: str) -> None:
    db.execute("UPDATE taught_words SET stamp = random() WHERE key = ?", (key,))
    db.execute("UPDATE learning_stamps SET examples = random()")
