"""Libraries of made-up figures with a known structure, for learning words without any audio."""

import numpy as np

from qbd_desktop.features.scan.entries import FileEntries, entry_for
from qbd_desktop.features.scan.listing import save_file
from qbd_desktop.features.scan.walk import stamp_of
from qbd_desktop.hearing.analysers import MUSICNN, Result, default_analysers
from qbd_desktop.hearing.figures import (
    DETECTORS,
    EMBEDDING_SIZE,
    MEASURES,
    TIMBRE_SIZE,
    Figures,
    detector_columns,
)
from qbd_desktop.library.store.figures import recording_for, save_outcomes
from qbd_desktop.library.store.folders import add_folders

FACTORS = 6


def save_figures(db, recording_id, figures):
    """As if each analyser had found its share of them."""
    measures, results = dict(zip(MEASURES, figures.measures, strict=True)), {}
    vectors = {MUSICNN.name: figures.embedding, "texture": figures.timbre}
    for analyser in default_analysers():
        own = detector_columns(analyser.name)
        results[analyser] = Result(
            measures,
            figures.detectors[own],
            vectors.get(analyser.name, np.zeros(analyser.vector_size)),
            figures.excerpt_starts if own else np.zeros(0),
            figures.excerpt_detectors[:, own],
        )
    save_outcomes(db, recording_id, figures.duration, results)


def fill(library, folder, tags_of, artists=60, tracks=4):
    """Empty files, already heard, whose sound is a mix of their artist's factors and their own.

    `tags_of(row, factors)` gives a track's tags. Returns the factors, one row for each track.
    """
    random = np.random.default_rng(0)
    loadings = random.normal(size=(FACTORS, EMBEDDING_SIZE + len(DETECTORS) + TIMBRE_SIZE))
    styles = np.repeat(random.normal(size=(artists, FACTORS)), tracks, axis=0)
    factors = (styles + random.normal(size=styles.shape)) / np.sqrt(2)
    folder.mkdir(exist_ok=True)
    add_folders(library.store, [folder])
    with library.store.writing() as db:
        for row, own in enumerate(factors):
            artist, number = f"Artist {row // tracks}", row % tracks + 1
            path = folder / artist / f"Album {row // tracks}" / f"{number:02} Song {row}.mp3"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
            names = {"artist": artist, "album": path.parent.name, "title": f"Song {row}"}
            fields = {name: [value] for name, value in names.items()} | tags_of(row, own)
            entry = entry_for("", fields | {"tracknumber": [str(number)]}, 0, None, 60.0)
            save_file(db, FileEntries(bytes(path), [entry], {}), stamp_of(path.stat(), 0))
            values = own @ loadings + random.normal(size=loadings.shape[1])
            embedding, detectors, timbre = np.split(values, [EMBEDDING_SIZE, -TIMBRE_SIZE])
            detectors = 1 / (1 + np.exp(3 - detectors / 3))
            measures = np.full(len(MEASURES), np.nan)
            figures = Figures(
                60, detectors, measures, embedding, timbre, np.zeros(1), detectors[None]
            )
            recording = recording_for(db, f"made up {row}")
            save_figures(db, recording, figures)
            db.execute(
                "UPDATE tracks SET recording_id = ?, turn = NULL WHERE id = ?", (recording, row + 1)
            )
    return factors


def untagged(row, factors):
    return {}
