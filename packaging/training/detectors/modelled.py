"""Sounds made from their physics or from single strokes, where sound fonts offer too few."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from detectors import effects
from detectors.composing import Note, Player, Song, expression
from detectors.recordings import SONIC_PI, decoded, sped_up
from detectors.stems import LENGTH, RATE, TIMES, Label, Random, Samples, Stem, level, pick, wander

_DRAWBARS = np.array([0.5, 1, 1.5, 2, 3, 4, 5, 6, 8])
_CHURCH_BELL = np.array([0.5, 1, 1.19, 1.5, 2, 2.5, 2.67, 3, 4, 5.4, 6.8])
_METAL_BAR = np.array([1, 2.76, 5.4, 8.93])


def modelled(songs: list[Song], random: Random) -> Iterator[Stem]:
    tabla = [decoded(path) for path in sorted(Path(SONIC_PI).glob("tabla_*"))]
    for number, song in enumerate(songs):
        for _ in range(2):
            made = {
                ("lead", "whistling"): _whistling(song, random),
                ("chords", "hammond organ"): _drawbar_organ(song, random),
                ("lead", "church_bells bells"): _bells(song, _CHURCH_BELL, 55, random),
                ("lead", "bells"): _bells(song, _METAL_BAR, 79, random),
                ("percussion", "tabla hand_drums"): _strokes(song, tabla, random),
                ("chords", "synth_lead"): _sawtooth(song, random),
            }
            for (group, sounds), samples in made.items():
                present = ("music", *sounds.split())
                unknown = (song.rhythm, "glockenspiel") if sounds == "bells" else (song.rhythm,)
                yield Label(group, present, unknown, song=number), samples
        for _ in range(4):
            yield Label("crowd", ("applause",), ("handclaps",)), _applause(random)
            yield Label("crowd", ("applause",), ("handclaps", "whistling")), _cheering(random)
            yield Label("noise", ()), _noise(random)


def pitch_line(song: Song, notes: list[Note], times: np.ndarray, random: Random) -> np.ndarray:
    """Hertz at each time, for a voice that glides from note to note."""
    starts = [song.seconds(note.beat) for note in notes]
    places = (np.searchsorted(starts, times) - 1).clip(0)
    steps = np.array([note.pitch for note in notes], float)[places]
    width = round(random.uniform(0.04, 0.12) / (times[1] - times[0]))
    glides = np.convolve(np.pad(steps, (width, 0), "edge"), np.ones(width) / width, "valid")[1:]
    bend = expression(song, notes, times, random)[0] * 1.4 + 0.12 * wander(random, 30, len(times))
    return _hertz(glides + bend)


def _hertz(pitch: np.ndarray | float) -> np.ndarray:
    return 440 * 2 ** ((np.asarray(pitch) - 69) / 12)


def _sines(hertz: np.ndarray, length: int) -> Samples:
    return np.sin(np.outer(2 * np.pi * hertz[hertz < RATE / 2], TIMES[:length]), dtype=np.float32)


def _add(total: Samples, seconds: float, sound: Samples) -> None:
    start = round((seconds - 0.4) * RATE)
    part = sound[max(0, -start) : max(0, LENGTH - start)]
    total[max(0, start) :][: len(part)] += part


def _whistling(song: Song, random: Random) -> Samples:
    notes, times = list(Player(song, 79, 98, random).melody()), np.arange(0, 4, 0.01)
    hertz = np.interp(TIMES + 0.4, times, pitch_line(song, notes, times, random))
    phase, gate = 2 * np.pi * np.cumsum(hertz) / RATE, np.zeros(LENGTH, np.float32)
    for note in notes:
        length = round(note.beats * song.beat_seconds * RATE)
        _add(gate, song.seconds(note.beat), np.hanning(length).astype(np.float32) ** 0.4)
    tone = (np.sin(phase) + random.uniform(0, 0.04) * np.sin(2 * phase)) * gate
    return effects.breathing(tone.astype(np.float32), random)


def _drawbar_organ(song: Song, random: Random) -> Samples:
    player, total = Player(song, 53, 86, random), np.zeros(LENGTH, np.float32)
    bars = (random.random(9) ** 2 * np.linspace(1, random.random(), 9)).astype(np.float32)
    bars[:3] += 0.4
    for note in pick(random, (player.held, player.comp, player.harmony))():
        sines = _sines(_hertz(note.pitch) * _DRAWBARS, round(note.beats * song.beat_seconds * RATE))
        _add(total, song.seconds(note.beat), bars[: len(sines)] @ sines)
    return effects.overdriven(effects.rotary(total, random), random.uniform(0.1, 0.7))


def _sawtooth(song: Song, random: Random) -> Samples:
    player, total = Player(song, 45, 84, random), np.zeros(LENGTH, np.float32)
    harmonics = np.arange(1, 25, pick(random, (1, 1, 2)), dtype=np.float32)
    closing = pick(random, (0, 0.5, 2)) * harmonics[:, None]
    for note in pick(random, (player.arpeggio, player.comp, player.melody))():
        sines = _sines(_hertz(note.pitch) * harmonics, round(note.beats * song.beat_seconds * RATE))
        sines *= np.exp(-closing[: len(sines)] * TIMES[: sines.shape[1]])
        _add(total, song.seconds(note.beat), 1 / harmonics[: len(sines)] @ sines)
    return effects.chorused(total, random)


def _bells(song: Song, partials: np.ndarray, low: int, random: Random) -> Samples:
    total, ring = np.zeros(LENGTH, np.float32), random.uniform(0.4, 2.5)
    ratios = partials * random.normal(1, 0.015, len(partials))
    fading = np.exp(-np.outer(ratios**0.7 / ring, TIMES), dtype=np.float32)
    fading *= random.uniform(0.1, 1, (len(ratios), 1)).astype(np.float32)
    for note in Player(song, low, low + 22, random).peal():
        sines = _sines(_hertz(note.pitch) * ratios, LENGTH)
        _add(total, song.seconds(note.beat), (sines * fading[: len(sines)]).sum(axis=0))
    return total


def _strokes(song: Song, strokes: list[Samples], random: Random) -> Samples:
    total, speed = np.zeros(LENGTH, np.float32), random.uniform(0.8, 1.2)
    for _ in range(2):
        for note in Player(song, 0, 0, random).pattern(tuple(range(len(strokes)))):
            _add(total, song.seconds(note.beat), note.force * strokes[note.pitch])
    return np.resize(sped_up(total, speed), LENGTH)


def _applause(random: Random) -> Samples:
    total = np.zeros(LENGTH, np.float32)
    for _ in range(round(np.exp(random.uniform(1.5, 4.3)))):
        noise = random.standard_normal(400, np.float32)
        ring = np.cos(2 * np.pi * random.uniform(700, 2600) * TIMES[:24]) * np.hanning(48)[24:]
        clap = np.convolve(noise, ring, "same") * np.exp(
            -TIMES[:400] / random.uniform(0.002, 0.007)
        )
        clap *= random.lognormal(0, 0.6)
        for time in np.cumsum(random.normal(random.uniform(0.18, 0.33), 0.02, 22)):
            _add(total, time, clap * random.uniform(0.6, 1))
    return effects.filtered(total, effects.room(random))


def _cheering(random: Random) -> Samples:
    """Whoops, screams and whistles, which rise and sink, often over clapping."""
    total = np.zeros(LENGTH, np.float32)
    for _ in range(round(np.exp(random.uniform(1, 3.5)))):
        length = round(random.uniform(0.5, 2.2) * RATE)
        arch = np.hanning(length).astype(np.float32) ** 0.4
        is_whistle = random.random() < 0.12
        top = random.uniform(1800, 3000) if is_whistle else 10 ** random.uniform(2.45, 3.15)
        hertz = top * (0.6 + 0.4 * arch + 0.025 * wander(random, 8, length))
        phase = np.cumsum(hertz * (2 * np.pi / RATE) * (1 + 0.01 * wander(random, 200, length)))
        harmonics = np.arange(1, 2 if is_whistle else 2 + 3500 // top)
        mouth = np.exp(-np.abs(np.log(harmonics * top / random.uniform(700, 1500))) * 2)
        cry = mouth @ np.sin(np.outer(harmonics, phase), dtype=np.float32)
        _add(total, random.uniform(-0.3, 3.3), cry * arch * random.lognormal(0, 0.6))
    cries, claps = effects.filtered(total, effects.room(random)), _applause(random)
    return cries / level(cries) + claps / level(claps) * random.uniform(0, 1.2)


def _noise(random: Random) -> Samples:
    hiss = effects.low_passed(
        random.standard_normal(LENGTH, np.float32), 10 ** random.uniform(1.5, 4)
    )
    hum = _sines(pick(random, (50, 60)) * np.arange(1, 6), LENGTH).sum(axis=0)
    crackle = random.standard_normal(LENGTH, np.float32) * (random.random(LENGTH) < 0.001)
    extra = pick(random, (0 * hum, 0 * hum, 0.1 * hum, 8 * crackle))
    return hiss / hiss.std() * np.exp(random.uniform(0, 0.3) * wander(random, 8)) + extra
