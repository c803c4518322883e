"""Whether two tracks are the same audio, moment by moment, after lining them up.

They are read a block at a time, so memory does not grow with their length.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
from scipy import fft
from scipy.ndimage import uniform_filter1d

from qbd_desktop.dsp import Array, decibels, mel_bank, stft_power
from qbd_desktop.hearing.checks.likeness import MOST_SHIFT, OTHER, SHORTEST_EDIT, Likeness
from qbd_desktop.hearing.checks.spool import Spool

RATE = 6400  # the worst encodings still keep what lies under half of this
_FFT, _HOP, _BANDS = 512, 100, 24
_FPS = RATE // _HOP
_BLOCK, _STRETCH, _MOMENT = 360 * _FPS, 3 * _FPS, _FPS // 4
_MARGIN = round(MOST_SHIFT * _FPS)

_IN_STEP = 0.7  # the correlation of two stretches' rises and falls
_CODING_ERROR = 1.4  # dB, as the median over a block
_CHANGED = 3.5  # dB over that median, for a moment
_MOST_CHANGED = 0.1
_MOST_LOST, _MOST_LOST_FRAMES = 0.15, 300 * _FPS  # of an edit: what the whole lacks
_QUIET = 1e-3  # of a track's mean power


class Bands:
    """A track's band powers at a mean of 1, without the quiet at either end."""

    def __init__(self, blocks: Iterable[Array]) -> None:
        """From blocks of mono samples at RATE."""
        whole = Spool(_band_powers(blocks), _BANDS)
        total = sum(float(block.sum()) for block in whole.blocks(_BLOCK))
        self.start = stop = 0
        for number, block in enumerate(whole.blocks(_BLOCK)):
            loud = np.flatnonzero(block.sum(axis=1) > total / len(whole) * _QUIET) + number * _BLOCK
            if len(loud):
                self.start, stop = self.start if stop else int(loud[0]), int(loud[-1]) + 1
        self.power = total / max(stop - self.start, 1)
        self.powers = Spool(
            (b / self.power for b in whole.blocks(_BLOCK, self.start, stop)), _BANDS
        )
        self.details = Spool(map(_detail, self.powers.blocks(_BLOCK)), _BANDS)

    def __len__(self) -> int:
        return len(self.powers)


class _Run(NamedTuple):
    """Frames of the shorter track that lie `shift` later in the longer."""

    start: int
    stop: int
    shift: int


