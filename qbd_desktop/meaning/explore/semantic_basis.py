"""Semantic basis functions: a few well-grounded words that between them say the most, and
Whitman's test of them: do they tell artists apart on albums that they never saw?"""

import warnings

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.meaning.learning.grounding import Numbers
from qbd_desktop.meaning.learning.rlsc import exact_scores
from qbd_desktop.meaning.traits import Floats

_LEAST_NEW = 0.02  # of a word's variance
_TELLING_SPREAD = 0.2
_FOLDS = 4


def choose_basis(strengths: Floats, groundings: NDArray[np.floating], size: int) -> list[int]:
    """Columns of `strengths` (tracks by words, 0 to 1), best first.

    Each is the word with the highest grounding times what it adds: how much it says, of all the
    words, that those before it did not. Novelty alone would favour the rarest instruments.
    """
    if len(strengths) < 2:
        return []
    spread = strengths.std(axis=0, dtype=np.float64)
    standard = (strengths - strengths.mean(axis=0)) / spread.clip(1e-6)
    unexplained = standard.T @ standard / len(strengths)
    # A word that fits all the tracks alike, or none, does not tell them apart.
    worth = groundings * np.minimum(spread / _TELLING_SPREAD, 1)
    chosen: list[int] = []
    for _ in range(min(size, len(worth))):
        new = np.diag(unexplained)
        merit = worth * np.sqrt(np.square(unexplained) @ worth) * (new > _LEAST_NEW)
        if merit[best := int(merit.argmax())] <= 0:
            break
        chosen.append(best)
        unexplained = unexplained - np.outer(unexplained[best], unexplained[best]) / new[best]
    return chosen


def album_folds(artists: Numbers, albums: Numbers) -> Numbers:
    """A fold for each track. An album is in one fold, and an artist's albums are spread out."""
    folds, sizes = np.empty(len(albums), np.intp), np.zeros((artists.max() + 1, _FOLDS))
    numbers, tracks = np.unique(albums, return_counts=True)
    for album in numbers[np.argsort(-tracks, kind="stable")]:
        on_it = np.bincount(artists[albums == album], minlength=len(sizes))
        fold = np.lexsort((sizes.sum(axis=0), on_it @ sizes))[0]
        folds[albums == album] = fold
        sizes[:, fold] += on_it
    return folds


def by_pca(figures: Floats, seen: np.ndarray, size: int) -> Floats:
    from sklearn.decomposition import PCA

    return PCA(min(size, seen.sum()), svd_solver="full").fit(figures[seen]).transform(figures)


def by_nmf(figures: Floats, seen: np.ndarray, size: int) -> Floats:
    from sklearn.decomposition import NMF
    from sklearn.exceptions import ConvergenceWarning

    positive = (figures - figures[seen].min(axis=0)).clip(0)
    factors = NMF(min(size, seen.sum()), init="nndsvda", max_iter=400, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return factors.fit(positive[seen]).transform(positive)


def identified(descriptions: Floats, artists: Numbers, seen: np.ndarray) -> Numbers:
    """The artist that RLSC, trained on the `seen` tracks, names for each of the others."""
    points = (descriptions - descriptions[seen].mean(axis=0)).astype(np.float32)
    points /= np.sqrt(np.square(points[seen]).sum(axis=1).mean()) + 1e-9
    known, sizes = np.unique(artists[seen], return_counts=True)
    # Scaled, so that a prolific artist is not the answer to everything.
    targets = ((artists[seen, None] == known) / np.sqrt(sizes)).astype(np.float32)
    return known[exact_scores(points[seen], targets, points[~seen]).argmax(axis=1)]


def mean_accuracy(artists: Numbers, named: Numbers) -> float:
    """Over artists, so that chance is one in their number."""
    return float(np.mean([np.mean(named[artists == each] == each) for each in np.unique(artists)]))
