"""Which tracks make an album, and which are by one artist."""

import os
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.errors import QbdError
from qbd_desktop.library.catalog import Catalog, Rows
from qbd_desktop.library.names import displayable, fold

Level = Literal["track", "album", "artist"]
T = TypeVar("T", bound=Hashable)
_DISC_FOLDER = re.compile(r"[\\/](?:cd|dis[ck])[\s_.-]*\d+[^\\/]*$", re.IGNORECASE)
_NOBODY = frozenset({"", "unknown", "unknown artist", "various", "various artists", "va"})


@dataclass(frozen=True, eq=False)
class Groups:
    level: Level
    numbers: NDArray[np.intp]  # for each row of the catalog; -1 for a track without an artist

    def __len__(self) -> int:
        return int(self.numbers.max(initial=-1)) + 1

    def rows(self, number: int) -> Rows:
        return np.flatnonzero(self.numbers == number)


@dataclass(frozen=True, eq=False)
class Subject:
    """A track, an album or an artist."""

    level: Level
    number: int
    rows: Rows
    name: str
    by: str

    def __str__(self) -> str:
        return f"{self.name} – {self.by}" if self.by else self.name


def groups_of(catalog: Catalog, level: Level) -> Groups:
    return catalog.from_tags({"track": _tracks, "album": _albums, "artist": _artists}[level])


def subject_of(catalog: Catalog, level: Level, row: int) -> Subject:
    """The album or the artist of a track, or the track itself."""
    groups, track = groups_of(catalog, level), catalog.tracks[row]
    if (number := int(groups.numbers[row])) < 0:
        raise QbdError(f"“{track.title}” has no artist tag.")
    rows = groups.rows(number)
    if level == "track":
        return Subject(level, number, rows, track.title, track.artist)
    if level == "artist":
        return Subject(level, number, rows, track.artist or track.album_artist, "")
    artists = {catalog.tracks[each].artist for each in rows}
    by = track.album_artist or (track.artist if len(artists) == 1 else "Various artists")
    folder = os.path.basename(_album_folder(os.path.dirname(track.path)))
    return Subject(level, number, rows, track.album or displayable(folder), by)


def subjects_named(catalog: Catalog, level: Level, name: str) -> list[Subject]:
    """Those with just this name, or else those with it somewhere in theirs."""
    numbers, firsts = np.unique(groups_of(catalog, level).numbers, return_index=True)
    names = {}
    for row in firsts[numbers >= 0].tolist():
        track = catalog.tracks[row]
        folder = os.path.basename(_album_folder(os.path.dirname(track.path)))
        each = {"album": track.album or folder, "artist": track.artist or track.album_artist}
        names[row] = _key(each.get(level, track.title))
    wanted = _key(name)
    rows = [row for row, key in names.items() if key == wanted]
    rows = rows or [row for row, key in names.items() if wanted and wanted in key]
    return [subject_of(catalog, level, row) for row in rows[:100]]


def distinct_rows(catalog: Catalog, rows: Rows | None = None) -> Rows:
    """The heard ones, with one row for a recording that has several copies."""
    rows = np.flatnonzero(catalog.heard) if rows is None else rows[catalog.heard[rows]]
    return rows[np.sort(np.unique(catalog.recording_ids[rows], return_index=True)[1])]


def heard_rows(catalog: Catalog, subject: Subject) -> Rows:
    if not len(rows := distinct_rows(catalog, subject.rows)):
        reason = catalog.tracks[subject.rows[0]].reason or "Let the scan finish first."
        raise QbdError(f"QBD has not listened to “{subject.name}”. {reason}")
    return rows


def sample_of(rows: Rows, most: int) -> Rows:
    """The same each time."""
    return rows if len(rows) <= most else np.sort(np.random.default_rng(0).permutation(rows)[:most])


def _tracks(catalog: Catalog) -> Groups:
    return Groups("track", np.arange(len(catalog)))


def _albums(catalog: Catalog) -> Groups:
    """One title by one artist, or in one folder by several. Untagged, a folder is an album."""
    numbers, spellings = _numbered(
        (track.album, track.album_artist or track.artist, track.path.rpartition(os.sep)[0])
        for track in catalog.tracks
    )
    shelves = [(_key(album), _album_folder(folder)) for album, _, folder in spellings]
    owners: dict[tuple[str, str], set[str]] = defaultdict(set)
    for shelf, (_, owner, _) in zip(shelves, spellings, strict=True):
        owners[shelf].add(_key(owner))
    sole = {shelf: min(names) for shelf, names in owners.items() if len(names) == 1 and shelf[0]}
    merged, _ = _numbered((shelf[0], sole.get(shelf) or shelf[1]) for shelf in shelves)
    return Groups("album", merged[numbers])


def _artists(catalog: Catalog) -> Groups:
    numbers, spellings = _numbered(track.artist or track.album_artist for track in catalog.tracks)
    keys = ("" if key in _NOBODY else key for key in map(_key, ["", *spellings]))
    return Groups("artist", _numbered(keys)[0][1:][numbers] - 1)


def _numbered(keys: Iterable[T]) -> tuple[NDArray[np.intp], list[T]]:
    numbers: dict[T, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.intp), list(numbers)


def _key(name: str) -> str:
    return " ".join(fold(name).split())


def _album_folder(folder: str) -> str:
    return _DISC_FOLDER.sub("", folder)
