"""What counts as a play or a skip, and the log of them."""

import json
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np

from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.catalog.fields import columns_of, iso_time
from qbd_desktop.library.catalog.history import rows_by_entry
from qbd_desktop.library.store.database import Store
from qbd_desktop.library.store.history import log_listen
from qbd_desktop.library.track import Track
from qbd_desktop.textfiles import save_csv

_ALWAYS_A_PLAY = 240  # seconds
_CREDITS = ("artist", "title", "album", "composer", "label", "isrc")


@dataclass
class Listen:
    """One track, from when it starts until the player leaves it."""

    track: Track
    stretches: list[tuple[float, float]] = field(default_factory=list)
    began: float = 0.0

    def hear(self, start: float, end: float) -> None:
        """Call it when a stretch has just been played through."""
        if start < (end := min(end, self.track.duration or end)) < np.inf:
            self.began = self.began or time.time() - (end - start)
            self.stretches.append((start, end))

    @property
    def seconds(self) -> float:
        return sum(end - start for start, end in self.stretches)

    @property
    def is_play(self) -> bool:
        """Half of the track, or four minutes of it. What was heard twice counts once."""
        covered = reached = 0.0
        for start, end in sorted(self.stretches):
            covered += max(end - max(start, reached), 0)
            reached = max(reached, end)
        return covered >= min((self.track.duration or np.inf) / 2, _ALWAYS_A_PLAY)

    def counts(self, was_skipped: bool) -> bool:
        """Leaving a track in any other way than by Next is only browsing."""
        return self.is_play or (was_skipped and bool(self.stretches))


class LogEntry(NamedTuple):
    time: str
    artist: str
    title: str
    album: str
    composer: str
    publisher: str
    isrc: str
    path: str
    seconds_played: float
    counted_as: str


def keep_listen(store: Store, catalog: Catalog, listen: Listen) -> None:
    credits = next(_credits(store, catalog, catalog.rows_of([listen.track.id]).tolist()), None)
    if credits:
        log_listen(store, listen.track, listen.began, listen.seconds, listen.is_play, credits)


def listening_log(store: Store, catalog: Catalog, since: date | None = None) -> list[LogEntry]:
    """Oldest first, with each track's tags as they are now, or as they were if it has gone."""
    first = datetime.combine(since, datetime.min.time()).timestamp() if since else 0
    query = """SELECT id, time, seconds, plays, credits FROM history
               WHERE source IS NULL AND credits NOT NULL AND NOT cleared AND time >= ?
               ORDER BY time, id"""
    with store.reading() as db:
        logged, row_of = db.execute(query, (first,)).fetchall(), rows_by_entry(store, catalog)
    rows = list({row_of[number] for number, *_ in logged if number in row_of})
    now = dict(zip(rows, _credits(store, catalog, rows), strict=True))
    entries = []
    for number, began, seconds, plays, then in logged:
        credits = now[row_of[number]] if number in row_of else json.loads(then)
        ending = round(seconds, 1), "play" if plays else "skip"
        entries.append(LogEntry._make((iso_time(began), *credits, *ending)))
    return entries


def export_log(path: Path, store: Store, catalog: Catalog, since: date | None = None) -> int:
    entries = listening_log(store, catalog, since)
    save_csv(path, LogEntry._fields, entries)
    return len(entries)


def _credits(store: Store, catalog: Catalog, rows: list[int]) -> Iterator[tuple[str, ...]]:
    chosen = np.array(rows, np.intp)
    columns = columns_of(store, catalog, chosen)
    return zip(
        *(columns[name] for name in _CREDITS), catalog.tracks.values("path", chosen), strict=True
    )
