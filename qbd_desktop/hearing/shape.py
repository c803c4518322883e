"""A track's shape: its level over time, its four markers, and how it starts and ends."""

import math
from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np

STEPS = 48  # equal shares of the track
DEEPEST = 60  # dB under the loudest step, which stands for silence
# The markers: where the sound starts, singing starts, the fade begins and the sound ends.
MARKERS = ("start", "voice", "fade", "end")
SURE = 0.75  # the least chance of a start or an ending that is shown without a doubt

Edits = Mapping[str, float | None]  # by marker; None says that the track has no such thing


class Shape(NamedTuple):
    """Times are seconds from the start of the track, and NaN where there is no such thing."""

    levels: tuple[int, ...] = (0,) * STEPS  # dB under the loudest step
    start: float = math.nan
    voice: float = math.nan
    fade: float = math.nan
    end: float = math.nan
    fade_chance: float = math.nan
    firm_chance: float = math.nan  # that it is still at strength when its ending begins
    cold_chance: float = math.nan
    is_exact: bool = False  # all of the track was heard, or a person placed the voice

    @property
    def markers(self) -> dict[str, float | None]:
        times = {name: float(getattr(self, name)) for name in MARKERS}
        return {name: None if math.isnan(at) else round(at, 2) for name, at in times.items()}

    def edited(self, edits: Edits) -> Self:
        changes = {name: math.nan if at is None else at for name, at in edits.items()}
        if "fade" in edits:
            changes["fade_chance"] = float(edits["fade"] is not None)
        return self._replace(**changes, is_exact=self.is_exact or "voice" in edits)  # type: ignore[arg-type]

    def packed(self) -> bytes:
        return np.array([tuple(self)], RECORD).tobytes()

    @classmethod
    def unpacked(cls, record: bytes) -> Self:
        levels, *rest = np.frombuffer(record, RECORD)[0].item()
        return cls(tuple(levels.tolist()), *rest)


RECORD = np.dtype(
    [("levels", "u1", STEPS), *((name, "<f4") for name in Shape._fields[1:-1]), ("is_exact", "?")]
)
