"""The sidebar: keeps its sections and the workspace's place in step."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QMenu, QStackedWidget

from qbd_desktop.ui import theme
from qbd_desktop.ui.places import ALL_TRACKS, Place
from qbd_desktop.ui.sidebar.sections import SectionList, SidebarSection
from qbd_desktop.ui.workspace import Ids, Workspace


class Sidebar(QStackedWidget):
    places_changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._listed: dict[SidebarSection, set[str]] = {}
        self.list = SectionList()
        self.addWidget(self.list)
        self.setMinimumWidth(150)

    def add_section(
        self,
        title: str,
        fill_menu: Callable[[QMenu, Place | None], object] | None = None,
        dropped: Callable[[Place | None, Ids], object] | None = None,
        add: Callable[[], object] | None = None,
    ) -> SidebarSection:
        """It stands between Library and Upkeep. Without `add`, it is hidden while it is empty."""
        section = SidebarSection(title, self._follow, fill_menu, dropped, add)
        self.list.sections.append(section)
        self._follow(section)
        return section

    def place_of(self, key: str) -> Place | None:
        places = (place for section in self.list.sections for place in section.places)
        return next((place for place in places if place.key == key), None)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colour("panel"))

    def _follow(self, section: SidebarSection) -> None:
        space, before = self._workspace, self._listed.get(section, set())
        places = {place.key: place for place in section.places}
        self._listed[section] = set(places)
        self.list.refill()
        if space.place.key in places:
            space.renew_place(places[space.place.key])
        elif space.place.key in before:
            space.go_to(ALL_TRACKS)
        self.places_changed.emit()
