"""Playing composed parts on sound fonts."""

import re
import struct
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soxr

from detectors import effects
from detectors.composing import SPAN, Note, Player, Song, expression
from detectors.instruments import INSTRUMENTS, Instrument
from detectors.stems import LENGTH, RATE, Label, Random, Samples, Stem, level, pick

_FONTS = Path("/usr/share/sounds/sf2")
_HELD_OUT = _FONTS / "TimGM6mb.sf2"
_FREEPATS = Path("/etc/timidity/freepats.cfg")
_RENDER_RATE = 32_000
_SLOT_MS = 4600
_LEAD_IN = 0.4  # seconds dropped, so that a stem starts in the middle of the playing
_PARTS_A_FILE = 250
_PERCUSSION = {"kit", "hands", "shaking", "clapping"}
_GROUP_OF_STYLE = {
    **dict.fromkeys(("held", "comp", "strum", "arpeggio", "riff"), "chords"),
    **dict.fromkeys(_PERCUSSION, "percussion"),
    "kit": "drums",
    "bass": "bass",
}
_STYLES_THAT_CARRY = {
    "waltz": {"kit", "comp"},
    "swinging": {"kit", "bass"},
    "reggae_offbeat": {"comp", "strum"},
    "four_on_the_floor": {"kit"},
}

Event = tuple[int, bytes]  # milliseconds, and a MIDI message


@dataclass(frozen=True)
class Part:
    instrument: Instrument
    program: int
    style: str
    song: int
    # It is played this much lower and slower, and then sped up: an instrument of another size.
    semitones: int

    @property
    def speed(self) -> float:
        return 2 ** (self.semitones / 12)


def rendered(songs: list[Song], general_user: Path, random: Random) -> Iterator[Stem]:
    fonts = [general_user] * 4 + [_FONTS / "MuseScore_General_Full.sf2", _FREEPATS] * 3
    fonts += [_FONTS / "FluidR3_GM.sf2", _FONTS / "sf_GMbank.sf2"] * 2 + [_HELD_OUT]
    patches = re.findall(r"(\d+)\s+Tone_000", _FREEPATS.read_text())
    parts: dict[Path, list[Part]] = {font: [] for font in fonts}
    for song in range(len(songs)):
        for instrument in INSTRUMENTS:
            for _ in range(instrument.takes):
                program, font = pick(random, instrument.programs), pick(random, fonts)
                style = pick(random, instrument.styles.split())
                is_plain = not instrument.bank and not (style == "kit" and program)
                if font == _FREEPATS and not (is_plain and str(program) in patches):
                    font = general_user
                shift = int(random.integers(-2, 3))
                parts[font].append(Part(instrument, program, style, song, shift))
    for font, waiting in parts.items():
        for first in range(0, len(waiting), _PARTS_A_FILE):
            batch = waiting[first : first + _PARTS_A_FILE]
            slots = _play(font, [_events(part, songs[part.song], random) for part in batch])
            for part, slot in zip(batch, slots, strict=True):
                speed = part.speed * 2 ** (random.normal(0, 0.07) / 12)
                samples = soxr.resample(slot, _RENDER_RATE * speed, RATE, "LQ")
                samples = samples[round(_LEAD_IN * RATE) :][:LENGTH]
                if level(samples) > 3:  # some fonts are silent in part of a range
                    label = _label(part, songs[part.song], font == _HELD_OUT)
                    yield label, _treated(samples, part, random)


def _label(part: Part, song: Song, held_out: bool) -> Label:
    present = ["music", *part.instrument.sounds.split()]
    unknown = part.instrument.unknown.split()
    if song.rhythm in _STYLES_THAT_CARRY:
        (present if part.style in _STYLES_THAT_CARRY[song.rhythm] else unknown).append(song.rhythm)
    group = _GROUP_OF_STYLE.get(part.style, "lead")
    return Label(group, tuple(present), tuple(unknown), song=part.song, held_out=held_out)


