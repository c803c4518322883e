"""The Queue panel: what has been played and what is to come."""

from typing import Any

import numpy as np
from PySide6.QtCore import QModelIndex, QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QTableView, QWidget

from qbd_desktop.formatting import clock, count, total_time
from qbd_desktop.ui import theme
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.player.queue_controller import QueueController
from qbd_desktop.ui.widgets.buttons import tool_button
from qbd_desktop.ui.widgets.dialogs import popup_menu
from qbd_desktop.ui.widgets.layouts import BAR_MARGINS, NO_MARGINS, hbox, vbox
from qbd_desktop.ui.widgets.plain_text import MutedLabel, tip
from qbd_desktop.ui.widgets.tables import Index, RowModel, select_rows, selected_positions
from qbd_desktop.ui.widgets.track_views import TrackTableView
from qbd_desktop.ui.workspace import Ids

Role = Qt.ItemDataRole
_MOVING = Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.ShiftModifier
_EMPTY = "The queue is empty. Play a track, drop some here, or choose Track ▸ Add to Queue."


class _QueueModel(RowModel):
    """Its items are places in the queue."""

    def __init__(self, queue_controller: QueueController) -> None:
        super().__init__({"Track": "", "Length": ""}, numeric=[1])
        self._controller, self._queue = queue_controller, queue_controller.queue
        queue_controller.changed.connect(self._reload)
        self._reload()

    def _reload(self) -> None:
        self.show(range(len(self._queue)), self._texts)

    def _texts(self, place: int) -> tuple[str, str]:
        if not (track := self._controller.track(int(self._queue.ids[place]))):
            return "No longer in the library", ""
        return "  ·  ".join(filter(None, (track.telling_title, track.artist))), clock(
            track.duration
        )

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsDragEnabled

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        place, position, is_name = index.row(), self._queue.position, index.column() == 0
        if role == Role.ToolTipRole:
            track = self._controller.track(int(self._queue.ids[place]))
            return tip("\n".join(filter(None, (self._texts(place)[0], track and track.reason))))
        if role == Role.FontRole and place == position:
            return theme.font(bold=True)
        if role == Role.DecorationRole and place == position and is_name:
            return theme.icon("mdi6.play")
        if role == Role.ForegroundRole and (place < position or not is_name):
            return theme.muted()
        return super().data(index, role)


class QueueList(TrackTableView):
    def __init__(self, context: Context, queue_controller: QueueController) -> None:
        super().__init__(context.workspace, "Queue")
        self.queue_controller = queue_controller
        self._model = _QueueModel(queue_controller)
        self._model.table("Queue", {1: ""}, self)
        self.setAlternatingRowColors(False)
        self.setAcceptDrops(True)
        self.horizontalHeader().hide()
        self.setColumnWidth(1, self.fontMetrics().horizontalAdvance("0:00:00") + 16)
        self.customContextMenuRequested.connect(self._open_menu)
        self.doubleClicked.connect(lambda index: queue_controller.play_at(index.row()))
        self.dropped.connect(self._drop)
        queue_controller.progressed.connect(self._show_current)

    def selected_ids(self) -> Ids:
        return self.queue_controller.queue.ids[selected_positions(self)]

    def choose(self, place: int) -> None:
        if place >= 0:
            select_rows(self, np.array([place]))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        row, key = self.currentIndex().row(), event.key()
        step = {Qt.Key.Key_Up.value: -1, Qt.Key.Key_Down.value: 1}.get(key)
        if key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.queue_controller.remove(selected_positions(self))
            self.choose(min(row, len(self.queue_controller.queue) - 1))
        elif step and event.modifiers() & _MOVING == _MOVING and row >= 0:
            if 0 <= row + step < len(self.queue_controller.queue):
                self.queue_controller.move([row], row + step + (step > 0))
                self.choose(row + step)
        else:
            super().keyPressEvent(event)

    def _drop(self, track_ids: Ids, place: int, is_from_here: bool) -> None:
        if is_from_here:
            self.queue_controller.move(selected_positions(self).tolist(), place)
        else:
            self.queue_controller.add(track_ids, place)

    def showEvent(self, event: Any) -> None:
        super().showEvent(event)
        self._show_current()

    def _show_current(self) -> None:
        index: QModelIndex = self.model().index(max(0, self.queue_controller.queue.position - 1), 0)
        if not self.underMouse():
            self.scrollTo(index, QTableView.ScrollHint.PositionAtTop)
        self.viewport().update()

    def _open_menu(self, point: QPoint) -> None:
        queue_controller, places = self.queue_controller, selected_positions(self).tolist()
        if places:
            menu = popup_menu(self)
            menu.addAction("&Play", lambda: queue_controller.play_at(places[0]))
            menu.addAction(
                "Play &Next",
                lambda: queue_controller.move(places, queue_controller.queue.position + 1),
            )
            menu.addAction("&Remove from Queue", lambda: queue_controller.remove(places))
            menu.popup(self.viewport().mapToGlobal(point))


class QueuePanel(QWidget):
    def __init__(self, context: Context, queue_controller: QueueController) -> None:
        super().__init__()
        self.queue_controller, self._workspace = queue_controller, context.workspace
        self.list, self.summary = QueueList(context, queue_controller), MutedLabel(wrap=True)
        self._clear = tool_button("mdi6.playlist-remove", "Clear the queue")
        self._clear.clicked.connect(
            lambda: queue_controller.remove(np.arange(len(queue_controller.queue)))
        )
        top = hbox((self.summary, 1), self._clear, margins=BAR_MARGINS)
        self.setLayout(vbox(top, (self.list, 1), margins=NO_MARGINS, spacing=0))
        for signal in (
            queue_controller.changed,
            queue_controller.progressed,
            context.workspace.catalog_changed,
        ):
            signal.connect(self._sum_up)
        self._sum_up()

    def _sum_up(self) -> None:
        queue, catalog = self.queue_controller.queue, self._workspace.catalog
        to_come = catalog.rows_of(queue.ids[queue.position + 1 :])
        text = "Nothing more to come"
        if len(to_come):
            seconds = self._workspace.seconds_of(catalog.ids[to_come])
            text = f"{count(len(to_come), 'track')} to come, {total_time(seconds)}"
        if self.queue_controller.goes_on and queue.repeat == "off":
            text += ", then similar music"
        self.summary.setText(text if len(queue) else _EMPTY)
        self._clear.setVisible(len(queue) > (queue.position >= 0))
        self.list.viewport().update()
