"""The sidebar's Library section, and the places that it leads to."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from qbd_desktop.features.browse.facets import Facet, FacetName, album_rows, facet_of
from qbd_desktop.library.catalog.albums import album_index
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.catalog.groups import Level, subject_of
from qbd_desktop.library.library import Library
from qbd_desktop.library.names import displayable
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.lazy import lazy_import
from qbd_desktop.ui.places import ALL_TRACKS, COVERS, TRACKS, Place

if TYPE_CHECKING:
    from qbd_desktop.ui.sidebar import headings
else:
    headings = lazy_import("qbd_desktop.ui.sidebar.headings")

_ALBUMS = Place("album", "Albums", "mdi6.album", opens_in=COVERS)
_FACETS: dict[FacetName, Place] = {
    "artist": Place("artist", "Artists", "mdi6.account-music-outline"),
    "composer": Place("composer", "Composers", "mdi6.music-clef-treble"),
    "genre": Place("genre", "Genres", "mdi6.guitar-acoustic"),
    "folder": Place("folder", "Folders", "mdi6.folder-outline"),
}


def library_place(library: Library, key: str, title: str) -> Place | None:
    """From a key such as "genre/jazz", or "album/7" for the album that has track 7."""
    kind, slash, name = key.partition("/")
    if kind == "album" and name.isdecimal():
        rows = partial(album_rows, track_id=int(name))
        place = Place(key, title, rows=rows, ordered=True, opens_in=TRACKS, level="album")
        return replace(place, as_filter=_filter(kind, title))
    for facet in _FACETS:
        if slash and facet == kind:
            return Place(
                key,
                title,
                rows=partial(_rows_under, library, facet, name),
                as_filter=_filter(kind, name if kind == "folder" else title) if name else "",
                level="artist" if name and kind == "artist" else None,
            )
    return None


def _rows_under(library: Library, facet: FacetName, key: str, catalog: Catalog) -> Rows:
    return facet_of(library, catalog, facet).rows(key)


def _filter(field: str, name: str) -> str:
    return '{}:"{}"'.format(field, displayable(name).replace('"', " "))


class LibrarySection(QObject):
    def __init__(self, context: Context) -> None:
        super().__init__(context.window)
        shell = context.shell
        self._context, self._workspace = context, context.workspace
        self.facets: dict[str, Facet] = {}
        self._list: headings.HeadingList | None = None
        self._is_counting = False
        self._followed = ""
        shell.sidebar.list.branching = set(_FACETS)
        shell.library_section.set_places([ALL_TRACKS, _ALBUMS, *_FACETS.values()])
        shell.sidebar.list.entered.connect(lambda place: self.open(place.key))
        shell.moved.connect(self._follow)
        shell.add_track_action("Show Album", partial(self._go_to, "album"), "Ctrl+G")
        shell.add_track_action("Show Artist", partial(self._go_to, "artist"))

    def _go_to(self, level: Level) -> None:
        library, catalog = self._workspace.library, self._workspace.catalog

        rows = self._workspace.selected_rows()

        def find(_: object) -> tuple[str, str]:
            subject = subject_of(catalog, level, row := int(rows[0]))
            if level == "album":
                return f"album/{catalog.ids[subject.rows[0]]}", subject.name
            heading = facet_of(library, catalog, "artist").heading_of(row)
            return f"artist/{heading.key}", heading.name

        if len(rows):
            self._workspace.tasks.run(
                find,
                lambda found: self._choose(*found),
                failed=self._workspace.said.emit,
            )

    def start_counting(self) -> None:
        """Not before a first search is prepared: each busy thread slows the painting."""
        if not self._is_counting:
            self._is_counting = True
            self._workspace.catalog_changed.connect(self._count)
            self._count()

    def open(self, name: str, takes_focus: bool = True) -> "headings.HeadingList | None":
        """Turns the sidebar to the list of artists, composers, genres or folders."""
        if not (branch := next((p for p in _FACETS.values() if p.key == name), None)):
            return None
        if self._list is None:
            self._list = headings.HeadingList()
            self._list.left.connect(self._close)
            self._list.chosen.connect(self._choose)
            self._context.shell.sidebar.addWidget(self._list)
        self.start_counting()
        self._list.show_facet(branch, self.facets.get(name))
        self._context.shell.sidebar.setCurrentWidget(self._list)
        self._list.mark(self._workspace.place.key)
        if takes_focus:
            self._list.view.setFocus()
        return self._list

    def _close(self) -> None:
        self._context.shell.sidebar.setCurrentIndex(0)
        self._context.shell.sidebar.list.setFocus()

    def _choose(self, key: str, title: str) -> None:
        if place := library_place(self._workspace.library, key, title):
            self._context.shell.choose(place)

    def _follow(self) -> None:
        """The sidebar shows the list that has the place in it."""
        key, sidebar = self._context.shell.sidebar.list.marked, self._context.shell.sidebar
        if key == self._followed:
            return
        self._followed, (kind, slash, _) = key, key.partition("/")
        if slash and kind in _FACETS:
            self.open(kind, takes_focus=False)
        elif kind not in (*_FACETS, "album"):
            sidebar.setCurrentIndex(0)

    def _count(self) -> None:
        library, catalog = self._workspace.library, self._workspace.catalog

        def count(_: object) -> tuple[int, int, dict[str, Facet]]:
            facets: dict[str, Facet] = {name: facet_of(library, catalog, name) for name in _FACETS}
            return len(catalog), len(album_index(catalog).albums), facets

        self._workspace.tasks.run(count, self._take, key="facets", pool="following")

    def _take(self, counted: tuple[int, int, dict[str, Facet]]) -> None:
        tracks, albums, self.facets = counted
        branches = [replace(p, count=self.facets[name].named) for name, p in _FACETS.items()]
        self._context.shell.library_section.set_places(
            [replace(ALL_TRACKS, count=tracks), replace(_ALBUMS, count=albums), *branches]
        )
        if self._list and self._list.branch:
            self._list.show_facet(self._list.branch, self.facets[self._list.branch.key])
