"""How many of the best answers a search by order finds, against reading every track's excerpts.

usage: python -m tests.benchmarks.accuracy.order LIBRARY TRACKS_TO_READ
       python -m tests.benchmarks.accuracy.order HEARD_LIBRARY FOLDER TRACKS

The second makes a library of tracks that are spliced from the excerpts of real ones.
"""

import sys
from itertools import pairwise
from pathlib import Path

import numpy as np

from qbd_desktop.features.scan.entries import FileEntries, entry_for
from qbd_desktop.features.scan.listing import save_file
from qbd_desktop.features.scan.walk import stamp_of
from qbd_desktop.features.search import order
from qbd_desktop.features.search.context import SearchContext
from qbd_desktop.features.search.ranking import search
from qbd_desktop.features.search.timelines import Timelines
from qbd_desktop.hearing.analysers import INSTRUMENTS
from qbd_desktop.hearing.excerpts import spread_excerpts
from qbd_desktop.hearing.figures import Figures, detector_columns
from qbd_desktop.hearing.instruments import pooled
from qbd_desktop.hearing.shape import STEPS, Shape
from qbd_desktop.library.catalog.shapes import row_levels
from qbd_desktop.library.library import Library
from qbd_desktop.library.store.excerpts import excerpts_of
from qbd_desktop.library.store.figures import recording_for
from qbd_desktop.library.store.folders import add_folders
from qbd_desktop.library.store.shapes import save_shape
from qbd_desktop.meaning.query.stretches import SLOTS
from qbd_desktop.models.registry import Models
from tests.labelled import save_figures

BEST, NEIGHBOURS = 10, 100
BRIEFS = """starts quiet then gets loud; piano then drums; calm at first and heavy by the end
    loud with a quiet middle; sax solo near the end; acoustic guitar intro, then electric guitar
    the drums drop out; no drums in the first minute; strings, then a choir; from dark to happy
    ambient that turns into techno; ends with piano; gets faster; female vocals come in after 1:00
    starts with organ; jazz, then rock; flute in the middle; gets darker; rock with a piano intro
    sad, then epic, then calm""".replace("\n    ", "; ").split("; ")
OWN = detector_columns(INSTRUMENTS.name)


def splice(source, folder, tracks):
    """Each has up to four sections, from tracks that sound somewhat alike."""
    catalog, random = source.catalog(), np.random.default_rng(0)
    lines = Timelines(SearchContext(source, catalog), np.flatnonzero(catalog.heard))
    with source.store.reading() as db:
        excerpts = excerpts_of(db, catalog.recording_ids[lines.rows].tolist()).detectors
    real = catalog.full_sounds(source.store, lines.rows)
    nearest = np.argsort(-real.directions @ real.directions.T)[:, :NEIGHBOURS]
    store = Library(folder / "library", Models()).store
    add_folders(store, [folder])
    with store.writing() as db:
        for number in range(tracks):
            cuts = random.choice(np.arange(1, SLOTS), random.integers(4), replace=False)
            seed, picks, levels = random.integers(len(real)), [], []
            for first, stop in pairwise([0, *sorted(cuts), SLOTS]):
                track, slots = random.choice(nearest[seed]), np.arange(stop - first)
                slots += random.integers(SLOTS - len(slots) + 1)
                picks += lines.slots[track, slots].tolist()
                own = row_levels(catalog)[lines.rows[track], (2 * slots + 1) * STEPS // (2 * SLOTS)]
                levels += (own + random.uniform(0, 4)).tolist()
            heard, duration = excerpts[picks], random.uniform(120, 360)
            whole = heard.mean(axis=0)
            whole[OWN] = pooled(heard[:, OWN])
            rest = real.measures[seed], real.embedding[seed], real.timbre[seed]
            starts = np.float32(spread_excerpts(duration, SLOTS))
            entries = [entry_for("", {}, 0, None, duration)]
            path = folder / f"{number}.mp3"
            save_file(db, FileEntries(bytes(path), entries, {}), stamp_of(folder.stat(), 0))
            recording = recording_for(db, str(number))
            save_figures(db, recording, Figures(duration, whole, *rest, starts, heard))
            steps = np.rint(levels - np.min(levels))[np.arange(STEPS) * SLOTS // STEPS]
            save_shape(db, recording, Shape(tuple(steps), start=0, end=duration))
        db.execute("UPDATE tracks SET recording_id = id, turn = NULL")


def measure(library, read):
    catalog = library.catalog()
    examples = np.random.default_rng(0).choice(catalog.recording_ids[catalog.durations > 100], 10)

    def recall(text, like=()):
        found = []
        for order.MOST_TRACKS in (len(catalog), read):
            found.append(set(search(library, catalog, text, like, weaker=True).rows[:BEST]))
        return len(found[0] & found[1]) / len(found[0])

    recalls = list(map(recall, BRIEFS))
    print(*(f"{each:.1f} {text}" for each, text in zip(recalls, BRIEFS, strict=True)), sep="\n")
    passages = [recall("passage 1:00-1:30", [example]) for example in examples.tolist()]
    print(f"Of the best {BEST}: order {np.mean(recalls):.0%}, passages {np.mean(passages):.0%}")


if __name__ == "__main__":
    opened = Library(Path(sys.argv[1]), Models())
    if len(sys.argv) > 3:
        splice(opened, Path(sys.argv[2]).absolute(), int(sys.argv[3]))
    else:
        measure(opened, int(sys.argv[2]))
