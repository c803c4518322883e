"""The one Undo and Redo, for every kind of change."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QKeySequence

from qbd_desktop.ui.shell import WindowShell
from qbd_desktop.ui.widgets.plain_text import menu_text
from qbd_desktop.ui.workspace import Workspace


class Change(NamedTuple):
    """Its functions run on the UI thread, and so only start the work."""

    name: str  # completes "Undo …", as "rating 3 tracks" does
    undo: Callable[[], object]
    redo: Callable[[], object] | None = None
    is_ready: Callable[[], bool] = lambda: True  # or it stays, to be undone in a moment


class UndoHistory(QObject):
    """Not a QUndoStack, whose commands must all be repeatable and finish at once."""

    recorded = Signal(str)  # the news, to be shown with an Undo beside it

    def __init__(self, shell: WindowShell, workspace: Workspace) -> None:
        super().__init__(shell)
        self._workspace = workspace
        self._done: list[Change] = []
        self._undone: list[Change] = []
        self.undo_action = shell.add_action("Edit", "", self.undo)
        self.redo_action = shell.add_action("Edit", "", self.redo)
        self.undo_action.setShortcuts(QKeySequence.StandardKey.Undo)
        self.redo_action.setShortcuts(QKeySequence.StandardKey.Redo)
        shell.menus["Edit"].addSeparator()
        self._name_actions()

    def record(self, change: Change, news: str = "") -> None:
        """Call it once the change is made. `news` is a sentence, such as "11 files written."."""
        self._done.append(change)
        self._undone.clear()
        self._name_actions()
        self.recorded.emit(news)

    def recall(self, changes: list[Change]) -> None:
        """Some that are older than all the others."""
        self._done[:0] = changes
        self._name_actions()

    def undo(self) -> None:
        if change := self._take_last(self._done, "Undid"):
            self._undone = [*self._undone, change] if change.redo else []
            self._name_actions()
            change.undo()

    def redo(self) -> None:
        if (change := self._take_last(self._undone, "Redid")) and change.redo:
            self._done.append(change)
            self._name_actions()
            change.redo()

    def _take_last(self, changes: list[Change], did: str) -> Change | None:
        if not changes:
            return None
        if not changes[-1].is_ready():
            self._workspace.said.emit("Other work is under way. Wait for that, or stop it.")
            return None
        self._workspace.said.emit(f"{did} {changes[-1].name}.")
        return changes.pop()

    def _name_actions(self) -> None:
        for action, verb, changes in (
            (self.undo_action, "&Undo", self._done),
            (self.redo_action, "&Redo", self._undone),
        ):
            action.setText(f"{verb} {menu_text(changes[-1].name)}" if changes else verb)
            action.setEnabled(bool(changes))
