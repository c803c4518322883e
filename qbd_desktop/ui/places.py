"""A place is an entry of the sidebar: some of the library's tracks."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PySide6.QtCore import QMimeData, QUrl
from PySide6.QtWidgets import QWidget

from qbd_desktop.library.catalog.catalog import Catalog, Rows

TRACKS, COVERS = "Tracks", "Covers"
_TRACK_IDS = "application/x-qbd-track-ids"


@dataclass(frozen=True, eq=False)
class Place:
    key: str  # unique, and the same after a restart: "playlist/3"
    title: str
    icon: str = ""
    count: int | None = None
    rows: Callable[[Catalog], Rows] | None = None  # runs on a worker thread; none: every track
    ordered: bool = False  # `rows` gives the order too, and may repeat a track
    view: Callable[[], QWidget] | None = None  # built once, and shown in place of the track table
    opens_in: str = ""  # the title of a view; none: whichever is in front
    search: tuple[str, tuple[int, ...]] | None = None  # the text and examples that it asks for
    as_filter: str = ""  # the nearest to it that can be typed, for a search that is saved here


ALL_TRACKS = Place("tracks", "All Tracks", "mdi6.music-note", opens_in=TRACKS)


def carry_tracks(dragged: QMimeData, track_ids: ArrayLike) -> None:
    dragged.setData(_TRACK_IDS, np.asarray(track_ids, np.int64).tobytes())


def dragged_tracks(catalog: Catalog, track_ids: ArrayLike) -> QMimeData:
    """Their files for other programs, and their ids for this one."""
    paths = dict.fromkeys(catalog.tracks.values("path", catalog.rows_of(track_ids)))
    dragged = QMimeData()
    dragged.setUrls([QUrl.fromLocalFile(path) for path in paths])
    carry_tracks(dragged, track_ids)
    return dragged


def carried_tracks(dragged: QMimeData) -> NDArray[np.int64]:
    """The ids of the tracks that were dragged from a view, or none."""
    return np.frombuffer(bytes(dragged.data(_TRACK_IDS).data()), np.int64)
