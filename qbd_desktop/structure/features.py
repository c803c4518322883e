"""Spectra to the two descriptions that moments are compared by: timbre and harmony."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from qbd_desktop import dsp
from qbd_desktop.structure.spectrogram import Floats, Framing, Shades

Aspect = Literal["timbre", "harmony"]

BANDS = 80
_TOP_HZ = 11_000
_NOTES = range(43, 103)  # five octaves of MIDI notes, from G2
_RANGE_DB = 70
_CEPSTRA = 20
_STEADY_DB = 1.0  # smaller changes are not heard as changes
_SILENCE = 1e-8


class Filters:
    """Mel bands and semitones, at the same frequencies whatever a file's rate."""

    def __init__(self, framing: Framing) -> None:
        rate, size = framing.rate, framing.size
        mels = dsp.mel_bank(rate, size, BANDS, 30, _TOP_HZ, htk=True, equal_area=False)
        weights = np.hstack([mels, dsp.semitone_bank(rate, size, _NOTES)])
        self._weights = weights[framing.frequencies <= _TOP_HZ]

    def __call__(self, power: Floats) -> Floats:
        """[columns, bands and then semitones], as power."""
        return power[:, : len(self._weights)] @ self._weights


@dataclass(frozen=True)
class Features:
    """A row for every `step` seconds of a track."""

    step: float
    duration: float
    levels: Floats  # mel bands, in decibels above a floor that follows the track's own level
    chroma: Floats  # the strength of the twelve pitch classes
    power: Floats

    @classmethod
    def of(cls, energies: Floats, step: float, duration: float) -> "Features":
        bands, pitches = energies[:, :BANDS], energies[:, BANDS:]
        levels = 10 * np.log10(1 + bands / _floor(bands, _RANGE_DB))
        notes = np.log1p(np.sqrt(pitches / _floor(pitches, 30)))
        return cls(step, duration, levels, dsp.chroma(notes, _NOTES), bands.sum(axis=1))

    def sounding(self) -> slice:
        """The rows between the silence at the start and the ring-out at the end."""
        threshold = max(float(np.percentile(self.power, 90)) / 1000, _SILENCE)
        loud = np.flatnonzero(self.power > threshold)
        return slice(int(loud[0]), int(loud[-1]) + 1) if len(loud) else slice(0, 0)

    def rows(self, start: float, end: float) -> slice:
        """At least one row."""
        first = min(max(0, int(start / self.step)), len(self.power) - 1)
        return slice(first, min(max(first + 1, int(np.ceil(end / self.step))), len(self.power)))


def spectral_shapes(levels: Floats) -> Floats:
    """How each spectrum departs from the average one. Changes of level and register dominate."""
    return dsp.unit(levels - levels.mean(axis=0), _STEADY_DB * np.sqrt(BANDS))


def timbres(levels: Floats) -> Floats:
    """Standardised MFCCs, in which finer differences of tone colour count as much."""
    values = dsp.cepstra(levels, _CEPSTRA)
    values = (values - values.mean(axis=0)) / values.std(axis=0).clip(2 * _STEADY_DB)
    return dsp.unit(values, 1.0)


def harmonies(chroma: Floats) -> Floats:
    """How each chord departs from the average one."""
    chords = dsp.unit(chroma - chroma.mean(axis=1, keepdims=True), 0.1)
    return dsp.unit(chords - chords.mean(axis=0), 0.1)


def _floor(power: Floats, down_db: float) -> float:
    return max(float(np.percentile(power.sum(axis=1), 90)) * 10 ** (-down_db / 10), 1e-12)


def pooled(values: Floats | Shades, group: int) -> Floats:
    """The mean of each run of `group` rows, and of what is left over."""
    starts = np.arange(0, len(values), group)
    sizes = np.diff(starts, append=len(values)).astype(np.float32)
    totals: Floats = np.add.reduceat(values, starts, dtype=np.float32)
    totals /= sizes[:, None]
    return totals
