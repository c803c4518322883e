"""Labelled mixtures of stems, as the mel patches that the ear reads."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from scipy import fft

from detectors import effects
from detectors.composing import RHYTHMS
from detectors.corpus import SONGS, STEM_LEVEL
from detectors.instruments import INSTRUMENTS
from detectors.stems import LENGTH, NO_SONG, Label, Random, Samples, level, pick
from qbd_desktop.hearing.spectra import log_mel, mel_power

FRAMES, BANDS, _BINS = 187, 96, 257
# More is learnt than is shipped: telling a violin from a flute helps with telling both from a sax.
LEARNT = (
    *dict.fromkeys(sound for each in INSTRUMENTS for sound in each.sounds.split()),
    *("tabla", "applause", "singing", "rapping", "speech", "spoken_word", "music"),
    *RHYTHMS,
)
_COLUMN = {sound: column for column, sound in enumerate(LEARNT)}
_RHYTHM_COLUMNS = [_COLUMN[rhythm] for rhythm in RHYTHMS]
_LEVEL = 10 ** (-17 / 20)
_AUDIBLE = 10 ** (-19 / 20)  # of the whole mixture
_WEIGHT_OF_UNLIKELY = 0.2
# A longer transform read as if it had 512 points speeds the sound up, at no cost.
_FFT_SIZES = (480, 486, 500, 512, 512, 540, 560)
# Group: the chance that a band has one, and its range of levels in dB.
_BAND = (
    ("lead", 0.8, -3, 3),
    ("lead", 0.3, -10, 0),
    ("chords", 0.7, -9, 1),
    ("chords", 0.25, -12, -2),
    ("bass", 0.55, -9, 2),
    ("drums", 0.5, -11, 2),
    ("percussion", 0.2, -12, -1),
)

Layer = tuple[str, float]  # a group, and a level in dB


class Mixer:
    def __init__(
        self, labels: list[Label], stems: list[np.ndarray], held_out: bool, random: Random
    ) -> None:
        self._labels, self._stems, self._random = labels, stems, random
        self._rooms = [effects.room(random) for _ in range(300)]
        self._present = np.zeros((len(labels), len(LEARNT)), bool)
        self._weights = np.ones(self._present.shape, np.float32)
        self._shelves: dict[tuple[str, int], list[int]] = defaultdict(list)
        tested = {label.group for label in labels if label.held_out}
        for row, label in enumerate(labels):
            self._present[row, [_COLUMN[sound] for sound in label.present]] = True
            self._weights[row, [_COLUMN[sound] for sound in label.unlikely]] = _WEIGHT_OF_UNLIKELY
            self._weights[row, [_COLUMN[sound] for sound in label.unknown if sound in _COLUMN]] = 0
            if label.held_out == held_out or label.group not in tested:
                for song in {label.song, NO_SONG}:
                    self._shelves[label.group, song].append(row)

    def batch(self, count: int, alone: str | None = None) -> list[np.ndarray]:
        """Mel power, what is present, and how much each of those answers counts.

        `alone` names the one group that is to be heard.
        """
        mixtures = [self._mixture(alone) for _ in range(count)]
        return [np.stack(part) for part in zip(*mixtures, strict=True)]

    def _mixture(self, alone: str | None) -> tuple[Samples, Samples, Samples]:
        random = self._random
        song = int(random.integers(SONGS)) if random.random() < 0.75 else NO_SONG
        size = pick(random, _FFT_SIZES)
        span = (FRAMES + 1) * size // 2
        start = random.integers(LENGTH - span)
        total, rows, levels = np.zeros(LENGTH, np.float32), [], []
        for group, decibels in [(alone, 0)] if alone else self._scene():
            rows.append(pick(random, self._shelves[group, song] or self._shelves[group, NO_SONG]))
            layer = self._stems[rows[-1]] * np.float32(10 ** (decibels / 20) / STEM_LEVEL)
            levels.append(level(layer[start : start + span]))
            total += layer
        if max(levels) < 0.01:  # it fell in a rest
            return self._mixture(alone)
        shares = np.array(levels) / np.linalg.norm(levels)
        if random.random() < 0.5:
            total = effects.filtered(total, pick(random, self._rooms))
        if random.random() < 0.2:
            total = effects.overdriven(total, random.uniform(0.2, 1))
        return _mel_power(total[start : start + span], size), *self._answers(rows, shares)

    def _answers(self, rows: list[int], shares: np.ndarray) -> tuple[Samples, Samples]:
        present, audible = self._present[rows], shares > _AUDIBLE
        heard = present[audible].any(axis=0)
        weights = np.where(
            heard, 1, self._weights[rows][audible].min(axis=0) * ~present.any(axis=0)
        )
        if len({self._labels[row].song for row in rows} - {NO_SONG}) > 1:
            weights[_RHYTHM_COLUMNS] = 0
        music = np.linalg.norm(shares[present[:, _COLUMN["music"]]])
        heard[_COLUMN["spoken_word"]] = heard[_COLUMN["speech"]] and music < _AUDIBLE
        return heard.astype(np.float32), weights.astype(np.float32)

    def _scene(self) -> list[Layer]:
        random = self._random
        between, kind = random.uniform, random.random()
        if kind < 0.5:
            layers = list(self._band())
            if random.random() < 0.3:
                layers.append(("record", between(-24, -12)))
        elif kind < 0.62:
            layers = [
                (pick(random, ("lead",) * 5 + ("chords", "chords", "percussion", "drums")), 0)
            ]
        elif kind < 0.76:
            layers = [("record", 0), (pick(random, ("lead", "lead", "chords")), between(-7, 5))]
        elif kind < 0.85:
            layers = [("record", 0)]
        elif kind < 0.88:
            layers = [("rap", between(-2, 7)), ("drums", 0), *self._band(-4)]
        else:
            alone = pick(random, ("speech",) * 7 + ("voice", "voice", "noise", "noise", "crowd"))
            layers = [(alone, 0)]
            if alone == "speech" and random.random() < 0.15:
                layers.append(("speech", between(-15, 0)))
            if alone == "speech" and random.random() < 0.15:
                layers.append(("crowd", between(-20, -3)))
        if kind < 0.85:
            extra = random.random()
            if extra < 0.3:
                layers.append(("voice", between(-3, 8)))
            elif extra < 0.36:
                layers.append(("speech", between(0, 20)))
            if random.random() < 0.07:
                layers.append(("crowd", between(-11, 4)))
        if random.random() < 0.5:
            layers.append(("noise", between(-40, -10)))
        return layers

    def _band(self, decibels: float = 0) -> Iterator[Layer]:
        playing = [row for row in _BAND if self._random.random() < row[1]]
        for group, _, low, high in playing or _BAND[:1]:
            yield group, decibels + self._random.uniform(low, high)


def _mel_power(samples: Samples, size: int) -> Samples:
    frames = np.lib.stride_tricks.sliding_window_view(samples, size)[:: size // 2]
    window = np.hanning(size + 1)[:-1].astype(np.float32) * np.float32(_LEVEL / level(samples))
    spectrum = fft.rfft(frames * window)[:, :_BINS]
    power = np.zeros((FRAMES, _BINS), np.float32)
    power[:, : spectrum.shape[1]] = np.square(spectrum.real) + np.square(spectrum.imag)
    return mel_power(power)


def mastered(mel: Samples, random: Random) -> Samples:
    """Patches from mel power, each with its own equaliser, band limits, compressor and level."""
    count, bands = len(mel), np.arange(BANDS)
    mel = mel + 1e-12  # a crop may be all silence

    def each(low: float, high: float, chance: float = 1) -> np.ndarray:
        return random.uniform(low, high, (count, 1)) * (random.random((count, 1)) < chance)

    waves = np.cos(np.outer(np.arange(1, 13), bands) * np.pi / BANDS)
    decibels = (
        (random.normal(size=(count, 12)) * 4 / np.arange(1, 13) ** 0.7) @ waves * each(0, 1.3)
    )
    # Records are mixed toward pink noise, and so are brighter than sound fonts.
    excess = 10 * np.log10(mel.mean(axis=1) + 1e-4) + each(0.15, 0.33) * bands
    decibels -= (excess @ waves[:4].T @ waves[:4] * 2 / BANDS).clip(-20, 20) * each(0.2, 0.9, 0.65)
    decibels -= (each(2, 12, 0.35) - bands).clip(0) * each(1.5, 5)
    decibels -= (bands - BANDS + each(0, 32, 0.22)).clip(0) * each(0.7, 6)
    shaped = mel * 10 ** (decibels[:, None] / 10).astype(np.float32)
    moments = shaped.sum(axis=2)
    relative = moments / moments.mean(axis=1, keepdims=True)
    gains = (relative + 0.1) ** -each(0, 0.5, 0.3)
    gains *= mel.sum(axis=(1, 2))[:, None] / (moments * gains).sum(axis=1, keepdims=True)
    gains *= 10 ** ((each(-4, 3) - each(0, 14, 0.25)) / 10)
    return log_mel(shaped * gains[:, :, None].astype(np.float32))
