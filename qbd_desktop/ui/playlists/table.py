"""A table of tracks in an order of their own, in which one may appear twice."""

from collections.abc import Callable, Collection
from typing import Any

import numpy as np
from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QAction, QShowEvent

from qbd_desktop.formatting import clock
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.catalog.fields import cells_of
from qbd_desktop.tags.fields import TRACK_FIELDS
from qbd_desktop.ui import theme
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.widgets.dialogs import popup_menu
from qbd_desktop.ui.widgets.plain_text import tip
from qbd_desktop.ui.widgets.tables import Index, RowModel, select_rows, selected_positions
from qbd_desktop.ui.widgets.track_views import TrackTableView
from qbd_desktop.ui.workspace import NO_IDS, Ids

_HEADINGS = {"#": "", "Title": "", "Artist": "", "Starts": "How far into the list it starts"}
_HEADINGS |= {"Length": "", "BPM": "", "Key": ""}
_WIDTHS = {0: "000", 3: "0:00:00", 4: "Length", 5: "BPM", 6: "C#m?"}
_TITLE = 1


class _SequenceModel(RowModel):
    """Its items are positions in `track_ids`."""

    def __init__(self) -> None:
        super().__init__(_HEADINGS, numeric=(0, 3, 4, 5, 6))
        self.catalog, self.track_ids = Catalog.empty(), NO_IDS
        self.rows: Rows = np.zeros(0, np.intp)  # -1 for a track that the catalog lacks
        self.starts = np.zeros(1)
        self.measures: list[Callable[[int], str]] = []
        self.pinned: Collection[int] = ()
        self.playing: int | None = None

    def follow(self, catalog: Catalog, measures: list[Callable[[int], str]]) -> None:
        self.catalog, self.measures = catalog, measures
        is_known = np.isin(self.track_ids, catalog.ids)
        self.rows = np.full(len(is_known), -1)
        self.rows[is_known] = catalog.rows_of(self.track_ids)
        lengths = np.nan_to_num(np.append(catalog.durations, 0)[self.rows])
        self.starts = np.cumsum(np.append(0.0, lengths))

    def cells(self, position: int) -> list[str]:
        if (row := int(self.rows[position])) < 0:
            return [str(position + 1), *[""] * (len(_HEADINGS) - 1)]
        track = self.catalog.tracks[row]
        times = clock(self.starts[position]), clock(track.duration)
        measured = (text_of(row) for text_of in self.measures)
        return [str(position + 1), track.telling_title, track.artist, *times, *measured]

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        roles, position = Qt.ItemDataRole, self.items[index.row()]
        if role == roles.DisplayRole or role == roles.TextAlignmentRole or self.rows[position] < 0:
            return super().data(index, role)
        track = self.catalog.tracks[self.rows[position]]
        if role == roles.DecorationRole and index.column() == _TITLE:
            icons = {
                "mdi6.volume-high": position == self.playing,
                "mdi6.power-plug-off-outline": track.state == "offline",
                "mdi6.pin": track.id in self.pinned,
            }
            return next((theme.icon(name) for name, applies in icons.items() if applies), None)
        if role == roles.ToolTipRole:
            return tip(track.reason or self.cells(position)[index.column()])
        return theme.muted() if role == roles.ForegroundRole and track.reason else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsDragEnabled


class SequenceTable(TrackTableView):
    picked = Signal()
    redrawn = Signal()

    def __init__(self, context: Context, name: str) -> None:
        super().__init__(context.workspace, name)
        workspace = context.workspace
        self._context, self._workspace, self._player = context, workspace, context.player
        self.sequence = _SequenceModel()
        self.sequence.table(name, _WIDTHS, self)
        self.own_entries: list[QAction] = []  # they head the context menu
        self._queued: tuple[Ids, Rows] | None = None  # what was last played from here
        self.customContextMenuRequested.connect(self._open_menu)
        self.doubleClicked.connect(lambda index: self.play(index.row()))
        self.selectionModel().selectionChanged.connect(self._announce)
        workspace.catalog_changed.connect(self._follow_catalog)
        workspace.notation_changed.connect(self._follow_catalog)
        workspace.selection_changed.connect(self._follow_selection)
        context.player.item_changed.connect(self._mark_playing)
        self._follow_catalog()

    def show_tracks(self, track_ids: Ids, positions: Rows | None = None) -> None:
        """All of them, or those at some positions."""
        model, scrolled = self.sequence, self.verticalScrollBar().value()
        positions = np.arange(len(track_ids)) if positions is None else positions
        if track_ids is model.track_ids and np.array_equal(positions, model.items):
            return
        model.track_ids = track_ids
        model.follow(model.catalog, model.measures)
        model.show(positions.tolist(), model.cells)
        self.updateGeometries()
        self.verticalScrollBar().setValue(scrolled)
        self._mark_playing()
        self._follow_selection()
        self.picked.emit()

    def positions(self) -> list[int]:
        return [self.sequence.items[row] for row in selected_positions(self)]

    def pick(self, positions: Collection[int]) -> None:
        select_rows(self, np.flatnonzero(np.isin(self.sequence.items, list(positions))), _TITLE)

    def play(self, row: int = 0) -> None:
        if len(positions := np.array(self.sequence.items, np.intp)):
            self._queued = self.sequence.track_ids, positions
            self._player.play_tracks(self.sequence.track_ids[positions], row)

    def _follow_catalog(self) -> None:
        catalog, store = self._workspace.catalog, self._workspace.library.store

        def show(measures: list[Callable[[int], str]]) -> None:
            self.sequence.follow(catalog, measures)
            self.viewport().update()
            self.redrawn.emit()

        fields = TRACK_FIELDS["tempo"], self._workspace.key_field
        self._workspace.tasks.run(
            lambda _: [cells_of(store, catalog, field) for field in fields], show, key=id(self)
        )

    def _mark_playing(self) -> None:
        model, item, place = self.sequence, self._player.item, self._player.queue_position
        found = np.flatnonzero(model.track_ids == (item.track_id if item else 0)).tolist()
        if self._queued and self._queued[0] is model.track_ids and place is not None:
            found = [each for each in self._queued[1][place : place + 1] if each in found] or found
        model.playing = found[0] if found else None
        self.viewport().update()

    def selected_ids(self) -> Ids:
        return self.sequence.track_ids[self.positions()]

    def _announce(self) -> None:
        if self.isVisible():
            once_each = list(dict.fromkeys(self.selected_ids().tolist()))
            self._context.select(np.array(once_each, np.int64))
        self.picked.emit()

    def _follow_selection(self) -> None:
        wanted, track_ids = self._workspace.selected_ids, self.sequence.track_ids
        if self.isVisible() and not np.array_equal(
            np.unique(self.selected_ids()), np.unique(wanted)
        ):
            self.pick(np.flatnonzero(np.isin(track_ids, wanted)).tolist())

    def _open_menu(self, point: QPoint) -> None:
        menu = popup_menu(self)
        menu.addActions(self.own_entries)
        menu.addSeparator()
        menu.addActions(self._context.shell.menus["Track"].actions())
        menu.popup(self.viewport().mapToGlobal(point))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if np.isin(self._workspace.selected_ids, self.sequence.track_ids).any():
            self._follow_selection()
        elif self.positions():
            self._announce()