def occurs_in(sample: Bands, passage: Bands) -> bool:
    """Whether any stretch of the sample does. Silence cannot rule it out."""
    if min(len(sample), len(passage)) < _STRETCH or sample.power < 2e-4:
        return True
    stretches = np.array_split(sample.details[:], len(sample) // _STRETCH)
    return any(_find(each, passage.details)[1] > _IN_STEP - 0.1 for each in stretches)


def compare(own: Bands, other: Bands) -> Likeness:
    """Neither silence at the ends nor volume nor tone counts."""
    if len(own) > len(other):
        turned = compare(other, own)
        at = None if turned.at is None else turned.at + turned.offset
        return Likeness(turned.verdict, -turned.offset, at)
    if len(own) < max(_MOMENT, SHORTEST_EDIT * len(other)):
        return OTHER
    lead, opening = other.start - own.start, own.details[: _BLOCK - _MARGIN]
    shift = _finder(other.details, 0).find(opening, _MARGIN)[0]
    run = _Run(max(0, -shift), min(len(own), len(other) - shift), shift)
    if _is_whole(own, other, run):
        offset = (lead + shift) / _FPS
        share, first = _changes(own, other, [run])
        if share <= _MOST_CHANGED:
            at = (own.start + first) / _FPS if share else None
            return Likeness("changed" if share else "copy", offset, at)
        if _changes(own, other, [run], any_dynamics=True)[0] <= _MOST_CHANGED:
            return Likeness("mix", offset)
    if len(own) < 3 * _STRETCH or not (runs := _follow(own.details, other.details, shift)):
        return OTHER
    # Two excerpts of one piece can overlap, but then each has music that the other lacks.
    lost = len(own) - sum(run.stop - run.start for run in runs)
    is_within = (runs[0].start, runs[-1].stop) == (0, len(own)) or len(other) - len(own) > lost
    if not is_within or _changes(own, other, runs)[0] > _MOST_CHANGED:
        return OTHER
    parting = 0 if runs[0].start else runs[0].stop
    return Likeness("shorter", (lead + runs[0].shift) / _FPS, (own.start + parting) / _FPS)


def _band_powers(blocks: Iterable[Array]) -> Iterator[Array]:
    bank = mel_bank(RATE, _FFT, _BANDS, 100, 2900, equal_area=False)
    held = np.zeros(_FFT // 2, np.float32)
    for block in blocks:
        if len(held := np.concatenate([held, block])) >= _FFT:
            yield (powers := stft_power(held, _FFT, _HOP, centred=False) @ bank)
            held = held[len(powers) * _HOP :]


def _levels(powers: Array) -> Array:
    """In dB, down to where an encoder may put its noise."""
    floor = uniform_filter1d(powers.sum(axis=1, keepdims=True), 5, axis=0) * 2e-3 + 2e-4
    return decibels(powers + floor).astype(np.float32)


def _detail(powers: Array) -> Array:
    levels = _levels(powers)
    return levels - uniform_filter1d(levels, _FPS // 2, axis=0)


def _side_by_side(own: Spool, other: Spool, *runs: _Run) -> Iterator[tuple[int, Array, Array]]:
    """Blocks of each that hold the same music, after their first frame in `own`."""
    for start, stop, shift in runs:
        start, stop = max(start, -shift), min(stop, len(other) - shift)
        edges = np.linspace(start, stop, max(0, -((start - stop) // _BLOCK)) + 1).astype(int)
        for first, last in pairwise(edges.tolist()):
            yield first, own[first:last], other[first + shift : last + shift]


def _correlation(own: Spool, other: Spool, run: _Run) -> float:
    sums = np.zeros(3)
    for _, ours, theirs in _side_by_side(own, other, run):
        sums += np.vdot(ours, theirs), np.vdot(ours, ours), np.vdot(theirs, theirs)
    return float(sums[0] / (np.sqrt(sums[1] * sums[2]) + 1e-9))


def _is_whole(own: Bands, other: Bands, run: _Run) -> bool:
    """Silence is trimmed a little differently from each, but neither may have its own sound."""
    alone = chain.from_iterable(
        each.powers.blocks(_BLOCK, *ends)
        for each, shift in ((own, 0), (other, run.shift))
        for ends in ((0, run.start + shift), (run.stop + shift, len(each)))
    )
    sounding = sum((block.sum(axis=1) > _QUIET * 10).sum() for block in alone)
    if sounding > min(0.6 * _FPS, 0.02 * len(own) + 2):
        return False
    return _correlation(own.details, other.details, run) > _IN_STEP


def _changes(
    own: Bands, other: Bands, runs: list[_Run], any_dynamics: bool = False
) -> tuple[float, int]:
    """The share of the frames that differ by more than coding does, and the first of them."""
    step = 4 * (1 + len(own) // _BLOCK)
    samples = [
        (_levels(ours) - _levels(theirs))[::step].copy()
        for _, ours, theirs in _side_by_side(own.powers, other.powers, *runs)
    ]
    tone = 10 ** (np.median(np.concatenate(samples), axis=0) / 10)
    count, total, first = 0, 0, len(own)
    for start, ours, theirs in _side_by_side(own.powers, other.powers, *runs):
        theirs = theirs * tone
        if any_dynamics:
            theirs *= ours.sum(axis=1, keepdims=True) / (theirs.sum(axis=1, keepdims=True) + 1e-9)
        errors = uniform_filter1d(np.abs(_levels(ours) - _levels(theirs)).mean(axis=1), _MOMENT)
        usual = np.median(errors)
        changed = start + np.flatnonzero((errors > usual + _CHANGED) | (usual > _CODING_ERROR))
        changed = changed[
            (changed >= runs[0].start + _MOMENT) & (changed < runs[-1].stop - _MOMENT)
        ]
        first = int(changed.min(initial=first))
        count += len(errors) if usual > _CODING_ERROR else len(changed)
        total += len(errors)
    return count / total, first


def _follow(own: Spool, other: Spool, shift: int) -> list[_Run]:
    """The parts of an edit that are in the whole. None of them, if it is no edit."""
    runs: list[_Run] = []
    lost, cuts_left = 0, 3 + len(own) // (30 * _FPS)  # another tempo would need one at each stretch
    edges = np.linspace(0, len(own), len(own) // _STRETCH + 1).astype(int)
    for start, stop in pairwise(edges.tolist()):
        if _correlation(own, other, _Run(start, stop, shift)) < _IN_STEP:
            place, fit = _find(own[start:stop], other)
            if fit < _IN_STEP:
                if (lost := lost + stop - start) > min(_MOST_LOST * len(own), _MOST_LOST_FRAMES):
                    return []
                continue
            if (cuts_left := cuts_left - 1) < 0:
                return []
            shift = place - start
        goes_on = runs and runs[-1][1:] == (start, shift)
        runs.append(_Run(runs.pop().start if goes_on else start, stop, shift))
    return runs


def _find(stretch: Array, whole: Spool) -> tuple[int, float]:
    """Its first frame where it fits best, and the correlation."""
    starts = range(0, max(len(whole) - 2 * _STRETCH, 1), _BLOCK - 2 * _STRETCH)
    found = ((start, *_finder(whole, start).find(stretch)) for start in starts)
    start, place, fit = max(found, key=lambda each: each[2])
    return start + place, fit


class _Finder:
    """Finds where some detail fits best in one block."""

    def __init__(self, whole: Array) -> None:
        self._length = len(whole)
        self._size = fft.next_fast_len(len(whole) + 2 * _MARGIN, real=True)
        self._spectrum = fft.rfft(whole, self._size, axis=0)
        self._energy = np.append(0, np.square(whole).sum(axis=1).cumsum(dtype=np.float64))

    def find(self, part: Array, within: int | None = None) -> tuple[int, float]:
        """Its first frame there, `within` some frames of the start, and the correlation."""
        products = (self._spectrum * fft.rfft(part, self._size, axis=0).conj()).sum(axis=1)
        starts = np.arange(max(self._length - len(part), 0) + 1)
        if within:
            reach = min(within, len(part) // 2)
            starts = np.arange(-reach, reach + 1)
        first, last = (np.clip(starts + step, 0, self._length) for step in (0, len(part)))
        norms = np.sqrt(self._energy[last] - self._energy[first] + 1) * np.linalg.norm(part)
        fits = fft.irfft(products, self._size)[starts] / (norms + 1e-9)
        return int(starts[fits.argmax()]), float(fits.max())


@lru_cache(maxsize=1)
def _finder(whole: Spool, start: int) -> _Finder:
    return _Finder(whole[start : start + _BLOCK])
