"""A result's strip: its level over time, with the stretch that fits marked."""

import numpy as np
from PySide6.QtCore import QAbstractItemModel, QEvent, QRect, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter
from PySide6.QtWidgets import QStyle, QStyleOptionViewItem

from qbd_desktop.library.catalog.shapes import heard_levels
from qbd_desktop.ui import theme
from qbd_desktop.ui.tracks.drawn_cells import DrawnCellDelegate
from qbd_desktop.ui.widgets.tables import Index
from qbd_desktop.ui.widgets.waveform import draw_waveform, waveform_bars

_SELECTED = QStyle.StateFlag.State_Selected


class StripDelegate(DrawnCellDelegate):
    pointed_at = Signal(int, float)  # a track id, and seconds

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if _SELECTED in option.state:  # the table paints the others' background
            super().paint(painter, option, index)
        catalog, row = self._tracks.answer.catalog, int(self._tracks.answer.rows[index.row()])
        passage, duration = self._tracks.passages.get(row), float(catalog.durations[row])
        lit = (passage[0] / duration, passage[1] / duration) if passage and duration > 0 else None
        draw_waveform(painter, waveform_bars(heard_levels(catalog, row), _area(option.rect)), lit)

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


def _area(cell: QRect) -> QRect:
    return cell.adjusted(theme.SPACE_M, theme.SPACE_S, -theme.SPACE_M, -theme.SPACE_S)
