"""Regularised least-squares classification (RLSC) with a Gaussian kernel.

`exact_scores` solves the kernel system itself, which suits a few thousand tracks. For any more,
`KernelMap` turns the kernel into a few hundred features, and `Ridge` works on those.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from qbd_desktop.meaning.learning.grounding import FOLDS, Numbers
from qbd_desktop.meaning.traits import Floats
from qbd_desktop.meaning.vectors import Table

# These two suit points whose mean squared distance from their centre is 1.
SIGMA_SQUARED = 2.0
C = 1.0
PENALTY = 3.0  # suits the features of a KernelMap
_SMALLEST_EIGENVALUE = 1e-3
_BLOCK = 8192


def gaussian_kernel(left: Floats, right: Floats) -> Floats:
    exponents = left @ right.T
    exponents *= 2
    exponents -= np.einsum("ij,ij->i", left, left)[:, None]
    exponents -= np.einsum("ij,ij->i", right, right)
    exponents /= SIGMA_SQUARED
    return np.exp(exponents, out=exponents)


def exact_scores(points: Floats, targets: Floats, unseen: Floats, c: float = C) -> Floats:
    """Unseen points by words. `K + I/C` is factored once; each word is then one solve."""
    from scipy.linalg import cho_factor, cho_solve

    factor = cho_factor(gaussian_kernel(points, points) + np.eye(len(points)) / c)
    return gaussian_kernel(unseen, points) @ cho_solve(factor, targets).astype(np.float32)


@dataclass(frozen=True)
class KernelMap:
    """Features whose dot products approximate the centred kernel (Nyström's method).

    Over the landmarks they have a mean of 0 and a mean squared length of 1.
    """

    landmarks: Floats
    mean_kernel: Floats
    projection: Floats  # landmarks by features

    @classmethod
    def fit(cls, landmarks: Floats, most_features: int) -> "KernelMap":
        kernel = gaussian_kernel(landmarks, landmarks).astype(np.float64)
        means = kernel.mean(axis=0)
        values, vectors = np.linalg.eigh(kernel - means - means[:, None] + means.mean())
        kept = min(most_features, max(1, int((values > _SMALLEST_EIGENVALUE).sum())))
        values, vectors = values[-kept:].clip(_SMALLEST_EIGENVALUE), vectors[:, -kept:]
        projection = vectors / np.sqrt(values * values.sum() / len(landmarks))
        return cls(landmarks, means.astype(np.float32), projection.astype(np.float32))

    def __call__(self, points: Floats) -> Floats:
        kernel = gaussian_kernel(points, self.landmarks) - self.mean_kernel
        return (kernel - kernel.mean(axis=1, keepdims=True)) @ self.projection


def solver(gram: np.ndarray, penalty: np.ndarray) -> Floats:
    """The matrix that turns `features.T @ targets` into weights, for any word at all."""
    root = np.linalg.inv(np.linalg.cholesky(gram.astype(np.float64) + penalty))
    return (root.T @ root).astype(np.float32)


class Ridge:
    """Cross-validated least squares. It factors once, and then takes any number of targets.

    Its arrays have one fit for the rows outside each fold, and a last one for them all. A row
    whose fold is -1 plays no part.
    """

    def __init__(self, features: Table, folds: Numbers, penalty: float = PENALTY) -> None:
        self.features, self.folds, size = features, folds, features.shape[1]
        grams, sums = np.zeros((FOLDS, size, size)), np.zeros((FOLDS, size))
        for fold, rows in _by_fold(folds):
            part = features[rows]
            grams[fold] += part.T @ part
            sums[fold] += part.sum(axis=0)
        self.counts = self.totals(np.flatnonzero(folds >= 0)).clip(1)
        self.means = _outside(sums) / self.counts[:, None]
        outer = self.means[:, :, None] * self.means[:, None]
        self.grams = _outside(grams) - self.counts[:, None, None] * outer
        self.solvers = np.stack([solver(gram, penalty * np.eye(size)) for gram in self.grams])

    def totals(self, rows: Numbers, values: Floats | None = None) -> np.ndarray:
        """For each fit, how many of these rows it has, or the sum of their values."""
        return _outside(np.bincount(self.folds[rows], values, FOLDS))

    def moments(
        self, rows: Numbers, targets: Floats, columns: Table, means: np.ndarray
    ) -> np.ndarray:
        """Fits by centred columns by targets. `targets` has a line for each of `rows`, and is 0
        for all other rows, so a rare word is quick."""
        sums = np.zeros((FOLDS, columns.shape[1], targets.shape[1]))
        totals = np.zeros((FOLDS, 1, targets.shape[1]))
        for fold, lines in _by_fold(self.folds[rows]):
            sums[fold] += columns[rows[lines]].astype(np.float32, copy=False).T @ targets[lines]
            totals[fold] += targets[lines].sum(axis=0)
        return _outside(sums) - means[:, :, None] * _outside(totals)

    def weights(self, targets: Floats) -> Floats:
        """Fits by features by targets, from rows by targets."""
        rows = np.flatnonzero(targets.any(axis=1))
        moments = self.moments(rows, targets[rows], self.features, self.means)
        return self.solvers @ moments.astype(np.float32)

    def held_out(self, weights: Floats, rows: Numbers | None = None) -> Floats:
        """How far each row is expected to be from the mean, by the fit that left it out."""
        rows = np.arange(len(self.folds)) if rows is None else rows
        scores = np.zeros((len(rows), *weights.shape[2:]), np.float32)
        for fold, lines in _by_fold(self.folds[rows]):
            zero = self.means[-1] @ weights[fold]
            scores[lines] = self.features[rows[lines]] @ weights[fold] - zero
        return scores


def _outside(by_fold: np.ndarray) -> np.ndarray:
    total = by_fold.sum(axis=0, keepdims=True)
    return np.concatenate([total - by_fold, total])


def _by_fold(folds: Numbers) -> Iterator[tuple[int, Numbers]]:
    """In blocks, so that no copy of the features is large."""
    for fold in range(FOLDS):
        rows = np.flatnonzero(folds == fold)
        yield from ((fold, rows[at : at + _BLOCK]) for at in range(0, len(rows), _BLOCK))
