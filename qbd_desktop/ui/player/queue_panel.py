"""The Queue panel: what has been played and what is to come."""

from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelectionModel,
    QMimeData,
    QModelIndex,
    QPoint,
    Qt,
)
from PySide6.QtGui import QDragMoveEvent, QDropEvent, QFont, QKeyEvent
from PySide6.QtWidgets import QHBoxLayout, QHeaderView, QMenu, QTableView, QVBoxLayout, QWidget

from qbd_desktop.formatting import clock, count, total_time
from qbd_desktop.ui import theme
from qbd_desktop.ui.places import carried_tracks, carry_tracks
from qbd_desktop.ui.player.queue_controller import QueueController
from qbd_desktop.ui.widgets.plain_text import MutedLabel, tip, tool_button
from qbd_desktop.ui.workspace import Workspace

Role = Qt.ItemDataRole
_MOVING = Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.ShiftModifier
_EMPTY = "The queue is empty. Play a track, drop some here, or choose Track ▸ Add to Queue."


class _QueueModel(QAbstractTableModel):
    def __init__(self, queue_controller: QueueController, parent: QWidget) -> None:
        super().__init__(parent)
        self.queue_controller, self._queue = queue_controller, queue_controller.queue

    def rowCount(self, parent: Any = None) -> int:
        return 0 if parent and parent.isValid() else len(self._queue)

    def columnCount(self, _parent: Any = None) -> int:
        return 2

    def flags(self, index: Any) -> Qt.ItemFlag:
        if not index.isValid():
            return Qt.ItemFlag.ItemIsDropEnabled
        return super().flags(index) | Qt.ItemFlag.ItemIsDragEnabled

    def data(self, index: Any, role: int = Role.DisplayRole) -> Any:
        place, position, is_name = index.row(), self._queue.position, index.column() == 0
        if role in (Role.DisplayRole, Role.ToolTipRole):
            track = self.queue_controller.track(int(self._queue.ids[place]))
            if not track:
                return "No longer in the library" if is_name else ""
            name = " ".join("  ·  ".join(filter(None, (track.telling_title, track.artist))).split())
            if role == Role.ToolTipRole:
                return tip(f"{name}\n{track.reason or ''}".strip())
            return name if is_name else clock(track.duration)
        if role == Role.FontRole and place == position:
            font = QFont()
            font.setBold(True)
            return font
        if role == Role.DecorationRole and place == position and is_name:
            return theme.icon("mdi6.play")
        if role == Role.ForegroundRole and (place < position or not is_name):
            return theme.muted()
        if role == Role.TextAlignmentRole and not is_name:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        return None

    def mimeTypes(self) -> list[str]:
        return self.mimeData([]).formats()

    def mimeData(self, indexes: Any) -> QMimeData:
        dragged = QMimeData()
        carry_tracks(dragged, self._queue.ids[sorted({index.row() for index in indexes})])
        return dragged


