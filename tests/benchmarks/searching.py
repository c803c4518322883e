"""How long a search takes once everything is warm, and as a whole process.

usage: python -m tests.benchmarks.searching LIBRARY

Times are of the processor, so other programs disturb them little.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from qbd_desktop.library.library import Library
from qbd_desktop.library.search.completion import complete
from qbd_desktop.library.search.describing import describe
from qbd_desktop.library.search.ranking import search, warm_up
from qbd_desktop.models.catalogue import Models

SENTENCE = (
    "A slow and sad piano piece with soft strings, a warm cello and distant female vocals, "
    "no drums, that could play at the end of a dark and emotional film"
)
QUERIES = (
    "calm piano",
    "loud guitar rock",
    "upbeat jazz, no vocals, not too fast",
    "dark before 1990 under 4 minutes bpm:>100",
    "melancoly samurai",
    "folder:music genre:rock",
    SENTENCE,
)


def milliseconds(work, *arguments):
    start = time.thread_time()
    work(*arguments)
    return 1000 * (time.thread_time() - start)


def report(label, times):
    print(f"{np.median(times):7.1f} {np.percentile(times, 95):7.1f}  {label[:60]}")


def main(folder):
    library = Library(folder, Models())
    catalog = library.catalog()
    print(f"{len(catalog):,} tracks; warming up {milliseconds(warm_up, library, catalog):.0f} ms")
    print(" median    95th  (ms)")
    queries = (*QUERIES, f"slow {catalog.tracks[0].artist}", catalog.tracks[-1].title)
    for text in queries:
        typed = [text[:end] for end in range(1, len(text) + 1)]
        report(f"typing {text}", [milliseconds(search, library, catalog, t) for t in typed])
    typed = [text[:end] for text in queries for end in range(1, len(text) + 1)]
    report("completing", [milliseconds(complete, library, catalog, text) for text in typed])
    rows = np.flatnonzero(catalog.heard)[:: len(catalog) // 20 + 1]
    for text, examples in (("", 1), ("slower", 1), ("", 5)):
        likes = [catalog.recording_ids[row : row + examples].tolist() for row in rows]
        times = [milliseconds(search, library, catalog, text, like) for like in likes]
        report(f"like {examples} {text}", times)
    report("describing", [milliseconds(describe, library, catalog, [row]) for row in rows])
    for text in (QUERIES[0], QUERIES[4], SENTENCE):
        command = [sys.executable, "-m", "qbd_desktop", "--library", folder, "search", text]
        before, start = sum(os.times()[2:4]), time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        used, waited = sum(os.times()[2:4]) - before, time.perf_counter() - start
        print(f"{used:.2f} s of processor, {waited:.2f} s by the clock: qbd search {text[:30]}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
