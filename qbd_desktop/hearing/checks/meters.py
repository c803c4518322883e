"""What a check measures of the samples as they pass: level, clipping and the spectrum's edge."""

import math
from contextlib import suppress

import av
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from qbd_desktop.dsp import Array, decibels, stft_power

Places = NDArray[np.intp]

_SILENT_LUFS = -70
_READINGS_SKIPPED = 20
_SNIPPET = 192
_FADE = np.minimum(1, np.hanning(_SNIPPET) * 2).astype(np.float32)
_SNIPPETS_AT_ONCE = 200
_PARTS_OF_A_BLOCK = 8
_MAY_HOLD_THE_PEAK = 0.8

_FLAT_WITHIN = 1.2e-4  # four steps of 16 bits, for dither
_FLAT_SAMPLES = 3
_SHARP_CORNER = 0.004  # a low note's top is flat too, but is reached gently
_CLIPPED_SHARE, _CLIPPED_SHARE_OF_A_BLOCK = 0.0005, 0.02
_STEPS = 100  # of the histogram, up to full scale
_EVERY = 13

_MOST_BITS = 24
_AUDIBLE, _LONG_SILENCE = 0.005, 2.5  # of full scale; seconds, past the gap between a CD's tracks

_FFT = 1024
_LEAST_FRAMES, _MOST_FRAMES = 8, 128
_EDGE_FROM, _EDGE_TO = 3500, 20_300  # converters and resamplers put their own edge higher
_EDGE_WIDTH = 430
_LEAST_FALLS = (7000, 12_500, 14_000), (38, 35, 25)  # Hz and dB: a slope is steeper lower down


def _frame_of(channels: Array, layout: str, rate: int) -> av.AudioFrame:
    frame = av.AudioFrame.from_ndarray(channels, "fltp", layout)
    frame.sample_rate = rate
    return frame


class R128:
    """FFmpeg's meter. It brings frames of another kind to the kind that came first."""

    def __init__(self, options: str = "") -> None:
        self._options = f"metadata=1{options}"
        self._graph: av.filter.Graph | None = None
        self._last: av.AudioFrame | None = None
        self._kind = self._other_kind = ("", "", 0)

    def add(self, frame: av.AudioFrame) -> None:
        kind = frame.format.name, frame.layout.name, frame.sample_rate
        if self._graph is None:
            self._kind, self._graph = kind, (graph := av.filter.Graph())
            graph.threads = 1
            source = graph.add_abuffer(format=kind[0], layout=kind[1], sample_rate=kind[2])
            meter = graph.add("ebur128", self._options)
            # It passes on a frame with its readings every 0.1 s, and few of them are needed.
            few = graph.add("aselect", f"not(mod(n,{_READINGS_SKIPPED}))")
            graph.link_nodes(source, meter, few, graph.add("abuffersink")).configure()
        if kind not in (self._kind, self._other_kind):
            self._other_kind, self._converter = kind, av.AudioResampler(*self._kind)
        for each in [frame] if kind == self._kind else self._converter.resample(frame):
            self._graph.push(each)
        with suppress(av.BlockingIOError):
            while True:
                self._last = self._graph.pull()  # type: ignore[assignment]

    def read(self, name: str) -> float | None:
        """Once, at the end. Silence, which counts for nothing, pushes the last reading out."""
        if self._graph:
            _, layout, rate = self._kind
            size = av.AudioLayout(layout).nb_channels, rate * (_READINGS_SKIPPED + 1) // 10
            self.add(_frame_of(np.zeros(size, np.float32), layout, rate))
        text = self._last.metadata.get(f"lavfi.r128.{name}") if self._last else None
        return float(text) if text else None


