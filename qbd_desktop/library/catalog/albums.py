"""Every album of a catalog, and the one order of tracks."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.library.catalog.album_grouping import Album, group_albums
from qbd_desktop.library.catalog.catalog import TAGS, Catalog, Rows
from qbd_desktop.runtime.memo import memo

_ALBUMS_IN_A_LINE = 2000  # other threads wait while one is parsed


@dataclass(frozen=True, eq=False)
class AlbumIndex:
    """Every album, by artist and title. An album's number is its place here."""

    numbers: Rows  # for each row of the catalog
    order: Rows  # every row: album after album, each in its own order
    _albums: NDArray[np.uint8]  # lines of JSON, since listing tracks needs no album's name

    @cached_property
    def albums(self) -> list[Album]:
        lines = self._albums.tobytes().splitlines()
        return [Album(*album) for line in lines for album in json.loads(line)]


@memo(TAGS)
def album_index(catalog: Catalog) -> AlbumIndex:
    return AlbumIndex(*_index_arrays(catalog))


def in_order(
    catalog: Catalog, rows: Rows, values: NDArray[Any] | None = None, descending: bool = False
) -> Rows:
    """Album after album, or by `values` (one for each row of the catalog) with NaN always last."""
    wanted = np.zeros(len(catalog), bool)
    wanted[rows] = True
    order = album_index(catalog).order
    rows = order[wanted[order]]
    if values is None:
        return rows
    return rows[np.argsort(-values[rows] if descending else values[rows], kind="stable")]


@memo(TAGS)
def tagged_albums(catalog: Catalog) -> Rows:
    """Album numbers where only a tag makes an album: a folder is too weak a reason to write."""
    return or_alone(albums_by_tag(catalog))


def albums_by_tag(catalog: Catalog) -> Rows:
    """Album numbers, with -1 where only a folder makes the album."""
    index = album_index(catalog)
    is_tagged = np.array([album.is_tagged for album in index.albums], bool)
    return np.where(is_tagged[index.numbers], index.numbers, -1)


def or_alone(numbers: Rows) -> Rows:
    """Gives each row that has -1 a number of its own."""
    return np.where(numbers >= 0, numbers, numbers.max(initial=-1) + np.cumsum(numbers < 0))


@memo(TAGS, on_disk=True)
def _index_arrays(catalog: Catalog) -> tuple[Rows, Rows, NDArray[np.uint8]]:
    albums, numbers, order = group_albums(catalog.tracks)
    starts = range(0, len(albums), _ALBUMS_IN_A_LINE)
    lines = "\n".join(json.dumps(albums[at : at + _ALBUMS_IN_A_LINE]) for at in starts)
    return numbers, order, np.frombuffer(lines.encode(), np.uint8)
