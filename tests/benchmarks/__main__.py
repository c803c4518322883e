"""Times every feature, through the window and the command. Run it on an idle machine.

usage: xvfb-run -a python -m tests.benchmarks [--sizes N...] [--keep DIR] [PART...]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from qbd_desktop.runtime.machine import ONE_THREAD
from tests.benchmarks import analysis, commands, playback, scanning, structure, synthetic
from tests.music import FRETS, WESNOTH


def module(name, *arguments):
    """A benchmark that needs a process of its own, and prints its figures as JSON."""
    command = [sys.executable, "-m", f"tests.benchmarks.{name}", *map(str, arguments)]
    as_the_program = os.environ | ONE_THREAD
    printed = subprocess.check_output(command, text=True, env=as_the_program)
    return json.loads(printed[printed.index("{") :])


def new_recordings(kept, music):
    return scanning.new_recordings(kept / "cuts", analysis.full_length_tracks(music))


def start(folder, music):
    for cache in (folder / "library").glob("catalog-*.cache"):
        cache.unlink()
    first = module("start", folder / "library", time.time())
    figures = module("start", folder / "library", time.time())
    return figures | {f"with no catalog file: {name}": value for name, value in first.items()}


def window(folder, music):
    module("start", folder / "library", time.time())  # as the session before would
    new = new_recordings(folder.parent, music)
    return module("window", folder / "library", time.time(), new)


ONCE = {
    "analysis": lambda scratch, music: analysis.run(analysis.full_length_tracks(music)),
    "workers": lambda scratch, music: scanning.workers(scratch, new_recordings(scratch, music)),
    "listing": lambda scratch, music: scanning.listing(scratch),
    "crowded": lambda scratch, music: scanning.crowded(scratch),
    "structure": lambda scratch, music: structure.run(),
    "playback": lambda scratch, music: playback.run(),
}
AT_EACH_SIZE = {
    "rescan": lambda folder, music: scanning.rescan(folder),
    "start": start,
    "window": window,
    "album": lambda folder, music: module("one_album", folder / "library", WESNOTH),
    "commands": lambda folder, music: commands.run(folder / "library"),
    "tagging": lambda folder, music: module("tag_preview", folder / "library"),
    "fields": lambda folder, music: module("fields", folder / "library"),
    "browsing": lambda folder, music: module("browsing", folder / "library"),
    "sidebar": lambda folder, music: module("sidebar", folder / "library"),
    "journeys": lambda folder, music: module("journeys", folder / "library"),
    "lyrics": lambda folder, music: module("lyrics", folder / "library"),
    "learning": lambda folder, music: module("learning", folder / "library"),
    "importing": lambda folder, music: module("importing", folder / "library"),
}


def show(title, figures):
    print(title)
    for name, value in figures.items():
        print(f"  {name:52}{value:12,.3f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=" ".join(ONCE | AT_EACH_SIZE))
    parser.add_argument("--sizes", nargs="+", type=int, default=[1_000, 10_000, 100_000])
    parser.add_argument("--music", nargs="+", type=Path, default=[WESNOTH, FRETS])
    parser.add_argument("--keep", type=Path, help="keep the libraries here, for the next run")
    options = parser.parse_args()
    parts = options.parts or [*ONCE, *AT_EACH_SIZE]
    if unknown := set(parts) - {*ONCE, *AT_EACH_SIZE}:
        parser.error(f"no such part: {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as scratch:
        for part in filter(ONCE.get, parts):
            show(part, ONCE[part](Path(scratch), options.music))
        kept = (options.keep or Path(scratch)).absolute()
        for size in options.sizes if set(parts) & set(AT_EACH_SIZE) else ():
            folder = kept / str(size)
            if not folder.exists():
                commands.qbd(kept / "real", "scan", *options.music)
                synthetic.build(kept / "real", folder, size)
            commands.qbd(folder / "library", "scan")
            for part in filter(AT_EACH_SIZE.get, parts):
                show(f"{part}, {size:,} tracks", AT_EACH_SIZE[part](folder, options.music))


if __name__ == "__main__":
    main()
