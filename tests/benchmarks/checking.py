"""Checking: its cost beside bare decoding, its memory, and what it finds and falsely finds.

usage: python -m tests.benchmarks.checking cost|faults|debian FOLDER
"""

import json
import resource
import sys
import time
from collections import Counter, deque
from pathlib import Path

import av
import numpy as np

from qbd_desktop.audio.decoding import blocks
from qbd_desktop.hearing.analysers import TrackToRead
from qbd_desktop.hearing.checks.integrity import check
from qbd_desktop.hearing.checks.meters import R128
from tests.faulty import full_band
from tests.music import GAMES, WESNOTH, ffmpeg

LIMITED = "volume=14dB,alimiter=limit=0.99:level=0"
# The filters, the encoding that the sound goes through, and the fault that is right.
TREATMENTS = {
    "as it is": ("anull", None, None),
    "dull": ("lowpass=3000,lowpass=3000", None, None),
    "very dull": (",".join(["lowpass=4500"] * 6), None, None),
    "from 22 kHz": ("aresample=22050,aresample=44100", None, None),
    "from 48 kHz": ("aresample=48000,aresample=44100:resampler=soxr", None, None),
    "limited": (LIMITED, None, None),
    "limited, as MP3": (LIMITED, "mp3", None),
    "6 dB over": ("volume=7dB", None, "clipped"),
    "12 dB over": ("volume=13dB", None, "clipped"),
    "12 dB over, as MP3": ("volume=13dB,aformat=s16", "mp3", "clipped"),
    **{
        f"from {name}": ("volume=0.8", name, "lossy source")
        for name in ("32k.mp3", "64k.mp3", "128k.mp3", "320k.mp3", "96k.m4a", "96k.opus")
    },
}
FOR_REAL_MUSIC = (
    "dull",
    "very dull",
    "from 22 kHz",
    "limited, as MP3",
    "from 32k.mp3",
    "from 128k.mp3",
)


def checked(path):
    return deque(check(TrackToRead(path, 0, None, None)), 1)[0].data


def kinds_in(path):
    return {fault.kind for fault in checked(path)["faults"]}


def least_times(path):
    """Of checking, of decoding to samples, and of PyAV's loop with nothing done to its frames."""
    works = (
        checked,
        lambda path: deque(blocks(path, None, 2), 0),
        lambda path: deque(av.open(path).decode(audio=0), 0),
    )
    times = np.zeros((5, len(works)))
    for turn, number in np.ndindex(times.shape):
        started = time.process_time()
        works[number](path)
        times[turn, number] = time.process_time() - started
    return times.min(axis=0).tolist()


def cost(folder):
    figures = {}
    for suffix in ("flac", "mp3", "m4a", "ogg", "opus"):
        if not (path := folder / f"song.{suffix}").exists():
            options = ("-sample_fmt", "s16") if suffix == "flac" else ("-b:a", "192k")
            ffmpeg("-ss", 30, "-t", 90, "-i", WESNOTH / "battle.ogg", *options, path)
        checking, samples, frames = least_times(path)
        figures[f"{suffix}: check / decoding to samples"] = checking / samples
        figures[f"{suffix}: check / PyAV's loop alone"] = checking / frames
    if not (long := folder / "long.flac").exists():
        ffmpeg("-stream_loop", 19, "-i", folder / "song.flac", "-compression_level", 0, long)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    checked(long)
    after = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return figures | {"peak memory, 30 min / 90 s": after / before}


def treated(source, name):
    filters, encoding, fault = TREATMENTS[name]
    suffix = "mp3" if encoding == "mp3" else "flac"
    if (path := source.with_name(f"{source.stem} {name}.{suffix}")).exists():
        return path
    if fault == "lossy source":
        between = source.with_name(encoding)
        ffmpeg("-i", source, "-af", filters, "-b:a", encoding.split(".")[0], between)
        source, filters = between, "anull"
    options = ("-b:a", "192k") if suffix == "mp3" else ("-sample_fmt", "s16")
    ffmpeg("-i", source, "-af", filters, *options, path)
    return path


def faults(folder, pieces=6):
    right = Counter()
    for seed in range(pieces):
        if not (source := folder / f"{seed}.wav").exists():
            full_band(source, seed)
        for name, (_, _, fault) in TREATMENTS.items():
            found = kinds_in(treated(source, name))
            right[f"{name}: {fault or 'no fault'}, of {pieces}"] += found == {fault} - {None}
    # Debian's music is all lossy, so it is fair only where its own edge has been filtered away.
    songs = [path for path in sorted(GAMES.rglob("*.ogg")) if path.stat().st_size > 2e6][1::3]
    for number, song in enumerate(songs):
        if not (source := folder / f"real {number}.wav").exists():
            ffmpeg("-ss", 50, "-t", 15, "-i", song, "-ar", 44100, source)
        for name in FOR_REAL_MUSIC:
            fault, found = TREATMENTS[name][2], kinds_in(treated(source, name))
            right[f"Debian, {name}: {fault or 'no fault'}, of {len(songs)}"] += found == {fault} - {
                None
            }
    return dict(right)


def debian(folder):
    """Every fault named here is printed, to be judged."""
    counts, errors = Counter(), []
    paths = sorted(path for path in GAMES.rglob("*") if path.suffix in (".ogg", ".opus", ".wav"))
    for path in (path for path in paths if path.stat().st_size > 500_000):
        found = checked(path)
        counts.update(["files", *(fault.kind for fault in found["faults"])])
        if found["faults"]:
            print(path, *found["faults"], file=sys.stderr)
        if counts["files"] % 8 == 0:
            whole = R128(":peak=true")
            for frame in av.open(path).decode(audio=0):
                whole.add(frame)
            peak = 20 * np.log10(whole.read("true_peak"))
            errors.append([peak - found["truepeak"], whole.read("I") - found["lufs"]])
    worst = np.abs(errors).max(axis=0).tolist()
    return {**counts, "true peak: worst error (dB)": worst[0], "LUFS: worst error": worst[1]}


if __name__ == "__main__":
    Path(sys.argv[2]).mkdir(parents=True, exist_ok=True)
    part = {"cost": cost, "faults": faults, "debian": debian}[sys.argv[1]]
    print(json.dumps(part(Path(sys.argv[2])), indent=1))
