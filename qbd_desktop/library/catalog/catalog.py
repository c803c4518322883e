"""A snapshot of every track in memory, which searches and views read without the store."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from qbd_desktop.disk import IN_CLOUD, PLACEHOLDER
from qbd_desktop.errors import QbdError
from qbd_desktop.hearing.figures import KEYS, FullSounds, Sounds
from qbd_desktop.hearing.shape import RECORD, Shape
from qbd_desktop.library.catalog.track_columns import TrackColumns
from qbd_desktop.library.names import displayable, fold
from qbd_desktop.library.store.database import Store
from qbd_desktop.library.store.figures import SUMMARY, UNHEARD, with_embeddings
from qbd_desktop.library.track import TAG_COLUMNS, Track
from qbd_desktop.runtime.memo import Memo, memo
from qbd_desktop.runtime.shared_pages import revised

Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]  # a flag for each row
_BATCH = 2000
_NO_SHAPE = Shape().packed()

_SELECT = f"""
    SELECT t.id, file_id, path, start, "end", title, artist, album, album_artist, genre, year,
        disc, number, side, release, compilation, readings,
        t.recording_id, coalesce(figures.duration, t.duration),
        CASE WHEN presence != 'here' THEN 'offline' WHEN problem IS NOT NULL THEN 'failed'
            WHEN summary IS NULL THEN 'waiting' ELSE 'ready' END,
        CASE WHEN touched = {PLACEHOLDER} THEN '{IN_CLOUD}'
            WHEN presence != 'here' THEN 'The file is missing, or its drive is not connected.'
            ELSE problem END,
        summary, is_provisional, shape, markers
    FROM tracks t JOIN files ON files.id = file_id
    LEFT JOIN figures ON figures.recording_id = t.recording_id
    LEFT JOIN shapes ON shapes.recording_id = t.recording_id
    LEFT JOIN edited_markers ON edited_markers.recording_id = t.recording_id
