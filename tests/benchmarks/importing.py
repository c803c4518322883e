"""Imports an iTunes export of a whole library, from another computer, and takes it back.

usage: python -m tests.benchmarks.importing LIBRARY
"""

import json
import random
import resource
import sys
import tempfile
import time
from datetime import datetime
from pathlib import Path
from urllib.parse import quote

from qbd_desktop.features.history.importing import import_file
from qbd_desktop.features.teach.importing import undo_import
from qbd_desktop.library.library import Library
from qbd_desktop.models.registry import Models
from qbd_desktop.runtime.children import in_child
from tests.exports import itunes

WHEN = datetime(2020, 1, 2, 3, 4, 5)
# What iTunes writes of each track and QBD passes over.
REST = {"Kind": "MPEG audio file", "Track Type": "File", "Date Modified": WHEN}
REST |= {f"Other Value {number}": 1234567 for number in range(17)}


def write_export(library, path):
    """One track in twenty has been renamed, and can be matched only by its tags."""
    chance, tracks = random.Random(0), []
    for row, track in enumerate(library.catalog().tracks):
        place = "/".join(Path(track.path).parts[-3:]) if row % 20 else f"Old/{row}.mp3"
        values = {
            "Location": f"file://localhost/G:/Music/{quote(place, errors='surrogateescape')}",
            "Name": track.title,
            "Artist": track.artist,
            "Album": track.album,
            "Total Time": int(1000 * (track.duration or 0)),
            "Rating": 20 * chance.randrange(6),
            "Play Count": chance.randrange(50),
            "Play Date UTC": WHEN,
            "Date Added": WHEN,
        }
        tracks.append(values | REST)
    rows = range(len(tracks))
    lists = [(f"List {n}", chance.choices(rows, k=len(tracks) // 200)) for n in range(200)]
    itunes(path, tracks, [("Music", rows, {"Distinguished Kind": 4}), *lists])


def run(library, path):
    def timed(name, work, *arguments):
        start = time.process_time()
        result = work(library, *arguments)
        figures[f"{name}, processor s"] = time.process_time() - start
        return result

    figures = {"export, MB": path.stat().st_size / 1e6}
    found = timed("import", import_file, path)
    figures["share matched"] = found.tracks / (found.tracks + len(found.skipped))
    timed("import again", import_file, path)
    timed("undo", undo_import)
    return figures | {"peak memory, MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3}


if __name__ == "__main__":
    opened = Library(Path(sys.argv[1]), Models())
    with tempfile.TemporaryDirectory() as scratch:
        in_child(write_export, opened, export := Path(scratch, "Library.xml"))
        print(json.dumps(run(opened, export)))
