"""Tabs that are only their titles, the same in every system's style."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QTabBar, QTabWidget

from qbd_desktop.ui import theme
from qbd_desktop.ui.widgets.style import draw_rounded, focus_pen


class FlatTabs(QTabWidget):
    def __init__(self, name: str, padding: int) -> None:
        super().__init__()
        self.setTabBar(FlatTabBar(padding))
        self.setDocumentMode(True)
        self.setAccessibleName(name)
        self.tabBar().setAccessibleName(name)


class FlatTabBar(QTabBar):
    def __init__(self, padding: int) -> None:
        super().__init__(drawBase=False, expanding=False)
        self._padding = padding
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def tabSizeHint(self, index: int) -> QSize:
        metrics = self.fontMetrics()
        width = metrics.horizontalAdvance(self.tabText(index))
        return QSize(width + 2 * self._padding, metrics.height() + theme.SPACE_L)

    def minimumTabSizeHint(self, index: int) -> QSize:
        return self.tabSizeHint(index)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for index in range(self.count()):
                room, is_current = self.tabRect(index), index == self.currentIndex()
                if is_current:
                    inset = self._padding - theme.SPACE_XS
                    line = room.adjusted(inset, room.height() - 2, -inset, 0)
                    draw_rounded(painter, line, theme.accent(), radius=1)
                    draw_rounded(painter, room, None, focus_pen(self.hasFocus()))
                painter.setPen(self.palette().windowText().color() if is_current else theme.muted())
                painter.drawText(room, Qt.AlignmentFlag.AlignCenter, self.tabText(index))
