"""Regularised least-squares classification (RLSC) with a Gaussian kernel.

`exact_scores` solves the kernel system itself, which suits a few thousand tracks. For any more,
`KernelMap` turns the kernel into a few hundred features, and `solver` works on those.
"""

from dataclasses import dataclass

import numpy as np

from qbd_desktop.meaning.traits import Floats

# These two suit points whose mean squared distance from their centre is 1.
SIGMA_SQUARED = 2.0
C = 1.0
_SMALLEST_EIGENVALUE = 1e-3


def gaussian_kernel(left: Floats, right: Floats, sigma_squared: float = SIGMA_SQUARED) -> Floats:
    exponents = left @ right.T
    exponents *= 2
    exponents -= np.einsum("ij,ij->i", left, left)[:, None]
    exponents -= np.einsum("ij,ij->i", right, right)
    exponents /= sigma_squared
    return np.exp(exponents, out=exponents)


def exact_scores(
    points: Floats, targets: Floats, unseen: Floats, c: float = C, width: float = SIGMA_SQUARED
) -> Floats:
    """Unseen points by words. `K + I/C` is factored once; each word is then one solve."""
    from scipy.linalg import cho_factor, cho_solve

    factor = cho_factor(gaussian_kernel(points, points, width) + np.eye(len(points)) / c)
    return gaussian_kernel(unseen, points, width) @ cho_solve(factor, targets).astype(np.float32)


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
