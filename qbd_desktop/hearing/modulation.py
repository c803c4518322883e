"""Bags of vectors that say how the cepstrum moves. Only evaluation asks for them.

Each feature set takes `mfcc_frames` of one unbroken passage, and gives one vector a row.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from qbd_desktop.dsp import Array, cepstra
from qbd_desktop.hearing.spectra import FRAME_RATE, mel_frames

COEFFICIENTS = 13
DYNAMIC_SECONDS = 0.75
# The pace of beats, of syllables and notes, and of roughness.
DYNAMIC_BANDS = ((1.0, 2.0), (2.0, 15.0), (15.0, FRAME_RATE / 2))
PENNY_VALUES = 64
PENNY_POOLING = 3  # frames in one value, which makes about 21 values a second
_PENNY_EDGES = (1, 2, 4, 8, 16, 33)
_SLOPE = np.arange(-2, 3, dtype=np.float32) / 10  # of the line that best fits five frames


def mfcc_frames(samples: Array) -> Array:
    """[frames, COEFFICIENTS] of mono samples at RATE, from the mel bands that the ear hears."""
    return cepstra(10 * mel_frames(samples), COEFFICIENTS)


def dynamic_mfccs(mfccs: Array) -> Array:
    """For each 0.75 s: every coefficient's mean, then its log modulation energy band by band."""
    size = round(DYNAMIC_SECONDS * FRAME_RATE)
    edges = np.searchsorted(np.fft.rfftfreq(size, 1 / FRAME_RATE), DYNAMIC_BANDS, "right")
    means, magnitudes = _modulation(mfccs, size)
    bands = (np.square(magnitudes[:, :, low:high]).sum(axis=2) for low, high in edges)
    return np.hstack([means, *map(np.log1p, bands)])


def penny(mfccs: Array) -> Array:
    """Modulation cepstra. For each 3 s: every coefficient's mean, then the log magnitude of its
    modulation in five octave bands, from a third of a hertz to ten."""
    whole = _at_least(mfccs, PENNY_POOLING)
    whole = whole[: len(whole) // PENNY_POOLING * PENNY_POOLING]
    slow = whole.reshape(-1, PENNY_POOLING, whole.shape[1]).mean(axis=1)
    means, magnitudes = _modulation(slow, PENNY_VALUES)
    bands = (magnitudes[:, :, low:high].mean(axis=2) for low, high in pairwise(_PENNY_EDGES))
    return np.hstack([means, *map(np.log1p, bands)])


def mfccs_with_differences(mfccs: Array) -> Array:
    """For each frame: the coefficients, their slopes, and the slopes of those."""
    first = _slopes(mfccs)
    return np.hstack([mfccs, first, _slopes(first)])


FEATURE_SETS: dict[str, Callable[[Array], Array]] = {
    "dynamic MFCCs": dynamic_mfccs,
    "MFCCs with differences": mfccs_with_differences,
    "Penny": penny,
}


def _modulation(frames: Array, size: int) -> tuple[Array, Array]:
    """Of half-overlapping windows: [windows, coefficients] and the same by modulation bins."""
    windows = sliding_window_view(_at_least(frames, size), size, axis=0)[:: size // 2]
    means = windows.mean(axis=2)
    spectrum = np.fft.rfft((windows - means[:, :, None]) * np.hanning(size), norm="ortho")
    return means, np.abs(spectrum).astype(np.float32)


def _slopes(frames: Array) -> Array:
    padded = np.pad(frames, ((2, 2), (0, 0)), mode="edge")
    return (sliding_window_view(padded, len(_SLOPE), axis=0) @ _SLOPE).astype(np.float32)


def _at_least(frames: Array, count: int) -> Array:
    """A sound that is too short for one window is repeated."""
    return np.pad(frames, ((0, max(0, count - len(frames))), (0, 0)), mode="wrap")
