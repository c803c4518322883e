"""Looks for duplicates whenever a scan has ended, and keeps the lists that the pages show."""

from __future__ import annotations

import threading
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from qbd_desktop.features.upkeep.problems import Problem, problems
from qbd_desktop.runtime.progress import Progress
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.lazy import lazy_import

if TYPE_CHECKING:
    from qbd_desktop.features.upkeep import checking, duplicates, groups, trash
else:
    checking = lazy_import("qbd_desktop.features.upkeep.checking")
    duplicates = lazy_import("qbd_desktop.features.upkeep.duplicates")
    groups = lazy_import("qbd_desktop.features.upkeep.groups")
    trash = lazy_import("qbd_desktop.features.upkeep.trash")

_Faults = tuple[list["checking.FileFault"], int, int, int]


class UpkeepMonitor(QObject):
    regrouped = Signal()
    progressed = Signal()
    problems_changed = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__(context.window)
        scanner = context.scanner
        self._context, self._workspace, self.scanner = context, context.workspace, scanner
        self.groups: list[groups.Group] | None = None
        self.has_refusals = self.can_put_back = False
        self.activity = ""  # empty while it is not looking
        self.faults: list[checking.FileFault] = []
        self.checked = self.online = self.waiting = 0  # files
        self.problems: list[Problem] = []
        self._is_due = False
        context.workspace.catalog_changed.connect(self._list_problems)
        scanner.stage_ended.connect(self._list_problems)
        context.refresher.settled.connect(self.regroup)  # what is known, for the sidebar's counts
        context.refresher.settled.connect(self.list_faults)
        scanner.stage_ended.connect(self._note_change)
        scanner.progressed.connect(self._follow_scan)

    def look(self) -> None:
        """Now, even if a scan is running."""
        if self.activity:
            return
        library, post = self._workspace.library, self._workspace.tasks.post

        def find(cancel: threading.Event) -> None:
            duplicates.find_duplicates(library, partial(post, self._note_progress, cancel), cancel)

        def finish(trouble: str | None) -> None:
            if trouble:
                self._workspace.warned.emit(trouble)
            self._say("")
            self.regroup()
            self.list_faults()
            self._follow_scan()

        self._is_due = False
        self._say("Looking for duplicates…")
        self._workspace.tasks.run(find, finish, failed=finish, key="duplicates", pool="bulk")

    def regroup(self) -> None:
        library, store = self._workspace.library, self._workspace.library.store

        def read(_: threading.Event) -> tuple[list[groups.Group], bool, bool]:
            found = groups.regroup(store, library.catalog())
            return found, bool(groups.not_the_same(store)), trash.can_put_back(store)

        def take(found: tuple[list[groups.Group], bool, bool]) -> None:
            self.groups, self.has_refusals, self.can_put_back = found
            self.regrouped.emit()
            self._context.refresher.refresh()

        self._workspace.tasks.run(read, take, key="regroup", pool="bulk")

    def list_faults(self) -> None:
        library, store = self._workspace.library, self._workspace.library.store

        def read(_: threading.Event) -> _Faults:
            return checking.file_faults(store, library.catalog()), *checking.count_checked(store)

        def take(found: _Faults) -> None:
            self.faults, self.checked, self.online, self.waiting = found
            self.problems_changed.emit()

        self._workspace.tasks.run(read, take, key="faults", pool="following")

    def _list_problems(self) -> None:
        space = self._workspace
        store, catalog = space.library.store, space.catalog

        def take(found: list[Problem]) -> None:
            if found != self.problems:
                self.problems = found
                self.problems_changed.emit()

        space.tasks.run(lambda _: problems(store, catalog), take, key="problems", pool="following")

    def _note_change(self) -> None:
        self._is_due = True

    def _follow_scan(self) -> None:
        if self.scanner.paused and self.activity:
            self._workspace.tasks.cancel("duplicates")
            self._is_due = True
            self._say("")
        elif self._is_due and not (self.scanner.is_busy or self.scanner.paused):
            self.look()

    def _note_progress(self, cancel: threading.Event, progress: Progress) -> None:
        if self.activity and not cancel.is_set():
            self._say(str(progress))

    def _say(self, activity: str) -> None:
        self.activity = activity
        self.progressed.emit()
