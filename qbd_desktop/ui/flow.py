"""A layout that sets widgets like words in a paragraph. superqt's cannot centre or align them."""

from PySide6.QtCore import QPoint, QRect, QSize
from PySide6.QtWidgets import QWidget
from superqt import QFlowLayout

_GAP = 4


class FlowLayout(QFlowLayout):
    def __init__(self, parent: QWidget, centred: bool = False) -> None:
        super().__init__(parent)
        self._centred = centred
        self.setContentsMargins(0, 0, 0, 0)

    def clear(self) -> None:
        while self.count():
            if (item := self.takeAt(0)) and (widget := item.widget()):
                widget.hide()
                widget.deleteLater()
        self.invalidate()

    def heightForWidth(self, width: int) -> int:
        heights = [max(size.height() for _, size in line) for line in self._lines(width)]
        return sum(heights) + _GAP * max(len(heights) - 1, 0)

    def minimumSize(self) -> QSize:
        return QSize(0, 0)

    def setGeometry(self, rect: QRect) -> None:
        top = rect.top()
        for line in self._lines(rect.width()):
            height = max(size.height() for _, size in line)
            spare = rect.width() - sum(size.width() + _GAP for _, size in line) + _GAP
            left = rect.left() + spare // 2 * self._centred
            for widget, size in line:
                widget.setGeometry(QRect(QPoint(left, top + (height - size.height()) // 2), size))
                left += size.width() + _GAP
            top += height + _GAP

    def _lines(self, width: int) -> list[list[tuple[QWidget, QSize]]]:
        lines: list[list[tuple[QWidget, QSize]]] = []
        used = width
        for index in range(self.count()):
            if (item := self.itemAt(index)) and (widget := item.widget()):
                size = widget.sizeHint().boundedTo(QSize(width, 1000))
                if used + size.width() > width or not lines:
                    lines.append([])
                    used = 0
                lines[-1].append((widget, size))
                used += size.width() + _GAP
        return lines
