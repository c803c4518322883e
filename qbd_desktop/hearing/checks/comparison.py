"""Whether two tracks are the same audio, moment by moment, after lining them up."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import fft
from scipy.ndimage import uniform_filter1d

from qbd_desktop.dsp import Array, decibels, mel_bank, stft_power
from qbd_desktop.hearing.checks.likeness import MOST_SHIFT, OTHER, SHORTEST_EDIT, Likeness

RATE = 6400  # the worst encodings still keep what lies under half of this
_FFT, _HOP, _BANDS = 512, 100, 24
_FPS = RATE // _HOP
_STRETCH, _MOMENT = 3 * _FPS, _FPS // 4

_IN_STEP = 0.7  # the correlation of two stretches' rises and falls
_CODING_ERROR = 1.4  # dB, as the median over a track
_CHANGED = 3.5  # dB over that median, for a moment
_MOST_CHANGED = 0.1
_LEAST_SHARED = 0.85
_QUIET = 1e-3  # of a track's mean power


def band_powers(blocks: Iterable[Array]) -> Array:
    """[frames, bands], from blocks of mono samples at RATE."""
    bank, parts = mel_bank(RATE, _FFT, _BANDS, 100, 2900, equal_area=False), []
    held = np.zeros(_FFT // 2, np.float32)
    for block in blocks:
        if len(held := np.concatenate([held, block])) >= _FFT:
            parts.append(stft_power(held, _FFT, _HOP, centred=False) @ bank)
            held = held[len(parts[-1]) * _HOP :]
    return np.concatenate([np.zeros((0, _BANDS), np.float32), *parts])


def occurs_in(sample: Array, passage: Array) -> bool:
    """Whether any stretch of the sample does. Silence cannot rule it out."""
    if min(len(sample), len(passage)) < _STRETCH or sample.mean() < 1e-5:
        return True
    finder, detail = _Finder(_detail(passage)), _detail(sample)
    stretches = np.array_split(detail, len(detail) // _STRETCH)
    return any(finder.find(stretch)[1] > _IN_STEP - 0.1 for stretch in stretches)


def compare(first: Array, second: Array) -> Likeness:
    """From band powers. Neither silence at the ends nor volume nor tone counts."""
    (own, own_start), (other, other_start) = _sounding(first), _sounding(second)
    if len(own) > len(other):
        verdict, offset, at = compare(second, first)
        return Likeness(verdict, -offset, None if at is None else at + offset)
    if len(own) < max(_MOMENT, SHORTEST_EDIT * len(other)):
        return OTHER
    details, lead = (_detail(own), _detail(other)), other_start - own_start
    shift = _Finder(details[1]).find(details[0], MOST_SHIFT)[0]
    places: Any = np.arange(len(own)) + shift
    shared = (places >= 0) & (places < len(other))
    alone = np.concatenate([own[~shared], np.delete(other, places[shared], axis=0)])
    # Silence is trimmed a little differently from each, but neither may have a sound of its own.
    is_whole = (alone.sum(axis=1) > _QUIET * 10).sum() <= min(0.6 * _FPS, 0.02 * len(own) + 2)
    if is_whole and _correlation(details[0][shared], details[1][places[shared]]) > _IN_STEP:
        changed = _changed(own[shared], other[places[shared]])
        if changed is not None:
            at = (own_start + int(changed.argmax())) / _FPS if changed.any() else None
            return Likeness("copy" if at is None else "changed", (lead + shift) / _FPS, at)
    if len(own) < 3 * _STRETCH or (places := _follow(*details, shift)) is None:
        return OTHER
    shared = places >= 0
    # Two excerpts of one piece can overlap, but then each has music that the other lacks.
    is_within = (shared[0] and shared[-1]) or len(other) - len(own) > (~shared).sum()
    if not is_within or _changed(own[shared], other[places[shared]]) is None:
        return OTHER
    shift = int(places[shared][0] - shared.argmax())
    parting = np.append(places != np.arange(len(own)) + shift, True).argmax()
    return Likeness("shorter", (lead + shift) / _FPS, (own_start + int(parting)) / _FPS)


def _sounding(powers: Array) -> tuple[Array, int]:
    """Without the quiet at either end, at a mean power of 1, and the first frame that is kept."""
    totals = powers.sum(axis=1)
    if not len(loud := np.flatnonzero(totals > totals.sum() / max(len(totals), 1) * _QUIET)):
        return powers[:0], 0
    kept = slice(loud[0], loud[-1] + 1)
    return powers[kept] / totals[kept].mean(), int(loud[0])


def _levels(powers: Array) -> Array:
    """In dB, down to where an encoder may put its noise."""
    totals = powers.sum(axis=1, keepdims=True)
    floor = uniform_filter1d(totals, 5, axis=0) * 2e-3 + totals.mean() * 2e-4
    return decibels(powers + floor).astype(np.float32)


def _detail(powers: Array) -> Array:
    levels = _levels(powers)
    return levels - uniform_filter1d(levels, _FPS // 2, axis=0)


def _correlation(own: Array, other: Array) -> float:
    return float(np.vdot(own, other) / (np.linalg.norm(own) * np.linalg.norm(other) + 1e-9))


def _changed(own: Array, other: Array) -> Array | None:
    """The frames that differ by more than coding does. None if too many do."""
    tone = np.median((_levels(own) - _levels(other))[::4], axis=0)
    errors = np.abs(_levels(own) - _levels(other * 10 ** (tone / 10))).mean(axis=1)
    errors = uniform_filter1d(errors, _MOMENT)
    usual = np.median(errors)
    if usual > _CODING_ERROR:
        return None
    changed = errors > usual + _CHANGED
    changed[:_MOMENT] = changed[-_MOMENT:] = False
    return changed if changed.mean() <= _MOST_CHANGED else None


def _follow(own: Array, other: Array, shift: int) -> NDArray[np.intp] | None:
    """For each frame of an edit, its frame in the whole, or -1. None if it is no edit."""
    finder, places, lost = _Finder(other), np.full(len(own), -1), 0
    cuts_left = 3 + len(own) // (30 * _FPS)  # another tempo would need one at every stretch
    for frames in np.array_split(np.arange(len(own)), len(own) // _STRETCH):
        expected = (frames + shift).clip(0, len(other) - 1)
        if _correlation(own[frames], other[expected]) < _IN_STEP:
            start, fit = finder.find(own[frames])
            if fit < _IN_STEP:
                if (lost := lost + len(frames)) > (1 - _LEAST_SHARED) * len(own):
                    return None
                continue
            if (cuts_left := cuts_left - 1) < 0:
                return None
            shift = start - frames[0]
        places[frames] = (frames + shift).clip(0, len(other) - 1)
    return places


class _Finder:
    """Finds where a stretch of detail fits best in a longer one."""

    def __init__(self, whole: Array) -> None:
        self._whole, self._margin = whole, round(MOST_SHIFT * _FPS)
        self._size = fft.next_fast_len(len(whole) + 2 * self._margin, real=True)
        self._spectrum = fft.rfft(whole, self._size, axis=0)
        self._energy = np.append(0, np.square(whole).sum(axis=1).cumsum(dtype=np.float64))

    def find(self, part: Array, within: float | None = None) -> tuple[int, float]:
        """Its first frame there, `within` some seconds of the start, and the correlation."""
        products = (self._spectrum * fft.rfft(part, self._size, axis=0).conj()).sum(axis=1)
        starts = np.arange(max(len(self._whole) - len(part), 0) + 1)
        if within:
            reach = min(round(within * _FPS), len(part) // 2)
            starts = np.arange(-reach, reach + 1)
        first, last = (np.clip(starts + step, 0, len(self._whole)) for step in (0, len(part)))
        norms = np.sqrt(self._energy[last] - self._energy[first] + 1) * np.linalg.norm(part)
        fits = fft.irfft(products, self._size)[starts] / (norms + 1e-9)
        return int(starts[fits.argmax()]), float(fits.max())
