"""The notes that sound, and their mode and dissonance, from the peaks of long spectra."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.dsp import Array, chroma, pitch_of, stft_power
from qbd_desktop.hearing.excerpts import Excerpts
from qbd_desktop.hearing.spectra import RATE

Table = NDArray[np.float64]

NOTE_RANGE = range(24, 108)  # whole octaves from C, around the partials that are looked for
_FFT_SIZE = 4096
_HOP = 2048
_LOWEST_BIN, _HIGHEST_BIN = (hertz * _FFT_SIZE // RATE for hertz in (50, 2100))
_FLOOR_BINS = 31
# Nepers over the floor. Distorted guitars leave only faint partials, but so does noise.
FAINT, _CLEAR = 0.5, 1.2
_BLOCK_FRAMES = 4  # half a second, about the shortest chord
# How much each interval from a semitone to a tritone clashes.
_CLASH = (0.0, 1.0, 0.4, 0.05, 0.05, 0.0, 0.6)
# Temperley's shares of segments that hold each scale degree, in the Kostka-Payne corpus.
_MAJOR = (0.748, 0.060, 0.488, 0.082, 0.670, 0.460, 0.096, 0.715, 0.104, 0.366, 0.057, 0.400)
_MINOR = (0.712, 0.084, 0.474, 0.618, 0.049, 0.460, 0.105, 0.747, 0.404, 0.067, 0.133, 0.330)
_OVERTONE = 0.2  # every note also sounds a fifth higher


class Partials(NamedTuple):
    """The spectral peaks of some passages, with a value for each peak."""

    blocks: NDArray[np.intp]  # the half second that it is in, counted over all passages
    pitches: Table  # as MIDI notes
    heights: Array  # the square root of its magnitude
    rises: Array  # nepers over the bins around it
    ends: list[int]  # of each passage, in blocks

    def where(self, kept: NDArray[np.bool_]) -> "Partials":
        blocks, pitches, heights, rises, ends = self
        return Partials(blocks[kept], pitches[kept], heights[kept], rises[kept], ends)

    def notes(self, weights: Table | Array, *more: Array) -> tuple[list[Table], float]:
        """[blocks, NOTE_RANGE] sums of each kind of weight, and the tuning that was allowed for.

        The tuning is in semitones from 440 Hz, by the first weights.
        """
        turns = (2 * np.pi * (self.pitches - np.round(self.pitches))).astype(np.float32)
        tuning = np.arctan2(weights @ np.sin(turns), weights @ np.cos(turns)) / (2 * np.pi)
        notes = np.round(self.pitches - tuning)
        in_tune = np.cos((np.pi * (self.pitches - tuning - notes)).astype(np.float32)) ** 2
        cells = self.blocks * len(NOTE_RANGE) + notes.astype(np.intp) - NOTE_RANGE.start
        size = self.ends[-1] * len(NOTE_RANGE)
        sums = (np.bincount(cells, each * in_tune, size) for each in (weights, *more))
        return [each.astype(float).reshape(-1, len(NOTE_RANGE)) for each in sums], float(tuning)


def long_spectra(samples: Array) -> Array:
    """[frames, bins] of power."""
    return stft_power(samples, _FFT_SIZE, _HOP, bins=_HIGHEST_BIN + _FLOOR_BINS // 2)


def spectra_of(passages: list[Array]) -> list[Array]:
    return [long_spectra(samples) for samples in passages]


def find_partials(powers: list[Array]) -> Partials:
    low, high = _LOWEST_BIN, _HIGHEST_BIN
    level = 0.5 * np.log(np.concatenate(powers) + 1e-3)
    sums = np.pad(level, ((0, 0), (_FLOOR_BINS // 2 + 1, 0)), "reflect").cumsum(axis=1)
    floor = (sums[:, _FLOOR_BINS:] - sums[:, :-_FLOOR_BINS])[:, low:] / _FLOOR_BINS
    left, middle, right = (level[:, low + step : high + step] for step in (-1, 0, 1))
    found = np.flatnonzero((middle > left) & (middle >= right) & (middle > floor + FAINT))
    frames, bins = np.divmod(found, high - low)
    left, middle, right = (level.take(frames * level.shape[1] + low + bins + s) for s in (-1, 0, 1))
    hertz = (low + bins + 0.5 * (right - left) / (2 * middle - left - right)) * RATE / _FFT_SIZE
    opens_block = [np.arange(len(power)) % _BLOCK_FRAMES == 0 for power in powers]
    return Partials(
        (np.concatenate(opens_block).cumsum() - 1)[frames],
        pitch_of(hertz),
        np.exp(0.5 * middle),
        middle - floor.take(found),
        np.cumsum([each.sum() for each in opens_block]).tolist(),
    )


def chords_of(partials: Partials) -> Table:
    """[blocks, 12] of nearly unit length. Those with little pitch in them stay short."""
    clear = partials.where(partials.rises > _CLEAR)
    weights = clear.heights * (1 - np.exp(0.5 * (_CLEAR - clear.rises)))
    # Low partials are more often notes, and high ones overtones.
    (notes,), _ = clear.notes(weights * np.exp2((60 - clear.pitches) / 36))
    sums = chroma(notes, NOTE_RANGE)
    return sums / np.hypot(np.linalg.norm(sums, axis=1, keepdims=True), 8.0)


def harmony_of(sound: Excerpts) -> tuple[Partials, Table, dict[str, float]]:
    """The partials, their chords and the measures of both, for `Excerpts.shared`."""
    partials = find_partials(sound.shared(spectra_of, sound.samples))
    chords = chords_of(partials)
    return partials, chords, measure_harmony(partials, chords)


def measure_harmony(partials: Partials, chords: Table) -> dict[str, float]:
    changes = np.concatenate([_changes(each) for each in np.split(chords, partials.ends[:-1])])
    fits = _fits(chords)
    return {
        "major": float(np.tanh(4 * (fits[:12].max() - fits[12:].max()))),
        "tonality": float(max(0, fits.max())),
        "dissonance": _dissonance(chords),
        "harmonic_change": float(changes.mean()) if len(changes) else 0.0,
    }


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


def _fits(blocks: Table) -> Table:
    """How well each key's profile fits."""
    profiles = np.array([np.roll(mode, tonic) for mode in (_MAJOR, _MINOR) for tonic in range(12)])
    profiles += _OVERTONE * np.roll(profiles, 7, axis=1)
    profiles -= profiles.mean(axis=1, keepdims=True)
    profiles /= np.linalg.norm(profiles, axis=1, keepdims=True)
    heard = blocks.mean(axis=0)
    heard -= heard.mean()
    return profiles @ heard / np.hypot(np.linalg.norm(heard), 0.08)
