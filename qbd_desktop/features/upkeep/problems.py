"""What in the library needs a person's attention."""

from collections.abc import Iterable
from itertools import repeat
from typing import NamedTuple, get_args

import numpy as np

from qbd_desktop.features.scan.queue import request
from qbd_desktop.hearing.analysers import ANALYSERS
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.store import folders
from qbd_desktop.library.store.database import Store
from qbd_desktop.library.store.results import problems_of
from qbd_desktop.library.track import State


class Problem(NamedTuple):
    path: str
    state: str
    reason: str
    track_id: int | None  # None for a folder or a CUE sheet


def problems(store: Store, catalog: Catalog) -> list[Problem]:
    found = [
        Problem(path, "unreadable", reason, None) for path, reason in folders.unreadable(store)
    ]
    # By columns, since an unplugged drive can bring every track here.
    tracks, has_reason = catalog.tracks, catalog.tracks.where("reason", bool)
    for state in ("failed", "offline"):
        rows = np.flatnonzero(has_reason & tracks.where("state", state.__eq__))
        paths, reasons, ids = (tracks.values(name, rows) for name in ("path", "reason", "id"))
        found += map(Problem, paths, repeat(state), reasons, ids)
    with store.reading() as db:
        for analyser in ANALYSERS.values():
            failures = problems_of(db, analyser)
            rows = catalog.rows_of(list(failures))
            paths, ids = (tracks.values(name, rows[~has_reason[rows]]) for name in ("path", "id"))
            reasons = [f"{analyser.label}: {failures[each]}" for each in ids]
            found += map(Problem, paths, repeat("incomplete"), reasons, ids)
    return found


def retry(store: Store, track_ids: Iterable[int]) -> None:
    """Queue again whatever failed for these tracks."""
    folders.retry(store, chosen := set(track_ids))
    with store.writing() as db:
        for analyser in ANALYSERS.values():
            request(store, analyser, chosen & problems_of(db, analyser).keys(), first=False)


def count_states(store: Store) -> dict[str, int]:
    """Without loading the catalog, which would double the time of a rescan."""
    query = """
        SELECT CASE WHEN presence != 'here' THEN 'offline' WHEN problem IS NOT NULL THEN 'failed'
            WHEN recording_id IS NULL THEN 'waiting' ELSE 'ready' END AS state, count(*)
        FROM tracks JOIN files ON files.id = file_id GROUP BY state"""
    with store.reading() as db:
        return dict.fromkeys(get_args(State), 0) | dict(db.execute(query))


def count_provisional(store: Store) -> int:
    query = (
        "SELECT count(*) FROM figures CROSS JOIN tracks USING (recording_id) WHERE is_provisional"
    )
    with store.reading() as db:
        return int(db.execute(query).fetchone()[0])
