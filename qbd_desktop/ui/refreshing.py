"""Keeps the workspace's catalog in step with the store, whoever changes it."""

import threading
import time

from PySide6.QtCore import QObject, QTimer, Signal

from qbd_desktop.library.catalog import Catalog
from qbd_desktop.library.search.ranking import warm_up
from qbd_desktop.library.sorting import prepare_sorting
from qbd_desktop.ui.workspace import Workspace

_SHORTEST_PAUSE = 1.0
# A large library is refreshed less often, so that this takes a small share of the time.
_PAUSE_PER_SECOND_OF_WORK = 12


class Refresher(QObject):
    refreshed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._running = self._again = False
        self._began = 0.0
        self._is_first = True
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.refresh)
        workspace.refresh_wanted.connect(self.refresh)

    def refresh(self) -> None:
        self._again = self._running
        if not self._running:
            self._running, self._began = True, time.monotonic()
            self._workspace.tasks.run(self._load, self._take, failed=self._stop, pool="bulk")

    def _load(self, cancel: threading.Event) -> Catalog:
        catalog = self._workspace.library.catalog()
        if catalog is not self._workspace.catalog and not self._is_first:
            self._prepare(catalog)
        return catalog

    def _prepare(self, catalog: Catalog) -> None:
        warm_up(self._workspace.library, catalog)
        prepare_sorting(catalog)

    def _take(self, catalog: Catalog) -> None:
        self._running = False
        self._workspace.set_catalog(catalog)
        self.refreshed.emit()
        pause = max(_SHORTEST_PAUSE, (time.monotonic() - self._began) * _PAUSE_PER_SECOND_OF_WORK)
        if self._is_first:  # shown first, prepared after
            self._is_first, pause = False, _SHORTEST_PAUSE
            self._workspace.tasks.run(lambda _: self._prepare(catalog), pool="bulk")
        self._timer.start(0 if self._again else round(1000 * min(pause, 30)))

    def _stop(self, message: str) -> None:
        self._running = False
        self._workspace.warned.emit(message)
        self.refreshed.emit()
