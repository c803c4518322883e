"""Cross-validated figures for annotation and retrieval, and the models to compare."""

import warnings
from collections.abc import Callable, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp
from scipy.stats import rankdata
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import average_precision_score
from sklearn.mixture import GaussianMixture

from qbd_desktop.meaning.learning.grounding import Numbers, folds_by, roc_area
from qbd_desktop.meaning.learning.rlsc import exact_scores
from qbd_desktop.meaning.traits import Floats

COMPONENTS = 8
_MOST_VECTORS = 2000
_VECTORS_A_COMPONENT = 20
# Of a standardised value. Without it a component shrinks onto one track's repeated sound.
_LEAST_VARIANCE = 0.1
Table = NDArray[np.bool_]
# From the rows to learn from and the rows to test: scores for annotation, and for retrieval.
Model = Callable[[Numbers, Numbers], tuple[Floats, Floats]]
_PLAIN_C = 0.3
_MOST_WORDS_A_TRACK = 10


def word_likelihoods(bags: Sequence[Floats], carried: Table, tested: Sequence[Floats]) -> Floats:
    """Tested tracks by words: the log-likelihood under a mixture of the word's own tracks, or of
    all if it has none. A track is a bag of vectors, and `carried` is `bags` by words.

    A track's best words annotate it. Down a column they are useless: short and ordinary tracks lead
    for every word.
    """
    everything = np.concatenate(bags)
    centre, spread = everything.mean(axis=0), everything.std(axis=0) + 1e-6
    vectors, sums = (np.concatenate(tested) - centre) / spread, []
    starts = np.cumsum([0, *map(len, tested[:-1])])
    for has_word in carried.T:
        own = np.concatenate([*compress(bags, has_word)]) if has_word.any() else everything
        chosen = np.random.default_rng(0).permutation(len(own))[:_MOST_VECTORS]
        chosen = np.resize(chosen, max(2, len(chosen)))  # a mixture refuses a single vector
        mixture = _mixture((own[chosen] - centre) / spread)
        sums.append(np.add.reduceat(mixture.score_samples(vectors), starts))
    return np.stack(sums, axis=1)


def _mixture(vectors: Floats) -> GaussianMixture:
    mixture = GaussianMixture(
        int(np.clip(len(vectors) // _VECTORS_A_COMPONENT, 1, COMPONENTS)),
        covariance_type="diag",
        reg_covar=_LEAST_VARIANCE,
        init_params="random_from_data",
        tol=0.03,
        max_iter=30,
        random_state=0,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return mixture.fit(vectors)


def normalised(log_likelihoods: Floats, bags: Sequence[Floats]) -> Floats:
    """For retrieval: the mean over a track's vectors, less its log-likelihood under all words."""
    means = log_likelihoods / np.array([len(bag) for bag in bags])[:, None]
    return means - logsumexp(means, axis=1, keepdims=True)


class Truth(NamedTuple):
    """Tracks by words. A track with a genre but no mood is not `known` for any mood."""

    carried: Table
    known: Table
    artists: Numbers

    @property
    def words_a_track(self) -> int:
        """How many words a model gives each track: about as many as people did."""
        return int(np.clip(round(self.carried.sum(axis=1).mean()), 1, _MOST_WORDS_A_TRACK))


class Merit(NamedTuple):
    """Each is a mean over the words."""

    recall: float
    precision: float
    mean_average_precision: float
    area: float


def cross_validate(model: Model, truth: Truth) -> Merit:
    folds = folds_by(truth.artists)
    annotation, retrieval = np.zeros((2, *truth.carried.shape))
    for fold in np.unique(folds):
        unseen = np.flatnonzero(folds == fold)
        annotation[unseen], scores = model(np.flatnonzero(folds != fold), unseen)
        # Each fold's model has a scale of its own.
        retrieval[unseen] = rankdata(scores, axis=0) / (len(unseen) + 1)
    return merit(annotation, retrieval, truth)


def merit(annotation: Floats, retrieval: Floats, truth: Truth) -> Merit:
    given = np.zeros_like(truth.carried)
    best = np.argsort(-annotation, axis=1, kind="stable")[:, : truth.words_a_track]
    np.put_along_axis(given, best, True, axis=1)
    each = []
    for column, known in enumerate(truth.known.T):
        carried, chosen = truth.carried[known, column], given[known, column]
        scores = retrieval[known, column]
        # A word that was never given is as precise as a guess.
        precision = carried[chosen].mean() if chosen.any() else carried.mean()
        recall, area = chosen[carried].mean(), roc_area(scores[carried], scores[~carried])
        each.append((recall, precision, average_precision_score(carried, scores), area))
    return Merit(*np.mean(each, axis=0).tolist())


def chance(truth: Truth) -> Merit:
    """What random scores are expected to reach."""
    tracks, carriers = truth.known.sum(axis=0), truth.carried.sum(axis=0)
    harmonic = np.cumsum(1 / np.arange(1, tracks.max() + 1))[tracks - 1]
    precisions = (carriers - 1 + harmonic * (tracks - carriers) / tracks) / (tracks - 1)
    recall = min(1.0, truth.words_a_track / len(tracks))
    return Merit(recall, float(np.mean(carriers / tracks)), float(precisions.mean()), 0.5)


def standardised(scores: Floats) -> tuple[Floats, Floats]:
    """A model's answer, from scores on scales that differ from word to word."""
    return (scores - scores.mean(axis=0)) / (scores.std(axis=0) + 1e-9), scores


def plain_rlsc(vectors: Floats, truth: Truth) -> Model:
    """Exact RLSC on one vector for each track."""
    points = (vectors - vectors.mean(axis=0)) / (vectors.std(axis=0) + 1e-6)
    points /= np.sqrt(points.shape[1])

    def model(seen: Numbers, unseen: Numbers) -> tuple[Floats, Floats]:
        carried, known = truth.carried[seen], truth.known[seen]
        targets = (carried - carried.sum(axis=0) / known.sum(axis=0).clip(1)) * known
        return standardised(exact_scores(points[seen], targets, points[unseen], _PLAIN_C))

    return model


def summaries(bags: Sequence[Floats]) -> Floats:
    return np.array([np.concatenate([bag.mean(axis=0), bag.std(axis=0)]) for bag in bags])


def word_mixtures(bags: Sequence[Floats], truth: Truth) -> Model:
    def model(seen: Numbers, unseen: Numbers) -> tuple[Floats, Floats]:
        tested = [bags[row] for row in unseen]
        likelihoods = word_likelihoods([bags[row] for row in seen], truth.carried[seen], tested)
        return likelihoods, normalised(likelihoods, tested)

    return model
