"""Samples to the columns of a waveform and a spectrogram, a block at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from qbd_desktop.dsp import stft_power
from qbd_desktop.formatting import round_step

Floats = NDArray[np.float32]
Shades = NDArray[np.uint8]
Scale = Literal["log", "linear"]

SCALES: tuple[Scale, ...] = ("log", "linear")
FLOOR_DB = -110.0  # shade 0; shade 255 is a full-scale sine wave
LOWEST_LOG_HZ = 30.0
_SAMPLES_AT_ONCE = 1 << 19


@dataclass(frozen=True)
class FrequencyAxis:
    """Heights from 0 to 1 cover a file's whole bandwidth."""

    scale: Scale
    top_hz: float

    def hz(self, height: ArrayLike) -> NDArray[np.float64]:
        height = np.asarray(height, float)
        if self.scale == "linear":
            return height * self.top_hz
        return LOWEST_LOG_HZ * (self.top_hz / LOWEST_LOG_HZ) ** height

    def height(self, hz: float) -> float:
        if self.scale == "linear":
            return hz / self.top_hz
        return float(np.log(hz / LOWEST_LOG_HZ) / np.log(self.top_hz / LOWEST_LOG_HZ))

    def marks(self, low: float, high: float, most: int) -> list[tuple[float, str]]:
        """Round frequencies between two heights, as (height, text)."""
        first, last = float(self.hz(low)), float(self.hz(high))
        if self.scale == "log" and last > 8 * first:
            for steps in ((1, 2, 5), (1, 3), (1,)):
                chosen = np.outer(10.0 ** np.arange(1, 6), steps).ravel()
                chosen = chosen[(chosen >= first) & (chosen <= last)]
                if len(chosen) <= most:
                    break
        else:
            step = round_step((last - first) / max(1, most))
            chosen = np.arange(np.ceil(first / step), np.floor(last / step) + 1) * step
        texts = (f"{hz / 1000:g} kHz" if hz >= 1000 else f"{hz:g} Hz" for hz in chosen)
        return list(zip(map(self.height, chosen), texts, strict=True))


@dataclass(frozen=True)
class Framing:
    """Windows of `size` samples every `hop`; `group` of them make one column."""

    rate: int
    size: int
    hop: int
    group: int = 1

    @property
    def column_seconds(self) -> float:
        return self.hop * self.group / self.rate

    @property
    def frequencies(self) -> NDArray[np.floating]:
        return np.fft.rfftfreq(self.size, 1 / self.rate)


def window_size(seconds: float, rate: int) -> int:
    return int(2 ** max(5, round(np.log2(seconds * rate))))


