"""Whitman's test of a short description: does it tell artists apart on albums it never saw?"""

import warnings

import numpy as np

from qbd_desktop.meaning.learning.grounding import Numbers
from qbd_desktop.meaning.learning.rlsc import exact_scores
from qbd_desktop.meaning.traits import Floats

_FOLDS = 4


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
