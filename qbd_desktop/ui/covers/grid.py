"""The Covers view: the albums of the listed tracks."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QItemSelectionModel, QPoint, QSize, QStringListModel, Qt
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QListView

from qbd_desktop.features.browse.cover_words import first_rows
from qbd_desktop.features.browse.facets import albums_among
from qbd_desktop.library.catalog.albums import AlbumIndex, album_index
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.covers.artwork import hue_of
from qbd_desktop.ui.covers.thumbnails import Thumbnails
from qbd_desktop.ui.covers.tiles import MARGIN, SIDE, CoverDelegate, Tile
from qbd_desktop.ui.places import TRACKS
from qbd_desktop.ui.sidebar.library import library_place
from qbd_desktop.ui.widgets.tables import selected_positions
from qbd_desktop.ui.widgets.track_views import TrackViewMixin
from qbd_desktop.ui.workspace import Ids


class _Shown(NamedTuple):
    catalog: Catalog
    by_album: AlbumIndex
    rows: Rows  # the listed tracks
    numbers: Rows  # their albums
    firsts: Rows  # each of those albums' first track
    titles: list[str]


class CoverGrid(TrackViewMixin, QListView):
    drag_icon = "mdi6.album"

    def __init__(self, context: Context) -> None:
        super().__init__()
        workspace = context.workspace
        self.setAccessibleName("Album covers")
        self._context, self._workspace = context, workspace
        self.shown: _Shown | None = None
        self._asked = workspace.question
        self._is_marking = self.is_current = False
        self._painted: dict[str, int] = {}
        self.thumbnails = Thumbnails(workspace.tasks, self)
        # Qt's own model, so that laying out 10,000 albums never enters Python.
        self._titles = QStringListModel(self)
        self.setModel(self._titles)
        self._tiles = CoverDelegate(self, self._tile)
        self.setItemDelegate(self._tiles)
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setUniformItemSizes(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setDragEnabled(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._open_menu)
        self.pressed.connect(self._announce_selection)  # it may be marked for one of its tracks
        self.doubleClicked.connect(lambda index: self.open(index.row()))
        self.selectionModel().selectionChanged.connect(self._announce_selection)
        self.thumbnails.loaded.connect(self._repaint)
        workspace.shown_changed.connect(self._request)

    def open(self, position: int) -> None:
        """Lists one album's tracks."""
        if shown := self.shown:
            key = f"album/{shown.catalog.ids[shown.firsts[position]]}"
            if place := library_place(self._workspace.library, key, shown.titles[position]):
                self._context.shell.choose(place)
                self._context.shell.show_tab(TRACKS).setFocus()

    def _tile(self, position: int) -> Tile:
        assert self.shown
        track = self.shown.catalog.tracks[self.shown.firsts[position]]
        self._painted[track.path] = position
        cover = self.thumbnails.get(track.path, round(SIDE * self.devicePixelRatioF()))
        return self.shown.by_album.albums[self.shown.numbers[position]], cover, hue_of(track)

    def _repaint(self, paths: list[str]) -> None:
        for path in paths:
            self.update(self._titles.index(self._painted.pop(path, -1)))

    def _request(self) -> None:
        self.is_current = False
        if self.isVisible():
            space = self._workspace
            catalog, ids = space.catalog, space.shown_ids
            space.tasks.run(lambda _: _gather(catalog, ids), self._show, key="covers")

    def _show(self, shown: _Shown) -> None:
        before, self.shown, self.is_current = self.shown, shown, True
        question = self._workspace.question
        asked_anew, self._asked = self._asked is not question, question
        if before is None or asked_anew or before.titles != shown.titles:
            scrolled = 0 if asked_anew else self.verticalScrollBar().value()
            self._painted.clear()
            self._titles.setStringList(shown.titles)
            self.doItemsLayout()
            self.verticalScrollBar().setValue(scrolled)
            self._mark_selection(asked_anew)
        self.empty_text = "No album matches."
        self.viewport().update()

    def _mark_selection(self, scroll: bool) -> None:
        assert self.shown
        rows = self.shown.catalog.rows_of(self._workspace.selected_ids[:1])
        for position in np.flatnonzero(
            np.isin(self.shown.numbers, self.shown.by_album.numbers[rows])
        ):
            self._is_marking = True
            self.setAutoScroll(scroll)
            self.selectionModel().setCurrentIndex(
                self._titles.index(int(position)), QItemSelectionModel.SelectionFlag.ClearAndSelect
            )
            self.setAutoScroll(True)
            self._is_marking = False

    def selected_ids(self) -> Ids:
        assert self.shown
        catalog, by_album, rows, numbers, *_ = self.shown
        return catalog.ids[rows[np.isin(by_album.numbers[rows], numbers[selected_positions(self)])]]

    def _announce_selection(self) -> None:
        if self.shown and not self._is_marking and self.selectionModel().hasSelection():
            self._context.select(self.selected_ids())

    def _open_menu(self, point: QPoint) -> None:
        if self.indexAt(point).isValid():
            self._announce_selection()
            self._context.shell.menus["Track"].popup(self.viewport().mapToGlobal(point))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._request()

    def resizeEvent(self, event: QResizeEvent) -> None:
        width = self.viewport().width() - 2
        columns = max(width // (SIDE + 2 * MARGIN), 1)
        self._tiles.size = QSize(
            width // columns, SIDE + 2 * MARGIN + 2 * self.fontMetrics().height()
        )
        self.setGridSize(self._tiles.size)
        super().resizeEvent(event)

    def updateGeometries(self) -> None:
        super().updateGeometries()
        self.verticalScrollBar().setSingleStep(SIDE // 4)  # Qt's is a whole row


def _gather(catalog: Catalog, track_ids: Ids) -> _Shown:
    by_album, rows = album_index(catalog), catalog.rows_of(track_ids)
    numbers = albums_among(catalog, rows)
    titles = [by_album.albums[number].title for number in numbers.tolist()]
    return _Shown(catalog, by_album, rows, numbers, first_rows(catalog)[numbers], titles)
