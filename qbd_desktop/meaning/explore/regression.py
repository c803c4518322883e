"""Least squares on kernel features, with each track scored by a fit that never saw its fold."""

import numpy as np

from qbd_desktop.meaning.learning.grounding import Numbers
from qbd_desktop.meaning.learning.rlsc import solver
from qbd_desktop.meaning.learning.training import PENALTY
from qbd_desktop.meaning.traits import Floats


class Regression:
    """Factors once for each fold, and then takes any number of targets."""

    def __init__(self, features: Floats, folds: Numbers) -> None:
        self.centre = features.mean(axis=0)
        self._rows = [np.flatnonzero(folds == fold) for fold in np.unique(folds)]
        self._parts = [features[rows] - self.centre for rows in self._rows]
        grams = [part.T @ part for part in self._parts]
        whole, penalty = np.sum(grams, axis=0), np.diag(np.full_like(self.centre, PENALTY))
        self._solvers = [solver(whole - gram, penalty) for gram in grams]
        self._solver = solver(whole, penalty)

    def weights(self, targets: Floats) -> Floats:
        """From all the tracks. They apply to features less `centre`, and add to the mean target."""
        return self._solver @ np.sum(self._moments(targets), axis=0)

    def held_out(self, targets: Floats) -> Floats:
        """How far each target is expected to be from its mean. Rows by targets, as given."""
        moments = self._moments(targets)
        whole, found = np.sum(moments, axis=0), np.empty(targets.shape, np.float32)
        for fold, rows in enumerate(self._rows):
            found[rows] = self._parts[fold] @ (self._solvers[fold] @ (whole - moments[fold]))
        return found

    def _moments(self, targets: Floats) -> list[Floats]:
        mean = targets.mean(axis=0)
        return [
            part.T @ (targets[rows] - mean)
            for rows, part in zip(self._rows, self._parts, strict=True)
        ]
