"""A learnt word as numbers."""

from dataclasses import dataclass

import numpy as np

from qbd_desktop.meaning.learning.grounding import Numbers
from qbd_desktop.meaning.traits import Floats


@dataclass(frozen=True)
class WordModel:
    """Its score is `features @ weights + lexicon_weight * (the lexicon's score) + bias`."""

    weights: Floats
    lexicon_weight: float = 0.0
    bias: float = 0.0
    album_share: float = 0.0  # how far a track's score moves to the mean of its album
    slope: float = 0.0  # with the intercept, turns the score into log odds
    intercept: float = -10.0

    def scores(self, learnt: Floats, written: Floats | float, albums: Numbers) -> Floats:
        """From `features @ weights` and the lexicon's scores. The tracks of an album tend to
        share their words, so each one's sound is evidence for the others."""
        own = np.asarray(learnt + self.lexicon_weight * written + self.bias, np.float32)
        if not self.album_share:
            return own
        means = np.bincount(albums, own) / np.bincount(albums).clip(1)
        return own + self.album_share * (means.astype(np.float32)[albums] - own)

    def to_bytes(self) -> bytes:
        _, *numbers = vars(self).values()
        return np.array(numbers, "<f4").tobytes() + self.weights.astype("<f2").tobytes()

    @classmethod
    def from_bytes(cls, stored: bytes) -> "WordModel":
        numbers = np.frombuffer(stored, "<f4", len(cls.__dataclass_fields__) - 1)
        weights = np.frombuffer(stored, "<f2", offset=numbers.nbytes)
        return cls(weights.astype(np.float32), *numbers.tolist())
