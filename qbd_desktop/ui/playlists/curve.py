"""A journey's curve: time runs across, and the stops go up."""

from collections.abc import Collection

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from qbd_desktop.features.playlists.journeys import Journey
from qbd_desktop.formatting import time_marks
from qbd_desktop.ui import theme

_WIDEST_NAME = 130
_MOST_DOTS = 150


class JourneyCurve(QWidget):
    picked = Signal(int)  # a position

    def __init__(self) -> None:
        super().__init__(accessibleName="How far each track is from the first stop to the last")
        self.setToolTip("Each dot is a track. The higher it is, the further along it sounds.")
        self.setMinimumHeight(90)
        self.setMaximumHeight(170)
        self._journey: Journey | None = None
        self._marked: Collection[int] = ()

    def show_journey(self, journey: Journey | None, marked: Collection[int]) -> None:
        self._journey, self._marked = journey, marked
        self.update()

    def dots(self) -> list[QPointF]:
        if not (journey := self._journey):
            return []
        plot, ends = self._plot(journey), np.cumsum(journey.durations)
        middles = (ends - journey.durations / 2) / ends[-1]
        return [
            QPointF(plot.left() + time * plot.width(), plot.bottom() - height * plot.height())
            for time, height in zip(middles.tolist(), journey.progress, strict=True)
        ]

    def _plot(self, journey: Journey) -> QRectF:
        metrics = self.fontMetrics()
        names = min(max(map(metrics.horizontalAdvance, journey.stop_names)) + 2, _WIDEST_NAME)
        return self.rect().toRectF().adjusted(names + 22, 10, -24, -metrics.height() - 9)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if dots := self.dots():
            self.picked.emit(int(np.argmin([abs(dot.x() - event.position().x()) for dot in dots])))

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (journey := self._journey):
            return
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_axes(painter, journey)
            painter.setPen(QPen(theme.accent(), 2))
            painter.drawPolyline(dots := self.dots())
            for position, dot in enumerate(dots):
                is_marked = position in self._marked
                painter.setBrush(self.palette().base() if is_marked else theme.accent())
                if is_marked or len(dots) <= _MOST_DOTS:
                    radius = 5.5 if is_marked else 2.5
                    painter.drawEllipse(dot, radius, radius)

    def _paint_axes(self, painter: QPainter, journey: Journey) -> None:
        plot, metrics, align = self._plot(journey), self.fontMetrics(), Qt.AlignmentFlag
        faint, line, legs = theme.colour("line"), metrics.height(), len(journey.stop_names) - 1
        for number, name in enumerate(journey.stop_names):
            level = plot.bottom() - plot.height() * number / legs
            painter.setPen(faint)
            painter.drawLine(QPointF(plot.left(), level), QPointF(plot.right(), level))
            if number in (0, legs) or plot.height() / legs >= line:
                painter.setPen(self.palette().windowText().color())
                text = metrics.elidedText(name, Qt.TextElideMode.ElideRight, _WIDEST_NAME)
                box = QRectF(0, level - line / 2, plot.left() - 10, line)
                painter.drawText(box, align.AlignRight, text)
        painter.setPen(QPen(faint, 1, Qt.PenStyle.DashLine))
        painter.drawLine(plot.bottomLeft(), plot.topRight())
        painter.setPen(theme.muted())
        seconds = float(journey.durations.sum())
        for time, text in time_marks(0, seconds, int(plot.width() / 70)):
            middle = plot.left() + plot.width() * time / seconds
            painter.drawText(
                QRectF(middle - 40, plot.bottom() + 6, 80, line), align.AlignCenter, text
            )
