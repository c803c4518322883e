"""What an album's or an artist's header says."""

from typing import NamedTuple

import numpy as np

from qbd_desktop.formatting import count, total_time
from qbd_desktop.library.catalog.albums import album_index
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.catalog.groups import Level, artist_numbers


class Overview(NamedTuple):
    facts: list[str]
    row: int  # the track that stands for them all, with its cover and its artist


def overview(catalog: Catalog, level: Level, rows: Rows) -> Overview:
    index = album_index(catalog)
    numbers = index.numbers[rows]
    albums = [index.albums[number] for number in np.unique(numbers).tolist()]
    years = sorted({album.year for album in albums if album.year})
    seconds = catalog.seconds_in(rows)
    tagged = sum(album.is_tagged for album in albums)
    facts = [
        albums[0].artist if level == "album" else count(tagged, "album") if tagged else "",
        "–".join(map(str, dict.fromkeys(years[:1] + years[-1:]))),
        count(len(rows), "track"),
        total_time(seconds) if seconds else "",
    ]
    if level == "artist":  # the largest album under the usual credit, and so no guest appearance
        rows = _commonest(_commonest(rows, artist_numbers(catalog)), index.numbers)
    return Overview(list(filter(None, facts)), int(rows[0]))


def _commonest(rows: Rows, numbers: Rows) -> Rows:
    values, uses = np.unique(numbers[rows], return_counts=True)
    return rows[numbers[rows] == values[uses.argmax()]]
