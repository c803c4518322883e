"""What in the library needs a person's attention."""

from typing import NamedTuple, get_args

from qbd_desktop.hearing.figures import ANALYSIS_VERSION
from qbd_desktop.library.catalog import Catalog
from qbd_desktop.library.folders import unreadable
from qbd_desktop.library.store import Store
from qbd_desktop.library.track import State


class Problem(NamedTuple):
    path: str
    state: str
    reason: str
    track_id: int | None  # None for a folder or a CUE sheet


def problems(store: Store, catalog: Catalog) -> list[Problem]:
    found = [Problem(path, "unreadable", reason, None) for path, reason in unreadable(store)]
    troubled = [track for track in catalog.tracks if track.reason]
    for state in ("failed", "offline"):
        found += [
            Problem(t.path, state, t.reason or "", t.id) for t in troubled if t.state == state
        ]
    return found


def count_states(store: Store) -> dict[str, int]:
    """Without loading the catalog, which would double the time of a rescan."""
    query = f"""
        SELECT CASE WHEN presence != 'here' THEN 'offline' WHEN problem IS NOT NULL THEN 'failed'
            WHEN recording_id IS NULL OR recording_id IN (SELECT recording_id FROM figures
                WHERE version < {ANALYSIS_VERSION} OR version > {ANALYSIS_VERSION}) THEN 'waiting'
            ELSE 'ready' END AS state, count(*)
        FROM tracks JOIN files ON files.id = file_id GROUP BY state"""
    with store.reading() as db:
        return dict.fromkeys(get_args(State), 0) | dict(db.execute(query))
