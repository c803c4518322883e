"""Keeps the number beside Tags to Review right, though that page has not been opened."""

from functools import partial

from PySide6.QtCore import QObject, QTimer

from qbd_desktop.features.upkeep.doubts import count_doubts
from qbd_desktop.ui.context import Context

TAGS_TO_REVIEW = "Tags to Review"
_STATE, _COUNT = "doubts/state", "doubts/count"
_QUIET_MILLISECONDS = 3000


class DoubtCounter(QObject):
    """It starts with the last session's number, and counts again once a change has settled."""

    def __init__(self, context: Context) -> None:
        super().__init__(context.window)
        self._context, self._settings = context, context.workspace.settings
        self._known = str(self._settings.value(_STATE)), int(str(self._settings.value(_COUNT, 0)))
        context.shell.set_count(TAGS_TO_REVIEW, self._known[1])
        self._quiet = QTimer(self, singleShot=True, interval=_QUIET_MILLISECONDS)
        self._quiet.timeout.connect(self._count)
        context.workspace.catalog_changed.connect(self._put_off)
        context.workspace.words_changed.connect(self._put_off)

    def _put_off(self) -> None:
        self._quiet.start()

    def _count(self) -> None:
        space = self._context.workspace
        if self._context.scanner.is_busy:
            self._put_off()
        else:
            work = partial(count_doubts, space.library, self._known)
            space.tasks.run(work, self._take, key=self, pool="bulk")

    def _take(self, found: tuple[str, int]) -> None:
        self._known = found
        # Counting a large library takes seconds, so not after every thumb.
        self._quiet.setInterval(_QUIET_MILLISECONDS + len(self._context.workspace.catalog) // 2)
        self._settings.setValue(_STATE, found[0])
        self._settings.setValue(_COUNT, found[1])
        self._context.shell.set_count(TAGS_TO_REVIEW, found[1])
