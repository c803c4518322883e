"""Copies, edits and near misses of real music, to hide in a library.

usage: python -m tests.benchmarks.accuracy.reencodings FOLDER COPIES MUSIC_FILE...
"""

import json
import sys
from pathlib import Path

import numpy as np

from qbd_desktop.audio.decoding import probe
from tests.music import FRETS, ffmpeg

QUICK_MP3 = ("-compression_level", 9)
ENCODINGS = [
    ("32k.mp3", ("-b:a", "32k", "-ar", 22050, *QUICK_MP3)),
    ("flac", ("-compression_level", 0, "-sample_fmt", "s16")),
    ("64k.m4a", ("-b:a", "64k", "-aac_coder", "fast")),
    ("128k.mp3", ("-b:a", "128k", *QUICK_MP3)),
    ("24k.opus", ("-b:a", "24k", "-compression_level", 0)),
    ("mono.ogg", ("-ac", 1, "-ar", 22050, "-q:a", 0)),
    ("96k.wma", ("-b:a", "96k", "-ar", 44100)),
    ("32k-44.mp3", ("-b:a", "32k", "-ar", 44100, "-ac", 2, *QUICK_MP3)),
]


def make(folder, copies, sources):
    """Adds to truth.jsonl: each new file, what it was made from, and whether it is a copy,
    a version or other music."""
    folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(len(sources))

    def add(source, kind, name, *options):
        path = folder / f"{source.stem[:20]}-{name}"
        ffmpeg("-i", source, *options, "-vn", "-map_metadata", -1, path)
        with (folder / "truth.jsonl").open("a") as truth:
            print(json.dumps({"path": str(path), "of": str(source), "kind": kind}), file=truth)

    for number, source in enumerate(sources):
        for copy in range(copies):
            name, options = ENCODINGS[(number * copies + copy) % len(ENCODINGS)]
            delay = random.choice([0, 5000, *random.integers(5000, size=3)])
            effects = f"volume={random.uniform(-12, 2):.1f}dB,adelay={delay}:all=1"
            kind = "version" if name == "mono.ogg" else "copy"
            add(source, kind, f"{delay}.{name}", "-af", effects, *options)
        length, small = probe(source).duration, ENCODINGS[0][1]
        word = f"between(t,{length * 0.4},{length * 0.4 + 0.5})"
        cut = f"aselect='not(between(t,{length * 0.5},{length * 0.75}))',asetpts=N/SR/TB"
        kind, name, effect = [
            ("version", "clean", f"volume=0:enable='{word}'"),
            ("version", "radio", cut),
            ("other", "faster", "atempo=1.02"),
            ("other", "first-part", f"atrim=0:{length * 0.45}"),
        ][number % 4]
        if length > 90 or number % 3 == 0:
            add(source, kind, f"{name}.mp3", "-af", effect, *small)
            if name == "first-part":
                add(source, kind, "last-part.mp3", "-ss", length * 0.55, *small)
        if source.is_relative_to(FRETS):
            mix = ("-i", source.with_name("guitar.ogg"), "-filter_complex", "amix")
            add(source, "other", "remix.mp3", *mix, *small)


if __name__ == "__main__":
    make(Path(sys.argv[1]).absolute(), int(sys.argv[2]), [Path(name) for name in sys.argv[3:]])
