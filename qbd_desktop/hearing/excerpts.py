"""Which parts of a track are heard."""

from dataclasses import dataclass

import numpy as np

from qbd_desktop.hearing.networks import PATCH_SECONDS
from qbd_desktop.hearing.spectra import HOP, RATE

EXCERPTS = 18
MOST_EXCERPTS = 32
_SECONDS_AN_EXCERPT = 30  # past EXCERPTS of these, a long track gets more
# Tempo needs several bars in a row, so every fourth excerpt is the middle of a longer passage.
_LONG_EVERY = 4
_LONG_SECONDS = 10.0
# The networks would hear a cut at an excerpt's edge as a click.
_SHORT_SECONDS = PATCH_SECONDS + 4 * HOP / RATE
_WHOLE_UNDER_SECONDS = 90.0  # seeking would save nothing


@dataclass(frozen=True)
class Passage:
    """Seconds to decode in one go, and the starts of the networks' excerpts within them."""

    start: float
    end: float
    excerpts: tuple[float, ...]


def spread_excerpts(duration: float, count: int) -> list[float]:
    """The starts of excerpts, each in the middle of its equal share of the track."""
    middles = (np.arange(count) + 0.5) * duration / count
    return np.clip(middles - PATCH_SECONDS / 2, 0, max(0, duration - PATCH_SECONDS)).tolist()


def excerpts_to_cover(duration: float) -> int:
    return max(1, int(np.ceil(duration / PATCH_SECONDS - 0.1)))


def plan_passages(duration: float) -> list[Passage]:
    count = int(np.clip(duration / _SECONDS_AN_EXCERPT, EXCERPTS, MOST_EXCERPTS))
    starts = spread_excerpts(duration, min(count, excerpts_to_cover(duration)))
    if duration < _WHOLE_UNDER_SECONDS:
        return [Passage(0.0, duration, tuple(starts))]
    return [
        passage_around(start, _LONG_SECONDS if number % _LONG_EVERY == 2 else _SHORT_SECONDS)
        for number, start in enumerate(starts)
    ]


def passage_around(excerpt: float, seconds: float = _SHORT_SECONDS) -> Passage:
    margin = (seconds - PATCH_SECONDS) / 2
    return Passage(max(0.0, excerpt - margin), excerpt + PATCH_SECONDS + margin, (excerpt,))