class QueueList(QTableView):
    def __init__(self, queue_controller: QueueController) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setTabKeyNavigation(False)
        self.queue_controller = queue_controller
        self.setAccessibleName("Queue")
        self.setModel(_QueueModel(queue_controller, self))
        self.setFrameShape(QTableView.Shape.NoFrame)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setDragDropMode(QTableView.DragDropMode.DragDrop)
        self.setDragDropOverwriteMode(False)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 10)
        self.horizontalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.setColumnWidth(1, self.fontMetrics().horizontalAdvance("0:00:00") + 10)
        self.customContextMenuRequested.connect(self._open_menu)
        self.doubleClicked.connect(lambda index: queue_controller.play_at(index.row()))
        queue_controller.changed.connect(self._show_afresh)
        queue_controller.progressed.connect(self._show_current)

    def places(self) -> np.ndarray:
        chosen = self.selectionModel().selection()
        ranges = map(chosen.at, range(chosen.size()))
        spans = (np.arange(each.top(), each.bottom() + 1) for each in ranges)
        return np.unique(np.concatenate([np.zeros(0, np.intp), *spans]))

    def choose(self, place: int) -> None:
        flags = QItemSelectionModel.SelectionFlag
        index = self.model().index(place, 0)
        self.selectionModel().setCurrentIndex(index, flags.ClearAndSelect | flags.Rows)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        row, key = self.currentIndex().row(), event.key()
        step = {Qt.Key.Key_Up.value: -1, Qt.Key.Key_Down.value: 1}.get(key)
        if key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.queue_controller.remove(self.places())
            self.choose(min(row, len(self.queue_controller.queue) - 1))
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and row >= 0:
            self.queue_controller.play_at(row)
        elif step and event.modifiers() & _MOVING == _MOVING and row >= 0:
            if 0 <= row + step < len(self.queue_controller.queue):
                self.queue_controller.move([row], row + step + (step > 0))
                self.choose(row + step)
        else:
            super().keyPressEvent(event)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        super().dragMoveEvent(event)  # for the line that shows where they would go
        event.setAccepted(len(carried_tracks(event.mimeData())) > 0)

    def dropEvent(self, event: QDropEvent) -> None:
        row = self.rowAt(round(event.position().y()) + self.rowHeight(0) // 2)
        place = len(self.queue_controller.queue) if row < 0 else row
        if event.source() is self:
            self.queue_controller.move(self.places().tolist(), place)
        else:
            self.queue_controller.add(carried_tracks(event.mimeData()), place)
        self.stopAutoScroll()
        self.setState(QTableView.State.NoState)
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def showEvent(self, event: Any) -> None:
        super().showEvent(event)
        self._show_current()

    def _show_afresh(self) -> None:
        self.model().beginResetModel()
        self.model().endResetModel()

    def _show_current(self) -> None:
        index: QModelIndex = self.model().index(max(0, self.queue_controller.queue.position - 1), 0)
        if not self.underMouse():
            self.scrollTo(index, QTableView.ScrollHint.PositionAtTop)
        self.viewport().update()

    def _open_menu(self, point: QPoint) -> None:
        queue_controller, places = self.queue_controller, self.places().tolist()
        if places:
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.addAction("&Play", lambda: queue_controller.play_at(places[0]))
            menu.addAction(
                "Play &Next",
                lambda: queue_controller.move(places, queue_controller.queue.position + 1),
            )
            menu.addAction("&Remove from Queue", lambda: queue_controller.remove(places))
            menu.popup(self.viewport().mapToGlobal(point))


class QueuePanel(QWidget):
    def __init__(self, queue_controller: QueueController, workspace: Workspace) -> None:
        super().__init__()
        self.queue_controller, self._workspace = queue_controller, workspace
        self.list, self.summary = QueueList(queue_controller), MutedLabel(wrap=True)
        self._clear = tool_button("mdi6.playlist-remove", "Clear the queue")
        self._clear.clicked.connect(
            lambda: queue_controller.remove(np.arange(len(queue_controller.queue)))
        )
        top = QHBoxLayout()
        top.setContentsMargins(10, 6, 6, 4)
        top.addWidget(self.summary, 1)
        top.addWidget(self._clear)
        column = QVBoxLayout(self)
        column.setSpacing(0)
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(top)
        column.addWidget(self.list, 1)
        for signal in (
            queue_controller.changed,
            queue_controller.progressed,
            workspace.catalog_changed,
        ):
            signal.connect(self._sum_up)
        self._sum_up()

    def _sum_up(self) -> None:
        queue, catalog = self.queue_controller.queue, self._workspace.catalog
        to_come = catalog.rows_of(queue.ids[queue.position + 1 :])
        text = "Nothing more to come"
        if len(to_come):
            seconds = float(np.nansum(catalog.durations[to_come], dtype=float))
            text = f"{count(len(to_come), 'track')} to come, {total_time(seconds)}"
        if self.queue_controller.goes_on and queue.repeat == "off":
            text += ", then similar music"
        self.summary.setText(text if len(queue) else _EMPTY)
        self._clear.setVisible(len(queue) > (queue.position >= 0))
        self.list.viewport().update()
