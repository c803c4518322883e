"""One whole update: read the texts, learn their words, and store the result at once."""

import hashlib
import json
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from qbd_desktop import __version__
from qbd_desktop.features.teach.feature_table import FeatureTable
from qbd_desktop.features.teach.mining import Mined, MinedWord, Texts, gather_texts, mine
from qbd_desktop.features.teach.side_notes import folder_times, note_folders, refresh_side_notes
from qbd_desktop.features.teach.stored_words import ABOUT_SOUND, state_of
from qbd_desktop.library.albums import learning_albums, learning_artists
from qbd_desktop.library.catalog import Catalog, Rows
from qbd_desktop.library.folders import list_folders
from qbd_desktop.library.library import Library
from qbd_desktop.meaning.learning.from_labels import (
    MOST_SHARED_WORDS,
    Learner,
    Tracks,
    may_guess,
)
from qbd_desktop.meaning.learning.grounding import Grounding
from qbd_desktop.meaning.learning.word_model import WordModel
from qbd_desktop.meaning.lexicon import profile_of_phrase
from qbd_desktop.meaning.traits import Floats, traits_of

# A track with a genre but no mood says nothing about moods. One that is in no playlist, though,
# was passed over, so such words are set against every track that people described in any way.
_OWN_TRACKS = ("genre", "mood", "style", "caption", "review")
_ANY_TEXT, _WHOLE_LIBRARY = "any text", "whole library"
_MOST_PREVALENT = 0.9
Record = tuple[Any, ...]


class LearningOutcome(NamedTuple):
    key: str
    word: MinedWord
    rows: Rows
    model: WordModel | None  # None unless it may be guessed
    grounding: Grounding


def tracks_of(catalog: Catalog, features: Floats) -> Tracks:
    """`features` has a row for each recording id."""
    groups = catalog.from_tags(learning_artists), catalog.from_tags(learning_albums)
    traits = np.ascontiguousarray(traits_of(catalog.sounds))
    return Tracks(features[catalog.recording_ids], traits, *groups)


class TrackPools:
    """The sets of tracks that words are set against. `usable` marks the rows that may be in one."""

    def __init__(self, mined: Mined, usable: np.ndarray) -> None:
        members = {source: (words > 0) & usable for source, words in mined.described.items()}
        described = np.any([np.zeros_like(usable), *members.values()], axis=0)
        self.members = members | {_ANY_TEXT: described, _WHOLE_LIBRARY: usable}
        self._sizes = {name: int(rows.sum()) for name, rows in self.members.items()}

    def name_for(self, source: str, carriers: Rows) -> str:
        for name in (source, _ANY_TEXT) if source in _OWN_TRACKS else (_ANY_TEXT,):
            if self.members[name][carriers].sum() <= _MOST_PREVALENT * self._sizes[name]:
                return name
        return _WHOLE_LIBRARY  # hardly anything that people described lacks the word


def learn_words(
    mined: Mined, tracks: Tracks | None, usable: np.ndarray
) -> Iterator[LearningOutcome]:
    """`usable` marks the rows that may be learnt from."""
    groups = TrackPools(mined, usable)
    learners: dict[str, Learner] = {}

    def learner_for(group: str, tracks: Tracks) -> Learner:
        if group not in learners:
            own = (word for word in mined.words.values() if group in (word.source, _ANY_TEXT))
            commonest = [mined.targets(word) for word in islice(own, MOST_SHARED_WORDS)]
            learners[group] = Learner(tracks, np.flatnonzero(groups.members[group]), commonest)
        return learners[group]

    for key, word in mined.words.items():
        label, source, prior = mined.targets(word), word.source, profile_of_phrase(word.word)
        model, grounding = None, Grounding()
        artists = tracks.artists[label.rows[usable[label.rows]]] if tracks else label.rows[:0]
        has_prior = word.is_label and prior is not None
        # What only one artist has cannot be tested, so there is no use in learning it alone.
        if tracks and len(artists) and (has_prior or artists.min() < artists.max()):
            learner = learner_for(groups.name_for(source, label.rows), tracks)
            model, grounding = learner.learn(label, prior)
            if not may_guess(grounding, has_prior, word.is_label and source in ABOUT_SOUND):
                model = None
        yield LearningOutcome(key, word, label.rows, model, grounding)


def relearn(library: Library) -> None:
    store = library.store
    with store.reading() as db:
        # Before the catalog, so that a change in between leads to another update.
        state, catalog = state_of(db), library.catalog()
    folders = note_folders(catalog, [folder.path for folder in list_folders(store)])
    times = folder_times(folders)
    refresh_side_notes(store, folders)
    with store.reading() as db:
        texts, table = gather_texts(db, catalog), FeatureTable.load(db)
        (learnt_from,) = db.execute("SELECT labels FROM last_learning").fetchone() or ("",)

    is_new_map = catalog.heard.any() and (table is None or table.is_outgrown(catalog))
    if is_new_map:
        table = FeatureTable.fit(store, catalog)
    features = table.by_recording(store, catalog) if table else None
    labels, records = _digest(texts, catalog), None
    if is_new_map or labels != learnt_from:
        tracks = tracks_of(catalog, features) if texts and features is not None else None
        outcomes = learn_words(mine(texts, len(catalog)), tracks, catalog.heard)
        records = [_records(*numbered, catalog) for numbered in enumerate(outcomes)]

    with store.writing() as db:
        if table:
            if is_new_map:
                table.save_map(db)
            table.save_new_features(db)
        if records is not None:
            had_words = db.execute("DELETE FROM learnt_words").rowcount
            db.execute("DELETE FROM word_models")
            marks = ", ".join("?" * 11)
            db.executemany(f"INSERT INTO learnt_words VALUES ({marks})", (r[0] for r in records))
            db.executemany("INSERT INTO word_models VALUES (?, ?, ?, ?)", (r[1] for r in records))
            if had_words or records:
                db.execute("UPDATE learning_stamps SET words = random()")
        db.execute("DELETE FROM last_learning")
        db.execute("INSERT INTO last_learning VALUES (?, ?, ?)", (state, labels, times))


def _digest(texts: Texts, catalog: Catalog) -> str:
    """The same as long as the same texts are about the same sounds, as after a move."""
    digest = hashlib.sha256(__version__.encode())
    facts = np.stack(
        [catalog.ids, catalog.recording_ids * catalog.heard, catalog.from_tags(learning_artists)],
        axis=1,
    )
    for name, rows in texts.items():
        digest.update(json.dumps(name).encode() + facts[rows].tobytes())
    return digest.hexdigest()


def _records(number: int, outcome: LearningOutcome, catalog: Catalog) -> tuple[Record, Record]:
    key, word, rows, model, grounding = outcome
    stated = word.stated()
    ids = (
        catalog.ids[part].astype("<i4").tobytes() for part in (stated, np.setdiff1d(rows, stated))
    )
    return (
        (number, key, word.word, word.source, word.is_label, len(rows), *grounding, bool(model)),
        (number, model and model.to_bytes(), *ids),
    )
