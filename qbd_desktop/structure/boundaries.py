"""Where sections begin: peaks of novelty, chosen together so that lengths are plausible."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import as_strided

from qbd_desktop.structure.features import Features, harmonies, pooled, spectral_shapes, timbres
from qbd_desktop.structure.form import USUAL_DETAIL
from qbd_desktop.structure.spectrogram import Floats

_NEIGHBOUR_SHARE = 0.04
_FRAMES_A_SECTION = 80
_MOST_FRAMES = 1400
_BOUNDARY_COST = 0.35
_ODD_LENGTH_COST = 0.3
_LEAST_PEAK = 0.15
# Checkerboard novelty of music peaks well above this; that of noise or a drone stays far below.
_CLEAR_CHANGE = 0.7


def checkerboard(similarity: Floats, reach: int) -> Floats:
    """Foote's novelty: how alike the `reach` frames on each side are, and how unlike each other.

    Value i is for the boundary just before frame i.
    """
    offsets = np.arange(-reach, reach) + 0.5
    taper = np.sign(offsets) * np.exp(-2 * (offsets / reach) ** 2)
    taper = (2 * taper / np.abs(taper).sum()).astype(np.float32)
    padded = np.pad(similarity, reach, mode="reflect")
    down, across = padded.strides
    squares = as_strided(
        padded, (len(similarity), 2 * reach, 2 * reach), (down + across, down, across)
    )
    return squares @ taper @ taper


def along_diagonals(similarity: Floats, reach: int) -> Floats:
    """Compares short passages instead of single frames, so that repeats show as stripes."""
    rows, columns = similarity.shape
    padded = np.pad(similarity, reach)
    total = np.zeros_like(similarity)
    for shift in range(2 * reach + 1):
        total += padded[shift : shift + rows, shift : shift + columns]
    total /= 2 * reach + 1
    return total


def repetition(similarity: Floats, width: float) -> Floats:
    """Serrà's structure novelty: how much the set of lags at which the music recurs changes."""
    count = len(similarity)
    rank = count - max(2, int(_NEIGHBOUR_SHARE * count))
    nearest = np.partition(similarity, rank, axis=1)[:, rank].clip(0.05)
    recurs = (similarity >= nearest[:, None]) & (similarity >= nearest)
    frames = np.arange(count)
    lags = recurs[frames[:, None], (frames[:, None] + frames) % count].astype(np.float32)
    lags = 2 * lags + np.roll(lags, 1, axis=1) + np.roll(lags, -1, axis=1)  # tempo drifts
    change = _slope_filter(count, width) @ lags
    return (change**2).sum(axis=1)


def _slope_filter(count: int, width: float) -> Floats:
    """The derivative of a Gaussian as a matrix, with the signal mirrored at both ends."""
    offsets = np.arange(-int(4 * width) - 1, int(4 * width) + 1)
    weights = (offsets + 0.5) * np.exp(-0.5 * ((offsets + 0.5) / width) ** 2)
    frames = np.arange(count)[:, None]
    mirrored = (frames + offsets) % (2 * count)
    matrix = np.zeros((count, count), np.float32)
    np.add.at(matrix, (frames, np.minimum(mirrored, 2 * count - 1 - mirrored)), weights)
    return matrix / np.abs(weights).sum().item()


@dataclass(frozen=True)
class TimeSeries:
    start: float
    step: float
    values: Floats

    @property
    def times(self) -> Floats:
        return self.start + np.arange(len(self.values), dtype=np.float32) * self.step


