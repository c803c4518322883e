"""The sidebar's list: sections of places, which features fill."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from PySide6.QtCore import QItemSelectionModel, QPoint, Qt, Signal
from PySide6.QtGui import (
    QDragEnterEvent,
    QDragLeaveEvent,
    QDragMoveEvent,
    QDropEvent,
    QKeyEvent,
    QMouseEvent,
)
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QMenu

from qbd_desktop.ui.places import Place
from qbd_desktop.ui.sidebar.rows import BLANK, ICON_END, RowContent, RowDelegate
from qbd_desktop.ui.widgets.dialogs import popup_menu
from qbd_desktop.ui.widgets.tables import Index
from qbd_desktop.ui.widgets.track_views import carried_tracks
from qbd_desktop.ui.workspace import Ids

LIBRARY, UPKEEP = "Library", "Upkeep"


@dataclass(eq=False)
class SidebarSection:
    title: str
    changed: Callable[["SidebarSection"], object]
    # The place is None on the heading.
    fill_menu: Callable[[QMenu, Place | None], object] | None = None
    dropped: Callable[[Place | None, Ids], object] | None = None
    add: Callable[[], object] | None = None  # the heading's plus sign
    places: list[Place] = field(default_factory=list)
    hidden: set[str] = field(default_factory=set)  # titles

    def set_places(self, places: Sequence[Place]) -> None:
        self.places = list(places)
        self.changed(self)

    def set_count(self, title: str, count: int | None) -> None:
        self.set_places([replace(p, count=count) if p.title == title else p for p in self.places])


class SectionList(QListWidget):
    chosen = Signal(object)  # a Place, by a click or an arrow key
    entered = Signal(object)  # a Place, by a click, Return or the right arrow

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Places")
        self.sections: list[SidebarSection] = []
        self.branching: set[str] = set()  # keys of the places that lead to a list of their own
        self._rows: list[tuple[SidebarSection, Place | None]] = []
        self.marked = ""
        RowDelegate(self, self._look)
        self.setAcceptDrops(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._open_menu)

    def refill(self) -> None:
        ordered = sorted(
            self.sections,
            key=lambda each: (each.title == UPKEEP, each.title != LIBRARY, not each.add),
        )
        self._rows = [
            (section, place)
            for section in ordered
            if section.places or section.add
            for place in (None, *section.places)
            if not place or place.title not in section.hidden
        ]
        while self.count() > len(self._rows):
            self.takeItem(self.count() - 1)
        flag = Qt.ItemFlag
        for row, (section, place) in enumerate(self._rows):
            item = self.item(row) or QListWidgetItem(self)
            item.setText((place or section).title)
            item.setFlags(flag.ItemIsEnabled | flag.ItemIsSelectable if place else flag.NoItemFlags)
        self.scheduleDelayedItemsLayout()
        self.mark(self.marked)

    def mark(self, key: str) -> None:
        self.marked = key
        self.setAutoScroll(False)
        self.clearSelection()
        for row, (_, place) in enumerate(self._rows):
            if place and place.key in (key, key.partition("/")[0]):
                self.setCurrentRow(row, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self.setAutoScroll(True)

    def _look(self, index: Index) -> RowContent:
        section, place = self._rows[index.row()]
        if place is None:
            return RowContent(
                section.title, end_icon="mdi6.plus" if section.add else "", is_heading=True
            )
        end_icon = BLANK if section.title == LIBRARY else ""  # so that the counts line up
        if place.key in self.branching:
            end_icon = "mdi6.chevron-right"
        return RowContent(place.title, place.icon, place.count, end_icon)

    def _at(self, point: QPoint) -> tuple[SidebarSection | None, Place | None]:
        row = self.indexAt(point).row()
        return self._rows[row] if row >= 0 else (None, None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        section, place = self._at(point)
        if event.button() != Qt.MouseButton.LeftButton:
            event.ignore()
        elif place:
            self.chosen.emit(place)
            self.entered.emit(place)
        elif section and section.add and point.x() > self.viewport().width() - ICON_END:
            section.add()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """Qt would move the mark with a held button."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        before = self.currentRow()
        enters = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Right)
        if not enters:
            super().keyPressEvent(event)
        place = self._rows[self.currentRow()][1] if self.currentRow() >= 0 else None
        if place and (enters or self.currentRow() != before):
            (self.entered if enters else self.chosen).emit(place)

    def _open_menu(self, point: QPoint) -> None:
        section, place = self._at(point)
        if section and section.fill_menu:
            menu = popup_menu(self)
            section.fill_menu(menu, place)
            menu.popup(self.viewport().mapToGlobal(point))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(len(carried_tracks(event.mimeData())) > 0)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        section, place = self._at(event.position().toPoint())
        takes = bool(section and section.dropped)
        event.setDropAction(Qt.DropAction.CopyAction)
        event.setAccepted(takes)
        self.clearSelection()
        if takes and place:
            self.item(self.indexAt(event.position().toPoint()).row()).setSelected(True)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self.mark(self.marked)

    def dropEvent(self, event: QDropEvent) -> None:
        section, place = self._at(event.position().toPoint())
        self.mark(self.marked)
        if section and section.dropped:
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            section.dropped(place, carried_tracks(event.mimeData()))
