"""Large libraries for benchmarks, blended from the figures of real music.

usage: python -m tests.benchmarks.synthetic HEARD_LIBRARY FOLDER TRACKS
"""

import sys
from pathlib import Path

import numpy as np

from qbd_desktop.features.scan.entries import FileEntries, entry_for
from qbd_desktop.features.scan.listing import save_file
from qbd_desktop.features.scan.walk import stamp_of
from qbd_desktop.hearing.figures import MEASURES, Figures
from qbd_desktop.hearing.shape import Shape
from qbd_desktop.library.catalog.shapes import row_levels
from qbd_desktop.library.library import Library
from qbd_desktop.library.store.figures import recording_for
from qbd_desktop.library.store.folders import add_folders
from qbd_desktop.library.store.shapes import save_shape
from qbd_desktop.models.registry import Models
from tests.labelled import save_figures

ALBUM_TRACKS, ARTIST_ALBUMS, EXCERPTS = 10, 4, 14
SYLLABLES = [first + second for first in "bdfgklmnprstvz" for second in ("a", "é", "i", "on", "ul")]
GENRES = ["Rock", "Jazz", "Classical", "Electronic", "Ambient", "Folk", "Soundtrack", "Pop"]
MOODS = ["Calm", "Dark", "Happy", "Fierce", "Sunday", "Road Trip", "Epic", "Tense", "Warm"]


def build(heard: Path, folder: Path, tracks: int) -> Path:
    """Fill `folder` with empty files and a library that has heard them, half tagged."""
    source = Library(heard, Models())
    real = source.catalog().full_sounds(source.store, np.flatnonzero(source.catalog().heard))
    levels = row_levels(source.catalog())[source.catalog().heard]
    random = np.random.default_rng(tracks)
    parts = [
        np.float32(part) for part in (real.detectors, real.measures, real.embedding, real.timbre)
    ]
    leanings = (parts[2] - parts[2].mean(0)) @ random.normal(
        size=(parts[2].shape[1], len(GENRES + MOODS))
    )
    store = Library(folder / "library", Models()).store
    (folder / "music").mkdir()
    add_folders(store, [folder / "music"])

    def name(words):
        picks = random.integers(len(SYLLABLES), size=(words, 3))
        return " ".join("".join(SYLLABLES[pick] for pick in word) for word in picks).title()

    def add_track(db, path, fields, style):
        sources, weights = [style, *random.integers(len(real), size=2)], random.dirichlet([5, 1, 1])
        detectors, measures, embedding, timbre = (weights @ part[sources] for part in parts)
        measures[[MEASURES.index("key"), MEASURES.index("other_key")]] = random.integers(24)
        embedding += random.normal(size=len(embedding)) * parts[2][style].std() * 0.1
        duration = random.uniform(90, 420)
        excerpts = (detectors * random.uniform(0.6, 1.4, (EXCERPTS, len(detectors)))).clip(0, 1)
        starts = np.linspace(0, duration - 5, EXCERPTS)
        path.touch()
        entry = entry_for("", fields, 0, None, duration)
        save_file(db, FileEntries(bytes(path), [entry], {}), stamp_of(path.stat(), 0))
        fingerprint = random.bytes(16).hex()
        recording = recording_for(db, fingerprint)
        save_figures(
            db,
            recording,
            Figures(duration, detectors, measures, embedding, timbre, starts, excerpts),
        )
        save_shape(db, recording, Shape(tuple(levels[style]), start=0, end=duration))
        db.execute("UPDATE files SET fingerprint = ? WHERE id = ?", (fingerprint, recording))
        db.execute("UPDATE tracks SET recording_id = id, turn = NULL WHERE id = ?", (recording,))

    for first in range(0, tracks // ALBUM_TRACKS, 500):
        with store.writing() as db:
            for number in range(first, min(first + 500, tracks // ALBUM_TRACKS)):
                if number % ARTIST_ALBUMS == 0:
                    artist, style = name(2), random.integers(len(real))
                album = {
                    "artist": [artist],
                    "album": [name(2)],
                    "date": [str(random.integers(1950, 2026))],
                }
                if number % 2:
                    album["genre"] = [GENRES[leanings[style, : len(GENRES)].argmax()]]
                    album["mood"] = [
                        MOODS[mood] for mood in leanings[style, len(GENRES) :].argsort()[-2:]
                    ]
                place = folder / "music" / artist / album["album"][0]
                place.mkdir(parents=True)
                for track in range(1, ALBUM_TRACKS + 1):
                    fields = album | {"title": [name(1 + track % 3)], "tracknumber": [str(track)]}
                    add_track(db, place / f"{track:02} {fields['title'][0]}.mp3", fields, style)
    store.close()
    return folder / "library"


if __name__ == "__main__":
    print(build(Path(sys.argv[1]), Path(sys.argv[2]).absolute(), int(sys.argv[3])))