@dataclass(frozen=True)
class Grid:
    """The sounding part of a track, in frames that suit the length of section sought."""

    start: float
    step: float
    usual: float  # frames in a section of the usual length
    shapes: Floats
    timbres: Floats
    harmonies: Floats

    @classmethod
    def of(cls, features: Features, detail: int = USUAL_DETAIL) -> "Grid":
        rows = features.sounding()
        count = rows.stop - rows.start
        # Longer pieces have both more sections and longer ones: 13 s in a minute, 26 s in four.
        seconds = 1.7 * np.sqrt(count * features.step) * 1.6 ** (USUAL_DETAIL - detail)
        usual = float(seconds) / features.step
        group = max(1, round(usual / _FRAMES_A_SECTION), -(-count // _MOST_FRAMES))
        levels = pooled(features.levels[rows], group)
        return cls(
            rows.start * features.step,
            group * features.step,
            max(10.0, usual / group),
            spectral_shapes(levels),
            timbres(levels),
            harmonies(pooled(features.chroma[rows], group)),
        )

    def frames(self, start: float, end: float) -> slice:
        """At least one frame."""
        first, last = (round((time - self.start) / self.step) for time in (start, end))
        first = min(max(0, first), len(self.shapes) - 1)
        return slice(first, min(max(first + 1, last), len(self.shapes)))

    @cached_property
    def passages(self) -> Floats:
        """How alike every two passages of a few seconds are, in timbre and harmony together."""
        both = np.hstack([self.timbres, self.harmonies])
        return along_diagonals(both @ both.T / 2, round(self.usual / 14))


def novelty_curve(grid: Grid) -> TimeSeries:
    """From 0 to 1: half a change of sound, half a change in what is being repeated."""
    margin, reach = int(grid.usual / 5), round(grid.usual / 2)

    def spread(curve: Floats) -> Floats:
        inner = curve[margin:-margin] if len(curve) > 2 * margin else curve
        return ((curve - inner.min()) / max(np.ptp(inner), 1e-9)).clip(0, 1)

    shapes, tones = (checkerboard(v @ v.T, reach) for v in (grid.shapes, grid.timbres))
    repeats = repetition(grid.passages, grid.usual / 6)
    curve = spread(spread(shapes) + spread(tones) + 2 * spread(repeats))
    chords = checkerboard(grid.harmonies @ grid.harmonies.T, reach)
    clearest = max(float(each.max()) for each in (shapes, tones, chords))
    return TimeSeries(grid.start, grid.step, curve * min(1.0, clearest / _CLEAR_CHANGE) ** 2)


def choose_peaks(curve: Floats, usual: float) -> list[int]:
    """The peaks with the best total height, less a cost for each and for odd lengths."""
    count, shortest = len(curve), int(usual / 5)
    inner = np.arange(shortest, count - shortest)
    is_peak = (curve[inner] >= curve[inner - 1]) & (curve[inner] > curve[inner + 1])
    places = np.array([0, *inner[is_peak & (curve[inner] > _LEAST_PEAK)], count])
    gains = np.append(curve[places[:-1]] - _BOUNDARY_COST, 0)
    best, came_from = np.zeros(len(places)), np.zeros(len(places), int)
    for index in range(1, len(places)):
        lengths = places[index] - places[:index]
        costs = _ODD_LENGTH_COST * np.log(lengths / usual) ** 2
        if lengths[0] < usual:
            costs[0] /= 4  # introductions are often short
        totals = np.where(lengths >= min(shortest, count), best[:index] - costs, -np.inf)
        came_from[index] = totals.argmax()
        best[index] = totals.max() + gains[index]
    chosen, index = [], came_from[-1]
    while index:
        chosen.append(int(places[index]))
        index = came_from[index]
    return chosen[::-1]


def sharpen(features: Features, time: float, within: float) -> float:
    """The most sudden change near a time, since the frames of a long track are seconds apart."""
    reach, slack = max(2, round(1.5 / features.step)), max(1, round(within / features.step))
    centre = round(time / features.step)
    first = centre - slack - reach
    if first < 0 or centre + slack + reach >= len(features.levels):
        return time
    levels = features.levels[first : centre + slack + reach + 1]
    levels = levels - levels.mean(axis=0)
    change = checkerboard(levels @ levels.T, reach)[reach:-reach]
    nearness = 1 - 0.5 * np.linspace(-1, 1, len(change)) ** 2
    return (centre - slack + int((change * nearness).argmax())) * features.step


def find_boundaries(features: Features, grid: Grid, curve: TimeSeries) -> list[float]:
    rough = (grid.start + peak * grid.step for peak in choose_peaks(curve.values, grid.usual))
    return sorted({round(sharpen(features, time, grid.step), 3) for time in rough})
