"""Time and memory of learning, teaching and scoring words, on a tagged copy of a large library.

usage: python -m tests.benchmarks.learning LIBRARY [WORDS]
"""

import json
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil

from qbd_desktop.features.search.ranking import search, warm_up
from qbd_desktop.features.teach.examples import add_examples
from qbd_desktop.features.teach.updating import update_learnt_words
from qbd_desktop.features.teach.vocabulary import vocabulary
from qbd_desktop.features.words.chances import listed_words
from qbd_desktop.features.words.describing import describe
from qbd_desktop.library.library import Library
from qbd_desktop.models.registry import Models

WORDS_A_TRACK = 8


def name(number):
    return "zo" + "".join("bdfgklmnpr"[int(digit)] + "a" for digit in str(number))


def tag_everything(library, words):
    """Each word favours a direction of the embedding, and a few are far commoner than the rest."""
    catalog, random = library.catalog(), np.random.default_rng(0)
    points = np.float32(
        catalog.full_sounds(library.store, np.arange(len(catalog))).embedding[:, ::12]
    )
    points = (points - points.mean(axis=0)) / points.std(axis=0)
    directions = np.float32(random.normal(size=(words, points.shape[1])))
    commonness = (np.arange(words) + 5.0) ** -0.7
    offered = random.choice(
        words, (len(catalog), 4 * WORDS_A_TRACK), p=commonness / commonness.sum()
    )
    names = list(map(name, range(words)))
    with library.store.writing() as db:
        for track_id, point, some in zip(catalog.ids.tolist(), points, offered, strict=True):
            chosen = [
                names[word] for word in some[np.argsort(directions[some] @ point)[-WORDS_A_TRACK:]]
            ]
            db.execute(
                "UPDATE track_fields SET fields = json_set(fields, '$.genre', json(?), '$.mood', "
                "json(?)) WHERE track_id = ?",
                (json.dumps(chosen[:2]), json.dumps(chosen[2:]), track_id),
            )
        db.execute("UPDATE tracks SET title = title")  # as a listing would


@contextmanager
def watching_children():
    """Yields a dict that gets the processor seconds and the peak megabytes of the busiest."""
    usage, finished = {"seconds": 0.0, "megabytes": 0.0}, threading.Event()

    def watch():
        while not finished.wait(0.05):
            for child in psutil.Process().children():
                with suppress(psutil.Error):
                    usage["seconds"] = max(usage["seconds"], sum(child.cpu_times()[:2]))
                    usage["megabytes"] = max(usage["megabytes"], child.memory_info().rss / 1e6)

    (watcher := threading.Thread(target=watch)).start()
    try:
        yield usage
    finally:
        finished.set()
        watcher.join()


def milliseconds(work, repeats=7):
    """The median processor time."""
    times = []
    for number in range(repeats):
        start = time.process_time()
        work(number)
        times.append(time.process_time() - start)
    return 1000 * float(np.median(times))


def run(source: Path, words: int = 1000) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        library = Library(shutil.copytree(source, Path(scratch) / "library"), Models())
        try:
            return measure(library, words)
        finally:
            library.store.close()


def measure(library, words):
    tag_everything(library, words)
    start = time.perf_counter()
    with watching_children() as usage:
        update_learnt_words(library)
    figures = {
        "learn_seconds": time.perf_counter() - start,
        "learn_cpu_seconds": usage["seconds"],
        "learn_peak_megabytes": usage["megabytes"],
        "unchanged_update_ms": milliseconds(lambda _: update_learnt_words(library)),
    }
    catalog, before = library.catalog(), psutil.Process().memory_info().rss
    own = vocabulary(library, catalog)
    own.warm_up()
    describe(library, catalog, [0])
    figures["words"] = len(own)
    figures["held_megabytes"] = (psutil.Process().memory_info().rss - before) / 1e6
    warm_up(library, catalog)

    def teach(word):
        def once(number):
            add_examples(library, word, yes=[catalog.recording_ids[number * 97 % len(catalog)]])
            search(library, catalog, word)

        return milliseconds(once)

    figures["score_ms"] = milliseconds(lambda number: listed_words(own, [name(number)]).chances())
    figures["cloud_ms"] = milliseconds(lambda number: describe(library, catalog, [number]))
    figures["teach_to_ranking_ms"] = max(map(teach, ["sad", name(3), "moss drive"]))
    with watching_children() as usage:
        command = [
            sys.executable,
            "-m",
            "qbd_desktop",
            "--library",
            library.folder,
            "search",
            name(5),
        ]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    figures["cold_search_cpu_seconds"] = usage["seconds"]
    with library.store.reading() as db:
        pages, size = (
            db.execute(f"PRAGMA {each}").fetchone()[0] for each in ("page_count", "page_size")
        )
    return figures | {"library_bytes_a_track": pages * size / len(catalog)}


if __name__ == "__main__":
    found = run(Path(sys.argv[1]), *map(int, sys.argv[2:]))
    print(json.dumps({key: round(value, 2) for key, value in found.items()}, indent=1))