class LoudnessMeter:
    """LUFS. FFmpeg is given every second sample of 44.1 kHz, for half the cost: what folds down
    keeps its power, and all the treble has the same weight."""

    def __init__(self) -> None:
        self._meter = R128()

    def add(self, channels: list[Array], layout: str, rate: int) -> None:
        step = max(1, rate // 22050)
        thinned = np.stack([samples[::step] for samples in channels])
        self._meter.add(_frame_of(thinned, layout, rate // step))

    def lufs(self) -> float | None:
        found = self._meter.read("I")
        return None if found is None or found <= _SILENT_LUFS else round(found, 2)


class PeakMeter:
    """The true peak. Oversampling everything would cost twice what decoding does, so FFmpeg is
    given only what lies around the highest samples."""

    def __init__(self, rate: int) -> None:
        self._rate, self._meter = rate, R128(":peak=true")
        self._snippets: list[Array] = []
        self.highest_sample = 0.0

    def add(self, samples: Array, peak: float) -> None:
        self.highest_sample = max(self.highest_sample, peak)
        least = self.highest_sample * _MAY_HOLD_THE_PEAK
        if peak <= least or len(samples) < _SNIPPET * _PARTS_OF_A_BLOCK:
            return
        size = len(samples) // _PARTS_OF_A_BLOCK
        parts = np.abs(samples[: size * _PARTS_OF_A_BLOCK]).reshape(-1, size)
        places = parts.argmax(axis=1) + np.arange(_PARTS_OF_A_BLOCK) * size
        starts = places[np.abs(samples[places]) > least] - _SNIPPET // 2
        for start in starts.clip(0, len(samples) - _SNIPPET).tolist():
            self._snippets.append(samples[start : start + _SNIPPET] * _FADE)
        if len(self._snippets) >= _SNIPPETS_AT_ONCE:
            self._measure()

    def true_peak(self) -> float:
        self._measure()
        return max(self.highest_sample, self._meter.read("true_peak") or 0)

    def _measure(self) -> None:
        if self._snippets:
            self._meter.add(_frame_of(np.concatenate(self._snippets)[None], "mono", self._rate))
        self._snippets = []


class ClipMeter:
    """Tops cut flat at the file's own ceiling. A limiter touches the ceiling, and leaves it again.

    Lossy coding ripples a flat top, so there the sign is a heap of samples near full scale.
    """

    def __init__(self, is_lossless: bool) -> None:
        self._is_lossless = is_lossless
        self._ceiling, self._count, self._flat = 0.0, 0, 0
        self._heights = np.zeros(2 * _STEPS + 1, np.int64)
        self._worst = 0.0, 0.0  # the share of a block, and its place

    def add(self, samples: Array, peak: float, start: float, rate: int) -> None:
        self._count += len(samples)
        if self._is_lossless and peak > self._ceiling * 1.02:
            self._flat, self._worst = 0, (0.0, 0.0)
        self._ceiling = max(self._ceiling, peak)
        if self._is_lossless and peak > max(self._ceiling * 0.98, 0.05):
            places = _flat_places(np.abs(samples), peak)
            self._flat += len(places)
        elif not self._is_lossless and peak > 0.85:
            heights = (np.abs(samples[::_EVERY]) * _STEPS).astype(np.intp)
            self._heights += np.bincount(heights, minlength=len(self._heights))[: 2 * _STEPS + 1]
            places = np.flatnonzero(heights >= 0.95 * _STEPS) * _EVERY
        else:
            return
        if (share := len(places) / len(samples)) > self._worst[0]:
            self._worst = share, start + int(places[len(places) // 2]) / rate

    def clipping(self) -> tuple[float, float] | None:
        """The share of the samples, and the second at which it is worst."""
        share = (self._flat if self._is_lossless else self._heaped()) / max(self._count, 1)
        is_bad_once = self._flat >= 100 and self._worst[0] >= _CLIPPED_SHARE_OF_A_BLOCK
        return (share, self._worst[1]) if share >= _CLIPPED_SHARE or is_bad_once else None

    def _heaped(self) -> int:
        width = 5
        sums = sliding_window_view(self._heights, width).sum(axis=1)
        starts = np.arange(round(0.88 * _STEPS), _STEPS + 1)
        heaps, beyond = sums[starts], self._heights[::-1].cumsum()[::-1][starts + width + 3]
        is_heap = heaps - sums[starts - width] > 4 * np.sqrt(heaps + 1) + 0.1 * heaps
        # A pure tone heaps up at its very top, but coding noise carries a cut top past the heap.
        is_heap &= (heaps > sums[starts + width]) & (beyond > 0.003 * heaps)
        return int(heaps[is_heap].max(initial=0)) * _EVERY


def _flat_places(heights: Array, peak: float) -> Places:
    places = np.flatnonzero(heights >= peak - _FLAT_WITHIN)
    if len(places) < _FLAT_SAMPLES:
        return places[:0]
    firsts = np.flatnonzero(np.diff(places, prepend=-2) > 1)
    lengths = np.diff(firsts, append=len(places))
    before = heights[(places[firsts] - 2).clip(0)]
    is_cut = (lengths >= _FLAT_SAMPLES) & (before < peak * (1 - _SHARP_CORNER))
    return places[np.repeat(is_cut, lengths)]


def bits_of(samples: Array) -> int:
    """The depth that they use, whatever the file has room for. 0 for silence."""
    steps = np.diff(np.unique(samples))
    return min(round(1 - np.log2(steps.min())), _MOST_BITS) if len(steps) else 0


class SilenceMeter:
    """Looks for loud sound that turns into zeros from one sample to the next, for good."""

    def __init__(self) -> None:
        self._since, self._is_sudden = 0.0, False

    def add(self, samples: Array, peak: float, start: float, rate: int) -> None:
        if peak:
            end = len(samples) if samples[-1] else int(np.flatnonzero(samples)[-1]) + 1
            self._since = start + end / rate
            self._is_sudden = bool(np.abs(samples[:end][-rate // 200 :]).mean() > _AUDIBLE)

    def cut_at(self, seconds: float, rate: int, at_a_block: bool) -> float | None:
        """Silence that somebody added lasts whole or half seconds, to the sample. A short one
        counts only if it begins `at_a_block` of the file, as the rest of a download does."""
        length = seconds - self._since
        is_added = abs(math.remainder(length, 0.5)) * rate < 1.5
        is_cut = self._is_sudden and (at_a_block or length > _LONG_SILENCE) and not is_added
        return self._since if is_cut else None


class EdgeMeter:
    """Looks for the cliff where an encoder dropped the treble. A dull recording has a slope."""

    def __init__(self, rate: int) -> None:
        self._rate, self._size = rate, _FFT * max(1, round(rate / 48000))
        self._frames: list[Array] = []
        self._step, self._blocks = 1, 0

    def add(self, samples: Array) -> None:
        self._blocks += 1
        if self._blocks % self._step == 0 and len(samples) >= self._size:
            self._frames += list(stft_power(samples, self._size, 16 * _FFT, centred=False))
        if len(self._frames) > _MOST_FRAMES:
            self._frames, self._step = self._frames[::2], self._step * 2

    def edge(self) -> float | None:
        """In Hz."""
        width = self._rate / self._size
        top = min(_EDGE_TO, 0.92 * self._rate / 2)
        places = np.arange(round(_EDGE_FROM / width), round(top / width))
        if len(self._frames) < _LEAST_FRAMES or not len(places):
            return None
        # A starved encoder reaches its edge only at times, and overs can spray noise past it.
        ranked, side = np.sort(self._frames, axis=0), round(_EDGE_WIDTH / width)
        falls = [_falls(decibels(ranked[int(len(ranked) * q)]), places, side) for q in (0.5, 0.95)]
        spare = np.maximum(*falls) - np.interp(places * width, *_LEAST_FALLS)
        return round(int(places[spare.argmax()]) * width, -2) if spare.max() > 0 else None


def _falls(levels: Array, places: Places, side: int) -> Array:
    """In dB, from just under each place to the most that lies beyond it."""
    # A lone whistle above the edge, such as a television's, does not hide it.
    over = np.maximum.accumulate(sliding_window_view(levels, 5).min(axis=1)[::-1])[::-1]
    over = over[(places + side).clip(max=len(over) - 1)]
    # A high tone has a steep side too, but nothing under it.
    under = sliding_window_view(levels, side).mean(axis=1)[places - side]
    return np.minimum(under, np.median(levels[: places[0]]) + 10) - over
