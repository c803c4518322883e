"""How right the browsing features are: trimming, odd ones out, ratings, reviews, artists.

usage: python -m tests.benchmarks.accuracy.browsing DATA LIBRARY

LIBRARY has scanned DATA/moods, DATA/emotions and Debian's game music. It is not changed.
"""

import json
import re
import shutil
import sys
import tempfile
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from qbd_desktop.features.explore.axes import Axis
from qbd_desktop.features.explore.identification import identify_artists
from qbd_desktop.features.explore.odd import odd_ones
from qbd_desktop.features.explore.ratings import predict_ratings
from qbd_desktop.features.explore.reviews import confident_words
from qbd_desktop.features.teach.relearning import relearn
from qbd_desktop.features.words.chances import track_words
from qbd_desktop.library.library import Library
from qbd_desktop.meaning.explore.trimming import (
    USUAL_THRESHOLD,
    sentence_grounding,
    sentence_spans,
)
from qbd_desktop.meaning.learning.grounding import roc_area
from qbd_desktop.models.registry import Models
from tests.retagging import retag

FORTUNES = Path("/usr/share/games/fortunes")
# The genre of the labelled set that would bear out each word of a review.
GENRES = {
    "pop/rock": "rock,classic rock,hard rock,alternative rock,indie rock,progressive rock,punk,"
    "metal,pop,indie pop",
    "electronic": "electronic,dance,house,techno",
    "r&b": "r&b,soul,funk",
    "rap": "hip-hop",
    **{name: name for name in ("jazz", "blues", "country", "folk", "new age")},
}


def trimming(data):
    music = (data / "text/song_describer.txt").read_text().splitlines()
    sayings = [
        re.sub(r"\n\s+--.*", "", saying, flags=re.DOTALL)  # without its author
        for name in ("people", "work")
        for saying in (FORTUNES / name).read_text(errors="replace").split("\n%\n")
    ]
    others = [text[start:end] for text in sayings for start, end in sentence_spans(text)]
    others = np.random.default_rng(0).choice(others, len(music), replace=False)
    yes, no = (np.array(list(map(sentence_grounding, texts))) for texts in (music, others))
    return {
        "trimming, ROC area": roc_area(yes, no),
        "trimming, descriptions kept": np.mean(yes >= USUAL_THRESHOLD),
        "trimming, fortunes cut": np.mean(no < USUAL_THRESHOLD),
    }


@contextmanager
def only(heard, prefix):
    """A copy of the library with just the tracks under a path."""
    with tempfile.TemporaryDirectory() as scratch:
        library = Library(shutil.copytree(heard, Path(scratch, "library")), Models())
        tracks = library.catalog().tracks
        unwanted = [(track.id,) for track in tracks if not track.path.startswith(str(prefix))]
        with library.store.writing() as db:
            db.executemany("DELETE FROM tracks WHERE id = ?", unwanted)
        relearn(library)
        yield library
        library.store.close()


def labels_of(library, folder):
    lines = map(json.loads, (folder / "labels.jsonl").read_text().splitlines())
    by_name = {line["file"]: line for line in lines}
    return [by_name[Path(track.path).name] for track in library.catalog().tracks]


def named(labels):
    """The sets name no albums, so each artist's clips are taken as one."""
    return {row: {"artist": [x["artist"]], "album": [x["artist"]]} for row, x in enumerate(labels)}


def reviews_and_axes(library, labels):
    catalog = library.catalog()
    words, right = track_words(library, catalog), []
    bearing = {word: genre for genre, listed in GENRES.items() for word in listed.split(",")}
    for row, label in enumerate(labels):
        claims = [each for each in confident_words(words, np.array([row])) if each.kind == "genre"]
        right += [bearing[x.name] in label["genres"] for x in claims[:2] if x.name in bearing]
    places = Axis("acoustic", "electronic").places(library, catalog)
    electronic = np.array(["electronic" in label["genres"] for label in labels])
    return {
        "reviews, genres named": len(right),
        "reviews, share among the editors' genres": np.mean(right),
        "acoustic–electronic, ROC area": roc_area(places[electronic], places[~electronic]),
    }


