"""The button that saves the current search, and the saved ones in the sidebar."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QMenu, QToolButton

from qbd_desktop.features.search.saved import (
    SavedSearch,
    delete_search,
    put_searches,
    rename_search,
    save_search,
    saved_searches,
)
from qbd_desktop.library.store.database import Store
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.places import Place
from qbd_desktop.ui.search.saved_state import axis_ranges, current_search, restore_view
from qbd_desktop.ui.widgets.dialogs import ask_name

_ICON = "mdi6.bookmark-outline"


class SavedSearches(QToolButton):
    def __init__(self, context: Context) -> None:
        super().__init__(autoRaise=True)
        shell, workspace = context.shell, context.workspace
        self.setAccessibleName("Save the search")
        self._context, self._workspace = context, workspace
        self.searches: dict[str, SavedSearch] = {}  # by the key of their place
        self._has_set_ranges = False
        self._save = shell.add_action("Save Search…", self._ask_name, "Ctrl+D", _ICON)
        self.setDefaultAction(self._save)
        self._section = shell.sidebar.add_section("Saved Searches", self._fill_menu)
        shell.sidebar.list.chosen.connect(self._follow_choice)
        workspace.question_changed.connect(self._enable)
        workspace.view_changed.connect(self._enable)
        workspace.catalog_changed.connect(self._reload)
        self._enable()
        self._reload()

    def save(self, name: str) -> None:
        search, place = current_search(self._context, name), self._workspace.place
        query = f"{place.as_filter} {search.query}".strip() if place.as_filter else search.query
        is_wider = place.rows and not place.as_filter
        news = f"Saved for the whole library, and not just {place.title}." if is_wider else ""
        save = partial(save_search, search=search._replace(query=query))
        self._change(f"saving the search “{name}”", save, news)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowActivate:
            self._reload()  # the command may have saved one
        return super().event(event)

    def _follow_choice(self, place: Place) -> None:
        """A saved search's ranges come and go with it."""
        search = self.searches.get(place.key)
        if search or (self._has_set_ranges and place.key == self._workspace.place.key):
            restore_view(self._context, search or SavedSearch("", ""))
            self._has_set_ranges = bool(search and search.ranges)

    def _enable(self) -> None:
        question = self._workspace.question
        self._save.setEnabled(
            bool(question.text.strip() or question.like or axis_ranges(self._workspace))
        )

    def _ask_name(self) -> None:
        if name := ask_name(self, "Save Search", self._workspace.question.text.strip()[:60]):
            self.save(name)

    def _fill_menu(self, menu: QMenu, place: Place | None) -> None:
        if place:
            menu.addAction("&Rename…", partial(self._rename, self.searches[place.key]))
            menu.addAction("&Delete", partial(self._delete, place.title))
        else:
            menu.addAction(self._save)

    def _rename(self, search: SavedSearch) -> None:
        if (name := ask_name(self, "Rename Search", search.name)) not in ("", search.name):
            rename = partial(rename_search, search=search, name=name)
            self._change(f"renaming the search “{search.name}”", rename)

    def _delete(self, name: str) -> None:
        self._change(f"deleting the search “{name}”", partial(delete_search, name=name))

    def _change(self, name: str, change: Callable[[Store], None], news: str = "") -> None:
        store = self._workspace.library.store
        self._context.undo.edit(
            name,
            partial(change, store),
            lambda: {search.name: search for search in saved_searches(store)},
            partial(put_searches, store),
            self._reload,
            news,
        )

    def _reload(self) -> None:
        store = self._workspace.library.store
        self._workspace.tasks.run(lambda _: saved_searches(store), self._fill, key="saved")

    def _fill(self, found: list[SavedSearch]) -> None:
        if found != list(self.searches.values()):
            self.searches = {f"saved/{search.name}": search for search in found}
            self._section.set_places(
                [
                    Place(key, search.name, _ICON, search=(search.query, search.like))
                    for key, search in self.searches.items()
                ]
            )
