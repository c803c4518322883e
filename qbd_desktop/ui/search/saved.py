"""The button that saves the current search and recalls the saved ones."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QInputDialog, QMenu, QToolButton

from qbd_desktop.features.search.saved import (
    SavedSearch,
    delete_search,
    save_search,
    saved_searches,
)
from qbd_desktop.library.store import Store
from qbd_desktop.ui import theme
from qbd_desktop.ui.frame import Frame
from qbd_desktop.ui.plain import menu_text
from qbd_desktop.ui.search.keeping import axis_ranges, current_search, recall
from qbd_desktop.ui.workspace import Workspace


class SavedSearches(QToolButton):
    def __init__(self, frame: Frame, workspace: Workspace) -> None:
        super().__init__(autoRaise=True)
        self.setAccessibleName("Saved searches")
        self.setToolTip("Saved searches")
        self._workspace = workspace
        self.searches: list[SavedSearch] = []
        self.setIcon(theme.icon("mdi6.bookmark-outline"))
        self.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self._save = frame.add_action("Edit", "&Save Search…", self._ask_name, "Ctrl+D")
        self._menu = QMenu("Saved S&earches", self)
        self._deleting = QMenu("Delete", self)
        self._menu.aboutToShow.connect(self._reload)  # the command may have saved one
        self.setMenu(self._menu)
        frame.menus["Edit"].addMenu(self._menu)
        workspace.question_changed.connect(self._enable)
        workspace.view_changed.connect(self._enable)
        self._enable()
        self._fill([])
        self._reload()

    def save(self, name: str) -> None:
        self._change(partial(save_search, search=current_search(self._workspace, name)))

    def _enable(self) -> None:
        question = self._workspace.question
        self._save.setEnabled(
            bool(question.text.strip() or question.like or axis_ranges(self._workspace))
        )

    def _ask_name(self) -> None:
        suggestion = self._workspace.question.text.strip()[:60]
        name, accepted = QInputDialog.getText(self, "Save Search", "Name:", text=suggestion)
        if accepted:
            self.save(name.strip())

    def _change(self, change: Callable[[Store], None]) -> None:
        store = self._workspace.library.store
        self._workspace.tasks.run(lambda _: change(store), lambda _: self._reload(), pool="writes")

    def _reload(self) -> None:
        store = self._workspace.library.store
        self._workspace.tasks.run(lambda _: saved_searches(store), self._fill, key="saved")

    def _fill(self, searches: list[SavedSearch]) -> None:
        if searches == self.searches and not self._menu.isEmpty():
            return
        self.searches = searches
        self._menu.removeAction(self._save)  # or clearing would take it from Python too
        self._menu.removeAction(self._deleting.menuAction())
        self._menu.clear()
        self._deleting.clear()
        for search in searches:
            name = search.name
            self._menu.addAction(menu_text(name), partial(recall, self._workspace, search))
            self._deleting.addAction(
                menu_text(name), partial(self._change, partial(delete_search, name=name))
            )
        self._menu.addSeparator()
        self._menu.addAction(self._save)
        if searches:
            self._menu.addMenu(self._deleting)
