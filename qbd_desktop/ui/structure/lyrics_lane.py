"""The timeline's lane of lyrics."""

from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainter

from qbd_desktop.structure.drawing import share
from qbd_desktop.structure.similarity import Span
from qbd_desktop.tags.lyrics import Line
from qbd_desktop.ui import theme
from qbd_desktop.ui.structure import items

_LONGEST_SECONDS = 12  # a line has no end of its own
_NARROWEST_TEXT = 26


def _spans(lines: list[Line]) -> list[tuple[float, float, str]]:
    starts = [line.start or 0.0 for line in lines]
    ends = zip(starts, [*starts[1:], float("inf")], lines, strict=False)
    return [(at, min(end, at + _LONGEST_SECONDS), line.text) for at, end, line in ends if line.text]


def line_at(lines: list[Line], time: float) -> str:
    return next((text for start, end, text in _spans(lines) if start <= time < end), "")


def draw_lyrics(painter: QPainter, lane: QRectF, lines: list[Line], span: Span) -> None:
    fill = theme.tint(theme.accent(), strong=True)
    for start, end, text in _spans(lines):
        left, right = (lane.left() + share(at, span) * lane.width() for at in (start, end))
        box = QRectF(left, lane.top(), max(right - left - 1, 1), lane.height()) & lane
        if not box.isEmpty():
            painter.fillRect(box, fill)
            if left >= lane.left():
                painter.setPen(theme.accent())
                painter.drawLine(QLineF(box.topLeft(), box.bottomLeft()))
            if box.width() > _NARROWEST_TEXT:
                painter.setPen(theme.colour("ink"))
                items.draw_text(painter, box.adjusted(3, 0, 0, 0), text, items.LEFT)
