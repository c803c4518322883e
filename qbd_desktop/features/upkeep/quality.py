"""Which of several copies is the best, and why."""

import math
from typing import NamedTuple

import numpy as np

from qbd_desktop.features.upkeep.checking import Finding, is_broken
from qbd_desktop.library.track import Track

_LOSSLESS_FORMATS = {"FLAC", "WAV", "AIFF", "ALAC", "APE", "WavPack", "TAK", "TrueAudio", "OggFLAC"}
_WORTH_OF_A_KILOBIT = {"Opus": 1.5, "AAC": 1.25, "Ogg Vorbis": 1.25, "Musepack": 1.2}  # MP3's is 1
_LOSSLESS = 1000.0
# About where MP3 encoders cut the treble at each bit rate.
_HERTZ, _KILOBITS = (4000, 5500, 11000, 15000, 17000, 18600, 20000), (24, 32, 64, 96, 128, 192, 320)
_SAME_EDGE = 500
TIED = "a tie, since nothing was found to tell it from the runner-up"


class Copy(NamedTuple):
    track: Track
    format: str
    kilobits: int
    rate: int
    finding: Finding
    offset: float = 0.0  # the same music comes this much later than in a copy whose offset is 0
    difference: str = ""  # how a version differs

    @property
    def is_lossless(self) -> bool:
        return bool(self._figure("lossless", self.format in _LOSSLESS_FORMATS))

    @property
    def edge(self) -> float:
        """In Hz, or 0 if it has the whole treble."""
        return float(self._figure("edge", 0) or self.rate / 2 * (self.rate < 40_000))

    @property
    def is_mono(self) -> bool:
        return self._figure("channels", 2) == 1

    def _figure(self, name: str, otherwise: float) -> float | None:
        return (self.finding.figures or {}).get(name, otherwise)


def best_first(copies: list[Copy]) -> list[Copy]:
    def rank(copy: Copy) -> tuple[object, ...]:
        worth = _worth(copy, copies) * 0.7 ** (("clipped" in copy.finding.kinds) + copy.is_mono)
        is_named = bool(copy.track.artist or copy.track.album)
        is_plain = copy.format in ("WAV", "AIFF")
        lesser = is_broken(copy.finding), -worth, -copy.rate, is_plain, -copy.kilobits, not is_named
        return *lesser, copy.track.id

    return sorted(copies, key=rank)


def _worth(copy: Copy, copies: list[Copy]) -> float:
    """As the bit rate of an MP3 that would be about as good."""
    by_edge = float(np.interp(copy.edge, _HERTZ, _KILOBITS)) if copy.edge else math.inf
    if not copy.is_lossless:
        own = copy.kilobits * _WORTH_OF_A_KILOBIT.get(copy.format, 1)
        # Far more bits than its treble calls for: it was made from something poorer.
        return own if own <= 2 * by_edge else by_edge * 0.99
    parents = [
        other
        for other in copies
        if copy.edge and not other.is_lossless and abs(other.edge - copy.edge) < _SAME_EDGE
    ]
    worths = [_worth(other, []) * 0.99 for other in parents if other.kilobits <= 2 * by_edge]
    return max(worths) if worths else min(by_edge, _LOSSLESS)


def reason_for(best: Copy, second: Copy) -> str:
    """Why the first is ahead of the next."""
    spare = [kind for kind in second.finding.kinds if kind not in best.finding.kinds]
    if best.track.recording_id == second.track.recording_id and not spare:
        return "none is better, as the audio is the same bit for bit"
    if is_broken(second.finding) and not is_broken(best.finding):
        return f"whole, and the runner-up is {spare[0]}"
    if "lossy source" in spare:
        truly = "lossless, and " if best.is_lossless else ""
        return f"{truly}the runner-up seems to be made from a lossy file"
    if best.is_lossless and not best.edge and not second.is_lossless:
        return "lossless"
    if "clipped" in spare:
        return "not clipped"
    if second.is_mono and not best.is_mono:
        return "in stereo"
    if second.edge and (best.edge or math.inf) > second.edge + _SAME_EDGE:
        return "it keeps the most treble"
    if best.is_lossless:
        if not second.is_lossless:
            return "the runner-up seems to be made from it"
        return "the highest sample rate" if best.rate > second.rate else TIED
    if best.kilobits > second.kilobits:
        return "the highest bit rate"
    return TIED if best.format == second.format else "the better codec"
