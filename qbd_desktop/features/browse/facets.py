"""The library's artists, composers, genres and folders, each with its tracks."""

import os
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from qbd_desktop.library.catalog.albums import album_index, in_order
from qbd_desktop.library.catalog.catalog import TAGS, Catalog, Rows
from qbd_desktop.library.catalog.fields import distinct_values
from qbd_desktop.library.catalog.groups import groups_of
from qbd_desktop.library.library import Library
from qbd_desktop.library.names import displayable, fold, name_key
from qbd_desktop.runtime.memo import memo
from qbd_desktop.tags.fields import TRACK_FIELDS, split_list

FacetName = Literal["artist", "composer", "genre", "folder"]


class Heading(NamedTuple):
    key: str  # the folded name, or a folder's path; "" for the tracks that have none
    name: str
    tracks: int
    folded: str
    depth: int = 0  # of a folder
    has_folders: bool = False


@dataclass(frozen=True, eq=False)
class Facet:
    headings: list[Heading]  # in order; a folder comes before those in it
    values: Rows  # for each row of the catalog, the number of its value
    values_under: dict[str, list[int]]  # for each heading's key

    @property
    def named(self) -> int:
        return len(self.headings) - ("" in self.values_under)

    def heading_of(self, row: int) -> Heading:
        return next(h for h in self.headings if self.values[row] in self.values_under[h.key])

    def rows(self, key: str) -> Rows:
        wanted = np.zeros(self.values.max(initial=0) + 1, bool)
        wanted[self.values_under.get(key, [])] = True
        return np.flatnonzero(wanted[self.values])


@memo(TAGS)
def facet_of(library: Library, catalog: Catalog, name: FacetName) -> Facet:
    if name == "artist":
        return _artists(catalog)
    values, texts = distinct_values(library.store, catalog, TRACK_FIELDS[name])
    if name == "folder":
        return _folders(values, texts)
    return _named(values, [split_list(text) for text in texts], f"No {name}")


def album_rows(catalog: Catalog, track_id: int) -> Rows:
    """The album that has this track, in its order."""
    numbers = album_index(catalog).numbers
    wanted = numbers[catalog.rows_of([track_id])]
    return in_order(catalog, np.flatnonzero(np.isin(numbers, wanted)))


def albums_among(catalog: Catalog, rows: Rows) -> Rows:
    """The numbers of these tracks' albums, in the order in which they first come."""
    index = album_index(catalog)
    firsts = np.full(len(index.albums), len(rows))
    np.minimum.at(firsts, index.numbers[rows], np.arange(len(rows)))
    return index.numbers[rows[np.sort(firsts[firsts < len(rows)])]]


def _artists(catalog: Catalog) -> Facet:
    values = groups_of(catalog, "artist").numbers + 1
    names: list[list[str]] = [[] for _ in range(values.max(initial=0) + 1)]
    for value, row in zip(*np.unique(values, return_index=True), strict=True):
        names[value] = [catalog.tracks[row].artist] if value else []
    return _named(values, names, "No artist")


def _named(values: Rows, names: list[list[str]], nameless: str) -> Facet:
    sizes = np.bincount(values, minlength=len(names)).tolist()
    under: dict[str, list[int]] = defaultdict(list)
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for value in filter(sizes.__getitem__, range(len(names))):
        keyed = {key: name for name in names[value] if (key := name_key(name))}
        for key, name in (keyed or {"": nameless}).items():
            under[key].append(value)
            spellings[key][name] += sizes[value]
    headings = [
        Heading(key, spellings[key].most_common(1)[0][0], spellings[key].total(), key)
        for key in sorted(under, key=lambda key: (not key, key.removeprefix("the ")))
    ]
    return Facet(headings, values, dict(under))


def _folders(values: Rows, paths: list[str]) -> Facet:
    sizes = np.bincount(values, minlength=len(paths)).tolist()
    under: dict[str, list[int]] = defaultdict(list)
    inside: dict[str | None, list[str]] = defaultdict(list)
    above: dict[str, str | None] = {}
    for value, path in enumerate(paths):
        folder: str | None = path or os.sep
        while folder is not None:
            if folder not in above:
                above[folder] = None if (parent := os.path.dirname(folder)) == folder else parent
                inside[above[folder]].append(folder)
            under[folder].append(value)
            folder = above[folder]
    with_tracks, headings = set(paths), []

    def add(path: str, depth: int) -> None:
        # What only leads to the music, such as the home folder, gets no row.
        while not depth and len(inside[path]) == 1 and path not in with_tracks:
            (path,) = inside[path]
        tracks = sum(map(sizes.__getitem__, under[path]))
        name = displayable(os.path.basename(path) or path)
        headings.append(Heading(path, name, tracks, fold(name), depth, bool(inside[path])))
        for folder in sorted(inside[path], key=fold):
            add(folder, depth + 1)

    for drive in sorted(inside[None]):
        for top in sorted(inside[drive], key=fold) if _is_bare_root(drive, paths) else [drive]:
            add(top, 0)
    return Facet(headings, values, dict(under))


def _is_bare_root(drive: str, paths: list[str]) -> bool:
    return drive == os.sep and "" not in paths
