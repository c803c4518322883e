"""The one Undo and Redo, for every kind of change."""

from collections.abc import Callable
from functools import partial
from textwrap import shorten
from typing import NamedTuple, TypeVar

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLineEdit

from qbd_desktop.ui.shell import WindowShell
from qbd_desktop.ui.widgets.plain_text import menu_text
from qbd_desktop.ui.workspace import Workspace

K = TypeVar("K")
V = TypeVar("V")
Work = Callable[[], object]
Finish = Callable[[bool], object]  # is told whether it worked
Step = Callable[[Finish], object]  # runs on the UI thread, and so only starts the work
_LONGEST_NAME = 60
_Key = QKeySequence.StandardKey


class Change(NamedTuple):
    name: str  # completes "Undo …", as "rating 3 tracks" does
    undo: Step
    redo: Step | None = None
    goes_on: object = None  # changes in a row that share this are one, as in typing


def _nothing() -> None:
    pass


class UndoHistory(QObject):
    """Not a QUndoStack, whose commands must all be repeatable and finish at once."""

    recorded = Signal(str)  # the news, to be shown with an Undo beside it
    turned = Signal()  # an undo or a redo has ended

    def __init__(self, shell: WindowShell, workspace: Workspace) -> None:
        super().__init__(shell)
        self._workspace = workspace
        self._done: list[Change] = []
        self._undone: list[Change] = []
        self._typed_at = 0  # how many changes came before the latest typing
        self._long_work: dict[object, int] = {}  # and how many came before each
        self.writes_under_way = 0  # changes that are recorded as soon as they are written
        self.undo_action = shell.add_action("Undo", self.undo)
        self.redo_action = shell.add_action("Redo", self.redo)
        for action, keys in ((self.undo_action, _Key.Undo), (self.redo_action, _Key.Redo)):
            action.setShortcuts(keys)
            action.setAutoRepeat(False)  # a held key must not run on into written files
        self._name_actions()

    def record(self, change: Change, news: str = "") -> None:
        """Call it once the change is made. `news` is a sentence, such as "11 files written."."""
        if change.goes_on and self._done and self._done[-1].goes_on == change.goes_on:
            change = change._replace(undo=self._done.pop().undo)
        self._typed_at = min(self._typed_at, len(self._done))
        self._done.append(change)
        self._undone.clear()
        self._name_actions()
        self.recorded.emit(news or f"Finished {change.name}.")

    def hold(self) -> Work:
        """Keeps Undo from reaching past long work, until the result is called."""
        self._long_work[token := object()] = len(self._done)
        return partial(self._long_work.pop, token)

    def step(self, write: Work, then: Work = _nothing) -> Step:
        """`write` runs on the thread for writes, and `then` here, even if that failed midway."""

        def start(finish: Finish) -> None:
            def end(trouble: str) -> None:
                if trouble:
                    self._workspace.warned.emit(trouble)
                try:
                    then()
                finally:
                    finish(not trouble)

            self._workspace.tasks.run(
                lambda _: write(), lambda _: end(""), failed=end, pool="writes"
            )

        return start

    def perform(
        self,
        name: str,
        do: Work,
        undo: Work,
        then: Work = _nothing,
        news: str = "",
        *,
        redo: Work | None = None,
        goes_on: object = None,
    ) -> None:
        """Makes a change to the store, and records it if that works."""
        change = Change(name, self.step(undo, then), self.step(redo or do, then), goes_on=goes_on)

        def finish(worked: bool) -> None:
            self.writes_under_way -= 1
            if worked:
                self.record(change, news)

        self.writes_under_way += 1
        self.step(do, then)(finish)

    def edit(
        self,
        name: str,
        change: Work,
        read: Callable[[], dict[K, V]],
        put: Callable[[dict[K, V | None]], object],
        then: Work = _nothing,
        news: str = "",
        *,
        goes_on: object = None,
    ) -> None:
        """For a change with no inverse: what it altered of `read` is `put` back, None for none."""
        old: dict[K, V | None] = {}
        new: dict[K, V | None] = {}

        def do() -> None:
            before = read()
            change()
            after = read()
            for key in before | after:
                if goes_on or before.get(key) != after.get(key):
                    old[key], new[key] = before.get(key), after.get(key)

        self.perform(
            name, do, partial(put, old), then, news, redo=partial(put, new), goes_on=goes_on
        )

    def recall(self, changes: list[Change]) -> None:
        """Some that are older than all the others."""
        self._done[:0] = changes
        self._typed_at += len(changes)
        for token in self._long_work:
            self._long_work[token] += len(changes)
        self._name_actions()

    def clear(self) -> None:
        self._done, self._undone, self._typed_at = [], [], 0
        self._name_actions()

    def undo(self) -> None:
        if self.writes_under_way:  # the last of them is meant
            self._workspace.tasks.run(bool, lambda _: self.undo(), pool="writes")
        elif len(self._done) <= max(self._long_work.values(), default=-1):
            self._workspace.said.emit("Other work is under way. Wait for that, or stop it.")
        elif self._done:
            change = self._done.pop()
            self._undone = [*self._undone, change] if change.redo else []
            self._name_actions()
            self._workspace.said.emit(f"Undoing {change.name}…")  # a second click finds no button
            change.undo(partial(self._finish, change, "Undid"))

    def redo(self) -> None:
        if self._undone and (change := self._undone.pop()).redo:
            self._done.append(change)
            self._name_actions()
            change.redo(partial(self._finish, change, "Redid"))

    def share_keys_with(self, box: QLineEdit) -> None:
        """For a box that keeps the focus: its typing takes its turn among the changes."""
        box.textEdited.connect(self._note_typing)
        box.installEventFilter(self)

    def eventFilter(self, box: QObject, event: QEvent) -> bool:
        is_offered = event.type() == QEvent.Type.ShortcutOverride
        if not (is_offered and isinstance(event, QKeyEvent) and isinstance(box, QLineEdit)):
            return False
        # True keeps the box from claiming the key, which then reaches the window's action.
        since = len(self._done) - self._typed_at
        if event.matches(_Key.Undo):
            return since > 0 or not box.isUndoAvailable()
        return event.matches(_Key.Redo) and (since < 0 or not box.isRedoAvailable())

    def _note_typing(self) -> None:
        self._typed_at = len(self._done)

    def _finish(self, change: Change, did: str, worked: bool) -> None:
        self._workspace.said.emit(f"{did} {change.name}." if worked else "")
        if not worked:  # it is neither done nor undone
            self._done = [each for each in self._done if each is not change]
            self._undone.clear()
            self._name_actions()
        self.turned.emit()

    def _name_actions(self) -> None:
        for action, verb, changes in (
            (self.undo_action, "&Undo", self._done),
            (self.redo_action, "&Redo", self._undone),
        ):
            name = shorten(changes[-1].name, _LONGEST_NAME, placeholder="…") if changes else ""
            action.setText(f"{verb} {menu_text(name)}".strip())
            action.setEnabled(bool(changes))
