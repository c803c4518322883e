"""Short-time spectra, mel bands and cepstra of mono samples at RATE.

These agree with librosa, which is too slow to import in every worker process.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float32]

RATE = 16_000
FFT_SIZE = 512
HOP = 256
FRAME_RATE = RATE / HOP
MEL_BANDS = 96
MFCC_COUNT = 20


def power_frames(samples: Array, size: int = FFT_SIZE, hop: int = HOP) -> Array:
    """[frames, bins] of power, with frame `n` centred on sample `n * hop`."""
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(samples, size // 2), size)[::hop]
    window = np.hanning(size + 1)[:-1].astype(np.float32)
    # Any `norm` but the default keeps numpy's transform in single precision, which is faster.
    spectrum = np.fft.rfft(frames * (window * size), norm="forward")
    return np.square(spectrum.real) + np.square(spectrum.imag)


def mel_power(power: Array) -> Array:
    return power @ _mel_filters()


def log_mel(mel: Array) -> Array:
    """Mel power on the scale that the networks were trained on."""
    return np.log10(1 + 10_000 * mel)


def cepstra(log_bands: Array, count: int = MFCC_COUNT) -> Array:
    """[frames, count] of MFCCs in decibels, from `log_mel` frames."""
    phases = np.outer(np.arange(MEL_BANDS) + 0.5, np.arange(count)) * np.pi / MEL_BANDS
    basis = np.cos(phases) * np.sqrt(np.where(np.arange(count), 2, 1) / MEL_BANDS)
    return log_bands @ (10 * basis).astype(np.float32)


def mel_frames(samples: Array) -> Array:
    """[frames, MEL_BANDS] of `log_mel` values, FRAME_RATE a second."""
    return log_mel(mel_power(power_frames(samples)))


def mfcc_frames(samples: Array, count: int = MFCC_COUNT) -> Array:
    return cepstra(mel_frames(samples), count)


def decibels(power: NDArray[np.floating] | float) -> NDArray[np.floating]:
    return 10 * np.log10(np.maximum(power, 1e-20))


@cache
def _mel_filters() -> Array:
    """[bins, bands] of equal-area triangles on Slaney's scale, which is linear up to 1 kHz."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2000) / step, MEL_BANDS + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15)))
    hertz = np.fft.rfftfreq(FFT_SIZE, 1 / RATE)[:, None]
    rising = (hertz - edges[:-2]) / np.diff(edges)[:-1]
    falling = (edges[2:] - hertz) / np.diff(edges)[1:]
    triangles = np.maximum(0, np.minimum(rising, falling))
    return (triangles * 2 / (edges[2:] - edges[:-2])).astype(np.float32)
