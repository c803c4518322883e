"""What a track's level over time says: where its sound lies, and how it starts and ends.

Powers are relative to the track's loudness, so 0 dB is its usual strength.
"""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.dsp import Array, decibels
from qbd_desktop.hearing import spectra
from qbd_desktop.hearing.excerpts import Clip
from qbd_desktop.hearing.shape import DEEPEST, STEPS
from qbd_desktop.probability import logistic, logit

Floats = NDArray[np.floating]

ENDING_SECONDS = 14.0  # of sound, which tell a fade from a last note
OPENING_SECONDS = 2.0
LONGEST_FADE = 45.0
_POOLED = 4  # of the ear's frames make one here
_FRAME = _POOLED * spectra.HOP
FRAME_SECONDS = _FRAME / spectra.RATE
_SILENT = -40.0
_FAINT, _LONGEST_RING = -24.0, 10.0  # a last chord is faint within so many seconds
_SOFT = -8.0  # a start or an ending at this level is as likely soft as strong
_DB_FOR_A_LOGIT = 2.0
_FALLS = np.arange(6, 31, 6)  # dB under the level that the ending falls from
_FAR_DOWN = 18, 36  # dB; by then a ringing chord has lost its tone
_NEW_NOTE = 1.4  # a band that rises by this factor has been struck again
_TONE_BANDS = 12
# The log odds of a fade, fitted to Debian's music with its own endings and with fades added.
_FADE_BIAS, _FOR_NEW_NOTES, _FOR_CHANGED_TONE = 8.4, 1.46, -2.4


class Envelope(NamedTuple):
    """The power of frames, in order of time. There are gaps where nothing was decoded."""

    times: Floats  # at which they begin
    powers: Floats

    @classmethod
    def of(cls, clips: Iterable[Clip], loudness: float) -> Self:
        times, powers, frames = [], [], []
        for clip in clips:
            whole = np.pad(clip.samples, (0, -len(clip.samples) % _FRAME), "edge")
            powers.append(whole.reshape(-1, _FRAME).var(axis=1) / 10 ** (loudness / 10))
            times.append(clip.start + np.arange(len(powers[-1])) * FRAME_SECONDS)
            frames.append(round(clip.start / FRAME_SECONDS) + np.arange(len(powers[-1])))
        _, kept = np.unique(np.concatenate(frames), return_index=True)  # clips may overlap
        return cls(np.concatenate(times)[kept], np.concatenate(powers)[kept])

    def between(self, start: float, end: float) -> Self:
        within = (self.times > start - FRAME_SECONDS / 2) & (self.times < end)
        return type(self)(self.times[within], self.powers[within])

    def sound(self) -> tuple[float, float] | None:
        """Where it starts and ends. A click after the music, as from a tool, is not its end."""
        heard = decibels(self.powers) > _SILENT
        if not heard.any():
            return None
        lasting = heard & (np.convolve(heard, np.ones(3))[: len(heard)] == 3)
        last = self.times[lasting if lasting.any() else heard][-1]
        return float(self.times[heard][0]), float(last) + FRAME_SECONDS

    def step_levels(self, duration: float, reach: float) -> tuple[int, ...]:
        """In dB under the loudest. A step with no frame within `reach` seconds is silent."""
        middles = (np.arange(STEPS) + 0.5) * (step := duration / STEPS)
        steps = (self.times / step).astype(int).clip(max=STEPS - 1)
        counts = np.bincount(steps, minlength=STEPS)
        known = counts >= min(counts.max() / 2, 1 / FRAME_SECONDS)  # a sliver may mislead
        means = np.bincount(steps, self.powers, STEPS)[known] / counts[known]
        levels = np.interp(middles, middles[known], decibels(means))
        is_gap = np.abs(middles[:, None] - middles[known]).min(axis=1) > reach
        depths = np.where(is_gap, DEEPEST, levels.max() - levels).clip(max=DEEPEST)
        return tuple(depths.round().astype(int).tolist())

    def cold_chance(self, start: float) -> float:
        """That it is at strength at once, and stays so."""
        parts = (self.between(start, start + seconds) for seconds in (1, OPENING_SECONDS))
        return _strong_chance(min(float(decibels(part.powers.mean())) for part in parts))

    def firm_chance(self, end: float) -> float:
        """That the last notes are at strength, or else stop short."""
        times, powers = self.between(end - ENDING_SECONDS, end)
        levels = decibels(_smoothed(powers, 0.5))
        last = times[levels >= min(_FAINT, levels.max())][-1]
        strength = levels[(times > last - _LONGEST_RING) & (times <= last)].max()
        ringing = end - times[levels >= strength - 10][-1]
        return max(_strong_chance(float(strength)), float(logistic(4 * (1 - ringing))))

    def fade_start(self, end: float) -> float:
        """That of the fader's curve which, taken away, leaves the steadiest music."""
        part = self.between(end - LONGEST_FADE, end)
        left = end + 0.1 - part.times[::_POOLED]
        levels = decibels(_smoothed(part.powers, 0.5))[::_POOLED].clip(_SILENT)
        lengths = np.arange(0.5, left[0] + 0.5, 0.25)[:, None]
        remaining = np.minimum(left / lengths, 1)
        curves = [power * 20 * np.log10(remaining) for power in (0.5, 0.75, 1, 1.5, 2)]
        curves += [depth * (remaining - 1) for depth in (20, 30, 40)]
        unfaded = levels - np.array(curves)
        # By its changes over 2, 4 and 8 s, so that a softer verse does not pass for the fade.
        changes = (np.abs(unfaded[..., lag:] - unfaded[..., :-lag]) for lag in (8, 16, 32))
        best = np.sum([change.sum(axis=2) for change in changes], axis=0).min(axis=0).argmin()
        return max(end - float(lengths[best, 0]), 0.0)


