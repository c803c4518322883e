"""The markers, as flags on the waveform."""

from collections.abc import Callable

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QFontMetrics, QPainter

from qbd_desktop.features.structure.markers import Markers
from qbd_desktop.ui import theme
from qbd_desktop.ui.structure.items import draw_text

_LABELS = {"start": "Start", "voice": "Singing", "fade": "Fade", "end": "End"}
_REACH = 5  # pixels from a pole that still grip it


class MarkerFlags:
    """The sound's two are at the top and the others at the foot, as they often lie close."""

    def __init__(
        self,
        markers: Markers,
        x_of: Callable[[float], float],
        lane: QRectF,
        metrics: QFontMetrics,
    ) -> None:
        self._lane = lane
        self._flags: dict[str, tuple[float, QRectF]] = {}
        self._labels = {name: markers.label(name, _LABELS) for name in _LABELS}
        for name, time in markers.placed.items():
            if not lane.left() - 1 <= (x := x_of(time)) <= lane.right() + 1:
                continue
            width, height = metrics.horizontalAdvance(self._labels[name]) + 8, metrics.height()
            left = x if name in ("start", "voice") else x - width
            left = min(max(left, lane.left()), lane.right() - width)
            top = lane.top() if name in ("start", "end") else lane.bottom() - height
            self._flags[name] = x, QRectF(left, top, width, height)

    def at(self, point: QPointF) -> str | None:
        """The marker whose flag is there, or else the one whose pole is nearest."""
        for name, (_, flag) in self._flags.items():
            if flag.contains(point):
                return name
        apart = {name: abs(x - point.x()) for name, (x, _) in self._flags.items()}
        near = [name for name in apart if apart[name] <= _REACH and self._lane.contains(point)]
        return min(near, key=apart.__getitem__, default=None)

    def draw(self, painter: QPainter) -> None:
        ink, paper = theme.colour("ink"), theme.colour("paper")
        for name, (x, flag) in self._flags.items():
            painter.fillRect(flag, ink)
            painter.setPen(ink)
            painter.drawLine(QLineF(x, self._lane.top(), x, self._lane.bottom() - 1))
            painter.setPen(paper)
            draw_text(painter, flag, self._labels[name])
