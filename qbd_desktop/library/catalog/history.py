"""Each track's stars, plays and dates, as columns.

They are kept beside the catalog and not in it, so that a play makes no new catalog.
"""

import time
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.library.catalog.catalog import CATALOG, Catalog, Rows
from qbd_desktop.library.store.database import Store, changes_to
from qbd_desktop.runtime.memo import memo

Numbers = NDArray[np.float64]
Records = dict[str, NDArray[np.int64]]  # columns of the table, with -1 for null
# By stamp.
_WHICH = {"imported_history": "source NOT NULL", "history": "source IS NULL AND NOT cleared"}
_READ = {name: name for name in ("id", "file_id", "recording_id", "stars", "plays", "skips")} | {
    "start": "CAST(start * 100 AS INTEGER)",
    "played": "iif(source IS NULL AND NOT plays, NULL, time)",
    "skipped": "iif(source IS NULL AND skips, time, NULL)",
    "added": "added",
}
_DAY = 86_400


class History(NamedTuple):
    """By row, with NaN for none. Times are Unix seconds."""

    stars: Numbers  # 0 where they were set to none
    plays: Numbers
    skips: Numbers
    played: Numbers
    added: Numbers  # to another program's library


def history_stamp(store: Store, *_: object) -> tuple[int, ...]:
    return tuple(changes_to(part)(store) for part in _WHICH)


@memo(CATALOG, until=history_stamp)
def history_of(store: Store, catalog: Catalog) -> History:
    imported, own = (_totals(store, catalog, part) for part in _WHICH)
    return History(
        np.where(np.isnan(own.stars), imported.stars, own.stars),
        own.plays + imported.plays,
        own.skips + imported.skips,
        np.fmax(own.played, imported.played),
        imported.added,
    )


def counts_within(store: Store, catalog: Catalog, name: str, days: tuple[float, float]) -> Numbers:
    """The "plays" or "skips" on those days. An import's plays all count on the day of its last."""
    counts = np.zeros(len(catalog))
    for part in _WHICH:
        records = _records(store, part)
        rows, times = _rows(catalog, records), records["played" if name == "plays" else "skipped"]
        day = np.floor(as_days(np.where(times > 0, times, np.nan)))
        chosen = (rows >= 0) & (day >= days[0]) & (day <= days[1])
        np.add.at(counts, rows[chosen], records[name][chosen].clip(1))
    return counts


def imported_from(store: Store, catalog: Catalog, program: str) -> History:
    """What the sources "program/…" say together."""
    return _combined(catalog, _read(store, "instr(source, ?) = 1", f"{program}/".encode()))


def rows_by_entry(store: Store, catalog: Catalog) -> dict[int, int]:
    """The catalog's row for each id in the table, if its track is in the library."""
    found: dict[int, int] = {}
    for part in _WHICH:
        records = _records(store, part)
        rows = _rows(catalog, records)
        found.update(zip(records["id"][rows >= 0].tolist(), rows[rows >= 0].tolist(), strict=True))
    return found


def as_days(times: Numbers) -> Numbers:
    """Local days as numbers such as 20240630, with the time of day as the fraction."""
    days, known = np.full(len(times), np.nan), ~np.isnan(times)
    whole, places = np.unique(times[known] // _DAY, return_inverse=True)
    offsets = np.array([time.localtime(day * _DAY + _DAY / 2).tm_gmtoff for day in whole.tolist()])
    local, seconds = np.divmod(times[known] + offsets[places], _DAY)
    whole, places = np.unique(local, return_inverse=True)
    dates = np.datetime_as_string(whole.astype(np.int64).astype("datetime64[D]")).tolist()
    days[known] = np.array([int(date.replace("-", "")) for date in dates])[places] + seconds / _DAY
    return days


def _stamp(store: Store, *args: Any) -> int:
    return changes_to(args[-1])(store)


@memo(CATALOG, until=_stamp)
def _totals(store: Store, catalog: Catalog, part: str) -> History:
    return _combined(catalog, _records(store, part))


def _combined(catalog: Catalog, records: Records) -> History:
    rows = _rows(catalog, records)

    def total(name: str, combine: np.ufunc, blank: float = np.nan) -> Numbers:
        values, known = np.full(len(catalog), blank), (rows >= 0) & (records[name] >= 0)
        combine.at(values, rows[known], records[name][known].astype(float))
        return values

    # The id goes above the stars, so that the latest stars are the greatest.
    records = records | {
        "latest": np.where(records["stars"] < 0, -1, records["id"] * 8 + records["stars"])
    }
    counts = total("plays", np.add, 0.0), total("skips", np.add, 0.0)
    times = total("played", np.fmax), total("added", np.fmin)
    return History(total("latest", np.fmax) % 8, *counts, *times)


@memo(until=_stamp)
def _records(store: Store, part: str) -> Records:
    return _read(store, _WHICH[part])


def _read(store: Store, which: str, *values: object) -> Records:
    # Each column as one text, since making a tuple for each row would hold the GIL for long.
    texts = ", ".join(f"group_concat(coalesce({value}, -1))" for value in _READ.values())
    with store.reading() as db:
        found = db.execute(f"SELECT {texts} FROM history WHERE {which}", values).fetchone()
    arrays = (np.fromstring(text or "", np.int64, sep=",") for text in found)
    return dict(zip(_READ, arrays, strict=True))


def _rows(catalog: Catalog, records: Records) -> Rows:
    """The track that each is about, or -1. As in a playlist, its own file comes first, unless that
    is away, or now holds other audio, and its recording is elsewhere."""
    if not len(catalog) or not len(records["id"]):
        return np.full(len(records["id"]), -1)
    columns, recordings = catalog.tracks.columns, records["recording_id"]
    places = columns["file_id"] << 32 | (columns["start"] * 100).astype(np.int64)
    own = _find(places, records["file_id"] << 32 | records["start"])
    is_same = (catalog.recording_ids[own] == recordings) | (catalog.recording_ids[own] == 0)
    twin = _find(np.where(catalog.offline, 0, catalog.recording_ids), recordings)
    stays = (own >= 0) & is_same & ~catalog.offline[own]
    rows = np.where(stays | (twin < 0), own, twin)
    return np.where(rows < 0, _find(catalog.recording_ids, recordings), rows)


def _find(keys: NDArray[np.int64], wanted: NDArray[np.int64]) -> Rows:
    order = np.argsort(keys, kind="stable")
    rows = order[np.searchsorted(keys[order], wanted).clip(max=len(keys) - 1)]
    return np.where(keys[rows] == wanted, rows, -1)
