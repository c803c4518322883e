"""Learning many words from one set of labelled tracks, and testing each on unseen artists."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qbd_desktop.meaning.learning.grounding import (
    FOLDS,
    LEAST_USEFUL_AREA,
    Grounding,
    Numbers,
    calibration,
    folds_by,
    ground,
    independent_tracks,
)
from qbd_desktop.meaning.learning.rlsc import PENALTY, Ridge, solver
from qbd_desktop.meaning.learning.word_model import WordModel
from qbd_desktop.meaning.traits import Floats
from qbd_desktop.meaning.vectors import Table

FEWEST_EXAMPLES = 2
FEWEST_OTHERS = 3
# The share of a word's prior that lies along the directions which its fellow words use.
SHARING = 0.5
MOST_SHARED_WORDS = 200
BORROWING, BORROWING_HALVED_AT = 0.5, 50
# How many examples it takes to move trust halfway from what is assumed to what they show.
# A cross-validated figure is the noisier of the two.
LEXICON_EXAMPLES, LEARNING_EXAMPLES = 10, 40
LEXICON_HALVED_AT = 35
MOST_ALBUM_SHARE = 0.9
# Scores are in standard deviations of the other tracks, unless that puts the examples past this.
TYPICAL_EXAMPLE = 2.5
_MOST_TESTED_OTHERS, _MOST_TESTED_EXAMPLES = 2000, 600


class Tracks(NamedTuple):
    """One row each. Artists and albums are numbers from 0 up."""

    features: Table
    traits: Table
    artists: Numbers
    albums: Numbers


class WordLabels(NamedTuple):
    """The rows that carry a word, in order, and how strongly each does, from 0 to 1."""

    rows: Numbers
    strengths: Floats


class Learner:
    """Factors once for the whole set and once for each fold. A word then takes about a
    millisecond, and no memory once it is done.

    Rows outside `members` play no part. Within it, a row that lacks a word is weak evidence
    against it: its target is only as far below the mean as the word is common.
    """

    def __init__(
        self, tracks: Tracks, members: Numbers, commonest: Sequence[WordLabels] = ()
    ) -> None:
        self._tracks, self._members = tracks, members
        self._folds = np.full(len(tracks.features), -1, np.intp)
        self._folds[members] = folds_by(tracks.artists[members])
        self._album_sizes = np.bincount(tracks.albums[members])
        self._ridge = ridge = Ridge(tracks.features, self._folds)
        fellows = [self._among_members(label) for label in commonest[:MOST_SHARED_WORDS]]
        self._fellows = np.zeros((len(self._folds), len(fellows)), bool)
        self._fellow_shares = np.zeros((FOLDS + 1, len(fellows)))
        self._fellow_moments = np.zeros((*ridge.means.shape, len(fellows)), np.float32)
        for column, label in enumerate(fellows):
            self._fellows[label.rows, column] = True
            self._fellow_shares[:, column] = ridge.totals(label.rows) / ridge.counts
            self._fellow_moments[:, :, column] = self._moments(label, tracks.features, ridge.means)
        self._solvers = self._shared_solvers()
        sample = np.random.default_rng(0).permutation(members)[:_MOST_TESTED_OTHERS]
        self._sample = sample[np.argsort(self._folds[sample], kind="stable")]
        self._sample_ends = np.searchsorted(self._folds[self._sample], np.arange(1, FOLDS))
        self._sample_features = tracks.features[self._sample]
        self._sample_traits = tracks.traits[self._sample]
        self._evidence = independent_tracks(tracks.artists[self._sample]) / len(sample)

    def learn(self, label: WordLabels, prior: Floats | None) -> tuple[WordModel | None, Grounding]:
        """`prior` is the lexicon's profile of the word, if it has one."""
        label = self._among_members(label)
        others = ~np.isin(self._sample, label.rows)
        if len(label.rows) < FEWEST_EXAMPLES or others.sum() < FEWEST_OTHERS:
            return None, Grounding()
        weights = (self._solvers @ self._borrowing_moments(label))[:, :, 0]
        weights /= np.std(self._sample_features @ weights[-1]) + 1e-9
        tested = label.rows[:: -(-len(label.rows) // _MOST_TESTED_EXAMPLES)]
        evidence = independent_tracks(self._tracks.artists[tested]), self._evidence * others.sum()
        can_test = len(np.unique(self._folds[label.rows])) > 1
        positives, negatives = self._held_out(weights if can_test else weights[[-1] * 6], tested)
        negatives = negatives[others]

        learnt_weight, lexicon_weight = 1.0, 0.0
        if prior is not None:
            written = self._tracks.traits[tested] @ prior, (self._sample_traits @ prior)[others]
            learnt_weight, lexicon_weight = _trust(
                (positives, negatives) if can_test else None, written, evidence[0]
            )
            positives = learnt_weight * positives + lexicon_weight * written[0]
            negatives = learnt_weight * negatives + lexicon_weight * written[1]
        gap = positives.mean() - negatives.mean()
        scale = 1 / max(float(negatives.std()), float(gap) / TYPICAL_EXAMPLE, 0.1)
        zero = float(negatives.mean())
        positives, negatives = (positives - zero) * scale, (negatives - zero) * scale

        prevalence = len(label.rows) / len(self._members)
        final = weights[-1] * learnt_weight * scale
        line = (0.0, float(np.log(prevalence)))
        model = WordModel(
            final,
            lexicon_weight * scale,
            -zero * scale - float(self._ridge.means[-1] @ final),
            self._album_share(label.rows, prevalence),
            *(calibration(positives, negatives, prevalence) if can_test else line),
        )
        grounding = ground(positives, negatives, prevalence, evidence) if can_test else Grounding()
        return model, grounding

    def _among_members(self, label: WordLabels) -> WordLabels:
        inside = self._folds[label.rows] >= 0
        return WordLabels(label.rows[inside], label.strengths[inside])

    def _borrowing_moments(self, label: WordLabels) -> Floats:
        """A rare word borrows examples from the words that tend to come with it."""
        own = self._moments(label, self._tracks.features, self._ridge.means)
        shares = self._fellow_shares
        spreads = np.sqrt(shares * (1 - shares)).clip(1e-3) * self._ridge.counts[:, None]
        correlations = self._moments(label, self._fellows, shares) / spreads
        loans = BORROWING / (1 + len(label.rows) / BORROWING_HALVED_AT) * correlations.clip(0)
        return own[:, :, None] + self._fellow_moments @ loans[:, :, None].astype(np.float32)

    def _moments(self, label: WordLabels, columns: Table, means: np.ndarray) -> Floats:
        """The columns' products with the word's targets, which have a mean of 0 and variance 1."""
        (rows, strengths), ridge = label, self._ridge
        variance = ridge.totals(rows, np.square(strengths))[-1] / ridge.counts[-1]
        variance -= np.square(ridge.totals(rows, strengths)[-1] / ridge.counts[-1])
        # One spread for all the folds, so that their scores can be compared.
        spread = np.sqrt(max(variance, 1e-9))
        moments = ridge.moments(rows, strengths[:, None], columns, means)[:, :, 0]
        return (moments / spread).astype(np.float32)

    def _shared_solvers(self) -> Floats:
        """What tells some words apart is likely to matter for the rest, so it is penalised less."""
        ridge, moments = self._ridge, self._fellow_moments
        identity = np.eye(moments.shape[1], dtype=np.float32)
        share = SHARING * moments.shape[2] / (moments.shape[2] + 10)
        solvers = []
        for gram, weights, count in zip(
            ridge.grams, ridge.solvers @ moments, ridge.counts, strict=True
        ):
            shared = weights @ weights.T
            shared /= np.sum(shared * gram) / count + 1e-9
            prior = (1 - share) * identity + share * shared.astype(np.float64)
            solvers.append(solver(gram, PENALTY * np.linalg.inv(prior)))
        return np.stack(solvers)

    def _held_out(self, weights: Floats, tested: Numbers) -> tuple[Floats, Floats]:
        """Scores of these rows and of the sample, each from the fold that left it out."""
        zeros = (weights @ self._ridge.means[-1]).astype(np.float32)
        parts = np.split(self._sample_features, self._sample_ends)  # gathered once, for speed
        sample = [part @ weights[fold] - zeros[fold] for fold, part in enumerate(parts)]
        return self._ridge.held_out(weights, tested), np.concatenate(sample)

    def _album_share(self, rows: Numbers, prevalence: float) -> float:
        """More for a word that people give to whole albums, and none for one that they do not."""
        albums, carriers = np.unique(self._tracks.albums[rows], return_counts=True)
        pairs = float(carriers @ (self._album_sizes[albums] - 1))
        agreeing = float(carriers @ (carriers - 1)) - prevalence * pairs
        agreement = (agreeing + 2) / ((1 - prevalence) * pairs + 4)
        return min(MOST_ALBUM_SHARE, float(np.sqrt(1.5 * max(agreement, 0))))


def may_guess(grounding: Grounding, in_lexicon: bool, names_a_sound: bool) -> bool:
    """An audible word may be guessed. So may one with too few examples to prove it, if there is
    another reason to think it audible: the lexicon has it, or it is a genre or a mood."""
    area, error = grounding.area, grounding.error
    if grounding.audible or area is None:
        return grounding.audible or in_lexicon
    if in_lexicon:
        return area + 2 * error >= LEAST_USEFUL_AREA
    return names_a_sound and area >= max(0.75, 0.5 + 2 * error)


def _trust(
    learnt: tuple[Floats, Floats] | None, written: tuple[Floats, Floats], examples: float
) -> tuple[float, float]:
    """Weights for the learnt score and the lexicon's, by how far each separates the examples.

    A few examples say little, so each separation starts from 1, as for an ROC area of 0.76.
    """

    def trust(separation: float, assumed: int) -> float:
        return max(0.1, (examples * separation + assumed) / (examples + assumed))

    by_learning = trust(_separation(*learnt), LEARNING_EXAMPLES) if learnt else 1.0
    by_lexicon = trust(_separation(*written), LEXICON_EXAMPLES)
    # With more examples, learning takes in whatever the lexicon had right.
    by_lexicon *= LEXICON_HALVED_AT / (LEXICON_HALVED_AT + examples)
    total = by_learning + by_lexicon
    return by_learning / total, by_lexicon / total / (float(written[1].std()) + 0.05)


def _separation(positives: Floats, negatives: Floats) -> float:
    return float(positives.mean() - negatives.mean()) / (float(negatives.std()) + 0.05)
