"""Decoded passages to figures."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.hearing import spectra
from qbd_desktop.hearing.figures import MEASURES, Figures
from qbd_desktop.hearing.harmony import measure_harmony
from qbd_desktop.hearing.networks import PATCH_FRAMES, PATCH_SECONDS, Networks
from qbd_desktop.hearing.rhythm import measure_rhythm
from qbd_desktop.hearing.spectra import FRAME_RATE, HOP, RATE, Array
from qbd_desktop.hearing.texture import measure_texture

# The networks hear the volume, so every track is brought to this level, in dBFS RMS.
LEVEL = -17.0
SILENT_UNDER = -80.0  # dBFS; dither and the noise of lossy encoders lie below
_GAP_UNDER = 1e-5  # an excerpt 50 dB under the loudest is a gap, not part of the music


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

    def scaled(self, gain: float) -> Array:
        return (self.samples - self.samples.mean()) * np.float32(gain)


def audible(powers: NDArray[np.float64]) -> NDArray[np.bool_]:
    return powers > powers.max(initial=0) * _GAP_UNDER


def without_gaps(clips: list[Clip]) -> list[Clip]:
    """The clips with only their audible excerpts. Empty if all is silent."""
    powers = np.array([clip.power(excerpt) for clip in clips for excerpt in clip.excerpts])
    if spectra.decibels(powers.max(initial=0)) < SILENT_UNDER:
        return []
    keep = iter(audible(powers))
    thinned = (replace(clip, excerpts=tuple(compress(clip.excerpts, keep))) for clip in clips)
    return [clip for clip in thinned if clip.excerpts]


def loudness_of(clips: list[Clip]) -> float:
    powers = [clip.power(excerpt) for clip in clips for excerpt in clip.excerpts]
    return float(spectra.decibels(float(np.mean(powers))))


def gain_for(loudness: float) -> float:
    return 10 ** ((LEVEL - loudness) / 20)


def analyse(clips: list[Clip], duration: float, networks: Networks) -> Figures:
    """The figures of a track, from clips that have passed `without_gaps`."""
    loudness = loudness_of(clips)
    samples = [clip.scaled(gain_for(loudness)) for clip in clips]
    powers = [spectra.power_frames(each) for each in samples]
    bands = [spectra.log_mel(spectra.mel_power(power)) for power in powers]

    def patches(frames: list[Array]) -> list[Array]:
        pairs = zip(clips, frames, strict=True)
        return [clip.patch(each, excerpt) for clip, each in pairs for excerpt in clip.excerpts]

    heard = patches(bands)
    detectors, embedding = networks.hear(heard)
    cepstra = spectra.cepstra(np.concatenate(heard))
    measures = {
        "loudness": loudness,
        **measure_texture(np.concatenate(patches(powers))),
        **measure_rhythm(bands),
        **measure_harmony(samples),
    }
    return Figures(
        duration=duration,
        detectors=detectors.mean(axis=0),
        measures=np.array([measures[name] for name in MEASURES], np.float32),
        embedding=embedding.mean(axis=0),
        timbre=np.concatenate([cepstra.mean(axis=0), cepstra.std(axis=0)]),
        excerpt_starts=np.array([start for clip in clips for start in clip.excerpts], np.float32),
        excerpt_detectors=detectors,
    )
