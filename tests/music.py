"""Audio for tests and benchmarks: clips of Debian's game music, and tones."""

import os
import subprocess
import wave
from pathlib import Path

import numpy as np

from tests.needs import require

GAMES = Path(os.environ.get("QBD_TEST_MUSIC", "/usr/share/games"))
WESNOTH = GAMES / "wesnoth/1.16/data/core/music"
FRETS = GAMES / "fretsonfire/data/songs"
ORCHESTRAL = {
    "Aleksi": ["elvish-theme", "love_theme", "sad", "revelation"],
    "Björk Önn": ["battle", "knolls", "nunc_dimittis", "transience"],
}
ROCK = {
    "muldjord": ["armygeddon", "chaos_god", "internal_degeneration", "mutilated_mime"],
    "sectoid": ["Escape from chaosland", "Feelings", "Metal madness", "War of freedom"],
}


def ffmpeg(*arguments):
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, arguments)], check=True)


def require_music():
    require(WESNOTH.is_dir() and FRETS.is_dir(), "Debian's game music")


def build_collection(folder):
    """ARTIST/TITLE.SUFFIX, twelve seconds each: eight orchestral clips and eight of rock."""
    require_music()
    for artist, titles in (ORCHESTRAL | ROCK).items():
        (folder / artist).mkdir(parents=True)
        is_rock = artist in ROCK
        for number, (title, suffix) in enumerate(
            zip(titles, ["mp3", "flac", "ogg", "m4a"], strict=True), 1
        ):
            parts = [FRETS / artist / title / part for part in ("song.ogg", "guitar.ogg")]
            sources = parts if is_rock else [WESNOTH / f"{title}.ogg"]
            tags = {
                "title": title,
                "artist": artist,
                "album": f"Songs of {artist}",
                "date": (2000 if is_rock else 1960) + number,
                "track": f"{number}/4",
            }
            ffmpeg(
                *(option for source in sources for option in ("-ss", 25, "-t", 12, "-i", source)),
                *("-filter_complex", f"amix={len(sources)}", "-map_metadata", -1),
                *(
                    option
                    for name, value in tags.items()
                    for option in ("-metadata", f"{name}={value}")
                ),
                folder / artist / f"{title}.{suffix}",
            )


def write_tone(path, hertz=440.0, seconds=1.0, rate=16000):
    """A WAV of one pitch, or of several in turn. Another pitch makes another recording."""
    times = np.arange(int(seconds * rate)) / rate
    samples = np.concatenate([np.sin(2 * np.pi * pitch * times) for pitch in np.atleast_1d(hertz)])
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with open(path, "wb") as file, wave.open(file, "wb") as sound:
        sound.setparams((1, 2, rate, 0, "NONE", ""))
        sound.writeframes((samples * 8000).astype("<i2").tobytes())
    return path
