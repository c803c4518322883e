"""The columns that the analysers fill between them, for one recording and for many."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.hearing.analysers import ANALYSERS, MUSICNN, Result

DETECTORS = tuple(name for analyser in ANALYSERS.values() for name in analyser.detectors)
MEASURES = tuple(name for analyser in ANALYSERS.values() for name in analyser.measures)
# Words and learning take only these. The others name a key, give a chance, or serve playback.
QUANTITIES = tuple(
    name for name in MEASURES if not name.startswith(("key", "other_", "bpm_", "tuning", "lufs"))
)
QUANTITY_COLUMNS = [MEASURES.index(name) for name in QUANTITIES]
NOTES = ("C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B")
KEYS = (*NOTES, *(f"{note}m" for note in NOTES))
EMBEDDING_SIZE = MUSICNN.vector_size
TIMBRE_SIZE = ANALYSERS["texture"].vector_size
DIRECTION_SIZE = 64
SPOKEN_WORD = "own:spoken_word"  # speech with no music under it
TALK_FROM = 0.5  # a recording with this much of it is talk, and not music


@dataclass(frozen=True)
class Figures:
    """One recording, as heard."""

    duration: float
    detectors: NDArray[np.float32]  # probability of each of DETECTORS, averaged over excerpts
    measures: NDArray[np.float32]  # one value for each of MEASURES
    embedding: NDArray[np.float32]  # EMBEDDING_SIZE values, averaged over excerpts
    timbre: NDArray[np.float32]  # the mean, then the spread, of 20 MFCCs
    excerpt_starts: NDArray[np.float32]  # seconds from the start of the track
    excerpt_detectors: NDArray[np.float32]  # excerpts by DETECTORS

    @classmethod
    def of(cls, duration: float, results: Mapping[str, Result]) -> Self:
        starts = results[MUSICNN.name].excerpt_starts
        detectors = np.full((1 + len(starts), len(DETECTORS)), np.nan, np.float32)
        measures = np.full(len(MEASURES), np.nan, np.float32)
        for name, result in results.items():
            analyser = ANALYSERS[name]
            measures[measure_columns(name)] = [result.measures[each] for each in analyser.measures]
            if analyser.detectors:
                rows = [result.detectors, *result.excerpt_detectors]
                detectors[:, detector_columns(name)] = rows
        vectors = results[MUSICNN.name].vector, results.get("texture", Result()).vector
        return cls(duration, detectors[0], measures, *vectors, starts, detectors[1:])


def detector_columns(analyser: str) -> list[int]:
    return [DETECTORS.index(name) for name in ANALYSERS[analyser].detectors]


def measure_columns(analyser: str) -> list[int]:
    return [MEASURES.index(name) for name in ANALYSERS[analyser].measures]


@dataclass(frozen=True)
class Sounds:
    """What a search reads of many recordings, one row each. Small enough to keep in memory.

    An analyser's columns are NaN for a recording that it has yet to hear.
    """

    detectors: NDArray[np.float16]
    measures: NDArray[np.float32]
    directions: NDArray[np.float32]  # the embedding in brief: products of rows are cosines
    courses: NDArray[np.int8]  # how the parts of each differ from the whole

    @staticmethod
    def of_passages(detectors: NDArray[Any], measures: NDArray[np.float32] | None) -> "Sounds":
        """A passage has no measures of its own, such as a tempo, but may be lent its track's."""
        if measures is None:
            measures = np.full((len(detectors), len(MEASURES)), np.nan, np.float32)
        return Sounds(detectors, measures, measures[:, :0], np.zeros((len(measures), 0), np.int8))

    def __len__(self) -> int:
        return len(self.detectors)

    def take(self, rows: NDArray[np.intp] | slice) -> Self:
        return type(self)(*(part[rows] for part in vars(self).values()))

    def measure(self, name: str) -> NDArray[np.float32]:
        return self.measures[:, MEASURES.index(name)]

    def is_talk(self) -> NDArray[np.bool_]:
        return self.detectors[:, DETECTORS.index(SPOKEN_WORD)] >= TALK_FROM


@dataclass(frozen=True)
class FullSounds(Sounds):
    """With the bulky figures too, which only learning needs."""

    embedding: NDArray[np.float16]
    timbre: NDArray[np.float16]
