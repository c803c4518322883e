"""One update: read the texts, learn the words that changed, and store the result at once."""

import sqlite3
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from qbd_desktop.features.teach.checksums import (
    Baselines,
    Checksums,
    library_checksum,
    track_checksums,
    word_checksum,
)
from qbd_desktop.features.teach.feature_table import FeatureTable
from qbd_desktop.features.teach.mining import (
    PUBLIC_POOL,
    Mined,
    MinedWord,
    gather_texts,
    mine,
    public_texts,
)
from qbd_desktop.features.teach.side_notes import note_folders, refresh_side_notes
from qbd_desktop.features.teach.stored_words import ABOUT_SOUND, PUBLIC_USE, state_of
from qbd_desktop.features.teach.text_cache import ProseTerms, TagTexts, read_cache, write_cache
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.catalog.folds import learning_albums, learning_artists
from qbd_desktop.library.catalog.row_figures import row_traits
from qbd_desktop.library.library import Library
from qbd_desktop.library.scope import EVERYTHING, Scope
from qbd_desktop.library.store.database import Store
from qbd_desktop.library.store.folders import list_folders
from qbd_desktop.meaning.chances import PUBLIC
from qbd_desktop.meaning.learning.from_labels import MOST_SHARED_WORDS, Learner, Tracks, may_guess
from qbd_desktop.meaning.learning.grounding import Grounding
from qbd_desktop.meaning.learning.public_tags import COMMUNITY, is_remark
from qbd_desktop.meaning.learning.word_model import WordModel
from qbd_desktop.meaning.lexicon import profile_of_phrase
from qbd_desktop.meaning.vectors import ByteTable

# A track with a genre but no mood says nothing about moods. One that is in no playlist, though,
# was passed over, so such words are set against every track that people described in any way.
_OWN_TRACKS = ("genre", "mood", "style", "caption", "review", PUBLIC_POOL)
_ANY_TEXT, _WHOLE_LIBRARY = "any text", "whole library"
_MOST_PREVALENT = 0.9
Records = tuple[tuple[Any, ...], tuple[Any, ...]]  # for `learnt_words`, and for `word_models`


class LearningOutcome(NamedTuple):
    key: str
    word: MinedWord
    rows: Rows
    model: WordModel | None  # None unless it may be guessed
    grounding: Grounding


def tracks_of(catalog: Catalog, features: ByteTable) -> Tracks:
    """`features` has a row for each recording id."""
    groups = learning_artists(catalog), learning_albums(catalog)
    return Tracks(features.take(catalog.recording_ids), row_traits(catalog), *groups)


class TrackPools:
    """The sets of tracks that words are set against. `usable` marks the rows that may be in one."""

    def __init__(self, mined: Mined, usable: np.ndarray) -> None:
        members = {source: (words > 0) & usable for source, words in mined.described.items()}
        own = (rows for source, rows in members.items() if source != PUBLIC_POOL)
        described = np.any([np.zeros_like(usable), *own], axis=0)
        self.members = members | {_ANY_TEXT: described, _WHOLE_LIBRARY: usable}
        self._sizes = {name: int(rows.sum()) for name, rows in self.members.items()}

    def name_for(self, source: str, carriers: Rows) -> str:
        for name in (source, _ANY_TEXT) if source in _OWN_TRACKS else (_ANY_TEXT,):
            if self.members[name][carriers].sum() <= _MOST_PREVALENT * self._sizes[name]:
                return name
        return _WHOLE_LIBRARY  # hardly anything that people described lacks the word

    def sure_name_for(self, word: MinedWord) -> str | None:
        """Without looking at its tracks, so None for a word that nearly fills its first pool."""
        name = source if (source := word.pool) in _OWN_TRACKS else _ANY_TEXT
        return name if word.size <= _MOST_PREVALENT * self._sizes[name] else None


def learn_words(
    mined: Mined, tracks: Tracks | None, usable: np.ndarray, only: Iterable[str] | None = None
) -> Iterator[LearningOutcome]:
    """`usable` marks the rows that may be learnt from. `only` has the keys of those wanted."""
    groups = TrackPools(mined, usable)
    learners: dict[str, Learner] = {}

    def learner_for(group: str, tracks: Tracks) -> Learner:
        if group not in learners:
            pools = ((w, w.pool) for w in mined.words.values() if not is_remark(w.word, w.source))
            own = (w for w, pool in pools if group in (pool, pool != PUBLIC_POOL and _ANY_TEXT))
            commonest = [mined.targets(word) for word in islice(own, MOST_SHARED_WORDS)]
            learners[group] = Learner(tracks, np.flatnonzero(groups.members[group]), commonest)
        return learners[group]

    for key in mined.words if only is None else only:
        word = mined.words[key]
        label, source, prior = mined.targets(word), word.pool, profile_of_phrase(word.word)
        model, grounding = None, Grounding()
        artists = tracks.artists[label.rows[usable[label.rows]]] if tracks else label.rows[:0]
        has_prior = word.is_label and prior is not None
        # What only one artist has cannot be tested, so there is no use in learning it alone.
        fewest = (
            COMMUNITY["fewest_artists_to_learn_from"] if source == PUBLIC_POOL else 2 - has_prior
        )
        if tracks and not is_remark(word.word, word.source) and len(np.unique(artists)) >= fewest:
            learner = learner_for(groups.name_for(source, label.rows), tracks)
            model, grounding = learner.learn(label, prior)
            if not may_guess(grounding, has_prior, word.is_label and source in ABOUT_SOUND):
                model = None
        yield LearningOutcome(key, word, label.rows, model, grounding)


