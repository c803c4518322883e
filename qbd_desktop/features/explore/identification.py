"""The artist-identification experiment, on a library's own artists and albums."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from qbd_desktop.features.teach.vocabulary import Vocabulary, vocabulary
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.catalog.folds import learning_artists
from qbd_desktop.library.catalog.groups import groups_of
from qbd_desktop.library.catalog.row_figures import row_traits
from qbd_desktop.library.catalog.sampling import distinct_rows, sample_of
from qbd_desktop.library.library import Library
from qbd_desktop.meaning.chances import Evidence, assumed_grounding, plain_words
from qbd_desktop.meaning.explore import semantic_basis as method
from qbd_desktop.meaning.learning.from_labels import Learner, Tracks, WordLabels
from qbd_desktop.meaning.lexicon import lexicon, profile_of_phrase
from qbd_desktop.meaning.traits import Floats
from qbd_desktop.probability import logistic

SIZE = 10
_MOST_ARTISTS, _MOST_TRACKS, _FEWEST_TRACKS = 20, 60, 4
_MOST_OTHER_TRACKS, _MOST_WORDS = 4000, 100
_TITLE = "Artist identification, with albums kept apart"


@dataclass(frozen=True)
class Identification:
    artists: int = 0
    albums: int = 0
    tracks: int = 0
    accuracies: dict[str, float] = field(default_factory=dict)
    basis: list[str] = field(default_factory=list)  # that of the first fold
    note: str = ""  # why there are no accuracies

    def record(self) -> dict[str, Any]:
        chance = 1 / self.artists if self.artists else None
        return {"experiment": "artist identification", "r": SIZE, "chance": chance, **vars(self)}

    def lines(self) -> list[str]:
        if self.note:
            return [f"{_TITLE}: {self.note}"]
        rows = {**self.accuracies, "chance": 1 / self.artists}
        return [
            f"{_TITLE} ({self.artists} artists, {self.albums} albums, {self.tracks} tracks; "
            f"each reduction keeps {SIZE} values)",
            *(f"  {accuracy:4.0%}  {name}" for name, accuracy in rows.items()),
            f"  Basis words: {', '.join(self.basis)}",
        ]


def identify_artists(library: Library) -> Identification:
    """Words, their groundings and the other reductions are all fitted without the test albums."""
    catalog = library.catalog()
    every_album = groups_of(catalog, "album").numbers
    rows = _contestants(catalog)
    artists = np.unique(groups_of(catalog, "artist").numbers[rows], return_inverse=True)[1]
    if artists.max(initial=0) < 1:
        return Identification(note="it needs two artists who each have two albums or more.")
    folds = method.album_folds(artists, every_album[rows])
    others = sample_of(np.setdiff1d(distinct_rows(catalog), rows), _MOST_OTHER_TRACKS)
    learnt = vocabulary(library, catalog)
    embedding = catalog.full_sounds(library.store, rows).embedding.astype("f4")
    named: dict[str, Rows] = defaultdict(lambda: np.empty(len(rows), np.intp))
    bases = []
    for fold in np.unique(folds):
        if not (seen := folds != fold).any():
            return Identification(note="its artists share their albums.")
        spare = others[~np.isin(every_album[others], every_album[rows[~seen]])]
        training = np.flatnonzero(np.concatenate([seen, np.ones(len(spare), bool)]))
        basis, outputs = _basis(learnt, np.concatenate([rows, spare]), training)
        bases.append(basis)
        for name, descriptions in {
            "semantic basis": outputs[: len(rows)],
            "PCA": method.by_pca(embedding, seen, SIZE),
            "NMF": method.by_nmf(embedding, seen, SIZE),
            "no reduction": embedding,
        }.items():
            named[name][~seen] = method.identified(descriptions, artists, seen)
    accuracies = {name: method.mean_accuracy(artists, each) for name, each in named.items()}
    albums = len(np.unique(every_album[rows]))
    return Identification(int(artists.max()) + 1, albums, len(rows), accuracies, bases[0])


def _contestants(catalog: Catalog) -> Rows:
    """Tracks of the most prolific artists who have several albums."""
    rows = distinct_rows(catalog)
    artists, albums = groups_of(catalog, "artist").numbers, groups_of(catalog, "album").numbers
    rows = rows[artists[rows] >= 0]
    tracks = np.bincount(artists[rows])
    pairs = np.unique(np.column_stack([artists[rows], albums[rows]]), axis=0)
    tracks[np.bincount(pairs[:, 0]) < 2] = 0
    chosen = np.argsort(-tracks, kind="stable")[:_MOST_ARTISTS]
    chosen = chosen[tracks[chosen] >= _FEWEST_TRACKS]
    samples = [sample_of(rows[artists[rows] == artist], _MOST_TRACKS) for artist in chosen]
    return np.concatenate([rows[:0], *samples])


def _basis(learnt: Vocabulary, rows: Rows, training: Rows) -> tuple[list[str], Floats]:
    """The words, and their outputs for `rows`. `training` has positions in `rows`."""
    by_ear = plain_words().by_ear(learnt.catalog.sounds.take(rows)).values
    candidates = {
        word.text: (assumed_grounding(word.entry), by_ear[:, column])
        for column, word in enumerate(plain_words().words)
        if word.entry and word.by_ear is Evidence.HEARD
    }
    for text, (grounding, chances) in _relearnt(learnt, rows, training).items():
        word = entry.word if (entry := lexicon().find(text)) else text
        candidates[word] = grounding, np.maximum(chances, candidates.get(word, (0, 0))[1])
    groundings, outputs = map(np.array, zip(*candidates.values(), strict=True))
    columns = method.choose_basis(outputs.T[training], groundings, SIZE)
    return [list(candidates)[column] for column in columns], outputs.T[:, columns]


def _relearnt(learnt: Vocabulary, rows: Rows, training: Rows) -> dict[str, tuple[float, Floats]]:
    catalog = learnt.catalog
    if not (texts := learnt.texts[:_MOST_WORDS]):
        return {}
    features, traits = learnt.features()[catalog.recording_ids[rows]], row_traits(catalog)
    albums = groups_of(catalog, "album").numbers[rows]
    tracks = Tracks(features, traits[rows], learning_artists(catalog)[rows], albums)
    learner, found = Learner(tracks, training), {}
    for text in texts:
        carrying = np.flatnonzero(np.isin(rows, learnt.carriers(text)))
        prior = profile_of_phrase(text)
        model, grounding = learner.learn(WordLabels(carrying, np.ones(len(carrying), "f4")), prior)
        if model and grounding.audible:
            scores = features @ model.weights + model.bias
            scores += 0 if prior is None else model.lexicon_weight * (tracks.traits @ prior)
            found[text] = grounding.accuracy, logistic(scores * model.slope + model.intercept)
    return found
