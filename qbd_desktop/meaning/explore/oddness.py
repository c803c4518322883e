"""How strongly the sound of a track speaks against a word that it carries."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qbd_desktop.meaning.learning.grounding import Numbers, folds_by
from qbd_desktop.meaning.learning.rlsc import Ridge
from qbd_desktop.meaning.traits import Floats

FEWEST_TO_LEARN = 5
_BLOCK = 100
# Separations are in standard deviations. The lexicon's usual one counts as so many examples.
_USUAL_SEPARATION, _USUAL_EXAMPLES = 1.2, 10
_LEAST_SEPARATION, _MOST_SEPARATION = 0.5, 3.0
_FEWEST_OTHERS = 20


class Tag(NamedTuple):
    rows: Numbers  # the tracks that carry it
    profile: Floats | None  # the lexicon's


def evidence_against(
    features: Floats, traits: Floats, albums: Numbers, tags: Sequence[Tag]
) -> list[Floats]:
    """For each carrier of each tag: the log of how much more often such a sound comes without
    the tag than with it. Zero for a tag that cannot be heard.

    Whole albums are held out, so that one which is tagged wrongly does not vouch for itself.
    """
    ridge = Ridge(features, folds_by(albums))
    found = []
    for start in range(0, len(tags), _BLOCK):
        block = tags[start : start + _BLOCK]
        carried = np.zeros((len(features), len(block)), bool, order="F")
        for column, tag in enumerate(block):
            carried[tag.rows, column] = True
        learnt = ridge.held_out(ridge.weights(carried.astype(np.float32)))
        for column, tag in enumerate(block):
            written = None if tag.profile is None else traits @ tag.profile
            found.append(_against(tag.rows, ~carried[:, column], learnt[:, column], written))
    return found


def _against(rows: Numbers, others: np.ndarray, learnt: Floats, written: Floats | None) -> Floats:
    has_others = others.sum() >= _FEWEST_OTHERS
    share = len(rows) / (len(rows) + _USUAL_EXAMPLES)
    blend, expected = np.zeros(len(others), np.float32), 0.0
    if has_others and len(rows) >= FEWEST_TO_LEARN:
        learnt = _standard(learnt, others)
        blend += learnt * max(0.0, share * float(np.median(learnt[rows]))) ** 2
    if written is not None:
        # The lexicon's scores are already measured from ordinary music.
        written = _standard(written, others) if has_others else written
        expected = (1 - share) * _USUAL_SEPARATION
        blend += written * max(0.0, share * float(np.median(written[rows])) + expected) ** 2
    if not blend.any():
        return blend[rows]
    scores = _standard(blend, others) if has_others else written
    assert scores is not None
    separation = share * float(np.median(scores[rows])) + expected
    if separation < _LEAST_SEPARATION:
        return np.zeros(len(rows), np.float32)
    separation = min(separation, _MOST_SEPARATION)
    return separation * (separation / 2 - scores[rows])


def _standard(scores: Floats, others: np.ndarray) -> Floats:
    return (scores - scores[others].mean()) / (scores[others].std() + 1e-6)