def relearn(library: Library, scope: Scope = EVERYTHING) -> None:
    """`scope` has the folders where notes may have changed."""
    store = library.store
    with store.reading() as db:
        # Before the catalog, so that a change in between leads to another update.
        state, catalog = state_of(db), library.catalog()
        last = db.execute("SELECT labels, folders FROM last_learning").fetchone()
    learnt_from, times = last or ("", b"")
    folders = note_folders(catalog, [folder.path for folder in list_folders(store)])
    times = refresh_side_notes(store, folders, scope, times)
    with store.reading() as db:
        tags, prose, table = TagTexts(db, catalog), ProseTerms(db), FeatureTable.load(db)
        texts, baselines = gather_texts(db, catalog, tags), Baselines(read_cache(db, "pools"))

    texts |= public_texts(store, catalog)
    is_new_map = catalog.heard.any() and (table is None or table.is_outgrown(catalog))
    if is_new_map:
        table, baselines = FeatureTable.fit(store, catalog), Baselines(None)
    features = table.by_recording(store, catalog) if table else None
    checksums, mined, learnt = track_checksums(texts, catalog), None, {}
    if is_new_map or library_checksum(checksums) != learnt_from:
        mined = mine(texts, len(catalog), prose)
        due = _due_words(store, catalog, mined, checksums, baselines)
        tracks = tracks_of(catalog, features) if due and features is not None else None
        for outcome in learn_words(mined, tracks, catalog.heard, due):
            learnt[outcome.key] = _records(outcome, due[outcome.key], catalog)

    with store.writing() as db:
        if table:
            if is_new_map:
                table.save_map(db)
            table.save_new_features(db)
        tags.save(db)
        if mined:
            _save_words(db, mined, learnt)
            prose.save(db)
            write_cache(db, "pools", baselines.to_bytes())
        db.execute("DELETE FROM last_learning")
        record = state, library_checksum(checksums), times
        db.execute("INSERT INTO last_learning (state, labels, folders) VALUES (?, ?, ?)", record)


def _due_words(
    store: Store, catalog: Catalog, mined: Mined, checksums: Checksums, baselines: Baselines
) -> dict[str, int]:
    """Their checksums, by key. A word is learnt again when one of its own tracks has changed, just
    as it would be with all the others. The rest keep their models until their pool has drifted."""
    with store.reading() as db:
        stored = dict(db.execute("SELECT key, mark FROM learnt_words"))
    pools = TrackPools(mined, catalog.heard)
    steady = {
        name
        for name, members in pools.members.items()
        if not baselines.renew(name, catalog.ids[members], checksums[members])
    }
    return {
        key: mark
        for key, word in mined.words.items()
        if (mark := word_checksum(word, checksums)) != stored.get(key)
        or pools.sure_name_for(word) not in steady
    }


def _save_words(db: sqlite3.Connection, mined: Mined, learnt: dict[str, Records]) -> None:
    places = {key: place for place, key in enumerate(mined.words)}
    gone, moved, last_id = [], [], 0
    for last_id, key, place in db.execute("SELECT id, key, place FROM learnt_words ORDER BY id"):
        if key in learnt or key not in places:
            gone.append((last_id,))
        elif place != places[key]:
            moved.append((places[key], last_id))
    db.executemany("DELETE FROM learnt_words WHERE id = ?", gone)
    db.executemany("DELETE FROM word_models WHERE id = ?", gone)
    db.executemany("UPDATE learnt_words SET place = ? WHERE id = ?", moved)
    for word_id, (key, (listed, lesson)) in enumerate(learnt.items(), last_id + 1):
        db.execute(
            """INSERT INTO learnt_words (id, key, word, source, is_label, examples,
                   area, error, accuracy, bits, guessed, mark, place)
               VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
            (word_id, *listed, places[key]),
        )
        db.execute(
            """INSERT INTO word_models (id, model, carrier_ids, mentioned_ids, public_uses)
               VALUES (?, ?, ?, ?, ?)""",
            (word_id, *lesson),
        )


def _records(outcome: LearningOutcome, mark: int, catalog: Catalog) -> Records:
    key, word, _, model, grounding = outcome
    stated = word.rows_from(lambda source: source not in ("review", *PUBLIC)).rows
    mentioned = np.setdiff1d(word.rows_from("review".__eq__).rows, stated)
    said, shares = word.rows_from(PUBLIC.__contains__)
    public = np.zeros(len(said), PUBLIC_USE)
    public["id"], public["share"] = catalog.ids[said], shares
    public["of_album"] = np.isin(said, word.rows_from("album".__eq__).rows)
    examples = len(said) if word.source in PUBLIC else len(stated) + len(mentioned)
    ids = (catalog.ids[part].astype("<i4").tobytes() for part in (stated, mentioned))
    return (
        (key, word.word, word.source, word.is_label, examples, *grounding, bool(model), mark),
        (model and model.to_bytes(), *ids, public.tobytes()),
    )
