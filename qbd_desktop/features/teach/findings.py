"""What an evaluation is asked to test, and what it reports."""

from typing import Any, NamedTuple

from qbd_desktop.formatting import count

USUAL_TRACKS, MOST_TRACKS = 1000, 5000
USUAL_WORDS, MOST_WORDS = 100, 1000
HEADINGS = ("Model", "Features", "Verdict", "Recall", "Precision", "mAP", "ROC area")
PLAIN_COLUMNS = 3
# How well a model ranks tracks, by the least ROC area.
_VERDICTS = (0.9, "very good"), (0.8, "good"), (0.7, "fair"), (0.55, "weak"), (0, "like guessing")


class Plan(NamedTuple):
    """The most tracks and words to use, and whether to decode audio for the cepstral features."""

    tracks: int = USUAL_TRACKS
    words: int = USUAL_WORDS
    decode: bool = True
    source: str | None = None


class ModelFinding(NamedTuple):
    model: str
    features: str
    recall: float
    precision: float
    map: float
    roc_area: float
    tracks: int
    words: int
    words_a_track: int

    def record(self) -> dict[str, Any]:
        rounded = {name: round(getattr(self, name), 4) for name in self._fields[2:6]}
        return self._asdict() | rounded | {"verdict": self.verdict}

    def cells(self) -> list[str]:
        return [self.model, self.features, self.verdict, *(f"{each:.3f}" for each in self[2:6])]

    @property
    def verdict(self) -> str:
        return next(words for least, words in _VERDICTS if self.roc_area >= least)

    def method(self) -> str:
        return (
            f"{count(self.tracks, 'track')} and {count(self.words, 'word')}, in five folds with "
            f"artists kept apart. Each model gives a track {count(self.words_a_track, 'word')}."
        )
