"""Recorded speech made to sing and to rap, since Debian's music has next to no voices.

Without it, every real singer would be taken for a saxophone or for talk.
"""

from collections.abc import Iterator

import numpy as np
import pyworld

from detectors import effects
from detectors.composing import Player, Song
from detectors.modelled import pitch_line
from detectors.stems import LENGTH, RATE, SECONDS, Label, Random, Samples, Stem, pick

_FRAME_MS = 10.0
_TIMES = np.arange(0, SECONDS + 0.05, _FRAME_MS / 1000)


class Voice:
    """An utterance, taken apart by the WORLD vocoder."""

    def __init__(self, run: Samples) -> None:
        samples = run[: round(2.5 * RATE)].astype(np.float64) / 20
        self.pitch, times = pyworld.dio(samples, RATE, frame_period=_FRAME_MS)
        self.formants = pyworld.cheaptrick(samples, self.pitch, times, RATE)
        power = self.formants.sum(axis=1)
        self.vowels = (self.pitch > 0) & (power > 0.05 * power.mean())
        self.sounding = power > 0.003 * power.mean()

    def sing(self, song: Song, random: Random) -> Samples:
        spoken = 69 + 12 * np.log2(np.median(self.pitch[self.vowels]) / 440)
        low = int(np.clip(spoken + random.uniform(-2, 10), 43, 69))
        notes = list(Player(song, low, low + 12, random).melody(random.uniform(0.2, 0.45)))
        frames = self._frames(np.where(self.vowels, random.uniform(1.8, 7), 0.8), random)
        voices = [
            self._spoken(frames, ratio * pitch_line(song, notes, _TIMES + 0.4, random), random)
            for ratio in pick(random, ((1,), (1,), (1,), (1,), (1, 1), (1, 1.26), (1, 0.75, 0.5)))
        ]
        return sum(voices)

    def rap(self, song: Song, random: Random) -> Samples:
        frames = self._frames(random.uniform(0.75, 1.05) * self.sounding, random)
        usual = np.median(self.pitch[self.vowels])
        pitch = np.sqrt(self.pitch[frames.astype(int)] * usual) * random.uniform(1, 1.35)
        accents = 1 + 0.4 * np.cos(4 * np.pi * np.arange(LENGTH) / RATE / song.beat_seconds)
        return effects.overdriven(self._spoken(frames, pitch, random), 0.5) * accents

    def _frames(self, stretch: np.ndarray, random: Random) -> np.ndarray:
        """Which frame of the speech, in fractions, sounds at each of _TIMES."""
        ends = np.cumsum(stretch + 1e-3)
        wanted = (np.arange(len(_TIMES)) + random.uniform(0, ends[-1])) % ends[-1]
        return np.interp(wanted, ends, np.arange(len(ends))).clip(0, len(ends) - 1.001)

    def _spoken(self, frames: np.ndarray, pitch: np.ndarray, random: Random) -> Samples:
        before, share = frames.astype(int), (frames % 1)[:, None]
        formants = self.formants[before] * (1 - share) + self.formants[before + 1] * share
        formants /= (
            formants.sum(axis=1, keepdims=True) + 0.01 * formants.sum(axis=1).mean()
        ) ** 0.5
        voiced = self.pitch[before] > 0
        breath = np.geomspace(0.003, random.uniform(0.1, 0.9), formants.shape[1])
        noise = np.where(voiced[:, None], breath, 1.0)
        samples = pyworld.synthesize(pitch * voiced, formants, noise, RATE, _FRAME_MS)
        return samples[:LENGTH].astype(np.float32)


def sung(runs: list[tuple[Samples, bool]], songs: list[Song], random: Random) -> Iterator[Stem]:
    for run, held_out in runs:
        voice = Voice(run)
        if voice.vowels.sum() < 40:
            continue
        for way in ("singing", "singing", "singing", "singing", "rapping"):
            number = int(random.integers(len(songs)))
            perform, group = (voice.rap, "rap") if way == "rapping" else (voice.sing, "voice")
            label = Label(group, ("music", way), ("choir",), song=number, held_out=held_out)
            yield label, perform(songs[number], random).astype(np.float32)
