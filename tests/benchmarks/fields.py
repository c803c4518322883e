"""Albums, the order of tracks, and the first use of fields that the catalog does not hold.

usage: python -m tests.benchmarks.fields LIBRARY
"""

import gc
import json
import sys
import time
from collections import deque
from pathlib import Path

import numpy as np

from qbd_desktop.library.catalog.albums import album_index, in_order
from qbd_desktop.library.catalog.fields import numbers_of, records_of
from qbd_desktop.library.library import Library
from qbd_desktop.models.registry import Models
from qbd_desktop.tags.fields import TRACK_FIELDS


def run(folder):
    gc.disable()  # as in the window
    library, figures = Library(folder, Models()), {}

    def timed(name, work):
        started = time.process_time()
        result = work()
        figures[f"{name} (CPU ms)"] = 1000 * (time.process_time() - started)
        return result

    store, catalog = library.store, timed("catalog", library.catalog)
    by_album = timed("albums and track order", lambda: album_index(catalog))
    timed("one album's tracks", lambda: in_order(catalog, np.flatnonzero(by_album.numbers == 0)))
    for name in ("title", "composer", "added"):
        timed(f"first sort by {name}", lambda f=TRACK_FIELDS[name]: numbers_of(store, catalog, f))
    timed(
        "every field of every track",
        lambda: deque(records_of(store, catalog, by_album.order), 0),
    )
    return figures


if __name__ == "__main__":
    print(json.dumps(run(Path(sys.argv[1]))))
