"""Duplicates: the time that candidates take in a large library, and how well copies are found.

usage: python -m tests.benchmarks.duplicates LIBRARY [TRUTH]

Without TRUTH, a copy of a synthetic library is given outlines and timed. With the truth.jsonl of
`reencodings`, a library that has heard those files and their sources is scored.
"""

import json
import shutil
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np

from qbd_desktop.features.upkeep.candidates import has_news, list_candidates
from qbd_desktop.features.upkeep.duplicates import find_duplicates
from qbd_desktop.hearing.analysers import OUTLINE, Result
from qbd_desktop.library.library import Library
from qbd_desktop.library.store.results import ResultKey, save_outcome
from qbd_desktop.models.registry import Models


def speed(folder):
    """One track in twenty has the outline of another, and albums of ten share most of theirs."""
    library, random, figures = Library(folder, Models()), np.random.default_rng(0), {}
    ids = library.catalog().recording_ids
    outlines = random.normal(size=(len(ids), OUTLINE.vector_size))
    outlines += 1.8 * outlines[np.arange(len(ids)) // 10 * 10, ::-1]
    outlines[1::20] = outlines[::20][: len(outlines[1::20])]
    outlines /= np.linalg.norm(outlines, axis=1, keepdims=True)
    for name, rows in (("first run", slice(-100)), ("100 more tracks", slice(-100, None))):
        with library.store.writing() as db:
            for recording, vector in zip(ids[rows].tolist(), outlines[rows], strict=True):
                save_outcome(db, OUTLINE, ResultKey(recording), Result(vector=vector))
        started = time.process_time()
        figures[f"{name}: candidates"] = list_candidates(library)
        figures[f"{name} (CPU s)"] = time.process_time() - started
    started = time.process_time()
    assert not has_news(library.store)
    return figures | {"nothing new (CPU s)": time.process_time() - started}


def accuracy(folder, truth):
    library, figures = Library(folder, Models()), Counter()
    made = {each["path"]: each for each in map(json.loads, truth.read_text().splitlines())}
    group_of, versions = {}, set()
    for group in find_duplicates(library):
        paths, others = ([copy.track.path for copy in part] for part in group[:2])
        group_of |= dict.fromkeys(paths, paths)
        versions |= {frozenset((path, other)) for path in paths for other in others}
        origins = {made[p]["of"] if p in made and made[p]["kind"] == "copy" else p for p in paths}
        if len(origins) > 1 or any(other not in made and paths[0] not in made for other in others):
            figures["groups that were not planted"] += 1
            print("Judge this group:", paths, "versions:", others, file=sys.stderr)
    for path, each in made.items():
        found = "version" if frozenset((path, each["of"])) in versions else "other"
        found = "copy" if each["of"] in group_of.get(path, ()) else found
        figures[f"{each['kind']} taken for {found}"] += 1
    with library.store.reading() as db:
        figures["candidates"] = db.execute("SELECT count(*) FROM likenesses").fetchone()[0]
    return {"tracks": len(library.catalog()), **figures}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        if len(sys.argv) > 2:
            print(json.dumps(accuracy(*map(Path, sys.argv[1:]))))
        else:
            print(json.dumps(speed(shutil.copytree(sys.argv[1], Path(scratch, "library")))))
