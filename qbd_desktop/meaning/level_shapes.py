"""The chance that a track builds, dies down, drops or stays steady, from its level over time.

Each function takes steps by tracks, in dB relative to the track's loudest step. The thresholds are
judgements of what a listener notices, and were not fitted to labels.
"""

import numpy as np

from qbd_desktop.meaning.traits import Floats
from qbd_desktop.probability import logistic


def _over(decibels: Floats, least: float) -> Floats:
    return logistic((decibels - least) * (3.5 / least))


def _mean(levels: Floats, start: float, end: float) -> Floats:
    return levels[round(start * len(levels)) : round(end * len(levels))].mean(axis=0)


def _ending(levels: Floats) -> Floats:
    """The level of the last seventh, without its fade or the ringing of its last note."""
    last = levels[-round(len(levels) / 7) :]
    return (last.max(axis=0) + last[: len(last) // 2].mean(axis=0)) / 2


def builds(levels: Floats) -> Floats:
    """A quiet intro alone is not enough: the second half must add to the first."""
    peak = np.maximum(_mean(levels, 0.6, 0.8), _mean(levels, 0.72, 0.92))
    return _over(peak - _mean(levels, 0.02, 0.3), 4) * _over(peak - _mean(levels, 0.2, 0.5), 1.2)


def dies_down(levels: Floats) -> Floats:
    peak = np.maximum(_mean(levels, 0.05, 0.35), _mean(levels, 0.35, 0.65))
    return _over(peak - (_mean(levels, 0.72, 0.88) + _ending(levels)) / 2, 4)


def big_ending(levels: Floats) -> Floats:
    ending = _ending(levels)
    return _over(ending - _mean(levels, 0.05, 0.75), 2.5) * _over(ending + 6, 3)


def steady(levels: Floats) -> Floats:
    return 1 - _over(levels[1:-4].std(axis=0), 2)


def fades_in(levels: Floats, opening: Floats, seconds: Floats) -> Floats:
    """It is already rising within its first seconds, whereas a quiet opening stays quiet. The level
    of the `opening` second is relative to the track's loudness."""
    opening = opening + 10 * np.log10(np.exp(levels * np.float32(np.log(10) / 10)).mean(axis=0))
    steps = (np.array([[3], [8]]) * len(levels) / seconds).astype(int).clip(max=len(levels) - 1)
    soon, later = np.take_along_axis(levels, steps, axis=0) - opening
    return _over(soon, 5) * _over(later, 10)


def drops(levels: Floats) -> Floats:
    """A sudden fall that is not the ending."""
    before, after = _sides(levels)
    return _over((before - after).max(axis=0), 12)


def drop_after_a_lull(levels: Floats) -> Floats:
    """As in dance music: it was strong, holds back, and returns all at once."""
    before, after = _sides(levels)
    earlier = np.maximum.accumulate(before, axis=0)
    return _over((np.minimum(earlier, after) - before).max(axis=0), 7)


def _sides(levels: Floats) -> tuple[Floats, Floats]:
    """The level just before each moment and just after it, away from the ends."""
    pairs = (levels[1:-5] + levels[2:-4]) / 2
    return pairs[:-3], pairs[3:]
