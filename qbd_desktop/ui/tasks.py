"""Runs work on a pool and brings its result, or its error, back to the UI thread."""

import logging
import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from typing import Any, TypeVar

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, Signal

from qbd_desktop.errors import Cancelled, QbdError
from qbd_desktop.runtime.pools import PoolName, Pools, check

T = TypeVar("T")
UNEXPECTED = "Something unexpected went wrong. Help ▸ Open Log has the details."
_AFTER_PAINTING = Qt.EventPriority.LowEventPriority.value - 1
_LONGEST_PAINTING = 0.1  # seconds
_log = logging.getLogger(__name__)


class Tasks(QObject):
    failed = Signal(str)
    _posted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._pools = Pools()
        self._closed = False
        self._painted = threading.Event()  # clear from a result's arrival until it is on the screen
        self._painted.set()
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def run(
        self,
        work: Callable[[threading.Event], T],
        done: Callable[[T], object] | None = None,
        *,
        failed: Callable[[str], object] | None = None,
        key: Hashable = None,
        pool: PoolName = "waiting",
    ) -> threading.Event:
        """Run `work(cancel)`, then `done(result)` or `failed(message)` on the UI thread.

        Setting the returned event cancels it, as does later work with the same `key`. Nothing is
        heard of cancelled work, except of writes, which say how far they got.
        """
        if self._closed:
            return threading.Event()

        def after_painting(cancel: threading.Event) -> T:
            """What one result sets off would take the GIL from the painting of that result."""
            self._painted.wait(_LONGEST_PAINTING)
            check(cancel)
            return work(cancel)

        future, cancel = self._pools.submit(pool, work if pool == "writes" else after_painting, key)

        def deliver(finished: Future[T]) -> None:
            error = finished.exception()
            if isinstance(error, Cancelled) or (cancel.is_set() and pool != "writes"):
                return
            if error is not None:
                (failed or self.failed.emit)(_message(error))
            elif done:
                self._painted.clear()
                # Posted first, since `done` may stay in a dialog. Its priority puts it last.
                QCoreApplication.postEvent(self, QEvent(QEvent.Type.User), _AFTER_PAINTING)
                done(finished.result())

        future.add_done_callback(lambda finished: self.post(deliver, finished))
        return cancel

    def cancel(self, key: Hashable) -> None:
        self._pools.cancel(key)

    def post(self, function: Callable[..., object], *args: Any) -> None:
        """From any thread: call `function` on the UI thread, as for progress."""
        if not self._closed:
            self._posted.emit((function, args))

    def close(self, wait: bool = True) -> None:
        self._closed = True
        self._pools.close(wait)

    def customEvent(self, event: QEvent) -> None:
        self._painted.set()

    def _call(self, posted: tuple[Callable[..., object], tuple[Any, ...]]) -> None:
        if not self._closed:
            posted[0](*posted[1])


def _message(error: BaseException) -> str:
    if isinstance(error, QbdError):
        return str(error)
    _log.error("Background work failed", exc_info=error)
    return UNEXPECTED
