"""Tempo, pulse and onsets, from log-mel frames."""

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.hearing.analysers import Result
from qbd_desktop.hearing.excerpts import Excerpts
from qbd_desktop.hearing.spectra import FRAME_RATE, Array
from qbd_desktop.models.catalogue import Models

Curve = NDArray[np.float64]

_SLOWEST, _FASTEST = 50, 210
_TEMPOS = np.exp(np.arange(np.log(_SLOWEST), np.log(_FASTEST), 0.001))
_USUAL_TEMPO, _USUAL_OCTAVES = 118.0, 0.8  # where people tend to tap, and how widely
# Mel bands up to 250 Hz, to 1.7 kHz, and above. Apart, a kick is not mistaken for a hi-hat.
_REGISTERS = (slice(0, 8), slice(8, 48), slice(48, None))
_LONGEST_LAG = 4.2  # seconds
_LAG_STEPS = 8  # the autocorrelation is interpolated to this many points a frame
_BEATS = np.arange(1.0, 15.0)
_BARS = np.array([1.0, 2.0, 4.0, 8.0])
_SHORTEST_SECONDS = 4.0
_CLEAR_LEAD = 1.1  # over any tempo that is not the same one doubled or halved


def tempo(sound: Excerpts, models: Models) -> Result:
    return Result(sound.shared(measure_rhythm, sound.bands))


def measure_rhythm(passages: list[Array]) -> dict[str, float]:
    envelopes = [_onset_strength(bands) for bands in passages]
    seconds = sum(map(len, envelopes)) / FRAME_RATE
    peaks = np.concatenate([_onset_peaks(envelope) for envelope in envelopes])
    bpm, pulse = _tempo(passages, seconds) if seconds >= _SHORTEST_SECONDS else (np.nan, 0.0)
    return {
        "bpm": bpm if len(peaks) >= 4 else np.nan,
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


def _autocorrelation(envelopes: list[Curve]) -> Curve:
    """How alike the onsets are at each lag, over all passages."""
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
    return likeness / max(likeness[0], 0.25)


def _likeness_at(likeness: Curve, beats: Curve) -> Curve:
    """For each of _TEMPOS, the mean likeness of moments that are so many beats apart."""
    steps = np.outer(60 / _TEMPOS, beats) * FRAME_RATE * _LAG_STEPS
    inside = steps < len(likeness) - 1
    values = np.interp(steps, np.arange(len(likeness)), likeness)
    return (values * inside).sum(axis=1) / inside.sum(axis=1)


def _tempo(passages: list[Array], seconds: float) -> tuple[float, float]:
    """Beats a minute, or NaN if unsure; and the strength of the pulse."""
    registers = ([_onset_strength(bands[:, part]) for bands in passages] for part in _REGISTERS)
    likeness = np.mean([_autocorrelation(envelopes) for envelopes in registers], axis=0)
    on_beats, off_beats = _likeness_at(likeness, _BEATS), _likeness_at(likeness, _BEATS - 0.5)
    scores = on_beats + 2 * _likeness_at(likeness, _BARS) + 0.5 * np.maximum(off_beats, 0)
    scores *= np.exp(-0.5 * (np.log2(_TEMPOS / _USUAL_TEMPO) / _USUAL_OCTAVES) ** 2)
    best = int(np.argmax(scores))
    bpm, strength = float(_TEMPOS[best]), on_beats[best]
    pulse = float(np.clip(on_beats.max(), 0, 1))

    octaves = np.log2(_TEMPOS / bpm)
    rival = scores[np.abs(octaves - octaves.round()) > 0.06].max()
    chance = max(0.08, 0.6 / np.sqrt(seconds))
    if strength < chance or scores[best] < rival * _CLEAR_LEAD:
        return np.nan, pulse
    if off_beats[best] > 0.95 * strength > 0.4 and bpm * 2 <= _FASTEST:
        bpm *= 2  # nothing tells the beats from what lies between them
    elif _likeness_at(likeness, _BEATS[::2])[best] < 0.1 * strength and bpm / 2 >= _SLOWEST:
        bpm /= 2  # every other beat is empty
    return round(bpm, 1), pulse
