"""The tracks that wait to be played, in order. A track may be there more than once."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from qbd_desktop.disk import saving
from qbd_desktop.library.catalog.albums import album_index
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.catalog.loudness import level_of
from qbd_desktop.library.store.database import Store

Repeat = Literal["off", "all", "one"]

# `rank` keeps the order from before a shuffle. `given` is the place in the list that was started.
_ENTRY = np.dtype([("id", "i8"), ("rank", "f8"), ("given", "i8")])


class PlayQueue:
    def __init__(self) -> None:
        self.position = -1  # of the current track
        self.shuffled = False
        self.repeat: Repeat = "off"
        self._entries = np.zeros(0, _ENTRY)
        self._chance = np.random.default_rng()

    def __len__(self) -> int:
        return len(self._entries)

    @property
    def ids(self) -> np.ndarray:
        return self._entries["id"]

    @property
    def current_id(self) -> int | None:
        return int(self.ids[self.position]) if self.position >= 0 else None

    @property
    def given_position(self) -> int | None:
        """Where the current track stood in the list that was started, if it came from there."""
        given = int(self._entries["given"][self.position]) if self.position >= 0 else -1
        return given if given >= 0 else None

    def start(self, track_ids: ArrayLike, position: int) -> None:
        self._entries = _entries(track_ids)
        self._entries["rank"] = self._entries["given"] = np.arange(len(self))
        self.position = position
        self.set_shuffled(self.shuffled)

    def entries(self) -> np.ndarray:
        return self._entries.copy()

    def restore(self, entries: np.ndarray, position: int) -> None:
        self._entries = entries
        self._entries["given"] = -1  # the list that was started is no longer shown
        self.position = position if 0 <= position < len(entries) else -1

    def set_shuffled(self, shuffled: bool) -> None:
        """A shuffle begins with the current track, and has each of the others once."""
        self.shuffled = shuffled
        if shuffled:
            order = self._chance.permutation(len(self))
            self._arrange(order[np.argsort(order != self.position, kind="stable")])
        else:
            self._arrange(np.argsort(self._entries["rank"], kind="stable"))

    def insert(self, track_ids: ArrayLike, place: int) -> None:
        added = _entries(track_ids)
        self._entries = np.concatenate([self._entries[:place], added, self._entries[place:]])
        self.position += len(added) * (place <= self.position)
        self._rank(place, len(added))

    def move(self, places: Sequence[int], before: int) -> None:
        moved = np.unique(np.asarray(places, np.intp))
        others = np.delete(np.arange(len(self)), moved)
        place = int(np.searchsorted(others, before))
        self._arrange(np.concatenate([others[:place], moved, others[place:]]))
        self._rank(place, len(moved))

    def remove(self, places: ArrayLike) -> None:
        """The current track stays."""
        gone = np.asarray(places, np.intp)
        self._arrange(np.delete(np.arange(len(self)), gone[gone != self.position]))

    def neighbour(self, step: int, playable: NDArray[np.bool_], asked: bool) -> int | None:
        """The place after (+1) or before (-1) this one. A person who asks leaves a repeated one."""
        if self.repeat == "one" and not asked and self.position >= 0:
            return self.position
        places = np.flatnonzero(playable)[::step]
        onward = places[(places - self.position) * step > 0]
        if not len(onward) and self.repeat == "all":
            onward = places
        return int(onward[0]) if len(onward) else None

    def _arrange(self, order: np.ndarray) -> None:
        if self.position >= 0:
            self.position = int(np.flatnonzero(order == self.position)[0])
        self._entries = self._entries[order]

    def _rank(self, place: int, count: int) -> None:
        """Tracks that a person has placed stay behind the same track when a shuffle ends."""
        ranks = self._entries["rank"]
        after = ranks[place - 1] if place else -1.0
        if place + count == len(self):
            after = ranks[:place].max(initial=-1.0)
        ranks[place : place + count] = after + np.arange(1, count + 1) / (count + 1)
        ranks[np.argsort(ranks, kind="stable")] = np.arange(len(self))


def _entries(track_ids: ArrayLike) -> np.ndarray:
    ids = np.asarray(track_ids, np.int64)
    entries = np.zeros(len(ids), _ENTRY)
    entries["id"], entries["given"] = ids, -1
    return entries


def save_entries(path: Path, entries: np.ndarray) -> None:
    with saving(path) as draft:
        np.save(draft, entries)


def read_entries(path: Path) -> np.ndarray:
    """Empty if the file is missing or damaged."""
    try:
        entries = np.load(path)
    except (OSError, ValueError, EOFError):
        return _entries([])
    return entries if entries.dtype == _ENTRY else _entries([])


def queue_level(store: Store, catalog: Catalog, track_ids: list[int]) -> float:
    """A track that is played in its album's order gets the album's level, so that no seam shows.

    `track_ids` has its id, then those before and after it in the queue.
    """
    if not len(rows := catalog.rows_of(track_ids[:1])):
        return 1.0
    row, by_album = int(rows[0]), album_index(catalog)
    order = by_album.order[by_album.numbers[by_album.order] == by_album.numbers[row]]
    ids, place = [-1, *catalog.ids[order].tolist(), -1], int(np.flatnonzero(order == row)[0])
    in_order = any(map(int.__eq__, track_ids[1:], (ids[place], ids[place + 2])))
    is_album = by_album.albums[by_album.numbers[row]].is_tagged or catalog.tracks[row].is_span
    return level_of(store, catalog, row, in_order and is_album).factor