def swaps(library, labels, turns=10):
    """Whole: a clip gets another clip's genres, none of them its own. One: just one is replaced."""
    truth, figures = [label["genres"] for label in labels], defaultdict(list)
    every, size = sorted(set().union(*truth)), round(0.05 * len(labels))
    for turn in range(2 * turns):
        random, genres = np.random.default_rng(turn), list(truth)
        swapped, how = random.choice(len(truth), size, replace=False), ("whole", "one")[turn % 2]
        for row in swapped:
            if how == "whole":
                others = [each for each in truth if not set(each) & set(truth[row])]
                genres[row] = others[random.integers(len(others))]
            else:
                wrong = str(random.choice([name for name in every if name not in truth[row]]))
                genres[row] = [wrong, *map(str, random.permutation(truth[row])[1:])]
        catalog = retag(library, {row: {"genre": each} for row, each in enumerate(genres)})
        listed = np.isin(
            [each.track.id for each in odd_ones(library, catalog)], catalog.ids[swapped]
        )
        figures[f"{how} swaps among the first {size}"].append(listed[:size].sum())
        figures[f"{how} swaps among the first 10"].append(listed[:10].sum())
        figures[f"{how} swaps, length of the list"].append(len(listed))
    retag(library, {row: {"genre": each} for row, each in enumerate(truth)})
    return {name: np.mean(values) for name, values in figures.items()}


def ratings(library, labels):
    """A listener who gives stars by one emotion, and listeners who give them by lot."""

    def tested(stars):
        changes = {row: {"rating": [str(each)]} for row, each in enumerate(stars)}
        return predict_ratings(library, retag(library, changes)).model

    felt = np.array([list(label["felt"].values()) for label in labels]).T
    tastes = [tested(1 + np.searchsorted(np.quantile(x, [0.2, 0.4, 0.6, 0.8]), x)) for x in felt]
    lots = map(tested, np.random.default_rng(0).integers(1, 6, (100, len(labels))))
    return {
        "ratings by emotion, share offered": np.mean([model.clears for model in tastes]),
        "ratings by emotion, correlation": np.mean([model.correlation for model in tastes]),
        "ratings by emotion, shuffled bound": np.mean([model.bound for model in tastes]),
        "random ratings, share offered": np.mean([model.clears for model in lots]),
    }


def artists(library, title, changes):
    relearn(library)
    found = identify_artists(library)
    figures = {"artists": found.artists, "albums": found.albums, "tracks": found.tracks}
    return {f"{title}, {name}": value for name, value in (figures | found.accuracies).items()}


def game_albums(library):
    """Warzone's albums are folders. Wesnoth is one album, so each composer's year is one."""
    changes = {}
    for row, track in enumerate(library.catalog().tracks):
        folder = Path(track.path).parent.name
        if folder in ("legacy_soundtrack", "aftermath_soundtrack"):
            changes[row] = {"artist": ["LupusMechanicus"], "album": [folder]}
        elif "wesnoth" in track.path and track.year:
            changes[row] = {"album": [f"{track.artist} {track.year}"], "albumartist": []}
        elif "fretsonfire" in track.path:  # its files are parts of songs
            changes[row] = {"artist": []}
    return changes


def run(data, heard):
    figures = trimming(data)
    with only(heard, data / "moods") as library:
        labels = labels_of(library, data / "moods")
        retag(library, named(labels))
        figures |= reviews_and_axes(library, labels) | swaps(library, labels)
        # An upper bound: clips that share an album cannot be known, and so are not kept apart.
        apart = {row: {"album": [x["file"]], "mood": x["moods"]} for row, x in enumerate(labels)}
        figures |= artists(library, "clips as albums", apart)
    with only(heard, data / "emotions") as library:
        labels = labels_of(library, data / "emotions")
        retag(library, named(labels))
        figures |= ratings(library, labels)
    with only(heard, "/usr/share") as library:
        figures |= artists(library, "game music", game_albums(library))
    return {name: float(value) for name, value in figures.items()}


if __name__ == "__main__":
    for name, value in run(Path(sys.argv[1]).resolve(), Path(sys.argv[2])).items():
        print(f"{value:8.3f}  {name}")
