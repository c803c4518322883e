"""Stems cut from the real recordings that Debian packages: music, speech, crowds and effects."""

from collections.abc import Iterator
from contextlib import suppress
from glob import glob
from pathlib import Path

import av
import numpy as np
import soxr

from detectors import effects
from detectors.stems import LENGTH, RATE, Label, Random, Samples, Stem, level, pick

SONIC_PI = "/usr/share/sonic-pi/samples"
_GAMES = "/usr/share/games"
_STAMPS = "/usr/share/tuxpaint/stamps"
_CUTS_A_TRACK = 24
_HOLD_OUT_EVERY = 5

# Nobody labelled this music, so each collection is described by what it may well hold.
_BAND = (
    "acoustic_drums drum_machine bass_guitar synth_bass electric_guitar clean_guitar "
    "distorted_guitar synth_lead synth_pad piano shaker four_on_the_floor strings"
)
_ORCHESTRA = (
    "strings violin cello brass french_horn flute harp timpani choir piano synth_pad acoustic_drums"
)
_COLOURS = (
    "trumpet trombone tuba oboe clarinet bassoon pizzicato bells glockenspiel church_bells "
    "marimba vibraphone hand_drums acoustic_guitar nylon_guitar steel_string_guitar "
    "electric_piano double_bass harpsichord organ pipe_organ waltz singing"
)
_MUSIC = (
    (f"{_GAMES}/wesnoth/1.16/data/core/music/*.ogg", _ORCHESTRA, _COLOURS),
    ("/usr/share/hyperrogue/music/*.ogg", f"{_BAND} {_ORCHESTRA}", _COLOURS),
    ("/usr/share/scummvm/drascula/audio/*.ogg", f"{_BAND} {_ORCHESTRA} {_COLOURS}", "saxophone"),
    (f"{_GAMES}/warzone2100/music/**/*.opus", f"{_BAND} {_ORCHESTRA}", "bells hand_drums"),
    (f"{_GAMES}/singularity/music/**/*.ogg", _BAND, "bells electric_piano choir"),
    (f"{_GAMES}/fretsonfire/data/songs/**/[sg]*.ogg", _BAND, "singing"),
    (
        "/usr/share/asterisk/moh/*.g722",
        _BAND,
        "electric_piano acoustic_guitar steel_string_guitar bells",
    ),
)
# The speakers of the last collection are held out.
_SPEECH = (
    *[f"{_GAMES}/fillets-ng/sound/**/cs/*.ogg"] * 4,
    *[f"{_GAMES}/fillets-ng/sound/**/nl/*.ogg"] * 3,
    *(f"/usr/share/asterisk/sounds/{voice}*/*.g722" for voice in ("en_", "it_", "it_", "ru_")),
    *(f"{_STAMPS}/**/*_desc_{code}.ogg" for code in ("fr", "ru", "ro", "ca", "bg", "es", "el")),
    "/usr/share/asterisk/sounds/fr_*/*.g722",
)


def files(pattern: str) -> list[Path]:
    found = sorted(map(Path, glob(pattern, recursive=True)))
    if not found:
        raise SystemExit(f"Nothing matches {pattern}. Install the packages that --help lists.")
    return found


def decoded(path: Path) -> Samples:
    """One silent sample for the few files whose tags FFmpeg refuses."""
    parts = []
    with suppress(av.InvalidDataError), av.open(str(path)) as container:
        stream = container.streams.audio[0]
        resampler = av.AudioResampler("flt", "mono", RATE, frame_size=RATE)
        frames = [*container.decode(stream), None]
        parts = [out.to_ndarray()[0] for frame in frames for out in resampler.resample(frame)]
    return np.concatenate([np.zeros(1, np.float32), *parts])


def sped_up(samples: Samples, speed: float) -> Samples:
    return soxr.resample(samples, RATE * speed, RATE, "LQ")


def cut(samples: Samples, random: Random, spread: float = 0.08) -> Samples:
    """A stem's length from anywhere in the sound, a little faster or slower."""
    start = random.integers(max(1, len(samples) - LENGTH))
    part = samples[start : start + 2 * LENGTH]
    return np.resize(sped_up(part, np.exp(random.normal(0, spread))), LENGTH)


def music(random: Random) -> Iterator[Stem]:
    for pattern, unknown, unlikely in _MUSIC:
        for number, path in enumerate(files(pattern)):
            known = tuple(unknown.split()), tuple(unlikely.split())
            label = Label("record", ("music",), *known, held_out=number % _HOLD_OUT_EVERY == 2)
            track = decoded(path)
            for _ in range(min(_CUTS_A_TRACK, len(track) // LENGTH)):
                if level(samples := cut(track, random)) > 0.003:
                    yield label, samples
    for path in files(f"{SONIC_PI}/loop_*"):
        label = Label("drums", ("music",), (*_BAND.split(), "hand_drums", "tabla"))
        loop = np.tile(decoded(path), 4)
        yield from ((label, cut(loop, random)) for _ in range(12))


def talk(random: Random, count: int) -> Iterator[tuple[Samples, bool]]:
    """Runs of speech, longer than a stem, and whether the speaker is held out."""
    collections = {pattern: files(pattern) for pattern in _SPEECH}
    for _ in range(count):
        pattern, run = pick(random, _SPEECH), np.zeros(0, np.float32)
        while len(run) < 1.5 * LENGTH:
            words = decoded(pick(random, collections[pattern]))
            loud = np.flatnonzero(np.abs(words) >= 0.04 * np.abs(words).max())
            words = words[max(0, loud[0] - 400) : loud[-1] + 800]
            pause = np.zeros(round(random.exponential(0.12) * RATE), np.float32)
            run = np.concatenate([run, words / level(words), pause])
        yield run, pattern == _SPEECH[-1]


def speech(runs: list[tuple[Samples, bool]], random: Random) -> Iterator[Stem]:
    for run, held_out in runs:
        label = Label("speech", ("speech",), held_out=held_out)
        yield from ((label, cut(run, random, 0.1)) for _ in range(2))


def crowds(runs: list[tuple[Samples, bool]], random: Random) -> Iterator[Stem]:
    label = Label("crowd", ("applause",), ("handclaps", "whistling", "choir"))
    for path in files(f"{_GAMES}/etw/crowd/*.wav"):
        stadium = decoded(path)
        yield from ((label, cut(stadium, random, 0.15)) for _ in range(12))
    for _ in range(150):
        voices = (pick(random, runs)[0] for _ in range(random.integers(8, 20)))
        babble = sum(cut(sped_up(voice[: 2 * LENGTH], 1.25), random) for voice in voices)
        yield label, effects.filtered(babble, effects.room(random))


def sound_effects(random: Random) -> Iterator[Stem]:
    label = Label("noise", (), ("bells", "whistling"), ("speech", "music", "applause"))
    for folder in ("animals", "vehicles", "household"):
        for path in files(f"{_STAMPS}/{folder}/**/*.ogg"):
            if "_desc" not in path.name:
                sound = decoded(path)
                yield from ((label, cut(sound, random, 0.15)) for _ in range(3))
