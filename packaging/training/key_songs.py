"""Random songs in a known key, played on sound fonts."""

from dataclasses import dataclass
from functools import cache
from itertools import cycle
from pathlib import Path

import fluidsynth
import numpy as np
from numpy.random import Generator

from qbd_desktop.dsp import Array
from qbd_desktop.hearing.spectra import RATE

SECONDS = 24
FONTS = [Path("/usr/share/sounds/sf2", name) for name in ("FluidR3_GM.sf2", "TimGM6mb.sf2")]
_NOTE_SAMPLES = 2 * RATE
_FADE = np.linspace(1, 0, RATE // 25, dtype=np.float32)
# General MIDI programs, from 0.
_BASSES = (0, 32, 33, 34, 35, 36, 38, 39, 42, 43)
_BACKING = (0, 0, 1, 4, 6, 11, 16, 18, 19, 21, 24, 25, 25, 26, 27, 29, 46, 48, 50, 52, 61, 89)
_LEADS = (0, 22, 25, 26, 27, 29, 30, 40, 53, 56, 65, 66, 68, 71, 73, 80)
_GUITAR, _DRUMS = 27, -1
_DEGREES = {"i": 0, "ii": 2, "iii": 4, "iv": 5, "v": 7, "vi": 9, "vii": 11}
_MAJOR = {0: 20, 2: 14, 4: 18, 5: 9, 7: 18, 9: 11, 11: 5}
_MINOR = {0: 23, 2: 9, 3: 17, 5: 13, 7: 19, 8: 4, 10: 11}
_BLUES = {0: 28, 3: 19, 5: 14, 6: 3, 7: 20, 10: 14}


@dataclass(frozen=True)
class Idiom:
    share: float
    minor: bool
    scale: dict[int, int]  # how often the tune takes each degree
    phrases: str  # chords as Roman numerals: capitals are major, and b lowers the root
    sevenths: float = 0.15
    distorted: float = 0.12
    band: float = 0.8  # the chance of drums and of a singer


IDIOMS = (
    Idiom(  # pop, folk and country
        0.29, False, _MAJOR,
        "I V vi IV,I IV V I,I vi IV V,I I IV V,I IV I V,I IV,I IV,I V,I I V V V V I I,IV V I I,"
        "I I IV IV I I V V,I ii,I ii V I,I iii IV V,IV I V vi,I V IV IV,I V IV I,IV IV I I V V I I,"
        "I I7 IV iv,I vi ii V,vi IV I V,I II7 V I,I III7 vi IV,IV I V I,ii V I I,I vi,I,V IV I I,"
        "IV V iii vi,I V ii IV",
    ),
    Idiom(  # rock in a major key
        0.05, False, {0: 22, 2: 11, 3: 3, 4: 16, 5: 11, 7: 19, 9: 11, 10: 6},
        "I bVII IV I,I bVII,I IV,I I IV V,I,I V bVII IV,bVI bVII I I,I IV V IV", distorted=0.4,
    ),
    Idiom(  # classical and jazz
        0.14, False, _MAJOR | {11: 10, 5: 12},
        "I IV V7 I,I ii V7 I,I V7 V7 I,I V I V,I vi ii V7,ii V7 I I,I VI7 ii V7,iii vi ii V7 I I,"
        "I V vi iii IV I IV V,I vi II7 V,V II7 V V7,I I7 IV I,IV I V7 I,I III7 vi ii V7 I",
        sevenths=0.45, distorted=0, band=0.3,
    ),
    Idiom(  # pop, soul and dance
        0.22, True, _MINOR,
        "i bVI bIII bVII,i bVII bVI bVII,i iv,i iv,i v,i bVII,i bVI,i iv v i,i i bVI bVII,i,i,"
        "bVI bVII i i,i bVII bVI V,i IV,i bIII bVII IV,i bIII bVII iv,i i iv V,i bVI iv v,i i iv v,"
        "i iv bVII bIII,i bIII bVI V,iv v i i,i i i bVII",
        sevenths=0.3,
    ),
    Idiom(  # classical and jazz
        0.11, True, _MINOR | {2: 14, 8: 8, 10: 5},
        "i iv V7 i,i V7 V7 i,i V i V,i iio V7 i,iio V7 i i,i bVI iv V,i iv bVII bIII bVI iio V V,"
        "i bVII bIII V,iv i V7 i,i I7 iv V,bIII bVII i V,i v bVI V",
        sevenths=0.3, distorted=0, band=0.3,
    ),
    Idiom(  # blues, whose mode is that of its tune
        0.07, True, _BLUES,
        "I7 I7 I7 I7 IV7 IV7 I7 I7 V7 IV7 I7 I7,I7 IV7 I7 I7 IV7 IV7 I7 I7 V7 IV7 I7 V7,I7,"
        "i i i i iv iv i i V7 iv i i,I7 I7 bIII IV",
    ),
    Idiom(  # riffs
        0.12, True, _BLUES | {2: 5, 8: 3},
        "i,i i bIII IV,i i bVI bVII,i i i bII,i bVII i bIII,i i bVII IV,i bIII bVII i,i i bV IV,"
        "i bVI,i i bIII bVII,i i i V,bVI bVII i i,i i IV bIII",
        distorted=0.85, band=1,
    ),
)  # fmt: skip


def _chord(symbol: str, seventh: bool) -> list[int]:
    """Semitones over the tonic, root first."""
    numeral = symbol.strip("b7o")
    root = _DEGREES[numeral.lower()] - symbol.startswith("b")
    steps = [0, 4 if numeral.isupper() else 3, 6 if "o" in symbol else 7]
    if seventh or "7" in symbol:
        steps.append(11 if symbol in ("I", "IV", "bIII", "bVI") else 10)
    return [root + step for step in steps]


@cache
def _synthesiser(font: int) -> tuple[fluidsynth.Synth, int]:
    synth = fluidsynth.Synth(1.0, RATE, **{"synth.reverb.active": 0, "synth.chorus.active": 0})
    return synth, synth.sfload(str(FONTS[font]))


@cache
def _note(font: int, program: int, pitch: int) -> Array:
    synth, loaded = _synthesiser(font)
    synth.program_select(0, loaded, *((128, 0) if program == _DRUMS else (0, program)))
    synth.noteon(0, pitch, 95)
    stereo = synth.get_samples(_NOTE_SAMPLES)
    synth.all_sounds_off(0)
    return stereo.reshape(-1, 2).mean(axis=1, dtype=np.float32)


Notes = list[tuple[float, float, int]]  # start and length in seconds, and pitch


def _play(random: Generator, program: int, notes: Notes) -> Array:
    font, part = int(random.integers(len(FONTS))), np.zeros((SECONDS + 3) * RATE, np.float32)
    forces = random.uniform(0.6, 1, len(notes)).tolist()
    for (start, length, pitch), force in zip(notes, forces, strict=True):
        if start < SECONDS:
            sound = _note(font, program, pitch)[: int(length * RATE) + len(_FADE)] * force
            sound[-len(_FADE) :] *= _FADE
            part[int(start * RATE) :][: len(sound)] += sound
    return part[: SECONDS * RATE]


def _sing(random: Generator, notes: Notes, rap: bool) -> Array:
    """A voice that slides, wavers and misses its notes, as no sound font does."""
    steps = 100  # a second
    pitch, force = np.full(SECONDS * steps, 60.0), np.zeros(SECONDS * steps)
    miss = random.uniform(0.05, 0.3)
    for start, length, note in notes:
        first, count = int(start * steps), int(length * steps)
        time = np.arange(len(pitch[first:][: count + 20])) / steps
        scoop = random.normal(-0.5, 0.8) * np.exp(-time / 0.07)
        speech = random.normal(0, 2) + random.normal(0, 6) * time.clip(0, 0.4) if rap else 0
        pitch[first:][: count + 20] = note + random.normal(0, miss) + scoop + speech
        force[first:][: count - 3] = random.uniform(0.5, 1)
    pitch += random.uniform(0, 0.5) * np.sin(np.arange(len(pitch)) * random.uniform(0.3, 0.4))
    cycles = np.repeat(440 / RATE * 2 ** ((pitch - 69) / 12), RATE // steps).cumsum()
    partials = np.r_[0, random.lognormal(0, 0.7, 11) / np.arange(1, 12) ** random.uniform(0.5, 1.5)]
    wave = np.fft.irfft(partials, 4096).astype(np.float32)
    force = np.convolve(force, np.ones(4, np.float32), "same").astype(np.float32)
    return wave[(cycles * 4096).astype(np.int64) & 4095] * np.repeat(force, RATE // steps)


def _within(pitch: int, lowest: int) -> int:
    return lowest + (pitch - lowest) % 12


def _tune(
    random: Generator, idiom: Idiom, tonic: int, bars: list[list[int]], bar: float, lowest: int
) -> Notes:
    pitches = np.arange(lowest, lowest + 19)
    degrees = (pitches - tonic) % 12
    liking = random.lognormal(0, 0.5, 12)[degrees]
    liking *= [idiom.scale.get(degree, 0.15) for degree in degrees]
    pull, pitch, notes = random.uniform(0, 14), lowest + 9, []
    beat, time = random.uniform(0.16, 0.4), 0.0
    while time < SECONDS:
        length = beat * (1, 1, 1, 2, 2, 4)[random.integers(6)]
        in_chord = np.bincount(np.mod(bars[int(time / bar)], 12), minlength=12)[degrees]
        odds = (liking + pull * in_chord * length / beat / 2) * np.exp(-abs(pitches - pitch) / 3.5)
        pitch = int(pitches[np.searchsorted(odds.cumsum(), random.random() * odds.sum())])
        notes.append((time, length, pitch))
        time += length + (random.random() < 0.12) * 4 * beat
    return notes


def song(random: Generator) -> tuple[Array, int]:
    """Samples, and their key: the tonic's pitch class, plus 12 if minor."""
    idiom = IDIOMS[random.choice(len(IDIOMS), p=[each.share for each in IDIOMS])]
    tonic, bar = int(random.integers(12)), random.uniform(0.9, 2.8)
    sevenths, band = random.random() < idiom.sevenths, random.random() < idiom.band
    phrases = random.choice(idiom.phrases.split(","), random.integers(1, 5))
    symbols = " ".join(np.repeat(phrases, random.integers(1, 3))).split()
    first = random.integers(len(symbols))
    looped = cycle(symbols[first:] + symbols[:first])
    bars = [_chord(next(looped), sevenths) for _ in range(int(SECONDS / bar) + 1)]
    slots = 8 if bar > 1.5 else 4
    degrees, liking = list(idiom.scale), np.array(list(idiom.scale.values()))

    def pattern() -> list[tuple[float, float]]:
        """Starts and lengths within a bar."""
        struck = np.flatnonzero(np.r_[True, random.random(slots - 1) < random.random()])
        lengths = np.diff(struck, append=slots) * min(1, random.uniform(0.4, 1.6))
        return list(zip(struck * bar / slots, lengths * bar / slots, strict=True))

    def line(wander: float) -> list[tuple[float, float, int]]:
        """Roots, with other notes of the chord and of the scale between them."""
        hits, notes = pattern(), []
        others = random.choice(degrees, len(hits), p=liking / liking.sum()).tolist()
        kinds = random.choice(4, len(hits), p=[1 - wander, 0.1 * wander, 0.4 * wander, wander / 2])
        kinds[0] = 0
        for number, chord in enumerate(bars):
            inverted = int(not band and random.random() < 0.25)
            for (start, length), kind, other in zip(hits, kinds, others, strict=True):
                pitch = other if kind == 3 else chord[kind or inverted]
                notes.append((number * bar + start, length, tonic + pitch))
        return notes

    def backing() -> Notes:
        hits, lowest, notes = pattern(), int(random.integers(45, 62)), []
        broken, colour = random.random() < 0.35, random.random() < 0.25
        for number, chord in enumerate(bars):
            added = [degrees[random.integers(len(degrees))]] * colour
            voiced = [_within(tonic + step, lowest) for step in chord + added]
            voiced.append(min(voiced) + 12)
            for start, length in hits:
                played = [voiced[random.integers(len(voiced))]] if broken else voiced
                notes += [(number * bar + start, length * (1 + broken), each) for each in played]
        return notes

    low, deepest = line(random.uniform(0, 0.8)), int(random.integers(27, 35)) + 8 * (not band)
    bass = [(start, length, _within(pitch, deepest)) for start, length, pitch in low]
    parts = [(_play(random, int(random.choice(_BASSES)), bass), -2 if band else -6)]
    if random.random() < idiom.distorted:
        fifths = [(s, n, _within(p, 38) + step) for s, n, p in low for step in (0, 7, 12)]
        clean = _play(random, _GUITAR, fifths)
        parts.append((np.tanh(clean * (random.uniform(1, 12) / clean.std())), 0))
    else:
        for _ in range(random.integers(1, 3)):
            parts.append((_play(random, int(random.choice(_BACKING)), backing()), -3))
    if band and random.random() < 0.85:
        tune = _tune(random, idiom, tonic, bars, bar, int(random.integers(48, 60)))
        parts.append((_sing(random, tune, rap=random.random() < 0.12), -1))
    if not band or random.random() < 0.4:
        tune = _tune(random, idiom, tonic, bars, bar, int(random.integers(55, 68)))
        parts.append((_play(random, int(random.choice(_LEADS)), tune), -3))
    if band:
        drums = (36, random.choice([38, 40]), random.choice([42, 46, 51]), random.integers(41, 65))
        hits = [(start, 0.3, int(drum)) for drum in drums for start, _ in pattern()]
        beat = [(n * bar + start, *rest) for n in range(len(bars)) for start, *rest in hits]
        parts.append((_play(random, _DRUMS, beat), -2))
    gains = (10 ** (random.normal(level, 4) / 20) / (part.std() + 1e-9) for part, level in parts)
    mix = sum(part * np.float32(gain) for (part, _), gain in zip(parts, gains, strict=True))
    return mix * (0.14 / mix.std()), tonic + 12 * idiom.minor
