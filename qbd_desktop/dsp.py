"""The STFT, mel bank, cepstrum and chroma. Arrays have a row for each frame.

These agree with librosa, which is slow to load and would add 130 MB to an installation.
"""

import math
from functools import cache
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Array = NDArray[np.float32]

_SAMPLES_AT_ONCE = 65_536


def stft_power(
    samples: Array, size: int, hop: int, centred: bool = True, bins: int | None = None
) -> Array:
    """[frames, bins], or only the lowest `bins`. Frame `n` is centred on sample `n * hop`, or
    else starts there."""
    edge = np.zeros(size // 2 * centred, samples.dtype)
    frames = sliding_window_view(np.concatenate([edge, samples, edge]), size)[::hop]
    # A few frames at a time, so that what lies between the steps stays in the processor's cache.
    count = max(1, _SAMPLES_AT_ONCE // size)
    power = np.empty((len(frames), bins or size // 2 + 1), np.result_type(samples, np.float32))
    for first in range(0, len(frames), count):
        # Any `norm` but the default keeps numpy's transform in single precision, which is faster.
        spectrum = np.fft.rfft(frames[first : first + count] * _window(size), norm="forward")
        np.abs(spectrum[:, :bins], out=power[first : first + count])
    return np.square(power, out=power)


@cache
def _window(size: int) -> Array:
    """Unlike Hamming's, the Hann window's leakage dies away, so an encoder's cut-off can be seen.
    It is scaled to undo the transform's `norm`."""
    return np.hanning(size + 1)[:-1].astype(np.float32) * size


@cache
def mel_bank(
    rate: int,
    size: int,
    bands: int,
    low: float,
    high: float,
    htk: bool = False,
    equal_area: bool = True,
) -> Array:
    """[bins, bands] of triangles from `low` to `high` Hz, on HTK's scale or else Slaney's."""
    if htk:
        edges = np.geomspace(low + 700, high + 700, bands + 2) - 700
    else:  # linear up to 1 kHz, which is 15 mels
        step = np.log(6.4) / 27
        ends = (min(hz, 1000) * 0.015 + np.log(max(hz, 1000) / 1000) / step for hz in (low, high))
        mels = np.linspace(next(ends), next(ends), bands + 2)
        edges = np.where(mels < 15, mels / 0.015, 1000 * np.exp(step * (mels - 15)))
    hertz = np.fft.rfftfreq(size, 1 / rate)[:, None]
    rising = (hertz - edges[:-2]) / np.diff(edges)[:-1]
    falling = (edges[2:] - hertz) / np.diff(edges)[1:]
    heights = 2 / (edges[2:] - edges[:-2]) if equal_area else 1
    return (np.minimum(rising, falling).clip(0) * heights).astype(np.float32)


def cepstra(levels: Array, count: int) -> Array:
    """[frames, count]: the orthonormal cosine transform of [frames, bands]."""
    bands = levels.shape[1]
    phases = np.outer(np.arange(bands) + 0.5, np.arange(count)) * np.pi / bands
    basis = np.cos(phases) * np.sqrt(np.where(np.arange(count), 2, 1) / bands)
    return levels @ basis.astype(np.float32)


def pitch_of(hertz: NDArray[Any]) -> NDArray[np.float64]:
    """As MIDI notes, with fractions."""
    return 69 + 12 * np.log2(hertz / 440)


def semitone_bank(rate: int, size: int, notes: range) -> Array:
    """[bins, notes] of triangles that reach a semitone each way."""
    pitches = pitch_of(np.fft.rfftfreq(size, 1 / rate).clip(1e-3))
    return (1 - np.abs(pitches[:, None] - notes)).clip(0).astype(np.float32)


def chroma(strengths: NDArray[Any], notes: range) -> NDArray[Any]:
    """[frames, 12] from C, from [frames, notes] that cover whole octaves."""
    return np.roll(strengths.reshape(len(strengths), -1, 12).sum(axis=1), notes.start, axis=1)


def bels(power: NDArray[Any]) -> NDArray[Any]:
    """Without AVX-512, numpy's `log10` takes four times as long as its `log`."""
    return np.log(power) * math.log10(math.e)


def decibels(power: NDArray[np.floating] | float) -> NDArray[np.floating]:
    return 10 * bels(np.maximum(power, 1e-20))


def unit(vectors: Array, least: float = 1e-6) -> Array:
    """Of length 1 along the last axis. Those shorter than `least` are noise, and stay short."""
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(float(least))