def columns(blocks: Iterable[Floats], framing: Framing) -> Iterator[tuple[Floats, Floats]]:
    """Runs of columns: their [lowest, highest, RMS] samples, and their power spectra.

    Column i is centred on the samples of its own hops. A full-scale sine has a power of 1.
    """
    size, hop, group = framing.size, framing.hop, framing.group
    lead, step = (size - hop) // 2, hop * group
    most = max(1, _SAMPLES_AT_ONCE // (size * group))
    held = np.zeros(lead, np.float32)
    for block in _then_silence(blocks, step, size - hop - lead):
        held = np.concatenate([held, block])
        while (count := min(most, (len(held) - size + hop) // step)) > 0:
            power = stft_power(held[: count * step + size - hop], size, hop, centred=False)
            power *= (4 / size) ** 2
            if group > 1:
                power = power.reshape(count, group, -1).mean(axis=1)
            yield envelope(held[lead : lead + count * step].reshape(count, step)), power
            held = held[count * step :]


def envelope(rows: Floats) -> Floats:
    rms = np.sqrt(np.einsum("ij,ij->i", rows, rows) / rows.shape[1])
    return np.stack([rows.min(axis=1), rows.max(axis=1), rms], axis=1)


def _then_silence(blocks: Iterable[Floats], step: int, more: int) -> Iterator[Floats]:
    total = 0
    for block in blocks:
        total += len(block)
        yield block
    yield np.zeros(-total % step + more, np.float32)


class Rows:
    """Turns spectra into rows of shades, evenly spaced on a frequency axis."""

    def __init__(
        self, framing: Framing, scale: Scale, count: int, low: float = 0.0, high: float = 1.0
    ) -> None:
        axis = FrequencyAxis(scale, framing.rate / 2)
        edges = axis.hz(np.linspace(low, high, count + 1)) * framing.size / framing.rate
        last = framing.size // 2
        # Rows finer than a bin are interpolated. Coarser ones take their strongest bin, so that
        # a tone shows its true level at any zoom.
        fine = int((np.diff(edges) < 1).sum())
        centres = ((edges[:fine] + edges[1 : fine + 1]) / 2).clip(0, last - 1e-3)
        self._below = centres.astype(int)
        self._share = (centres - self._below).astype(np.float32)
        bounds = np.ceil(edges[fine:]).astype(int).clip(0, last)
        self._starts, self._stop = bounds[:-1], bounds[-1] + 1

    def __call__(self, power: Floats) -> Shades:
        below, above = _shade(power[:, self._below]), _shade(power[:, self._below + 1])
        rows = [below + (above - below) * self._share]
        if len(self._starts):
            rows.append(_shade(np.maximum.reduceat(power[:, : self._stop], self._starts, axis=1)))
        return np.hstack(rows).round().astype(np.uint8)


def _shade(power: Floats) -> Floats:
    return (255 - np.log10(power + np.float32(1e-14)) * (2550 / FLOOR_DB)).clip(0, 255)


def decibels(shade: float) -> float:
    return FLOOR_DB * (1 - shade / 255)


@dataclass(frozen=True)
class Picture:
    """A stretch of a track, ready to draw. Times are seconds in the track."""

    start: float
    end: float
    wave: Floats  # [points, (lowest, highest, RMS)]
    shades: Shades  # [columns, rows]
    low: float = 0.0
    high: float = 1.0

    @property
    def peak(self) -> float:
        return max(float(np.abs(self.wave).max()), 1e-3)


@dataclass(frozen=True)
class View:
    """What is on screen: times, heights on the frequency axis, and pixels."""

    start: float
    end: float
    scale: Scale = "log"
    low: float = 0.0
    high: float = 1.0
    width: int = 1600
    height: int = 384


def framing_for(view: View, rate: int) -> Framing:
    """The window that blurs time and frequency by about the same number of pixels."""
    pixel_seconds = (view.end - view.start) / view.width
    middle, row = (view.low + view.high) / 2, (view.high - view.low) / view.height
    pixel_hz = np.ptp(FrequencyAxis(view.scale, rate / 2).hz([middle, middle + row]))
    size = window_size(float(np.clip(4 * np.sqrt(pixel_seconds / pixel_hz), 0.003, 0.4)), rate)
    step = max(1, int(pixel_seconds * rate))
    group = -(-step // (size // 2))
    return Framing(rate, size, step // group, group)


def close_up(blocks: Iterable[Floats], framing: Framing, view: View, first_at: float) -> Picture:
    """A view drawn from samples that begin at `first_at`, a window or more before it."""
    rows = Rows(framing, view.scale, view.height, view.low, view.high)
    waves, shades = [np.zeros((0, 3), np.float32)], [np.zeros((0, view.height), np.uint8)]
    seconds = framing.column_seconds
    skip = int((view.start - first_at) / seconds)
    wanted = int(np.ceil((view.end - first_at) / seconds))
    for wave, power in columns(blocks, framing):
        waves.append(wave[max(0, skip) : wanted])
        shades.append(rows(power[max(0, skip) : wanted]))
        skip, wanted = skip - len(wave), wanted - len(wave)
        if wanted <= 0:
            break
    wave = np.concatenate(waves)
    start = first_at + int((view.start - first_at) / seconds) * seconds
    end = start + len(wave) * seconds
    return Picture(start, end, wave, np.concatenate(shades), view.low, view.high)
