"""Which parts of a track are heard, and the spectra of them that analysers share."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.dsp import Array, decibels
from qbd_desktop.hearing import spectra
from qbd_desktop.hearing.spectra import FRAME_RATE, HOP, PATCH_FRAMES, PATCH_SECONDS, RATE

T = TypeVar("T")

# The networks hear the volume, so every track is brought to this level, in dBFS RMS.
LEVEL = -17.0
SILENT_UNDER = -80.0  # dBFS; dither and the noise of lossy encoders lie below
_GAP_UNDER = 1e-5  # an excerpt 50 dB under the loudest is a gap, not part of the music
EXCERPTS = 18
MOST_EXCERPTS = 32
_SECONDS_AN_EXCERPT = 30  # past EXCERPTS of these, a long track gets more
# Tempo needs several bars in a row, so every fourth excerpt is the middle of a longer passage.
_LONG_EVERY = 4
_LONG_SECONDS = 10.0
# The networks would hear a cut at an excerpt's edge as a click.
_SHORT_SECONDS = PATCH_SECONDS + 4 * HOP / RATE
_WHOLE_UNDER_SECONDS = 90.0  # seeking would save nothing
_FIRST_LISTEN_SHARE = 0.2  # of a track's excerpts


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


def plan_first_listen(duration: float) -> list[Passage]:
    """Some of the very excerpts of a full listen, so that the two agree as far as they can."""
    starts = [start for passage in plan_passages(duration) for start in passage.excerpts]
    count = math.ceil(len(starts) * _FIRST_LISTEN_SHARE)
    return [passage_around(starts[int((n + 0.5) * len(starts) / count)]) for n in range(count)]


def passage_around(excerpt: float, seconds: float = _SHORT_SECONDS) -> Passage:
    margin = (seconds - PATCH_SECONDS) / 2
    return Passage(max(0.0, excerpt - margin), excerpt + PATCH_SECONDS + margin, (excerpt,))


@dataclass(frozen=True)
class Clip:
    """Mono samples at RATE. Times are seconds from the start of the track."""

    start: float
    samples: Array
    excerpts: tuple[float, ...]

    def first_frame(self, excerpt: float) -> int:
        latest = len(self.samples) // HOP + 1 - PATCH_FRAMES
        return max(0, min(round((excerpt - self.start) * FRAME_RATE), latest))

    def power(self, excerpt: float) -> float:
        """The variance, since a constant offset cannot be heard."""
        first = self.first_frame(excerpt) * HOP
        samples = self.samples[first : first + round(PATCH_SECONDS * RATE)]
        return float(samples.var()) if len(samples) else 0.0

    def patch(self, frames: Array, excerpt: float) -> Array:
        """An excerpt's rows of this clip's frames. A short sound is repeated to fill the patch."""
        return frames[(self.first_frame(excerpt) + np.arange(PATCH_FRAMES)) % len(frames)]

    def between(self, start: float, end: float) -> "Clip":
        first, last = (round((time - self.start) * RATE) for time in (start, end))
        return Clip(start, self.samples[first : max(last, first + 1)], ())

    def scaled(self, gain: float) -> Array:
        return (self.samples - self.samples.mean()) * np.float32(gain)


def audible(powers: NDArray[np.float64]) -> NDArray[np.bool_]:
    return powers > powers.max(initial=0) * _GAP_UNDER


def without_gaps(clips: list[Clip]) -> list[Clip]:
    """The clips with only their audible excerpts. Empty if all is silent."""
    powers = np.array([clip.power(excerpt) for clip in clips for excerpt in clip.excerpts])
    if decibels(powers.max(initial=0)) < SILENT_UNDER:
        return []
    keep = iter(audible(powers))
    thinned = (replace(clip, excerpts=tuple(compress(clip.excerpts, keep))) for clip in clips)
    return [clip for clip in thinned if clip.excerpts]


def loudness_of(clips: list[Clip]) -> float:
    powers = [clip.power(excerpt) for clip in clips for excerpt in clip.excerpts]
    return float(decibels(float(np.mean(powers))))


def gain_for(loudness: float) -> float:
    return 10 ** ((LEVEL - loudness) / 20)


class Excerpts:
    """One decoding of a track, at LEVEL. Lists have an item for each clip."""

    def __init__(
        self,
        clips: list[Clip],
        duration: float,
        decode: Callable[[Passage], Clip],
        loudness: float | None = None,
    ) -> None:
        """From clips that have passed `without_gaps`, or else with their track's loudness."""
        self.clips, self.duration, self.decode = clips, duration, decode
        self.starts = np.array([start for clip in clips for start in clip.excerpts], np.float32)
        self.loudness = loudness_of(clips) if loudness is None else loudness
        self.samples = [clip.scaled(gain_for(self.loudness)) for clip in clips]
        self.stereo_gain = 2.0  # the power of two speakers over that of these samples
        self._shared: dict[object, Any] = {}

    @cached_property
    def powers(self) -> list[Array]:
        return [spectra.power_frames(each) for each in self.samples]

    @cached_property
    def bands(self) -> list[Array]:
        return [spectra.log_mel(spectra.mel_power(power)) for power in self.powers]

    def part(self, start: float, end: float) -> Clip:
        """Any of the track, at its own level. What is among the clips is not decoded again."""
        start, end = max(start, 0.0), min(end, self.duration)
        for clip in self.clips:
            if clip.start <= start < end <= clip.start + (len(clip.samples) + HOP) / RATE:
                return clip.between(start, end)
        return self.decode(Passage(start, end, ()))

    def patches(self, frames: list[Array]) -> list[Array]:
        """Each excerpt's rows of `powers` or `bands`."""
        pairs = zip(self.clips, frames, strict=True)
        return [clip.patch(each, excerpt) for clip, each in pairs for excerpt in clip.excerpts]

    def shared(self, function: Callable[..., T], *given: object) -> T:
        """`function(*given)`, worked out once however many analysers ask for it."""
        if (asked := (function, *map(id, given))) not in self._shared:
            # What was given is kept, so that its ids are not used again.
            self._shared[asked] = function(*given), [each for each in given if each is not self]
        return self._shared[asked][0]
