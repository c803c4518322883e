"""Tempo, pulse and onsets, from log-mel frames."""

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.hearing.spectra import FRAME_RATE, Array

Curve = NDArray[np.float64]

_TEMPOS = np.exp(np.arange(np.log(50), np.log(210), 0.001))
_LONGEST_LAG = 4.2  # seconds
_LAG_STEPS = 8  # the autocorrelation is interpolated to this many points a frame
_USUAL_TEMPO = 115.0
_SHORTEST_SECONDS = 4.0


def measure_rhythm(passages: list[Array]) -> dict[str, float]:
    envelopes = [_onset_strength(bands) for bands in passages]
    seconds = sum(map(len, envelopes)) / FRAME_RATE
    peaks = np.concatenate([_onset_peaks(envelope) for envelope in envelopes])
    bpm, pulse = _tempo(envelopes) if seconds >= _SHORTEST_SECONDS else (np.nan, 0.0)
    return {
        "bpm": bpm,
        "pulse": pulse,
        "onsets": len(peaks) / seconds,
        "attack": float(peaks.mean()) if len(peaks) else 0.0,
    }


def _onset_strength(bands: Array) -> Curve:
    """How many decibels the average band rises by, frame by frame."""
    # The frames at each end overlap the padding, and would look like an onset.
    inner = bands[1:-1] if len(bands) > 8 else np.zeros((8, 1), np.float32)
    return 10 * np.maximum(inner[2:] - inner[:-2], 0).mean(axis=1, dtype=np.float64)


def _above_local_mean(envelope: Curve) -> Curve:
    window = np.hanning(33) / 16
    return envelope - np.convolve(np.pad(envelope, 16, "reflect"), window, "valid")


def _onset_peaks(envelope: Curve) -> Curve:
    rise = _above_local_mean(envelope)
    nearby = np.lib.stride_tricks.sliding_window_view(np.pad(rise, 3), 7).max(axis=1)
    return rise[(rise == nearby) & (rise > 0.8)]


def _autocorrelation(envelopes: list[Curve]) -> tuple[Curve, Curve]:
    """Lags in seconds, and how alike the onsets are that far apart, over all passages."""
    size = 1 << int(max(map(len, envelopes)) + _LONGEST_LAG * FRAME_RATE).bit_length()
    lags = np.arange(int(_LONGEST_LAG * FRAME_RATE * _LAG_STEPS)) / _LAG_STEPS
    power, pairs = np.zeros(size // 2 + 1), np.zeros(len(lags))
    for envelope in envelopes:
        rise = np.convolve(_above_local_mean(envelope), [0.25, 0.5, 0.25], "same")
        # Evened out, so that one loud passage does not decide, nor a still one count.
        weight = 1 / (rise.std() + 0.1)
        power += np.abs(np.fft.rfft(rise * weight, size)) ** 2
        pairs += np.maximum(len(rise) - lags, 0)
    sums = np.fft.irfft(power, size * _LAG_STEPS)[: len(lags)] * _LAG_STEPS
    likeness = sums / np.maximum(pairs, pairs[0] / 4)
    return lags / FRAME_RATE, likeness / max(likeness[0], 0.25)


def _tempo(envelopes: list[Curve]) -> tuple[float, float]:
    lags, likeness = _autocorrelation(envelopes)
    multiples = np.outer(60 / _TEMPOS, np.arange(1, 15))
    inside = multiples < lags[-1]
    salience = (np.interp(multiples, lags, likeness) * inside).sum(axis=1) / inside.sum(axis=1)
    prior = np.exp(-0.5 * np.log2(_TEMPOS / _USUAL_TEMPO) ** 2)
    best = int(np.argmax(salience * prior))
    pulse = float(np.clip(salience.max(), 0, 1))
    return (round(float(_TEMPOS[best]), 1) if salience[best] > 0.15 else np.nan), pulse
