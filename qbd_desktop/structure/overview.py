"""One pass over a whole track, in memory that does not grow with its length."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from qbd_desktop.structure.features import Features, Filters, pooled
from qbd_desktop.structure.spectrogram import (
    SCALES,
    Floats,
    Framing,
    Picture,
    Rows,
    Scale,
    Shades,
    View,
    columns,
    window_size,
)

ROWS = 384
_HOP_SECONDS = 0.05
_WINDOW_SECONDS = 0.093  # long enough to tell semitones apart from about 200 Hz up
_MOST_COLUMNS = 24_000


@dataclass(frozen=True)
class OverviewHeader:
    framing: Framing
    duration: float


@dataclass(frozen=True)
class Strip:
    """The next few columns of the overview."""

    wave: Floats
    shades: dict[Scale, Shades]


def overview_framing(rate: int, duration: float) -> Framing:
    group = int(duration / _HOP_SECONDS / _MOST_COLUMNS) + 1
    return Framing(rate, window_size(_WINDOW_SECONDS, rate), round(rate * _HOP_SECONDS), group)


def survey(
    blocks: Iterable[Floats], framing: Framing, pictures: bool = True
) -> Iterator[Strip | Features]:
    """Strips as the samples arrive, and last the features. Nothing if there are no samples."""
    filters = Filters(framing)
    rows = {scale: Rows(framing, scale, ROWS) for scale in SCALES}
    energies, samples = [], 0

    def counted() -> Iterator[Floats]:
        nonlocal samples
        for block in blocks:
            samples += len(block)
            yield block

    for wave, power in columns(counted(), framing):
        energies.append(filters(power))
        if pictures:
            yield Strip(wave, {scale: rows[scale](power) for scale in SCALES})
    if energies:
        yield Features.of(np.concatenate(energies), framing.column_seconds, samples / framing.rate)


def joined(strips: list[Strip]) -> Strip:
    shades = {scale: np.concatenate([each.shades[scale] for each in strips]) for scale in SCALES}
    return Strip(np.concatenate([each.wave for each in strips]), shades)


class Overview:
    """The waveform and both spectrograms of a whole track, filled from left to right."""

    def __init__(self, framing: Framing, duration: float) -> None:
        self.rate, self.step, self.duration = framing.rate, framing.column_seconds, duration
        count = int(duration / self.step) + 1
        self._wave = np.zeros((count, 3), np.float32)
        self._shades = {scale: np.zeros((count, ROWS), np.uint8) for scale in SCALES}
        self._filled = 0

    @property
    def progress(self) -> float:
        return self._filled / len(self._wave)

    def add(self, strip: Strip) -> None:
        count = min(len(strip.wave), len(self._wave) - self._filled)
        place = slice(self._filled, self._filled + count)
        self._wave[place] = strip.wave[:count]
        for scale in SCALES:
            self._shades[scale][place] = strip.shades[scale][:count]
        self._filled += count

    def resolves(self, view: View) -> bool:
        """Whether it holds a column and a row for nearly every pixel of a view."""
        enough_rows = (view.high - view.low) * ROWS >= min(ROWS, view.height * 0.7)
        return enough_rows and (view.end - view.start) / self.step >= view.width

    def picture(self, view: View) -> Picture:
        """Of the part that is filled, with one to two columns a pixel where it has them."""
        first, last = int(view.start / self.step), int(np.ceil(view.end / self.step))
        group = max(1, (last - first) // view.width)
        wave = self._wave[first : min(last, self._filled)]
        shades = self._shades[view.scale][first : first + len(wave)]
        if group > 1 and len(wave):
            wave = pooled_wave(wave, np.arange(0, len(wave), group))
            shades = pooled(shades, group).round().astype(np.uint8)
        return Picture(first * self.step, (first + len(wave) * group) * self.step, wave, shades)


def pooled_wave(wave: Floats, starts: np.ndarray) -> Floats:
    """One envelope from each start to the next. Where starts repeat, so does the point."""
    sizes = np.diff(starts, append=len(wave)).clip(1)
    rms = np.sqrt(np.add.reduceat(wave[:, 2] ** 2, starts) / sizes)
    lows, highs = np.minimum.reduceat(wave[:, 0], starts), np.maximum.reduceat(wave[:, 1], starts)
    return np.stack([lows, highs, rms], axis=1, dtype=np.float32)


def wave_pixels(picture: Picture, view: View, full_scale: float) -> Shades:
    """[height, width]: 0 for background, 1 within the peaks, 2 within the RMS level."""
    count = len(picture.wave)
    pixels = np.zeros((view.height, view.width), np.uint8)
    if not count:
        return pixels
    times = np.linspace(view.start, view.end, view.width + 1)
    edges = np.floor((times - picture.start) / (picture.end - picture.start) * count).astype(int)
    shown = (edges[:-1] >= 0) & (edges[:-1] < count)
    if shown.any():
        starts = edges[:-1][shown]
        stop = max(starts[-1] + 1, edges[1:][shown][-1])
        low, high, rms = pooled_wave(picture.wave[:stop], starts).T / full_scale
        level, slack = np.linspace(1, -1, view.height, dtype=np.float32)[:, None], 1 / view.height
        # Each column reaches to the next, so that a steep wave is an unbroken line.
        top = np.maximum(high, np.append(low[1:], high[-1]))
        bottom = np.minimum(low, np.append(high[1:], low[-1]))
        peaks = (level <= top + 1.1 * slack) & (level >= bottom - 1.1 * slack)
        pixels[:, shown] = peaks * (1 + (np.abs(level) <= rms + 1.1 * slack))
    return pixels
