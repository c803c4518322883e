"""A result's strip: its level over time, with the stretch that fits marked."""

import numpy as np
from PySide6.QtCore import QAbstractItemModel, QEvent, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPolygonF
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from qbd_desktop.hearing.shape import STEPS
from qbd_desktop.library.catalog.shapes import row_levels, row_marker
from qbd_desktop.ui import theme
from qbd_desktop.ui.tracks.model import TrackModel
from qbd_desktop.ui.widgets.tables import Index

_DECIBELS_TO_A_HALVING = 8  # about as loudness is felt
_THINNEST = 0.06  # of the height
_ACROSS = np.linspace(0, 1, STEPS).tolist()
_SELECTED = QStyle.StateFlag.State_Selected


class StripDelegate(QStyledItemDelegate):
    pointed_at = Signal(int, float)  # a track id, and seconds

    def __init__(self, table: QWidget, tracks: TrackModel) -> None:
        super().__init__(table)
        self._tracks = tracks

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        option.text = ""  # screen readers and tooltips still get the times

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if is_selected := _SELECTED in option.state:  # the table paints the others' background
            super().paint(painter, option, index)
        catalog, row = self._tracks.answer.catalog, int(self._tracks.answer.rows[index.row()])
        heights = 0.5 ** (row_levels(catalog)[row] / _DECIBELS_TO_A_HALVING)
        if np.isnan(row_marker(catalog, "end")[row]):  # a line, until its shape has been heard
            heights[:] = 0
        top = map(QPointF, _ACROSS, (1 - heights.clip(_THINNEST)).tolist())
        outline, area = QPolygonF([QPointF(0, 1), *top, QPointF(1, 1)]), _area(option.rect)
        plain, marked = theme.muted(), theme.accent()
        if is_selected:
            plain, marked = (option.palette.highlightedText().color() for _ in range(2))
        plain.setAlpha(95)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.translate(area.topLeft())
        painter.scale(area.width(), area.height())
        painter.setBrush(plain)
        painter.drawPolygon(outline)
        if (passage := self._tracks.passages.get(row)) and catalog.durations[row] > 0:
            start, end = (seconds / float(catalog.durations[row]) for seconds in passage)
            stretch = QRectF(start, 0, max(end - start, 3 / area.width()), 1)
            painter.setClipRect(stretch, Qt.ClipOperation.IntersectClip)
            painter.setBrush(marked)
            painter.drawPolygon(outline)
        painter.restore()

    def editorEvent(
        self, event: QEvent, model: QAbstractItemModel, option: QStyleOptionViewItem, index: Index
    ) -> bool:
        is_release = event.type() == QEvent.Type.MouseButtonRelease
        if is_release and isinstance(event, QMouseEvent) and not event.modifiers():
            track, area = self._tracks.track(index.row()), _area(option.rect)
            share = np.clip((event.position().x() - area.left()) / area.width(), 0, 0.99)
            if event.button() == Qt.MouseButton.LeftButton:
                self.pointed_at.emit(track.id, share * (track.duration or 0))
        return False  # so that the row is selected too


def _area(cell: QRect) -> QRectF:
    return QRectF(cell.left() + 6, cell.top() + 4, max(cell.width() - 12, 1), cell.height() - 8)
