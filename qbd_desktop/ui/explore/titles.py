"""The titles beside the map's dots, once few enough are in view."""

from collections.abc import Callable

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF
from PySide6.QtWidgets import QGraphicsSimpleTextItem, QWidget

_MOST_IN_VIEW = 80
_WIDEST, _GAP = 170, 6  # pixels


class DotTitles:
    def __init__(self, box: pg.ViewBox, view: QWidget) -> None:
        self._box, self._view = box, view
        self._items = [QGraphicsSimpleTextItem(box) for _ in range(_MOST_IN_VIEW)]
        self.shown: list[str] = []

    def place(
        self,
        x: NDArray[np.floating],
        y: NDArray[np.floating],
        wanted: NDArray[np.bool_] | bool,
        title_of: Callable[[int], str],
        taken: list[QRectF],
    ) -> None:
        """A title goes right or left of its dot, and is left out if it would cover anything."""
        (left, right), (low, high) = self._box.viewRange()
        dots = np.flatnonzero((x > left) & (x < right) & (y > low) & (y < high) & wanted).tolist()
        metrics, self.shown = QFontMetricsF(self._view.font()), []
        spots = {
            dot: self._box.mapFromView(QPointF(float(x[dot]), float(y[dot])))
            for dot in (dots if len(dots) <= _MOST_IN_VIEW else ())
        }
        taken = taken + [QRectF(at.x() - 2, at.y() - 2, 4, 4) for at in spots.values()]
        for dot, at in spots.items():
            title = " ".join(title_of(dot).split())
            title = metrics.elidedText(title, Qt.TextElideMode.ElideRight, _WIDEST)
            width, height = metrics.horizontalAdvance(title), metrics.height()
            for start in (at.x() + _GAP, at.x() - _GAP - width):
                room = QRectF(start, at.y() - height / 2, width, height)
                if self._box.rect().contains(room) and not any(map(room.intersects, taken)):
                    item = self._items[len(self.shown)]
                    item.setText(title)
                    item.setFont(self._view.font())
                    item.setBrush(self._view.palette().text())
                    item.setPos(room.topLeft())
                    taken.append(room)
                    self.shown.append(title)
                    break
        for number, item in enumerate(self._items):
            item.setVisible(number < len(self.shown))
