"""What a handful of thumbs add to a word: RLSC on how far its score is from them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.meaning.learning.grounding import (
    FOLDS,
    Grounding,
    Numbers,
    calibration,
    folds_by,
    ground,
    independent_tracks,
)
from qbd_desktop.meaning.learning.word_model import WordModel
from qbd_desktop.meaning.traits import Floats

PENALTY = 2.0
# Where an example should score. One that is there already still pulls its like a little further.
# A thumb down is mostly a near miss, so asking more of it would push good tracks down too.
YES, NO, LEAST_PULL = 2.5, 1.0, 0.5
# Thumbs say nothing of how common a word is.
_ASSUMED_PREVALENCE = 0.1
UNCALIBRATED = (1.0, -3.0)
_FEWEST_TO_TEST, _FEWEST_TO_REFUTE = 3, 10
_WORTH_GUESSING = 0.7
_MOST_TESTED = 2000


class Sample(NamedTuple):
    """Tracks from all over the library, with their scores before any teaching."""

    features: Floats
    scores: Floats


class Examples(NamedTuple):
    features: Floats
    scores: Floats
    fits: NDArray[np.bool_]
    artists: Numbers

    def take(self, rows: NDArray[np.bool_] | slice) -> "Examples":
        return Examples(self.features[rows], self.scores[rows], self.fits[rows], self.artists[rows])


def taught(before: WordModel | None, examples: Examples, sample: Sample) -> WordModel:
    added, gain = _correction(before, examples, sample)
    if before is None:
        return WordModel(added * gain)
    return replace(
        before,
        weights=(before.weights + added) * gain,
        lexicon_weight=before.lexicon_weight * gain,
        bias=before.bias * gain,
    )


def tested(
    before: WordModel | None, examples: Examples, sample: Sample
) -> tuple[Grounding, tuple[float, float]]:
    """How far the thumbs up of unseen artists stand out from the library, and the calibration.

    Thumbs down go mostly to near misses, so they would make an unfair test.
    """
    examples = examples.take(slice(None, None, len(examples.fits) // _MOST_TESTED + 1))
    liked = examples.artists[examples.fits]
    if len(liked) < _FEWEST_TO_TEST or len(np.unique(liked)) < 2:
        return Grounding(), UNCALIBRATED
    fold_of_artist = np.arange(examples.artists.max() + 1) % FOLDS
    fold_of_artist[liked] = folds_by(liked)
    folds, positives, negatives = fold_of_artist[examples.artists], [], []
    for fold in np.unique(fold_of_artist[liked]):
        added, gain = _correction(before, examples.take(folds != fold), sample)
        unseen = examples.take((folds == fold) & examples.fits)
        positives.append((unseen.scores + unseen.features @ added) * gain)
        negatives.append((sample.scores + sample.features @ added) * gain)
    scores = np.concatenate(positives), np.concatenate(negatives), _ASSUMED_PREVALENCE
    return ground(*scores, (independent_tracks(liked), len(sample.scores))), calibration(*scores)


def is_refuted(grounding: Grounding, thumbs_up: int) -> bool:
    """A person who teaches a word wants guesses, until the examples show them to be useless."""
    if grounding.area is None or grounding.audible or thumbs_up < _FEWEST_TO_REFUTE:
        return False
    return grounding.area + 1.3 * grounding.error < _WORTH_GUESSING


def _correction(
    before: WordModel | None, examples: Examples, sample: Sample
) -> tuple[Floats, float]:
    """Weights to add, and the gain that then brings the word back to a standard spread."""
    features, scores = examples.features, examples.scores
    up, down = (YES - scores).clip(LEAST_PULL), (NO - scores).clip(None, -LEAST_PULL)
    pulls = np.where(examples.fits, up, down)
    count, size = features.shape
    is_dual = count < size  # the same answer, from the smaller of two systems
    gram = features @ features.T if is_dual else features.T @ features
    solved = np.linalg.solve(
        gram + PENALTY * np.eye(len(gram)), pulls if is_dual else pulls @ features
    )
    added = solved @ features if is_dual else solved
    spread = float(np.std(sample.scores + sample.features @ added)) + 1e-6
    gain = 1 / spread if before is None else min(1.0, max(float(sample.scores.std()), 1.0) / spread)
    return added.astype(np.float32), gain
