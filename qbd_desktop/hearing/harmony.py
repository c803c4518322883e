"""Key, mode and dissonance, from the peaks of long spectra."""

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.dsp import Array, chroma, pitch_of, stft_power
from qbd_desktop.hearing.analysers import Result
from qbd_desktop.hearing.excerpts import Excerpts
from qbd_desktop.hearing.spectra import RATE
from qbd_desktop.models.catalogue import Models

Table = NDArray[np.float64]

_FFT_SIZE = 4096
_HOP = 2048
_LOWEST_HERTZ, _HIGHEST_HERTZ = 50, 2100
_NOTES = range(28, 100)  # whole octaves around those
_FLOOR_BINS = 31
_BLOCK_FRAMES = 4  # half a second, about the shortest chord
# How much each interval from a semitone to a tritone clashes.
_CLASH = (0.0, 1.0, 0.4, 0.05, 0.05, 0.0, 0.6)
# Temperley's shares of segments that hold each scale degree, in the Kostka-Payne corpus.
_MAJOR = (0.748, 0.060, 0.488, 0.082, 0.670, 0.460, 0.096, 0.715, 0.104, 0.366, 0.057, 0.400)
_MINOR = (0.712, 0.084, 0.474, 0.618, 0.049, 0.460, 0.105, 0.747, 0.404, 0.067, 0.133, 0.330)
_OVERTONE = 0.2  # every note also sounds a fifth higher
_SURE_FIT, _SURE_LEAD = 0.65, 0.03


def key(sound: Excerpts, models: Models) -> Result:
    return Result(sound.shared(measure_harmony, sound.samples))


def measure_harmony(passages: list[Array]) -> dict[str, float]:
    chromas = _chromas(passages)
    blocks = [_blocks(each) for each in chromas]
    every = np.concatenate(blocks)
    changes = np.concatenate([_changes(each) for each in blocks])
    return {
        **_key(every),
        "dissonance": _dissonance(every),
        "harmonic_change": float(changes.mean()) if len(changes) else 0.0,
    }


def _peaks(samples: Array) -> tuple[NDArray[np.intp], Table, Table]:
    """The frame, pitch (as a MIDI note) and weight of each partial that stands out of noise."""
    half = _FLOOR_BINS // 2
    low, high = (hertz * _FFT_SIZE // RATE for hertz in (_LOWEST_HERTZ, _HIGHEST_HERTZ))
    level = 0.5 * np.log(stft_power(samples, _FFT_SIZE, _HOP)[:, : high + half] + 1e-3)
    sums = np.pad(level, ((0, 0), (half + 1, 0)), "reflect").cumsum(axis=1)
    floor = (sums[:, _FLOOR_BINS:] - sums[:, :-_FLOOR_BINS])[:, low:] / _FLOOR_BINS
    left, middle, right = (level[:, low + step : high + step] for step in (-1, 0, 1))
    found = (middle > left) & (middle >= right) & (middle > floor + 1.2)
    frames, bins = np.nonzero(found)
    left, middle, right = left[found], middle[found], right[found]
    hertz = (low + bins + 0.5 * (right - left) / (2 * middle - left - right)) * RATE / _FFT_SIZE
    weights = np.exp(0.5 * middle) - np.exp(0.5 * (floor[found] + 1.2))
    # Low partials are more often notes, and high ones overtones.
    return frames, pitch_of(hertz), weights * np.cbrt(262 / hertz)


def _chromas(passages: list[Array]) -> list[Table]:
    """[frames, 12] for each passage, after allowing for the recording's tuning."""
    peaks = [_peaks(samples) for samples in passages]
    drift = sum((weights * np.exp(2j * np.pi * pitches)).sum() for _, pitches, weights in peaks)
    tuning = np.angle(drift) / (2 * np.pi)
    chromas: list[Table] = []
    for samples, (frames, pitches, weights) in zip(passages, peaks, strict=True):
        notes = np.round(pitches - tuning)
        in_tune = np.cos(np.pi * (pitches - tuning - notes)) ** 2
        cells = frames * len(_NOTES) + notes.astype(np.intp) - _NOTES.start
        strengths = np.bincount(cells, weights * in_tune, (len(samples) // _HOP + 1) * len(_NOTES))
        chromas.append(chroma(strengths.astype(float).reshape(-1, len(_NOTES)), _NOTES))
    return chromas


def _blocks(frames: Table) -> Table:
    """Half-second sums of nearly unit length. Those with little pitch in them stay short."""
    sums = np.add.reduceat(frames, np.arange(0, len(frames), _BLOCK_FRAMES))
    return sums / np.hypot(np.linalg.norm(sums, axis=1, keepdims=True), 8.0)


def _changes(blocks: Table) -> Table:
    """One less the cosine between blocks a second apart."""
    return 0.5 * np.square(blocks[2:] - blocks[:-2]).sum(axis=1)


def _dissonance(blocks: Table) -> float:
    steps = np.abs(np.subtract.outer(np.arange(12), np.arange(12)))
    clash = np.array(_CLASH)[np.minimum(steps, 12 - steps)]
    power = blocks**2
    # Twelve equally loud notes clash by 0.3, which stands for 1.
    share = ((power @ clash) * power).sum() / (np.square(power.sum(axis=1)).sum() + 1e-9)
    return float(min(1.0, share / clash.mean()))


def _key(blocks: Table) -> dict[str, float]:
    profiles = np.array([np.roll(mode, tonic) for mode in (_MAJOR, _MINOR) for tonic in range(12)])
    profiles += _OVERTONE * np.roll(profiles, 7, axis=1)
    profiles -= profiles.mean(axis=1, keepdims=True)
    profiles /= np.linalg.norm(profiles, axis=1, keepdims=True)
    heard = blocks.mean(axis=0)
    heard -= heard.mean()
    fits = profiles @ heard / np.hypot(np.linalg.norm(heard), 0.08)
    second, best = np.argsort(fits)[-2:]
    is_sure = fits[best] > _SURE_FIT and fits[best] - fits[second] > _SURE_LEAD
    return {
        "key": int(best) if is_sure and len(blocks) >= 4 else np.nan,
        "major": float(np.tanh(4 * (fits[:12].max() - fits[12:].max()))),
        "tonality": float(max(0, fits[best])),
    }
