"""A layout that sets widgets like words in a paragraph.

superqt's cannot centre or align them, and importing it would slow the start.
"""

from collections.abc import Sequence

from PySide6.QtCore import QPoint, QRect, QSize
from PySide6.QtWidgets import QLayout, QLayoutItem, QWidget

from qbd_desktop.ui.theme import SPACE_S

Lines = list[list[tuple[QWidget, QSize]]]


class FlowLayout(QLayout):
    def __init__(self, parent: QWidget, is_one_line: bool = False) -> None:
        """A paragraph is centred. One line is not, and what does not fit it is given no room."""
        self._is_one_line = is_one_line
        self._items: list[QLayoutItem] = []
        self._lines_by_width: dict[int, Lines] = {}
        super().__init__(parent)
        self.setContentsMargins(0, 0, 0, 0)

    def addItem(self, item: QLayoutItem) -> None:
        self._items.append(item)
        self.invalidate()

    def count(self) -> int:
        return len(self._items)

    def itemAt(self, index: int) -> QLayoutItem | None:
        return self._items[index] if 0 <= index < len(self._items) else None

    def takeAt(self, index: int) -> QLayoutItem | None:
        self.invalidate()
        return self._items.pop(index) if 0 <= index < len(self._items) else None

    def replace(self, widgets: Sequence[QWidget]) -> None:
        while self.count():
            if (item := self.takeAt(0)) and (widget := item.widget()):
                widget.hide()
                widget.deleteLater()
        self.setEnabled(False)  # or each one that is shown would lay out all the others
        for widget in widgets:
            self.addWidget(widget)
            widget.show()
        self.setEnabled(True)
        self.invalidate()

    def invalidate(self) -> None:
        self._lines_by_width = {}
        super().invalidate()

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        heights = [max(size.height() for _, size in line) for line in self._lines(width)]
        return sum(heights) + SPACE_S * max(len(heights) - 1, 0)

    def sizeHint(self) -> QSize:
        return QSize(0, 0)

    def setGeometry(self, rect: QRect) -> None:
        top = rect.top()
        for item in self._items[sum(map(len, self._lines(rect.width()))) :]:
            item.setGeometry(QRect(0, 0, 0, 0))
        for line in self._lines(rect.width()):
            height = max(size.height() for _, size in line)
            spare = rect.width() - sum(size.width() + SPACE_S for _, size in line) + SPACE_S
            left = rect.left() + (0 if self._is_one_line else spare // 2)
            for widget, size in line:
                widget.setGeometry(QRect(QPoint(left, top + (height - size.height()) // 2), size))
                left += size.width() + SPACE_S
            top += height + SPACE_S

    def _lines(self, width: int) -> Lines:
        """Kept, because Qt asks for the same widths many times in one pass."""
        if width not in self._lines_by_width:
            self._lines_by_width[width] = self._broken_at(width)
        return self._lines_by_width[width]

    def _broken_at(self, width: int) -> Lines:
        lines: Lines = []
        used = width
        for item in self._items:
            if widget := item.widget():
                size = widget.sizeHint().boundedTo(QSize(width, 1000))
                if used + size.width() > width or not lines:
                    lines.append([])
                    used = 0
                lines[-1].append((widget, size))
                used += size.width() + SPACE_S
        return lines[:1] if self._is_one_line else lines
