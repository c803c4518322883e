"""Keeps the mirrors current while the window is open."""

import threading
import time
from typing import TYPE_CHECKING

from PySide6.QtCore import QCoreApplication, QObject, QTimer

from qbd_desktop.library.store.mirrors import list_mirrors
from qbd_desktop.runtime.children import in_child
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.lazy import lazy_import

if TYPE_CHECKING:
    from qbd_desktop.features.playlists import mirroring
else:
    mirroring = lazy_import("qbd_desktop.features.playlists.mirroring")

_POLL_MILLISECONDS = 1000
_LONGEST_WAIT_SECONDS = 120  # a long scan never leaves the library alone


class MirrorUpdater(QObject):
    """It asks the store, so that no feature has to announce a change, and acts once none comes."""

    def __init__(self, context: Context) -> None:
        super().__init__(context.window)
        self._workspace, self._change, self._since = context.workspace, "", time.monotonic()
        self._problems: list[str] = []
        self._timer = QTimer(self, singleShot=True, interval=_POLL_MILLISECONDS)
        self._timer.timeout.connect(self._poll)
        context.refresher.settled.connect(self._timer.start)
        if application := QCoreApplication.instance():
            application.aboutToQuit.connect(self._finish)

    def _pending(self) -> str:
        library = self._workspace.library
        return mirroring.pending_change(library) if list_mirrors(library.store) else ""

    def _poll(self) -> None:
        tasks = self._workspace.tasks
        tasks.run(self._update, self._take, failed=lambda text: self._take([text]), pool="bulk")

    def _update(self, cancel: threading.Event) -> list[str] | None:
        before, self._change = self._change, self._pending()
        if not before:
            self._since = time.monotonic()
        is_overdue = time.monotonic() > self._since + _LONGEST_WAIT_SECONDS
        if not (self._change and (self._change == before or is_overdue)):
            return None
        self._change = ""
        return in_child(mirroring.refresh_mirrors, self._workspace.library, cancel=cancel)

    def _take(self, problems: list[str] | None) -> None:
        if problems is not None:
            if problems and problems != self._problems:
                self._workspace.warned.emit(problems[0])
            self._problems = problems
        self._timer.start()

    def _finish(self) -> None:
        """The window has gone, so nobody waits for this."""
        if self._pending():
            mirroring.refresh_mirrors(self._workspace.library)
