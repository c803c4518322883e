"""One whole update: read the texts, learn their words, and store the result at once."""

import hashlib
import json
from typing import Any

import numpy as np

from qbd_desktop import __version__
from qbd_desktop.features.teach.feature_table import FeatureTable
from qbd_desktop.features.teach.mining import Texts, gather_texts, mine
from qbd_desktop.features.teach.side_notes import folder_times, note_folders, refresh_side_notes
from qbd_desktop.features.teach.stored_words import state_of
from qbd_desktop.features.teach.training import LearningOutcome, learn_words, tracks_of
from qbd_desktop.library.albums import learning_artists
from qbd_desktop.library.catalog import Catalog
from qbd_desktop.library.folders import list_folders
from qbd_desktop.library.library import Library

Record = tuple[Any, ...]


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
