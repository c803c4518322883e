"""The places where a feature can put itself in the window: menus, tabs and the side panel."""

from collections.abc import Callable
from typing import Literal

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QMainWindow, QMenu, QTabWidget, QVBoxLayout, QWidget

from qbd_desktop.ui import theme

MenuName = Literal["File", "Edit", "View", "Track", "Library", "Playback", "Help"]
WordAction = Callable[[str], object]
_MENU_TITLES = ("&File", "&Edit", "&View", "&Track", "&Library", "&Playback", "&Help")


class LazyPage(QWidget):
    """Builds its content when first shown, so that a tab costs nothing at start-up."""

    def __init__(self, build: Callable[[], QWidget], wide: bool = False) -> None:
        super().__init__()
        self.wide = wide
        self._build = build
        self._content: QWidget | None = None
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)

    def content(self) -> QWidget:
        if self._content is None:
            self._content = self._build()
            self._layout.addWidget(self._content)
        return self._content

    def showEvent(self, event: QShowEvent) -> None:
        self.content()
        super().showEvent(event)


class Frame(QObject):
    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self.window = window
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.setAccessibleName("Views")
        self.side_tabs = QTabWidget(documentMode=True)
        self.side_tabs.setAccessibleName("Side panel")
        self.search_tools = QHBoxLayout()
        self.menus: dict[str, QMenu] = {
            title.lstrip("&"): window.menuBar().addMenu(title) for title in _MENU_TITLES
        }
        self.word_actions: list[tuple[str, WordAction]] = []
        self.tabs.currentChanged.connect(self._fit_side_panel)

    def add_action(
        self,
        menu: MenuName,
        text: str,
        run: Callable[[], object],
        shortcut: str | QKeySequence.StandardKey = "",
        icon: str = "",
    ) -> QAction:
        """Actions in "Track" act on the selection: they need one, and make its context menu."""
        action = self.menus[menu].addAction(text)
        action.setShortcut(QKeySequence(shortcut))
        # On a Mac, Qt would move entries to the application menu by guessing from their text.
        action.setMenuRole(QAction.MenuRole.NoRole)
        if icon:
            action.setIcon(theme.icon(icon))
        action.triggered.connect(lambda: run())
        return action

    def add_tab(self, title: str, build: Callable[[], QWidget], wide: bool = False) -> None:
        """A `wide` tab takes the room of the side panel."""
        number = self.tabs.addTab(LazyPage(build, wide), title) + 1
        self.add_action("View", title, lambda: self.show_tab(title), f"Ctrl+{number}")

    def add_side_tab(self, title: str, build: Callable[[], QWidget]) -> None:
        self.side_tabs.addTab(LazyPage(build), title)

    def add_word_action(self, text: str, run: WordAction) -> None:
        """An entry in the menu of a word in the selected track's cloud. "{}" is the word."""
        self.word_actions.append((text, run))

    def show_tab(self, title: str) -> QWidget:
        """Bring a tab or a side tab to the front, and return its content."""
        for tabs in (self.tabs, self.side_tabs):
            for index in range(tabs.count()):
                page = tabs.widget(index)
                if tabs.tabText(index) == title and isinstance(page, LazyPage):
                    if tabs is self.side_tabs and tabs.isHidden():
                        self.tabs.setCurrentIndex(0)
                    tabs.setCurrentIndex(index)
                    return page.content()
        raise KeyError(title)

    def _fit_side_panel(self) -> None:
        page = self.tabs.currentWidget()
        if self.side_tabs.parent():
            self.side_tabs.setHidden(isinstance(page, LazyPage) and page.wide)