"""
_CHANGED = "SELECT track_id FROM track_changes WHERE revision > ?"


@dataclass(eq=False, repr=False)
class Catalog:
    """Tracks in order of id. A row number means nothing in another snapshot; an id lasts."""

    revision: int
    tracks: TrackColumns
    heard: NDArray[np.bool_]
    provisional: NDArray[np.bool_]  # heard, but only in a first listen
    offline: NDArray[np.bool_]
    sounds: Sounds  # zeros and NaN in the rows that are not `heard`
    shapes: NDArray[np.uint8]  # each row's packed Shape, which `shapes.py` reads
    tags_memo: Memo = field(default_factory=Memo)

    def __post_init__(self) -> None:
        self.rows_memo = Memo()
        self.memo = Memo(self.tags_memo, self.rows_memo)
        columns = self.tracks.columns
        self.ids: NDArray[np.int64] = columns["id"]
        self.recording_ids: NDArray[np.int64] = columns["recording_id"].clip(0)  # 0 for none
        self.durations: NDArray[np.float32] = columns["duration"].astype(np.float32)

    def __len__(self) -> int:
        return len(self.tracks)

    @classmethod
    def empty(cls) -> "Catalog":
        return _read(0, iter([]), 0)

    def rows_of(self, track_ids: ArrayLike) -> Rows:
        """The rows of these tracks, in the same order, leaving out those that are gone."""
        wanted = np.asarray(track_ids, np.int64)
        row_by_id = _row_by_id(self)
        rows = row_by_id[wanted[wanted < len(row_by_id)]]
        return rows[rows >= 0]

    def seconds_in(self, rows: Rows) -> float:
        return float(np.nansum(self.durations[rows], dtype=float))

    def mask_of(self, *several: Rows) -> Mask:
        """For each row, whether it is among any of these."""
        mask = np.zeros(len(self), bool)
        for rows in several:
            mask[rows] = True
        return mask

    def rows_at(self, path: Path) -> Rows:
        """The tracks in a file, however its path is spelt. An error if it is not listed."""
        wanted = os.path.abspath(path)
        path_of = self.tracks.getter("path")
        beside = rows_by_folder(self).get(wanted.rpartition(os.sep)[0], [])
        rows = [row for run in beside for row in run if path_of(row) == wanted]
        if not rows and os.path.exists(wanted):
            names = {os.path.basename(name) for name in (wanted, os.path.realpath(wanted))}
            endings = tuple(map(fold, names))
            rows = [
                row
                for row, listed in enumerate(self.tracks.values("path"))
                if fold(listed).endswith(endings)
                and os.path.exists(listed)
                and os.path.samefile(listed, wanted)
            ]
        if not rows:
            raise QbdError(f"{path} is not in the library. Scan its folder first.")
        return np.array(rows, np.intp)

    def rows_under(self, folder: Path) -> Rows:
        """The tracks in a folder, however its accents are composed. An error if it has none."""
        spellings = os.path.abspath(folder), os.path.realpath(folder)
        starts = tuple(os.path.join(displayable(spelling), "") for spelling in spellings)
        under = self.tracks.where("folder", lambda at: displayable(at + os.sep).startswith(starts))
        if not len(rows := np.flatnonzero(under)):
            raise QbdError(f"The library has no tracks in {folder}. Scan it first.")
        return rows

    def full_sounds(self, store: Store, rows: Rows) -> FullSounds:
        with store.reading() as db:
            return with_embeddings(db, self.sounds.take(rows), self.recording_ids[rows])

    def heard_values(self, measure: str, rows: Rows | list[int]) -> list[Any]:
        """A measure as it is shown and exported: a key by its name, and None for none."""
        values = self.sounds.measure(measure)[rows]
        if measure.endswith("key"):
            return [None if key is None else KEYS[int(key)] for key in rounded(values, 0)]
        return rounded(values, 2 if measure.endswith("chance") else 1)

    def heard_value(self, measure: str, row: int) -> Any:
        return self.heard_values(measure, [row])[0]

    def bpm(self, row: int) -> float | None:
        return self.heard_value("bpm", row)

    def key(self, row: int) -> str | None:
        return self.heard_value("key", row)

    def refreshed(self, db: sqlite3.Connection) -> "Catalog":
        """This snapshot if nothing has changed, else a newer one."""
        (revision,) = db.execute("SELECT coalesce(max(revision), 0) FROM track_changes").fetchone()
        if revision == self.revision:
            return self
        if not self.tracks or revision < self.revision:
            (count,) = db.execute("SELECT count(*) FROM tracks").fetchone()
            return _read(revision, db.execute(f"{_SELECT} ORDER BY t.id"), count)
        changed = [track_id for (track_id,) in db.execute(_CHANGED, (self.revision,))]
        records = db.execute(f"{_SELECT} WHERE t.id IN ({_CHANGED}) ORDER BY t.id", [self.revision])
        return self._merged(_read(revision, records, len(changed)), changed)

    def _merged(self, news: "Catalog", changed_ids: list[int]) -> "Catalog":
        ids = np.sort(np.concatenate([self.ids[~np.isin(self.ids, changed_ids)], news.ids]))
        old_rows = np.searchsorted(self.ids, ids).clip(max=len(self) - 1)
        new_rows = np.searchsorted(ids, news.ids)
        keeps_rows = np.array_equal(ids[: len(self)], self.ids)
        same_rows = keeps_rows and len(ids) == len(self)

        def merge(old: NDArray[Any], new: NDArray[Any]) -> NDArray[Any]:
            if same_rows and old[new_rows].tobytes() == new.tobytes():
                return old
            if keeps_rows and (shared := revised(old, len(ids), new_rows, new)) is not None:
                return shared
            merged = np.empty_like(old, shape=(len(ids), *old.shape[1:]))
            if keeps_rows:
                merged[: len(old)] = old
            else:
                for start in range(0, len(ids), _BATCH):  # so that there is no third copy
                    merged[start : start + _BATCH] = old[old_rows[start : start + _BATCH]]
            merged[new_rows] = new
            return merged

        sounds = Sounds(*map(merge, vars(self.sounds).values(), vars(news.sounds).values()))
        flags = (
            merge(self.heard, news.heard),
            merge(self.provisional, news.provisional),
            merge(self.offline, news.offline),
        )
        same_tags = same_rows and all(
            self.tracks.values(name, new_rows) == news.tracks.values(name)
            for name in Track._fields[:TAG_COLUMNS]
        )
        tracks = self.tracks.merged(news.tracks, merge)
        tags_memo = self.tags_memo if same_tags else Memo()
        shapes = merge(self.shapes, news.shapes)
        newer = Catalog(news.revision, tracks, *flags, sounds, shapes, tags_memo)
        for function, key, values in self.rows_memo.results():
            fresh = function(news, *key) if len(news) else values[:0]
            newer.rows_memo.put(function, key, merge(values, fresh))
        return newer


def _memo_of_catalog(name: str) -> Callable[..., Memo]:
    return lambda *args: getattr(next(arg for arg in args if isinstance(arg, Catalog)), name)


# What a `@memo` function with a catalog among its arguments may depend on.
CATALOG = _memo_of_catalog("memo")  # anything in this snapshot
TAGS = _memo_of_catalog("tags_memo")  # lasts until a track comes, goes, moves or is retagged
# `function(catalog, ...)` gives an array whose rows depend only on their own tracks. The next
# catalog gets it too, and computes just the rows that changed.
ROWS = _memo_of_catalog("rows_memo")


def as_run(rows: Rows | None) -> Rows | slice:
    """A slice where one will do, since picking rows from an array in column order is slow.
    None stands for all rows."""
    if rows is None:
        return slice(None)
    return slice(rows[0], rows[-1] + 1) if len(rows) and (np.diff(rows) == 1).all() else rows


def rounded(values: NDArray[Any], digits: int) -> list[float | None]:
    """With None for NaN."""
    plain = values.astype(float).round(digits).astype(object)
    plain[np.isnan(values)] = None
    return plain.tolist()


@memo(TAGS)
def _row_by_id(catalog: Catalog) -> Rows:
    rows = np.full(catalog.ids.max(initial=0) + 1, -1, np.intp)
    rows[catalog.ids] = np.arange(len(catalog))
    return rows


@memo(TAGS)
def rows_by_folder(catalog: Catalog) -> dict[str, list[range]]:
    firsts = catalog.tracks.runs("folder")
    runs = map(range, firsts.tolist(), [*firsts[1:].tolist(), len(catalog)])
    found: dict[str, list[range]] = {}
    for folder, run in zip(catalog.tracks.values("folder", firsts), runs, strict=True):
        found.setdefault(folder, []).append(run)
    return found


def _read(revision: int, records: Iterator[tuple[Any, ...]], most: int) -> Catalog:
    heard, provisional = np.zeros(most, bool), np.zeros(most, bool)
    shapes = np.zeros((most, RECORD.itemsize), np.uint8)
    figures = {name: np.zeros(most, SUMMARY[name]) for name in SUMMARY.names or ()}

    # In batches, so that the raw rows are never all in memory and other threads get the GIL.
    def batches() -> Iterator[list[tuple[Any, ...]]]:
        count = 0
        while batch := list(islice(records, _BATCH)):
            *values, summaries, is_provisional, found, edits = zip(*batch, strict=True)
            part = slice(count, count := count + len(batch))
            heard[part] = [summary is not None for summary in summaries]
            provisional[part] = is_provisional
            table = np.frombuffer(b"".join([summary or UNHEARD for summary in summaries]), SUMMARY)
            for name, array in figures.items():
                array[part] = table[name]
            packed = b"".join(map(_edited_shape, found, edits))
            shapes[part] = np.frombuffer(packed, np.uint8).reshape(len(batch), -1)
            yield values

    tracks = TrackColumns.of(batches(), most)
    offline, read = tracks.where("state", "offline".__eq__), slice(len(tracks))
    sounds = Sounds(**figures).take(read)
    return Catalog(revision, tracks, heard[read], provisional[read], offline, sounds, shapes[read])


def _edited_shape(found: bytes | None, edits: str | None) -> bytes:
    found = found or _NO_SHAPE
    return Shape.unpacked(found).edited(json.loads(edits)).packed() if edits else found
