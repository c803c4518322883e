"""Random songs, and what each kind of player would play in them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from detectors.stems import Random, pick

SPAN = 4.0  # seconds
RHYTHMS = ("waltz", "swinging", "reggae_offbeat", "four_on_the_floor")
_TEMPOS = {
    "waltz": (110, 200),
    "swinging": (100, 230),
    "reggae_offbeat": (125, 175),
    "four_on_the_floor": (112, 145),
    "rock": (70, 170),
    "syncopated": (75, 130),
    "ballad": (55, 95),
}
_MAJOR, _MINOR = (0, 2, 4, 5, 7, 9, 11), (0, 2, 3, 5, 7, 8, 10)
_SCALES = (_MAJOR, _MAJOR, _MAJOR, _MINOR, _MINOR, (0, 2, 3, 5, 7, 8, 11), (0, 2, 4, 5, 7, 9, 10))
_BEATS = 24


class Note(NamedTuple):
    beat: float
    beats: float
    pitch: int
    force: float = 1.0


@dataclass(frozen=True)
class Song:
    rhythm: str
    beat_seconds: float
    bar: int
    first_beat: float
    scale: tuple[int, ...]
    roots: tuple[int, ...]  # a degree of the scale for each bar
    chord_size: int

    @classmethod
    def make(cls, random: Random, number: int) -> Self:
        rhythm = (*_TEMPOS, "rock", "syncopated", "ballad")[number % 10]
        bar, key = 3 if rhythm == "waltz" else 4, int(random.integers(12))
        return cls(
            rhythm,
            60 / random.uniform(*_TEMPOS[rhythm]),
            bar,
            random.uniform(0, bar - 1),
            tuple(key + step for step in pick(random, _SCALES)),
            tuple(pick(random, (0, 0, 1, 3, 3, 4, 4, 5)) for _ in range(_BEATS)),
            4 if rhythm == "swinging" or random.random() < 0.25 else 3,
        )

    def seconds(self, beat: float) -> float:
        whole, part = divmod(beat, 1)
        if self.rhythm == "swinging":
            part = part * 4 / 3 if part < 0.5 else (1 + 2 * part) / 3
        return (whole + part - self.first_beat) * self.beat_seconds

    def steps(self, beats: float) -> list[float]:
        return np.arange(0, self.first_beat + SPAN / self.beat_seconds, beats).tolist()

    def chord(self, beat: float, low: int, high: int) -> list[int]:
        root = self.roots[int(beat // self.bar)]
        classes = {self.scale[(root + 2 * step) % 7] % 12 for step in range(self.chord_size)}
        return [pitch for pitch in range(low, max(high, low + 11) + 1) if pitch % 12 in classes]

    def root(self, beat: float, low: int) -> int:
        return low + (self.scale[self.roots[int(beat // self.bar)]] - low) % 12

    def ladder(self, low: int, high: int) -> list[int]:
        return [p for p in range(low, high + 1) if p % 12 in {step % 12 for step in self.scale}]


@dataclass(frozen=True)
class Player:
    """Each public method is a style of playing."""

    song: Song
    low: int
    high: int
    random: Random

    def melody(self, pace: float | None = None) -> Iterator[Note]:
        random, ladder = self.random, self.song.ladder(self.low, self.high)
        unit = self._unit(pace or pick(random, (0.13, 0.2, 0.2, 0.3, 0.3, 0.5)))
        place = round(random.beta(2, 2) * (len(ladder) - 1))
        held = pick(random, (1.0, 1.0, 1.0, 0.95, 0.85, 0.6))
        beat, end = 0.0, self.song.steps(1)[-1] + 1
        while beat < end:
            beats = unit * pick(random, (1, 1, 1, 1, 1, 2, 2, 3, 4, 6))
            place = abs(place + pick(random, (-4, -2, -2, -1, -1, -1, 0, 1, 1, 1, 2, 2, 3)))
            place = min(place, 2 * (len(ladder) - 1) - place)
            if random.random() > 0.08:
                yield Note(beat, beats * held, ladder[place] - (random.random() < 0.05))
            beat += beats

    def plucked(self) -> Iterator[Note]:
        ring = self.random.uniform(1, 2.5)
        for note in self.melody(pick(self.random, (0.13, 0.2, 0.3))):
            yield note._replace(beats=note.beats * ring)

    def harmony(self) -> Iterator[Note]:
        voices = pick(self.random, (1, 1, 2))
        for note in self.melody():
            yield note
            for pitch in self.song.chord(note.beat, note.pitch - 14, note.pitch - 3)[-voices:]:
                yield note._replace(pitch=pitch, force=0.9)

    def chorale(self) -> Iterator[Note]:
        third = (self.high - self.low) // 3
        for low in range(self.low, self.high - third + 1, third):
            yield from self._within(low, low + third).melody(self.random.uniform(0.25, 0.7))

    def held(self) -> Iterator[Note]:
        low = self._register(17)
        for beat in self.song.steps(self.song.bar):
            for pitch in self.song.chord(beat, low, low + 17):
                yield Note(beat, self.song.bar, pitch)

    def comp(self) -> Iterator[Note]:
        low, song = self._register(12), self.song
        beats = 0.3 if song.rhythm == "reggae_offbeat" else pick(self.random, (0.3, 0.45, 0.8))
        for beat in self._accents():
            if song.rhythm == "waltz" and beat % 3 == 0:
                yield Note(beat, 0.9, song.root(beat, max(36, low - 19)), 1.15)
            else:
                yield from (Note(beat, beats, pitch) for pitch in song.chord(beat, low, low + 12))

    def both_hands(self) -> Iterator[Note]:
        middle = (self.low + self.high) // 2
        left, right = self._within(self.low, middle), self._within(middle - 3, self.high)
        for note in pick(self.random, (left.comp, left.comp, left.held, left.arpeggio))():
            yield note._replace(force=note.force * 0.8)
        yield from pick(self.random, (right.melody, right.melody, right.harmony))()

    def arpeggio(self, pace: float | None = None) -> Iterator[Note]:
        unit, low = self._unit(pace or self.random.uniform(0.13, 0.35)), self._register(22)
        order = self.random.integers(0, 7, 2 * self.song.bar)
        ring = pick(self.random, (1, 2, 3, 4))
        for step, beat in enumerate(self.song.steps(unit)):
            chord = self.song.chord(beat, low, low + 22)
            yield Note(beat, unit * ring, chord[order[step % len(order)] % len(chord)])

    def roll(self) -> Iterator[Note]:
        return self.arpeggio(0.13)

    def strum(self) -> Iterator[Note]:
        low, gap = self.low + int(self.random.integers(6)), self.random.uniform(0.008, 0.035)
        beats = list(self._accents())
        for beat, following in zip(beats, [*beats[1:], beats[-1] + 2], strict=True):
            chord = self.song.chord(beat, low, min(self.high, low + 26))[-6:]
            length = 0.25 if self.song.rhythm == "reggae_offbeat" else following - beat
            for string, pitch in enumerate(chord[::-1][:4] if beat % 1 else chord):
                yield Note(beat + string * gap, length, pitch, 0.8 if beat % 1 else 1)

    def tremolo(self) -> Iterator[Note]:
        stroke = self.random.uniform(0.07, 0.1) / self.song.beat_seconds
        for note in self.melody(0.3):
            for offset in np.arange(0, note.beats, stroke):
                yield Note(note.beat + offset, stroke, note.pitch, 0.85)

    def riff(self) -> Iterator[Note]:
        unit, held = self._unit(self.random.uniform(0.12, 0.6)), pick(self.random, (0.6, 1, 1))
        for beat in self.song.steps(unit):
            root = self.song.root(beat, self.low) + pick(self.random, (0, 0, 0, 0, 0, 3, 5))
            yield from (Note(beat, unit * held, root + step) for step in (0, 7, 12))

    def bass(self) -> Iterator[Note]:
        song, low = self.song, self._register(16)
        if song.rhythm == "swinging":
            for beat in song.steps(1):
                yield Note(beat, 0.95, pick(self.random, song.ladder(low, low + 14)))
        elif song.rhythm == "waltz":
            yield from (Note(beat, 1.3, song.root(beat, low)) for beat in song.steps(3))
        else:
            unit = pick(self.random, (0.5, 0.5, 1, 2))
            for beat in song.steps(unit):
                if beat % 4 == 0 or self.random.random() < 0.75:
                    leap = pick(self.random, (0, 0, 0, 0, 7, 12, -5))
                    yield Note(beat, unit * 0.9, song.root(beat, low) + leap)

    def piping(self) -> Iterator[Note]:
        tonic = 66 + int(self.random.integers(6))
        for drone in (tonic - 24, tonic - 12):
            yield Note(0, _BEATS, drone, self.random.uniform(0.55, 0.9))
        chanter = [tonic + step for step in (-2, 0, 2, 4, 5, 7, 9, 10, 12)]
        grace, beat, unit = 0.04 / self.song.beat_seconds, 0.0, self._unit(0.2)
        while beat < _BEATS:
            beats = unit * pick(self.random, (0.5, 1, 1, 1.5, 2, 4))
            yield Note(beat, grace, chanter[-2])
            yield Note(beat + grace, beats - grace, pick(self.random, chanter))
            beat += beats

    def peal(self) -> Iterator[Note]:
        return (note._replace(beats=8) for note in self.melody(self.random.uniform(0.25, 0.7)))

    def kettles(self) -> Iterator[Note]:
        if self.random.random() < 0.3:
            return self.tremolo()
        return (note._replace(beats=3) for note in self.melody(0.3))

    def kit(self) -> Iterator[Note]:
        random, song = self.random, self.song
        odd = [beat for beat in np.arange(0.5, 4, 0.25) if random.random() < 0.2]
        eighths = np.arange(0, 4, pick(random, (0.25, 0.5, 0.5, 0.5, 1))).tolist()
        kicks, snares, cymbals = {
            "waltz": ([0], [1, 2], [0, 1, 2]),
            "swinging": (odd[:1], [pick(random, (1.5, 2.5, 3.5))], [0, 1, 1.5, 2, 3, 3.5]),
            "reggae_offbeat": (pick(random, ([2], [0, 2])), [2], [0, 0.6, 1, 1.6, 2, 2.6, 3, 3.6]),
            "four_on_the_floor": (
                [0, 1, 2, 3],
                [1, 3],
                pick(random, ([0.5, 1.5, 2.5, 3.5], eighths)),
            ),
            "syncopated": ([0, *odd], pick(random, ([1, 3], [0.75, 1.5, 2.75, 3.5])), eighths),
        }.get(song.rhythm, ([0, 2, *pick(random, ([], [2.5], [1.5]))], [1, 3], eighths))
        soft = song.rhythm == "swinging"
        cymbal = pick(random, (51, 59) if soft else (42, 42, 42, 46, 51))
        drums = (pick(random, (35, 36)), pick(random, (37, 38, 38, 40)), cymbal)
        forces = (0.6, 0.6, 1) if soft else (1.2, 1.1, random.uniform(0.6, 1))
        for start in song.steps(song.bar):
            for beats, drum, force in zip((kicks, snares, cymbals), drums, forces, strict=True):
                yield from (Note(start + beat, 0.5, drum, force) for beat in beats)
            if random.random() < 0.2:
                yield Note(start, 2, pick(random, (49, 57)))
            if random.random() < 0.15:
                for beat in np.arange(song.bar - 1, song.bar, 0.25):
                    yield Note(start + beat, 0.5, pick(random, (38, 43, 45, 47, 50)))

    def hands(self) -> Iterator[Note]:
        return self.pattern(pick(self.random, ((60, 61), (62, 63, 64), (60, 61, 62, 63, 64))))

    def shaking(self) -> Iterator[Note]:
        return self.pattern((pick(self.random, (54, 54, 69, 70, 82)),))

    def clapping(self) -> Iterator[Note]:
        return (Note(beat + 1, 0.5, 39) for beat in self.song.steps(pick(self.random, (1, 2))))

    def pattern(self, drums: tuple[int, ...]) -> Iterator[Note]:
        random, unit = self.random, self._unit(self.random.uniform(0.12, 0.22))
        cycle = [
            (pick(random, drums), random.uniform(0.6, 1.2) * (step == 0 or random.random() < 0.75))
            for step in range(2 * self.song.bar)
        ]
        for step, beat in enumerate(self.song.steps(unit)):
            drum, force = cycle[step % len(cycle)]
            if force:
                yield Note(beat, 0.5, drum, force)

    def _accents(self) -> Iterator[float]:
        free = [0, *(beat for beat in np.arange(0.5, 4, 0.5) if self.random.random() < 0.6)]
        beats = {
            "waltz": [0, 1, 2],
            "reggae_offbeat": pick(self.random, ([1, 3], [1, 3], [1, 1.6, 3, 3.6])),
            "swinging": pick(self.random, ([0, 1.5], [0, 1, 2, 3], [0.5, 2, 3.5])),
        }.get(self.song.rhythm, free)
        return (start + beat for start in self.song.steps(self.song.bar) for beat in beats)

    def _unit(self, seconds: float) -> float:
        """The note value, in beats, that lasts about so long."""
        return min(1.0, 2.0 ** round(np.log2(seconds / self.song.beat_seconds)))

    def _register(self, width: int) -> int:
        return int(self.random.integers(self.low, max(self.low, self.high - width) + 1))

    def _within(self, low: int, high: int) -> "Player":
        return Player(self.song, low, high, self.random)


def expression(song: Song, notes: list[Note], times: np.ndarray, random: Random) -> np.ndarray:
    """Semitones of bend and a gain at each time, as a player or a singer would shape the notes."""
    bend, gain = np.zeros(len(times)), np.ones(len(times))
    depth, rate = pick(random, (0, 0.08, 0.15, 0.3, 0.45)), random.uniform(4.5, 6.8)
    scoops = pick(random, (0, 0.15, 0.5))
    for note in notes:
        start = song.seconds(note.beat)
        length, first = song.seconds(note.beat + note.beats) - start, np.searchsorted(times, start)
        since = times[first:] - start
        shape = depth * np.clip((since - 0.1) / 0.3, 0, 1) * np.sin(2 * np.pi * rate * since)
        if random.random() < scoops:
            shape -= random.uniform(0.4, 1.8) * np.exp(-since / random.uniform(0.03, 0.1))
        if random.random() < scoops / 3:
            shape -= 1.5 * np.clip((since - length + 0.1) / 0.1, 0, 1)
        bend[first:] = shape + random.normal(0, 0.06)
        swell = [random.uniform(0.7, 1), random.uniform(0.85, 1), random.uniform(0.6, 1)]
        gain[first:] = np.interp(since, [0, length / 2, length], swell)
    return np.array([bend + random.normal(0, 0.02, len(times)), gain])
