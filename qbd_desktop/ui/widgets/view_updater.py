"""Keeps a view up to date, but only while it is in sight, and at a calm pace during a scan."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QWidget
from superqt.utils import qthrottled

from qbd_desktop.ui.workspace import Workspace

_PAUSE = 4000  # ms


class ViewUpdater(QObject):
    def __init__(self, view: QWidget, workspace: Workspace, update: Callable[[], object]) -> None:
        super().__init__(view)
        self._view, self._update, self._is_stale = view, update, True
        workspace.catalog_changed.connect(qthrottled(self.now, _PAUSE, parent=self).throttle)
        workspace.words_changed.connect(self.now)
        view.installEventFilter(self)

    def now(self) -> None:
        self._is_stale = True
        self._catch_up()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            self._catch_up()
        return False

    def _catch_up(self) -> None:
        if self._is_stale and self._view.isVisible():
            self._is_stale = False
            self._update()
