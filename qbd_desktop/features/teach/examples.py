"""Thumbs up and down: the examples that a person gave for a word, and which to ask about next."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from qbd_desktop.errors import QbdError
from qbd_desktop.features.teach.vocabulary import Vocabulary
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.catalog.folds import learning_albums
from qbd_desktop.library.catalog.sampling import distinct_rows
from qbd_desktop.library.library import Library
from qbd_desktop.library.names import displayable
from qbd_desktop.library.store.recordings import protect_attached
from qbd_desktop.meaning.spelling import key_of

MOST_WORD_LETTERS = 100
# Where a word with no calibration is taken to turn from no to yes.
_USUAL_BOUNDARY = 1.5
ANSWERS = ("yes", "no", "text")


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
        insert = "INSERT OR IGNORE INTO taught_words (key, word, stamp) VALUES (?, ?, 0)"
        db.execute(insert, (key, spelling))
        records = ((key, recording, fits) for recording, fits in answers.items())
        db.executemany("REPLACE INTO examples (key, recording_id, fits) VALUES (?, ?, ?)", records)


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
    return max(removed, 0)


def change_examples(
    library: Library, word: str, yes: list[int], no: list[int], forgotten: list[int] | None
) -> int:
    """Both at once, or neither. Returns how many were taken back."""
    with library.store.writing():
        removed = remove_examples(library, word, forgotten)
        add_examples(library, word, yes, no)
    protect_attached(library.store)
    return removed


def examples_of(library: Library, word: str) -> dict[int, bool]:
    """For each recording that was given as an example, whether the word fits it."""
    with library.store.reading() as db:
        found = db.execute("SELECT recording_id, fits FROM examples WHERE key = ?", [key_of(word)])
        return {recording: bool(fits) for recording, fits in found}


def answers_for(library: Library, words: Iterable[str]) -> dict[tuple[str, int], bool]:
    """By word and recording."""
    return {
        (word, recording): fits
        for word in words
        for recording, fits in examples_of(library, word).items()
    }


def put_answers(library: Library, answers: dict[tuple[str, int], bool | None]) -> None:
    """None takes one back."""
    grouped: dict[str, dict[bool | None, list[int]]] = {}
    for (word, recording), fits in answers.items():
        grouped.setdefault(word, {True: [], False: [], None: []})[fits].append(recording)
    with library.store.writing():
        for word, given in grouped.items():
            add_examples(library, word, given[True], given[False])
            remove_examples(library, word, given[None])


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


class Reviewed(NamedTuple):
    rows: Rows
    answers: Rows  # for each, its place in ANSWERS: a thumb up or down, or a word from text


def examples_to_review(own: Vocabulary, word: str) -> Reviewed:
    confirmed = own.confirmed(word)
    parts = confirmed, own.rejected(word), np.setdiff1d(own.carriers(word), confirmed)
    return Reviewed(np.concatenate(parts), np.repeat(range(len(parts)), list(map(len, parts))))


def least_sure(own: Vocabulary, word: str, most: int) -> Rows:
    """Playable tracks nearest to an even chance, each from another album while there are any."""
    catalog, guesses, model = own.catalog, own.guess(word), own.model(word)
    if guesses is None:
        return np.zeros(0, np.intp)
    boundary = -model.intercept / model.slope if model and model.slope else _USUAL_BOUNDARY
    answered = catalog.recording_ids[examples_to_review(own, word).rows]
    rows = np.flatnonzero(
        catalog.heard & ~catalog.offline & ~np.isin(catalog.recording_ids, answered)
    )
    rows = rows[np.argsort(np.abs(guesses[rows] - boundary), kind="stable")][: 5 * most]
    rows = distinct_rows(catalog, rows)
    is_repeat = np.ones(len(rows), bool)
    is_repeat[np.unique(learning_albums(catalog)[rows], return_index=True)[1]] = False
    return rows[np.argsort(is_repeat, kind="stable")][:most]
