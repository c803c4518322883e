"""The places where a feature can put itself in the window: menus, views, pages and panels."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction, QHideEvent, QKeySequence, QShowEvent
from PySide6.QtWidgets import (
    QHBoxLayout,
    QMainWindow,
    QMenu,
    QSizePolicy,
    QStackedWidget,
    QWidget,
)

from qbd_desktop.ui import theme
from qbd_desktop.ui.places import TRACKS, Place
from qbd_desktop.ui.sidebar.sections import LIBRARY, UPKEEP
from qbd_desktop.ui.sidebar.sidebar import Sidebar
from qbd_desktop.ui.widgets.buttons import tool_button
from qbd_desktop.ui.widgets.flat_tabs import FlatTabs
from qbd_desktop.ui.widgets.layouts import BAR_MARGINS, NO_MARGINS, hbox, vbox
from qbd_desktop.ui.widgets.plain_text import heading
from qbd_desktop.ui.workspace import Workspace

WordAction = Callable[[str], object]
Keys = str | QKeySequence.StandardKey
_PAGE = "page/"


class LazyPage(QWidget):
    """Builds its content when first shown, so that a tab costs nothing at start-up."""

    def __init__(self, build: Callable[[], QWidget], wide: bool = False) -> None:
        super().__init__()
        self.wide = wide
        self._build = build
        self._content: QWidget | None = None
        self.column = vbox(margins=NO_MARGINS, spacing=0)
        self.setLayout(self.column)

    def content(self) -> QWidget:
        if self._content is None:
            self._content = self._build()
            self.column.addWidget(self._content, 1)
        return self._content

    def showEvent(self, event: QShowEvent) -> None:
        self.content()
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        super().showEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        # Or a wide page that was once shown would keep the centre from making room for the panel.
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        super().hideEvent(event)


class WindowShell(QObject):
    moved = Signal()  # to another question, view or page

    def __init__(self, window: QMainWindow, workspace: Workspace) -> None:
        super().__init__(window)
        self._workspace = workspace
        self._question = workspace.question
        self._library_wide: set[str] = set()  # the pages that no search narrows
        self._views: dict[str, LazyPage] = {}
        self._pages: dict[str, LazyPage] = {}
        self._panels: dict[str, LazyPage] = {}
        self.sidebar = Sidebar(workspace)
        self.library_section = self.sidebar.add_section(LIBRARY)
        self._upkeep = self.sidebar.add_section(UPKEEP)
        self.tabs = FlatTabs("Views", theme.SPACE_L)
        self.side_tabs = FlatTabs("Side panel", theme.SPACE_L)
        self.side = QStackedWidget()  # the tabs about the selection, or a drawer in their place
        self.side.addWidget(self.side_tabs)
        self.search_tools = QHBoxLayout()
        self.notices = vbox(spacing=0)  # across the top, for what no warning should replace
        self.actions: dict[str, QAction] = {}  # by name; menus.py says where each stands
        self.menus: dict[str, QMenu] = {}
        self.preference_pages: dict[str, tuple[str, Callable[[], QWidget]]] = {}
        self._track_actions: list[QAction] = []
        self.word_actions: list[tuple[str, WordAction]] = []
        self.centre = QStackedWidget()
        self.centre.addWidget(self.tabs)
        self.tabs.currentChanged.connect(self._follow_front)
        self.centre.currentChanged.connect(self._follow_front)
        self.sidebar.list.chosen.connect(self.choose)
        workspace.question_changed.connect(self._follow_question)
        workspace.selection_changed.connect(self._enable_track_actions)

    def add_action(
        self, name: str, run: Callable[[], object], shortcut: Keys = "", icon: str = ""
    ) -> QAction:
        self.actions[name] = action = QAction(name, self)
        action.setShortcut(QKeySequence(shortcut))
        # On a Mac, Qt would move entries to the application menu by guessing from their text.
        action.setMenuRole(QAction.MenuRole.NoRole)
        action.setIconVisibleInMenu(False)
        if icon:  # for its button
            action.setIcon(theme.icon(icon))
        action.triggered.connect(lambda: run())
        return action

    def add_track_action(
        self, name: str, run: Callable[[], object], shortcut: Keys = ""
    ) -> QAction:
        """One that acts on the selection, and so needs one."""
        self._track_actions.append(action := self.add_action(name, run, shortcut))
        action.setEnabled(False)
        return action

    def add_menu(self, menu: QMenu, needs_tracks: bool = False) -> None:
        """A submenu that its owner fills."""
        self.actions[menu.title()] = menu.menuAction()
        if needs_tracks:
            self._track_actions.append(menu.menuAction())
            menu.menuAction().setEnabled(False)

    def add_preferences(self, title: str, about: str, build: Callable[[], QWidget]) -> None:
        """A page of Preferences. The list of commands finds it by the words of `about`."""
        self.preference_pages[title] = about, build

    def add_tab(self, title: str, build: Callable[[], QWidget], wide: bool = False) -> None:
        """A view of the place's tracks. A `wide` one takes the room of the side panel."""
        self._views[title] = LazyPage(build, wide)
        number = self.tabs.addTab(self._views[title], title) + 1
        self.add_action(title, lambda: self.show_tab(title), f"Ctrl+{number}")

    def add_header(self, title: str, header: QWidget) -> None:
        """Above the content of a view."""
        self._views[title].column.insertWidget(0, header)

    def add_page(
        self, title: str, build: Callable[[], QWidget], icon: str, follows_search: bool = True
    ) -> None:
        """An entry under Upkeep, which takes the centre. Chips show if it `follows_search`."""
        self._pages[title] = LazyPage(build, wide=True)
        if not follows_search:
            self._library_wide.add(title)
        self.centre.addWidget(self._pages[title])
        self._upkeep.set_places([*self._upkeep.places, Place(_PAGE + title, title, icon)])

    def set_count(self, title: str, count: int | None) -> None:
        """The number beside a page in the sidebar. None and 0 show nothing."""
        self._upkeep.set_count(title, count or None)

    def set_listed(self, title: str, is_listed: bool) -> None:
        """For a page that most libraries never need."""
        (self._upkeep.hidden.discard if is_listed else self._upkeep.hidden.add)(title)
        self._upkeep.changed(self._upkeep)

    def add_side_tab(self, title: str, build: Callable[[], QWidget]) -> None:
        self._panels[title] = LazyPage(build)
        self.side_tabs.addTab(self._panels[title], title)

    def add_drawer(self, title: str, build: Callable[[], QWidget], icon: str) -> QAction:
        """A panel that is not about the selection. Its action puts it in place of the side tabs."""

        def turn() -> None:
            if page.isVisible():
                self.side.setCurrentWidget(self.side_tabs)
            else:
                self.show_tab(title)
            mark()

        def mark() -> None:
            action.setChecked(self.side.currentWidget() is page and not self.side.isHidden())

        def build_with_heading() -> QWidget:
            close = tool_button("mdi6.close", f"Close {title}", turn)
            page.column.addLayout(hbox((heading(title), 1), close, margins=BAR_MARGINS))
            return build()

        self._panels[title] = page = LazyPage(build_with_heading)
        self.side.addWidget(page)
        action = self.add_action(f"Show {title}", turn, icon=icon)
        action.setCheckable(True)
        for signal in (self.side.currentChanged, self.moved):
            signal.connect(mark)
        return action

    def add_word_action(self, text: str, run: WordAction) -> None:
        """An entry in the menu of a word in the selected track's cloud. "{}" is the word."""
        self.word_actions.append((text, run))

    def titles(self) -> list[str]:
        return [*self._views, *self._pages, *self._panels]

    def show_tab(self, title: str) -> QWidget:
        """Bring a view, a page or a side panel to the front, and return its content."""
        if title in self._pages:
            page = self._pages[title]
            self.side.setHidden(page.wide)  # first, so that the page has its room
            self.centre.setCurrentWidget(page)
        elif title in self._views:
            page = self._views[title]
            self.tabs.setCurrentWidget(page)
            self.centre.setCurrentWidget(self.tabs)
        else:
            page = self._panels[title]
            if self.side.isHidden():
                self.show_tab(TRACKS)
            if is_tab := self.side_tabs.indexOf(page) >= 0:
                self.side_tabs.setCurrentWidget(page)
            self.side.setCurrentWidget(self.side_tabs if is_tab else page)
        return page.content()

    def front(self) -> str:
        """The title of the view or page in the centre."""
        shown = self.centre.currentWidget()
        on_page = (title for title, page in self._pages.items() if page is shown)
        return next(on_page, self.tabs.tabText(self.tabs.currentIndex()))

    @property
    def shows_page(self) -> bool:
        return self.front() in self._pages

    @property
    def follows_search(self) -> bool:
        return self.front() not in self._library_wide

    def choose(self, place: Place) -> None:
        if place.key.startswith(_PAGE):
            self.show_tab(place.title)
            return
        if place.opens_in:
            self.show_tab(place.opens_in)
        elif place.view or self.shows_page or self._views[self.front()].wide:
            self.show_tab(TRACKS)
        self._workspace.go_to(place)

    def _enable_track_actions(self) -> None:
        for action in self._track_actions:
            action.setEnabled(len(self._workspace.selected_ids) > 0)

    def _follow_question(self) -> None:
        """A new search leaves a page. Taking back some of the last one shows more of it."""
        before, self._question = self._question, self._workspace.question
        if self.shows_page and not (self.follows_search and self._question.is_part_of(before)):
            self.show_tab(TRACKS)
        self._follow_front()

    def _follow_front(self) -> None:
        front = self.front()
        if page := self._pages.get(front) or self._views.get(front):
            if self.side.parent():
                self.side.setHidden(page.wide)
            key = _PAGE + front if front in self._pages else self._workspace.place.key
            self.sidebar.list.mark(key)
            self.moved.emit()


class PlaceViews(QStackedWidget):
    """The track table, or the view that the place brings."""

    def __init__(self, table: QWidget, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._views: dict[object, QWidget] = {None: table}
        self._follow()
        workspace.question_changed.connect(self._follow)

    def _follow(self) -> None:
        build = self._workspace.place.view
        if build and build not in self._views:
            self._views[build] = build()
        if self.indexOf(view := self._views[build]) < 0:
            self.addWidget(view)
        self.setCurrentWidget(view)
        self.setFocusProxy(view)
