"""A Gaussian mixture for each word, over the vectors of the tracks that carry it."""

import warnings
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from qbd_desktop.meaning.traits import Floats

COMPONENTS = 8
_MOST_VECTORS = 2000
_VECTORS_A_COMPONENT = 20
# Of a standardised value. Without it a component shrinks onto one track's repeated sound.
_LEAST_VARIANCE = 0.1


class WordMixtures:
    """A track is a bag of vectors. One that lacks a word has no say in that word's mixture."""

    def __init__(self, bags: Sequence[Floats], carried: NDArray[np.bool_]) -> None:
        """`carried` is tracks by words. A word without tracks gets the mixture of them all."""
        everything = np.concatenate(bags)
        self._centre, self._spread = everything.mean(axis=0), everything.std(axis=0) + 1e-6
        self._mixtures = [
            self._fit(np.concatenate([bags[row] for row in rows]) if len(rows) else everything)
            for rows in (np.flatnonzero(column).tolist() for column in carried.T)
        ]

    def log_likelihoods(self, bags: Sequence[Floats]) -> Floats:
        """Tracks by words, summed over each track's vectors. A track's best words annotate it.

        Down a column they are useless: short and ordinary tracks lead for every word.
        """
        vectors = (np.concatenate(bags) - self._centre) / self._spread
        starts = np.cumsum([0, *map(len, bags[:-1])])
        sums = [np.add.reduceat(each.score_samples(vectors), starts) for each in self._mixtures]
        return np.stack(sums, axis=1)

    def _fit(self, vectors: Floats) -> GaussianMixture:
        chosen = np.random.default_rng(0).permutation(len(vectors))[:_MOST_VECTORS]
        mixture = GaussianMixture(
            int(np.clip(len(chosen) // _VECTORS_A_COMPONENT, 1, COMPONENTS)),
            covariance_type="diag",
            reg_covar=_LEAST_VARIANCE,
            init_params="random_from_data",
            tol=0.03,
            max_iter=30,
            random_state=0,
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            chosen = np.resize(chosen, max(2, len(chosen)))  # it refuses a single vector
            return mixture.fit((vectors[chosen] - self._centre) / self._spread)


def normalised(log_likelihoods: Floats, bags: Sequence[Floats]) -> Floats:
    """For retrieval: the mean over a track's vectors, less its log-likelihood under all words."""
    means = log_likelihoods / np.array([len(bag) for bag in bags])[:, None]
    return means - logsumexp(means, axis=1, keepdims=True)
