"""How well a word can be heard: figures from scores on tracks that the model never saw."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.probability import logistic, logit

Scores = NDArray[np.floating[Any]]
Numbers = NDArray[np.intp]

FOLDS = 5
# Cross-validated areas of shuffled labels vary more than those of a fixed score, since every track
# both trains and tests. With this many standard errors, one shuffle in a hundred passes.
_ERRORS_ABOVE_CHANCE = 2.9
# In a large library even a useless area can be told from chance.
LEAST_USEFUL_AREA = 0.6
# Two tracks by one artist are about half alike, and so are not two pieces of evidence.
_LIKENESS = 0.5


class Grounding(NamedTuple):
    area: float | None = None  # under the ROC curve; None if it could not be measured
    error: float = 1.0  # the standard error of the area, were the word a coin flip
    accuracy: float = 0.0  # P(a): accuracy on positives times accuracy on negatives
    bits: float = 0.0

    @property
    def audible(self) -> bool:
        shuffled = 0.5 + _ERRORS_ABOVE_CHANCE * self.error
        return self.area is not None and self.area >= max(shuffled, LEAST_USEFUL_AREA)


def folds_by(artists: Numbers) -> Numbers:
    """A fold for each track, of about equal size, with every artist in one fold."""
    _, artist_of, sizes = np.unique(artists, return_inverse=True, return_counts=True)
    shuffled = np.random.default_rng(0).permutation(len(sizes))
    fold_of = np.empty(len(sizes), np.intp)
    fold_of[shuffled[np.argsort(-sizes[shuffled], kind="stable")]] = np.arange(len(sizes)) % FOLDS
    return fold_of[artist_of]


def roc_area(positives: Scores, negatives: Scores) -> float:
    ordered = np.sort(negatives)
    under = np.searchsorted(ordered, positives, "left") + ordered.searchsorted(positives, "right")
    return float(under.mean() / 2 / len(ordered))


def information(hit_rate: float, rejection_rate: float, prevalence: float) -> float:
    """The Kullback-Leibler distance, in bits, of a confusion table from guessing."""
    rates = np.array([[hit_rate, 1 - hit_rate], [1 - rejection_rate, rejection_rate]])
    table = rates * [[prevalence], [1 - prevalence]]
    guessing = np.outer(table.sum(axis=1), table.sum(axis=0))
    seen = table > 0
    return max(0.0, float(table[seen] @ np.log2(table[seen] / guessing[seen])))


def independent_tracks(artists: Numbers) -> float:
    """How many unrelated tracks would be as much evidence as these."""
    sizes = np.unique(artists, return_counts=True)[1]
    return len(artists) / (1 + _LIKENESS * (float(sizes @ sizes) / len(artists) - 1))


def ground(
    positives: Scores, negatives: Scores, prevalence: float, evidence: tuple[float, float]
) -> Grounding:
    """`evidence` is `independent_tracks` of the positives and of the negatives."""
    threshold = (positives.mean() + negatives.mean()) / 2
    hits, rejections = float(np.mean(positives > threshold)), float(np.mean(negatives <= threshold))
    return Grounding(
        area=roc_area(positives, negatives),
        error=float(np.sqrt((1 / evidence[0] + 1 / evidence[1]) / 12)),
        accuracy=hits * rejections,
        # Being reliably wrong is an artefact of leaving artists out, not information.
        bits=information(hits, rejections, prevalence) if hits + rejections > 1 else 0.0,
    )


def calibration(positives: Scores, negatives: Scores, prevalence: float) -> tuple[float, float]:
    """The slope and intercept that make log odds of a score (Platt's method)."""
    scores = np.concatenate([positives, negatives]).astype(np.float64)
    sizes = len(positives), len(negatives)
    # Soft targets keep a few cleanly separated examples from claiming certainty.
    targets = np.repeat([(sizes[0] + 1) / (sizes[0] + 2), 1 / (sizes[1] + 2)], sizes)
    weights = np.repeat([prevalence / sizes[0], (1 - prevalence) / sizes[1]], sizes)
    line = np.array([0.0, logit(prevalence)])
    design = np.stack([scores, np.ones_like(scores)])
    for _ in range(30):
        chances = logistic(line @ design)
        curvature = (design * (weights * chances * (1 - chances))) @ design.T + 1e-9 * np.eye(2)
        step = np.linalg.solve(curvature, design @ (weights * (targets - chances)))
        line += step / max(1, abs(step[0]))
        if np.abs(step).max() < 0.02:
            break
    if line[0] <= 0:
        return 0.0, float(logit(prevalence))
    return float(line[0]), float(line[1])
