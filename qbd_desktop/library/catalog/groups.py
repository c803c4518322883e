"""Tracks, albums and artists alike: as groups of rows, and as subjects with a name."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.errors import QbdError
from qbd_desktop.library.catalog.album_grouping import Album
from qbd_desktop.library.catalog.albums import album_index, in_order
from qbd_desktop.library.catalog.catalog import TAGS, Catalog, Rows
from qbd_desktop.library.catalog.sampling import distinct_rows
from qbd_desktop.library.catalog.track_columns import numbered
from qbd_desktop.library.names import VARIOUS, artist_name_key, name_key
from qbd_desktop.runtime.memo import memo

Level = Literal["track", "album", "artist"]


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
        """An album without a tag has its folder's name, which is often the artist's."""
        is_new = self.by and name_key(self.by) != name_key(self.name)
        return f"{self.name} – {self.by}" if is_new else self.name


def groups_of(catalog: Catalog, level: Level) -> Groups:
    if level == "album":
        return Groups(level, album_index(catalog).numbers)
    return Groups(level, artist_numbers(catalog) if level == "artist" else np.arange(len(catalog)))


@memo(TAGS, on_disk=True)
def artist_numbers(catalog: Catalog) -> Rows:
    numbers, spellings = catalog.tracks.distinct("artist")
    keys = ("" if key in VARIOUS else key for key in map(artist_name_key, ["", *spellings]))
    return numbered(keys)[0][1:][numbers] - 1


def subject_of(catalog: Catalog, level: Level, row: int) -> Subject:
    """The album or the artist of a track, or the track itself."""
    groups, track = groups_of(catalog, level), catalog.tracks[row]
    if (number := int(groups.numbers[row])) < 0:
        raise QbdError(f"“{track.title}” has no artist tag.")
    rows = in_order(catalog, groups.rows(number))
    return Subject(level, number, rows, *_names(catalog, level, row))


def subjects_named(catalog: Catalog, level: Level, name: str) -> list[Subject]:
    """Those with just this name, or else those with it somewhere in theirs."""
    numbers, firsts = np.unique(groups_of(catalog, level).numbers, return_index=True)
    key_of = artist_name_key if level == "artist" else name_key
    names = {row: key_of(_names(catalog, level, row)[0]) for row in firsts[numbers >= 0].tolist()}
    wanted = key_of(name)
    rows = [row for row, key in names.items() if key == wanted]
    rows = rows or [row for row, key in names.items() if wanted and wanted in key]
    return [subject_of(catalog, level, row) for row in rows[:100]]


def heard_rows(catalog: Catalog, subject: Subject) -> Rows:
    if not len(rows := distinct_rows(catalog, subject.rows)):
        reason = catalog.tracks[subject.rows[0]].reason or "Let the scan finish first."
        raise QbdError(f"QBD has not listened to “{subject.name}”. {reason}")
    return rows


def _names(catalog: Catalog, level: Level, row: int) -> tuple[str, str]:
    track = catalog.tracks[row]
    if level == "album":
        index = album_index(catalog)
        album: Album = index.albums[index.numbers[row]]
        return album.title, album.artist
    return (track.artist, "") if level == "artist" else (track.title, track.artist)