def _treated(samples: Samples, part: Part, random: Random) -> Samples:
    sounds = set(part.instrument.sounds.split())
    is_doubled = sounds & {"accordion", "bagpipes", "mandolin", "synth_lead", "pipe_organ"}
    if part.style in ("melody", "harmony") and random.random() < 0.7:
        samples = effects.breathing(samples, random)
    if random.random() < (0.5 if is_doubled else 0.06) and part.style not in _PERCUSSION:
        samples = effects.chorused(samples, random)
    if "hammond" in sounds and random.random() < 0.5:
        samples = effects.rotary(samples, random)
    if "distorted_guitar" in sounds and random.random() < 0.6:
        samples = effects.low_passed(effects.overdriven(samples, random.uniform(1, 10)), 2500)
    elif random.random() < 0.15:
        samples = effects.overdriven(samples, random.uniform(0.2, 0.7))
    return samples


def _events(part: Part, song: Song, random: Random) -> list[Event]:
    instrument, is_drum = part.instrument, part.style in _PERCUSSION
    player = Player(song, instrument.low, instrument.high, random)
    notes: list[Note] = list(getattr(player, part.style)())
    channel, scale = 9 if is_drum else 0, 1000 * part.speed
    events = [] if is_drum else [(0, bytes([0xB0, 0, instrument.bank]))]
    events += [(0, bytes([0xC0 | channel, part.program])), (0, b"\xe0\0\x40"), (0, b"\xb0\x0b\x7f")]
    force, looseness = random.uniform(65, 112), random.uniform(0.001, 0.012)
    for note in notes:
        start = max(0.005, song.seconds(note.beat) + random.normal(0, looseness))
        end = min(SPAN, song.seconds(note.beat + note.beats) - 0.012)
        if start < end:
            pitch = note.pitch - (0 if is_drum else part.semitones)
            velocity = min(127, max(20, round(force * note.force + random.normal(0, 7))))
            events.append((round(start * scale), bytes([0x90 | channel, pitch, velocity])))
            events.append((round(end * scale), bytes([0x80 | channel, pitch, 0])))
    if part.style in ("melody", "harmony"):
        times = np.arange(0.01, SPAN, 0.016)
        bend, gain = expression(song, notes, times, random)
        if {"accordion", "organ"} & set(instrument.sounds.split()):
            bend[:] = 0
        wheel = (8192 + 4096 * bend).clip(0, 16383).astype(int).tolist()
        for time, turn, volume in zip((times * scale).tolist(), wheel, gain.tolist(), strict=True):
            events.append((round(time), bytes([0xE0, turn & 127, turn >> 7])))
            events.append((round(time), bytes([0xB0, 11, round(127 * volume)])))
    events.append((_SLOT_MS - 50, bytes([0xB0 | channel, 120, 0])))  # all sound off
    return sorted(events, key=lambda event: event[0])


def _play(font: Path, parts: list[list[Event]]) -> Samples:
    """A row of samples for each part."""
    with TemporaryDirectory() as scratch:
        score, sound = Path(scratch, "parts.mid"), Path(scratch, "parts.wav")
        score.write_bytes(_midi_file(parts))
        if font == _FREEPATS:
            command = ["wildmidi", "-c", font, "-r", str(_RENDER_RATE), "-o", sound, score]
        else:
            command = ["fluidsynth", "-niq", "-R0", "-C0", "-g0.5", f"-r{_RENDER_RATE}"]
            command += ["-F", sound, font, score]
        subprocess.run(command, check=True, capture_output=True, stdin=subprocess.DEVNULL)
        stereo = np.fromfile(sound, np.int16, offset=44)
    mono = np.zeros(len(parts) * _SLOT_MS * _RENDER_RATE // 1000, np.float32)
    stereo = stereo[: 2 * len(mono)]
    np.add(stereo[::2], stereo[1::2], out=mono[: len(stereo) // 2], dtype=np.float32)
    return mono.reshape(len(parts), -1)


def _midi_file(parts: list[list[Event]]) -> bytes:
    track, now = bytearray(), 0
    for number, events in enumerate(parts):
        for time, message in events:
            wait = number * _SLOT_MS + time - now
            track += bytes([0x80 | wait >> 7, wait & 127] if wait > 127 else [wait]) + message
            now += wait
    track += b"\0\xff\x2f\0"
    # At the default tempo, 500 ticks a beat make a tick one millisecond.
    return struct.pack(">4sIHHH4sI", b"MThd", 6, 0, 1, 500, b"MTrk", len(track)) + track
