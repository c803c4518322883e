"""A page of a note, a table and buttons, which follows the search."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Generic, TypeVar

import numpy as np
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTableView, QWidget

from qbd_desktop.formatting import count
from qbd_desktop.ui.widgets.layouts import hbox, vbox
from qbd_desktop.ui.widgets.plain_text import Label, MutedLabel
from qbd_desktop.ui.widgets.tables import RowModel, select_rows, selected_positions
from qbd_desktop.ui.workspace import Workspace

Item = TypeVar("Item")


class TablePage(QWidget, Generic[Item]):
    """While a search or a place is chosen, it has only the items about the listed tracks.

    What is left out is private, so that a button can act only on `items`: on what is shown.
    """

    id_field: str | None = "id"  # the field of a track that `ids_of` gives; None shows every item

    def __init__(
        self, workspace: Workspace, name: str, model: RowModel, widths: dict[int, str]
    ) -> None:
        super().__init__()
        self._workspace, self.model = workspace, model
        self.__found: Sequence[Item] = ()
        self.note, self.hidden_note = Label(wrap=True), MutedLabel()
        self.table = model.table(name, widths)
        self.top, self.buttons = hbox((self.note, 1), self.hidden_note), hbox()
        self.column = vbox(self.top, (self.table, 5), self.buttons)
        self.setLayout(self.column)
        self.table.selectionModel().selectionChanged.connect(self.update_controls)
        workspace.shown_changed.connect(self._follow_search)

    def cells(self, item: Item) -> Sequence[str]:
        raise NotImplementedError

    def ids_of(self, item: Item) -> Iterable[int | None]:
        raise NotImplementedError

    def key_of(self, item: Item) -> Hashable:
        """What stays the same about an item, so that it stays selected."""
        return tuple(self.cells(item))

    def update_controls(self) -> None:
        """Sets the note and the buttons, after the items or the selection have changed."""

    @property
    def items(self) -> Sequence[Item]:
        return self.model.items

    @property
    def current(self) -> Item | None:
        return next(iter(self.selected()), None)

    def selected(self) -> list[Item]:
        return [self.items[row] for row in selected_positions(self.table)]

    def say(self, text: str) -> None:
        """Sets the note, which must not say that all is well when the search hides everything."""
        is_all_hidden = self.__found and not self.items
        self.note.setText("Nothing here is about the listed tracks." if is_all_hidden else text)

    def show_items(self, found: Sequence[Item]) -> None:
        self.__found, shown = found, self._listed(found)
        hidden = len(found) - len(shown)
        self.hidden_note.setText(f"The search hides {count(hidden, 'row')}." if hidden else "")
        if shown != self.items:
            self._replace_rows(shown)
        self.update_controls()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow_search()

    def _follow_search(self) -> None:
        if self.id_field and self.isVisible():
            self.show_items(self.__found)

    def _listed(self, found: Sequence[Item]) -> Sequence[Item]:
        space = self._workspace
        if not (self.id_field and found and space.is_narrowed):
            return found
        ids = set(space.catalog.tracks.values(self.id_field, space.matched_rows()))
        return [item for item in found if not ids.isdisjoint(self.ids_of(item))]

    def _replace_rows(self, items: Sequence[Item]) -> None:
        """What was selected stays so. If it has been dealt with, the next one is."""
        table, keys = self.table, set(map(self.key_of, self.selected()))
        following, scrolled = selected_positions(table)[:1], table.verticalScrollBar().value()
        if not keys and table.selectionMode() == QTableView.SelectionMode.SingleSelection:
            following = np.zeros(1, np.intp)
        kept = np.flatnonzero([self.key_of(item) in keys for item in items] if keys else [])
        self.model.show(items, self.cells)
        select_rows(table, kept if len(kept) or not items else following.clip(max=len(items) - 1))
        table.verticalScrollBar().setValue(scrolled)
