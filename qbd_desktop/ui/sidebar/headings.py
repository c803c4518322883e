"""The sidebar's second page: the artists, composers or genres, or the tree of folders."""

import os

from PySide6.QtCore import QItemSelectionModel, QStringListModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QLineEdit, QListView, QWidget

from qbd_desktop.features.browse.facets import Facet, Heading
from qbd_desktop.library.names import fold
from qbd_desktop.ui import theme
from qbd_desktop.ui.places import Place
from qbd_desktop.ui.sidebar.rows import ICON_END, INDENT, RowContent, RowDelegate
from qbd_desktop.ui.widgets.buttons import tool_button
from qbd_desktop.ui.widgets.layouts import NO_MARGINS, vbox
from qbd_desktop.ui.widgets.tables import Index


class HeadingList(QWidget):
    left = Signal()
    chosen = Signal(object, str)  # a place's key and title

    def __init__(self) -> None:
        super().__init__()
        self.branch: Place | None = None
        self.shown: list[Heading] = []
        self._all: list[Heading] = []
        self._open: set[str] = set()
        self._marked = ""
        self.back = tool_button("mdi6.chevron-left", "Back to the library")
        self.back.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.back.setFont(theme.font(bold=True))
        self.filter = QLineEdit(clearButtonEnabled=True, placeholderText="Filter")
        self.filter.setAccessibleName("Filter the sidebar")
        # Qt's own model, so that laying out 10,000 rows never enters Python.
        self._names = QStringListModel(self)
        self.view = _View(self)
        self.view.setModel(self._names)
        RowDelegate(self.view, self._look)
        top = vbox(self.back, self.filter, margins=(theme.SPACE_M, theme.SPACE_M, theme.SPACE_M, 0))
        self.setLayout(vbox(top, self.view, margins=NO_MARGINS))
        self.back.clicked.connect(self.left)
        self.filter.textChanged.connect(self._refill)
        self.filter.returnPressed.connect(lambda: self.choose(0))

    def show_facet(self, branch: Place, facet: Facet | None) -> None:
        headings, is_other = facet.headings if facet else [], branch is not self.branch
        if is_other or headings is not self._all:
            scrolled = 0 if is_other else self.view.verticalScrollBar().value()
            if is_other or not self._all:
                self._open = {heading.key for heading in headings if not heading.depth}
            was_empty, self.branch, self._all = not self._all, branch, headings
            self.back.setText(branch.title)
            self.view.setAccessibleName(branch.title)
            if is_other and self.filter.text():
                self.filter.clear()
            self._refill()
            self.view.verticalScrollBar().setValue(scrolled)
            if was_empty:
                self.mark(self._marked)

    def mark(self, key: str) -> None:
        """Selects the heading of this place, and opens the folders that hide it."""
        self._marked, above = key, set()
        folder = key.removeprefix("folder/") if key.startswith("folder/") else ""
        while folder != (folder := os.path.dirname(folder)):
            above.add(folder)
        if above - self._open:
            self._open |= above
            self._refill()
        self._select()
        self.view.scrollTo(self.view.currentIndex())

    def choose(self, row: int) -> None:
        if self.branch and 0 <= row < len(self.shown):
            self.chosen.emit(f"{self.branch.key}/{self.shown[row].key}", self.shown[row].name)

    def set_open(self, row: int, is_open: bool | None = None) -> bool:
        """Opens, closes or else turns a folder. Returns whether that changed anything."""
        heading = self.shown[row] if row >= 0 else None
        if not heading or not heading.has_folders or is_open == (heading.key in self._open):
            return False
        scrolled = self.view.verticalScrollBar().value()
        self._open ^= {heading.key}
        self._refill()
        self.view.verticalScrollBar().setValue(scrolled)
        return True

    def _refill(self) -> None:
        if wanted := fold(self.filter.text().strip()):
            self.shown = [heading for heading in self._all if wanted in heading.folded]
        else:
            self.shown, deepest = [], 0
            for heading in self._all:
                if heading.depth <= deepest:
                    self.shown.append(heading)
                    deepest = heading.depth + (heading.key in self._open)
        self._names.setStringList([heading.name for heading in self.shown])
        self.view.doItemsLayout()
        self._select()

    def _select(self) -> None:
        kind, slash, key = self._marked.partition("/")
        is_here = slash and self.branch and self.branch.key == kind
        keys = [heading.key for heading in self.shown] if is_here else []
        self.view.setAutoScroll(False)
        self.view.selectionModel().setCurrentIndex(
            self._names.index(keys.index(key) if key in keys else -1),
            QItemSelectionModel.SelectionFlag.ClearAndSelect,
        )
        self.view.setAutoScroll(True)

    def _look(self, index: Index) -> RowContent:
        heading = self.shown[index.row()]
        if self.branch is None or self.branch.key != "folder" or self.filter.text().strip():
            return RowContent(heading.name, number=heading.tracks)
        arrow = "mdi6.chevron-down" if heading.key in self._open else "mdi6.chevron-right"
        icon = arrow if heading.has_folders else "mdi6.folder-outline"
        return RowContent(heading.name, icon, heading.tracks, depth=heading.depth)


class _View(QListView):
    def __init__(self, owner: HeadingList) -> None:
        super().__init__()
        self._owner = owner
        self.setUniformItemSizes(True)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        if (row := self.indexAt(point).row()) >= 0 and event.button() == Qt.MouseButton.LeftButton:
            on_arrow = point.x() < ICON_END + self._owner.shown[row].depth * INDENT
            if not (on_arrow and self._owner.set_open(row)):
                self._owner.choose(row)
        else:
            event.ignore()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._owner.set_open(self.indexAt(event.position().toPoint()).row())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """Qt would move the mark with a held button."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        row, key = self.currentIndex().row(), event.key()
        if key == Qt.Key.Key_Right:
            self._owner.set_open(row, True)
        elif key in (Qt.Key.Key_Left, Qt.Key.Key_Escape):
            if key == Qt.Key.Key_Escape or not self._owner.set_open(row, False):
                self._owner.left.emit()
        else:
            super().keyPressEvent(event)
            if self.currentIndex().row() != row or key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
                self._owner.choose(self.currentIndex().row())