def fade_chance(ending: Array) -> float:
    """From the last ENDING_SECONDS of sound. In a fade, new notes come at every level on the way
    down, and the tone stays. A last chord may ring for as long, but it only grows duller."""
    mel = spectra.mel_power(spectra.power_frames(ending))
    bands = np.add.reduceat(mel, np.arange(0, len(mel), _POOLED))
    levels = decibels(_smoothed(bands.sum(axis=1), 0.3))
    fallen = levels.max() - np.maximum.accumulate(levels[::-1])[::-1]
    now = np.sqrt(bands)
    padded = np.pad(now, ((_POOLED, 0), (0, 0)), "edge")
    before = np.max([padded[first : first + len(now)] for first in range(_POOLED)], axis=0)
    new = (now - _NEW_NOTE * before).clip(0).sum(axis=1) / (now + 1e-12).clip(before).sum(axis=1)
    notes = np.log(np.histogram(fallen, _FALLS, weights=new)[0] + 0.0025).mean()
    is_full, is_falling = fallen <= _FALLS[0], (fallen > _FAR_DOWN[0]) & (fallen < _FAR_DOWN[1])
    if not is_falling.any():
        return 0.0
    change = np.log1p(np.std(_tone(now[is_falling]) - _tone(now[is_full])))
    return float(logistic(_FADE_BIAS + _FOR_NEW_NOTES * notes + _FOR_CHANGED_TONE * change))


def _tone(amplitudes: Floats) -> Floats:
    """The mean spectrum of frames in dB, whatever the level of each."""
    shares = amplitudes / (amplitudes.sum(axis=1, keepdims=True) + 1e-12)
    return 20 * np.log10(shares.mean(axis=0).reshape(_TONE_BANDS, -1).mean(axis=1) + 1e-5)


def opening_level(cold_chance: Floats) -> Floats:
    """The level of a track's first moments, on which that chance rests."""
    return _SOFT + _DB_FOR_A_LOGIT * logit(cold_chance)


def _strong_chance(level: float) -> float:
    return float(logistic((level - _SOFT) / _DB_FOR_A_LOGIT))


def _smoothed(powers: Floats, seconds: float) -> Floats:
    half = round(seconds / FRAME_SECONDS) // 2
    window = np.full(2 * half + 1, 1 / (2 * half + 1))
    return np.convolve(np.pad(powers, half, "edge"), window, "valid")
