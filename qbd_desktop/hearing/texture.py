"""The general measures of a sound: its spectrum's shape, its level, and how it moves."""

import numpy as np

from qbd_desktop.dsp import Array, cepstra, decibels
from qbd_desktop.hearing.analysers import Result
from qbd_desktop.hearing.excerpts import Excerpts
from qbd_desktop.hearing.harmony import harmony_of
from qbd_desktop.hearing.rhythm import measure_rhythm, rhythm_of
from qbd_desktop.hearing.spectra import FFT_SIZE, RATE
from qbd_desktop.models.registry import Models

_HERTZ = np.fft.rfftfreq(FFT_SIZE, 1 / RATE).astype(np.float32)
_MFCCS = 20
_BASS_HERTZ = 150
_FLAT_BAND = slice(2, 224)  # 60 Hz to 7 kHz: resampling shapes what is above
_MOMENT_FRAMES = 25  # 0.4 s
# ITU-R BS.1770 weights power by a high-pass and a shelf, and leaves out the quiet moments.
_K_HERTZ = (0, 20, 30, 50, 100, 200, 500, 1000, 1500, 2000, 3000, 5000)
_K_DECIBELS = (-60, -14, -9, -4.6, -1.8, -1, -0.6, 0, 1.3, 2.4, 3.1, 3.3)
_K_WEIGHTS = (10 ** (np.interp(_HERTZ, _K_HERTZ, _K_DECIBELS) / 10)).astype(np.float32)
_GATE = 0.1
_DEEPEST = 1e-6  # anything 60 dB under the track's level is as good as silent


def texture(sound: Excerpts, models: Models) -> Result:
    *_, harmony = sound.shared(harmony_of, sound)
    measures = {
        "loudness": sound.loudness,
        **measure_texture(np.concatenate(sound.patches(sound.powers))),
        **measure_rhythm(sound.shared(rhythm_of, sound.bands)),
        **harmony,
    }
    measures["lufs_offset"] += float(decibels(sound.stereo_gain))
    mfccs = 10 * cepstra(np.concatenate(sound.patches(sound.bands)), _MFCCS)
    return Result(measures, vector=np.concatenate([mfccs.mean(axis=0), mfccs.std(axis=0)]))


def measure_texture(power: Array) -> dict[str, float]:
    """From [frames, bins] of power."""
    totals = power @ np.ones_like(_HERTZ)  # several times as fast as `sum`
    floor = totals.mean() * _DEEPEST
    soft, loud = np.percentile(decibels(_moments(totals) + floor), [10, 95])
    weighted = _moments(power @ _K_WEIGHTS)
    gated = weighted[weighted >= _GATE * weighted.mean()].mean()

    # Every other frame is plenty for an average.
    sounding = power[np.flatnonzero(totals > floor * 100)[::2]]
    magnitude = np.sqrt(sounding)
    centroids = magnitude @ _HERTZ / magnitude.sum(axis=1)
    band = sounding[:, _FLAT_BAND] + floor / FFT_SIZE
    flatness = decibels(band).mean(axis=1) - decibels(band.mean(axis=1))
    below = np.cumsum(np.ones_like(totals) @ power, dtype=np.float64)
    below /= below[-1]
    upper_edges = _HERTZ + _HERTZ[1] / 2
    return {
        "lufs_offset": float(decibels(gated / totals.mean())),
        "dynamics": float(loud - soft),
        "brightness": float(np.log2(max(centroids.mean(), 1))),
        "bass": float(decibels(np.interp(_BASS_HERTZ, upper_edges, below) + 1e-4)),
        "noisiness": float(flatness.mean()),
        "bandwidth": float(np.log2(np.interp(0.99, below, upper_edges))),
    }


def _moments(powers: Array) -> Array:
    whole = len(powers) // _MOMENT_FRAMES * _MOMENT_FRAMES
    return powers[:whole].reshape(-1, _MOMENT_FRAMES).mean(axis=1)
