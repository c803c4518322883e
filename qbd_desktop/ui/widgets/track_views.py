"""What every view of tracks does alike: Return, selecting, dragging and dropping."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QMimeData, QRect, Qt, QUrl, Signal
from PySide6.QtGui import (
    QDrag,
    QDragEnterEvent,
    QDragLeaveEvent,
    QDragMoveEvent,
    QDropEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
)
from PySide6.QtWidgets import QAbstractItemView, QTableView

from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.ui import theme
from qbd_desktop.ui.widgets.style import draw_rounded, use_plain_style
from qbd_desktop.ui.widgets.tables import Index
from qbd_desktop.ui.workspace import Ids, Workspace

if TYPE_CHECKING:
    _ItemView = QAbstractItemView
else:
    _ItemView = object  # PySide allows one Qt class among the bases

_TRACK_IDS = "application/x-qbd-track-ids"
_SCROLLING_EDGE = 24


def dragged_tracks(catalog: Catalog, track_ids: ArrayLike) -> QMimeData:
    """Their files for other programs, and their ids for this one."""
    paths = dict.fromkeys(catalog.tracks.values("path", catalog.rows_of(track_ids)))
    dragged = QMimeData()
    dragged.setUrls([QUrl.fromLocalFile(path) for path in paths])
    dragged.setData(_TRACK_IDS, np.asarray(track_ids, np.int64).tobytes())
    return dragged


def carried_tracks(dragged: QMimeData) -> Ids:
    """The ids of the tracks that were dragged from a view, or none."""
    return np.frombuffer(bytes(dragged.data(_TRACK_IDS).data()), np.int64)


class TrackViewMixin(_ItemView):
    """Return is a double click, and the selected tracks can be dragged out."""

    _workspace: Workspace
    drag_icon = "mdi6.music"
    empty_text = ""  # shown while there are no rows

    def selected_ids(self) -> Ids:
        raise NotImplementedError

    def dragged(self) -> QMimeData:
        return dragged_tracks(self._workspace.catalog, self.selected_ids())

    def startDrag(self, actions: Qt.DropAction) -> None:
        drag = QDrag(self)
        drag.setMimeData(self.dragged())
        drag.setPixmap(theme.icon(self.drag_icon).pixmap(32))
        drag.exec(Qt.DropAction.CopyAction)  # a move would let a file manager take the files

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Qt's own Return edits on a Mac, and plays nothing.
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self.doubleClicked.emit(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() in (Qt.MouseButton.BackButton, Qt.MouseButton.ForwardButton):
            event.ignore()  # for the window
        else:
            super().mousePressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.model().rowCount():
            with QPainter(view := self.viewport()) as painter:
                painter.setPen(theme.muted())
                middle = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(view.rect().adjusted(30, 0, -30, 0), middle, self.empty_text)


class TrackTableView(TrackViewMixin, QTableView):
    """One that accepts drops shows where tracks would go."""

    dropped = Signal(object, int, bool)  # track ids, before which row, and if from here

    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__()
        self._workspace = workspace
        self._gap: int | None = None  # the row above which a drag would drop
        self.setAccessibleName(name)
        use_plain_style(self)
        self.setDragEnabled(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)

    def keyboardSearch(self, search: str) -> None:
        """Qt would read every row."""

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.hasFocus() and (row := self.currentIndex().row()) >= 0:
            with QPainter(view := self.viewport()) as painter:
                room = QRect(0, self.rowViewportPosition(row), view.width(), self.rowHeight(row))
                draw_rounded(painter, room, None, theme.accent(), radius=theme.SPACE_XS)
        if self._gap is not None and self.model().rowCount():
            top = self.rowViewportPosition(0) + self._gap * self.rowHeight(0)
            with QPainter(view := self.viewport()) as painter:
                painter.fillRect(0, max(top - 1, 0), view.width(), 2, theme.accent())

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        self.viewport().update()  # Qt would repaint only one cell of the row with the focus mark

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(len(carried_tracks(event.mimeData())) > 0)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        height, bar = int(event.position().y()), self.verticalScrollBar()
        if height < _SCROLLING_EDGE:
            bar.setValue(bar.value() - bar.singleStep())
        elif height > self.viewport().height() - _SCROLLING_EDGE:
            bar.setValue(bar.value() + bar.singleStep())
        self._show_gap(self._gap_at(height))
        event.accept()

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self._show_gap(None)

    def dropEvent(self, event: QDropEvent) -> None:
        gap = self._gap_at(int(event.position().y()))
        self._show_gap(None)
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.dropped.emit(carried_tracks(event.mimeData()), gap, event.source() is self)

    def _gap_at(self, height: int) -> int:
        row = self.rowAt(max(height, 0) + self.verticalHeader().defaultSectionSize() // 2)
        return row if row >= 0 else self.model().rowCount()

    def _show_gap(self, gap: int | None) -> None:
        self._gap = gap
        self.viewport().update()
