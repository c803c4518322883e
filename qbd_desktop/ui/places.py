"""A place is an entry of the sidebar: some of the library's tracks."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtWidgets import QWidget

from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.catalog.groups import Level

TRACKS, COVERS, PROBLEMS = "Tracks", "Covers", "Problems"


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
    is_searchable: bool = True  # otherwise a search leaves it
    level: Level | None = None  # an album or an artist, which has a header
    briefs: tuple[str, ...] = ()  # the searches that filled it


ALL_TRACKS = Place("tracks", "All Tracks", "mdi6.music-note", opens_in=TRACKS)
