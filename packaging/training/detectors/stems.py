"""Stems: a few seconds of one sound, from which training mixtures are made."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float32]
Random = np.random.Generator
T = TypeVar("T")

RATE = 16_000
SECONDS = 3.5
LENGTH = round(RATE * SECONDS)
TIMES = np.arange(LENGTH, dtype=np.float32) / RATE
NO_SONG = -1


@dataclass(frozen=True)
class Label:
    """What is known of a stem. Any sound that it does not name is absent."""

    group: str  # its place in a mixture: lead, chords, bass, drums, voice, speech...
    present: tuple[str, ...]
    unknown: tuple[str, ...] = ()
    unlikely: tuple[str, ...] = ()
    song: int = NO_SONG  # stems of one song share a key, chords and a beat
    held_out: bool = False


Stem = tuple[Label, Samples]


def pick(random: Random, choices: Sequence[T]) -> T:
    return choices[random.integers(len(choices))]


def level(samples: Samples) -> float:
    return float(np.sqrt(samples @ samples / len(samples))) + 1e-9


def wander(random: Random, points: int, length: int = LENGTH) -> Samples:
    """A random line through so many points, with a spread of about one."""
    places = np.linspace(0, points - 1, length)
    return np.interp(places, np.arange(points), random.normal(size=points)).astype(np.float32)
