"""How long journeys take to plan, or with MOODS, how good they are.

usage: python -m tests.benchmarks.journeys LIBRARY [MOODS]

MOODS is a folder with `labels.jsonl` of the 4Q set, whose clips LIBRARY has scanned.
"""

import gc
import json
import sys
import time
from pathlib import Path

import numpy as np

from qbd_desktop.features.playlists.journeys import JourneySpec, plan_journey, swap_track
from qbd_desktop.features.playlists.ordering import mixes_after, smoothest_order
from qbd_desktop.features.playlists.steps import Steps
from qbd_desktop.features.search.ranking import warm_up
from qbd_desktop.library.library import Library
from qbd_desktop.models.registry import Models

PAIRS = ("calm", "aggressive"), ("calm piano", "loud rock"), ("sad", "happy"), ("jazz", "techno")


def speed(library):
    gc.disable()  # as in the window
    catalog, figures = library.catalog(), {}
    warm_up(library, catalog)

    def timed(name, work, *arguments):
        started, spent = time.perf_counter(), time.process_time()
        result = work(*arguments)
        figures[f"{name} (ms)"] = 1000 * (time.perf_counter() - started)
        figures[f"{name} (CPU ms)"] = 1000 * (time.process_time() - spent)
        return result

    wishes = {
        "first journey, 45 minutes": JourneySpec(PAIRS[0], 45),
        "another, 45 minutes": JourneySpec(PAIRS[1], 45),
        "with tempos and keys": JourneySpec(PAIRS[2], 45, mix=True),
        "four stops, 4 hours": JourneySpec((*PAIRS[3], int(catalog.ids[0]), "calm"), 240),
    }
    errors = []
    for name, spec in wishes.items():
        journey = timed(name, plan_journey, library, catalog, spec)
        errors.append(abs(journey.durations.sum() / 60 / spec.minutes - 1))
    timed("swap a track", swap_track, library, catalog, journey, 3)
    timed("mixes after", mixes_after, library, catalog, 0)
    some = np.random.default_rng(0).permutation(len(catalog))[:1000]
    timed("smoothest order of 1,000", smoothest_order, library.store, catalog, some)
    return figures | {"worst error of length (%)": 100 * float(max(errors))}


def quality(library, moods):
    lines = map(json.loads, (moods / "labels.jsonl").read_text().splitlines())
    quadrants = {line["file"]: line["quadrant"] for line in lines}
    catalog, figures, random = library.catalog(), {}, np.random.default_rng(0)
    steps = Steps(library.store, catalog)
    for stops in PAIRS:
        for minutes in (5, 10, 20, 45):
            journey = plan_journey(library, catalog, JourneySpec(stops, minutes))
            rows, progress = catalog.rows_of(journey.track_ids), np.array(journey.progress)
            shuffles = [random.permutation(len(rows)) for _ in range(200)]
            sizes = steps.sizes(rows, rows)
            in_sound = np.mean([sizes[order[:-1], order[1:]].mean() for order in shuffles])
            on_curve = np.mean([np.abs(np.diff(progress[order])).mean() for order in shuffles])
            found = {
                "length error (%)": 100 * (journey.durations.sum() / 60 / minutes - 1),
                "steps in sound / shuffled": sizes.diagonal(1).mean() / in_sound,
                "steps on the curve / shuffled": np.abs(np.diff(progress)).mean() / on_curve,
            }
            if stops == PAIRS[0]:
                felt = np.array([quadrants[Path(catalog.tracks[row].path).name] for row in rows])
                aroused = np.array_split(np.isin(felt, ("Q1", "Q2")), 5)
                found["Q1 or Q2 by fifth (%)"] = [100 * part.mean() for part in aroused]
                found["Q2 by fifth (%)"] = [100 * p.mean() for p in np.array_split(felt == "Q2", 5)]
            rounded = {
                name: np.round(np.float64(value), 2).tolist() for name, value in found.items()
            }
            figures[f"{' to '.join(stops)}, {minutes} minutes"] = rounded
    return figures


if __name__ == "__main__":
    opened = Library(Path(sys.argv[1]), Models())
    print(json.dumps(quality(opened, Path(sys.argv[2])) if sys.argv[2:] else speed(opened)))
