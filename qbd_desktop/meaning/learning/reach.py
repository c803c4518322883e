"""How far what was learnt from the tagged tracks carries to the untagged ones.

A word's model only tells its examples from the other tagged tracks. If those are all jazz or
classical, it calls metal one of the two, and is sure. So its chances are scaled by how likely a
track with such a sound is to be tagged at all, which is Elkan and Noto's correction. Where tags
are spread evenly over the library, that changes nothing.
"""

from typing import NamedTuple

import numpy as np

from qbd_desktop.meaning.learning.grounding import FOLDS, Numbers, calibration
from qbd_desktop.meaning.learning.rlsc import Ridge
from qbd_desktop.meaning.traits import Floats
from qbd_desktop.probability import logistic

_MOST_TRACKS = 2000  # of each kind
_RIDGE = 5.0
_BLOCK = 1024


class Reach(NamedTuple):
    """A line for each fold of artists, fitted to the others: none vouches for itself."""

    weights: Floats
    offsets: Floats
    usual: float  # a tagged track's chance of being tagged

    def shares(self, directions: Floats, artists: Numbers) -> Floats:
        """From 0 to 1: how much of a learnt chance each of these tracks keeps."""
        folds = artists % FOLDS
        log_odds = self.offsets[folds]
        for start in range(0, len(folds), _BLOCK):  # so that no copy of the directions is large
            block = slice(start, start + _BLOCK)
            log_odds[block] += (directions[block] * self.weights[folds[block]]).sum(axis=1)
        return (logistic(log_odds) / self.usual).clip(0, 1).astype(np.float32)


def fit_reach(
    directions: Floats, artists: Numbers, tagged: Numbers, untagged: Numbers
) -> Reach | None:
    """`tagged` and `untagged` are rows. None if either has too few artists to tell."""
    prevalence = len(tagged) / max(len(tagged) + len(untagged), 1)
    kinds = [rows[:: len(rows) // _MOST_TRACKS + 1] for rows in (tagged, untagged)]
    if any(len(np.unique(artists[rows] % FOLDS)) < 2 for rows in kinds):
        return None
    rows = np.concatenate(kinds)
    points, folds = directions[rows], artists[rows] % FOLDS
    is_tagged = np.arange(len(rows)) < len(kinds[0])
    ridge = Ridge(points, folds, _RIDGE)
    weights = ridge.weights(is_tagged[:, None].astype(np.float32))[:FOLDS, :, 0]
    offsets = -(ridge.means[:FOLDS] * weights).sum(axis=1).astype(np.float32)
    scores = (points * weights[folds]).sum(axis=1) + offsets[folds]
    slope, intercept = calibration(scores[is_tagged], scores[~is_tagged], prevalence)
    usual = float(logistic(scores[is_tagged] * slope + intercept).mean())
    return Reach(weights * slope, offsets * slope + intercept, usual)
