"""Pulse and onsets, from log-mel frames."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.dsp import Array
from qbd_desktop.hearing.spectra import FRAME_RATE, MEL_BANDS

Curve = NDArray[np.float64]

BEATS = np.arange(1.0, 15.0)
_SHORTEST_SECONDS = 4.0
_PULSE_TEMPOS = np.exp(np.arange(np.log(50), np.log(210), 0.001))
# Mel bands up to 250 Hz, to 1.7 kHz, and above. Apart, a kick is not mistaken for a hi-hat.
_REGISTERS = (slice(0, 8), slice(8, 48), slice(48, None))
_MEANS = np.array(
    [np.eye(MEL_BANDS)[bands].mean(axis=0) for bands in (slice(None), *_REGISTERS)], np.float32
)
_LOCAL = np.hanning(33) / 16
_LONGEST_LAG = 4.2  # seconds
_LAG_STEPS = 8  # the autocorrelation is interpolated to this many points a frame


class Rhythm(NamedTuple):
    seconds: float
    onsets: Curve  # the strength of each
    likeness: Curve  # the onsets' autocorrelation

    def likeness_at(self, tempos: Curve, beats: Curve = BEATS) -> Curve:
        """For each tempo, the mean likeness of moments that are so many beats apart."""
        steps = np.outer(60 / tempos, beats) * FRAME_RATE * _LAG_STEPS
        inside = steps < len(self.likeness) - 1
        values = np.interp(steps, np.arange(len(self.likeness)), self.likeness)
        return (values * inside).sum(axis=1) / inside.sum(axis=1)


def rhythm_of(passages: list[Array]) -> Rhythm:
    envelopes, *registers = map(list, zip(*map(_onset_strengths, passages), strict=True))
    return Rhythm(
        sum(map(len, envelopes)) / FRAME_RATE,
        np.concatenate([_onset_peaks(envelope) for envelope in envelopes]),
        np.mean([_autocorrelation(each) for each in registers], axis=0),
    )


def measure_rhythm(rhythm: Rhythm) -> dict[str, float]:
    pulse = rhythm.likeness_at(_PULSE_TEMPOS).max() if rhythm.seconds >= _SHORTEST_SECONDS else 0
    return {
        "pulse": float(np.clip(pulse, 0, 1)),
        "onsets": len(rhythm.onsets) / rhythm.seconds,
        "attack": float(rhythm.onsets.mean()) if len(rhythm.onsets) else 0.0,
    }


def _onset_strengths(bands: Array) -> Curve:
    """How many decibels the average band rises by, frame by frame: in all, then each register."""
    # The frames at each end overlap the padding, and would look like an onset.
    inner = bands[1:-1] if len(bands) > 8 else np.zeros((8, MEL_BANDS), np.float32)
    return 10 * (_MEANS @ np.maximum(inner[2:] - inner[:-2], 0).T).astype(np.float64)


def _above_local_mean(envelope: Curve) -> Curve:
    return envelope - np.convolve(envelope[_reflected(len(envelope))], _LOCAL, "valid")


@lru_cache(maxsize=8)
def _reflected(length: int) -> NDArray[np.intp]:
    """Indices, since padding takes longer than the convolution."""
    return np.pad(np.arange(length), len(_LOCAL) // 2, "reflect")


def _onset_peaks(envelope: Curve) -> Curve:
    rise = _above_local_mean(envelope)
    nearby = np.lib.stride_tricks.sliding_window_view(np.pad(rise, 3), 7).max(axis=1)
    return rise[(rise == nearby) & (rise > 0.8)]


def _autocorrelation(envelopes: list[Curve]) -> Curve:
    """How alike the onsets are at each lag, over all passages."""
    size = 1 << int(max(map(len, envelopes)) + _LONGEST_LAG * FRAME_RATE).bit_length()
    lags = np.arange(int(_LONGEST_LAG * FRAME_RATE * _LAG_STEPS)) / _LAG_STEPS
    rises, pairs = np.zeros((len(envelopes), size)), np.zeros(len(lags))
    for row, envelope in zip(rises, envelopes, strict=True):
        rise = np.convolve(_above_local_mean(envelope), [0.25, 0.5, 0.25], "same")
        # Evened out, so that one loud passage does not decide, nor a still one count.
        row[: len(rise)] = rise / (rise.std() + 0.1)
        pairs += np.maximum(len(rise) - lags, 0)
    power = np.square(np.abs(np.fft.rfft(rises))).sum(axis=0)
    sums = np.fft.irfft(power, size * _LAG_STEPS)[: len(lags)] * _LAG_STEPS
    likeness = sums / np.maximum(pairs, pairs[0] / 4)
    return likeness / max(likeness[0], 0.25)
