"""Keeps the workspace's catalog in step with the store, whoever changes it."""

import threading

from PySide6.QtCore import QObject, QTimer, Signal

from qbd_desktop.features.search.ranking import warm_up
from qbd_desktop.library.catalog.albums import album_index
from qbd_desktop.library.catalog.cache_file import LEAST_SECONDS_BETWEEN, is_shared
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.catalog.fields import numbers_of
from qbd_desktop.library.catalog.history import history_stamp
from qbd_desktop.tags.fields import fields_for
from qbd_desktop.ui.workspace import Workspace

# A large library is refreshed less often, so that this takes a small share of the time.
_SHORTEST_PAUSE_MILLISECONDS = 1000
_TRACKS_PER_MILLISECOND = 25
_AFTER_A_KEY_MILLISECONDS = 1000
_QUIET_MILLISECONDS = 1000 * (LEAST_SECONDS_BETWEEN + 1)


class Refresher(QObject):
    store_changed = Signal()
    refreshed = Signal()
    settled = Signal()  # the work of starting up is over

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._running = self._again = False
        self._is_first = True
        self._history: tuple[int, ...] = ()
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._poll)
        self._quiet = QTimer(self, singleShot=True, interval=_QUIET_MILLISECONDS)
        self._quiet.timeout.connect(self._keep)
        workspace.catalog_changed.connect(self._quiet.start)
        workspace.question_changed.connect(self._wait_for_a_pause)

    def refresh(self) -> None:
        """Call it after changing the store."""
        self._poll()
        self.store_changed.emit()

    def _wait_for_a_pause(self) -> None:
        """A refresh would slow the answers to someone who is typing."""
        if self._timer.isActive() and not self._again:
            self._timer.start(max(self._timer.remainingTime(), _AFTER_A_KEY_MILLISECONDS))

    def _poll(self) -> None:
        self._again = self._running
        if not self._running:
            self._running = True
            self._workspace.tasks.run(self._load, self._take, failed=self._stop, pool="following")

    def _load(self, cancel: threading.Event) -> tuple[Catalog, tuple[int, ...]]:
        catalog = self._workspace.library.catalog()
        if catalog is not self._workspace.catalog and not self._is_first:
            self._prepare(catalog)
        self._workspace.library.store.free_caches()
        return catalog, history_stamp(self._workspace.library.store)

    def _prepare(self, catalog: Catalog) -> None:
        warm_up(self._workspace.library, catalog)
        for field in fields_for("column"):  # so that sorting need not wait
            numbers_of(self._workspace.library.store, catalog, field)
        album_index(catalog)

    def _follow_history(self, stamps: tuple[int, ...]) -> None:
        before, self._history = self._history, stamps
        if before and before != stamps:
            self._workspace.history_changed.emit()
            if before[0] != stamps[0]:  # an import, after which the list is made again
                self._workspace.view_changed.emit()

    def _take(self, found: tuple[Catalog, tuple[int, ...]]) -> None:
        catalog, stamps = found
        self._running = False
        is_new = catalog is not self._workspace.catalog
        self._workspace.set_catalog(catalog)
        self._follow_history(stamps)
        self.refreshed.emit()
        if self._is_first:  # shown first, prepared after
            self._is_first = False
            self._workspace.tasks.run(
                lambda _: self._prepare(catalog),
                self._settle,
                failed=self._settle,
                pool="following",
            )
        elif is_new and not is_shared(catalog):
            self._keep()
        pause = _SHORTEST_PAUSE_MILLISECONDS + len(catalog) // _TRACKS_PER_MILLISECOND
        self._timer.start(0 if self._again else pause)

    def _settle(self, trouble: str | None) -> None:
        if trouble:
            self._workspace.warned.emit(trouble)
        self.settled.emit()
        self._keep()

    def _keep(self) -> None:
        """For the next start, and so that the next catalogs can share this one's memory."""

        def keep(_: threading.Event) -> None:
            self._workspace.library.keep_catalog()
            self._workspace.library.share_catalog()

        self._workspace.tasks.run(keep, pool="bulk")

    def _stop(self, message: str) -> None:
        self._running = False
        self._workspace.warned.emit(message)
        self.refreshed.emit()
