"""The thread pools, and the rule that a newer request cancels the one it replaces."""

import sys
import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Literal, TypeVar

from qbd_desktop.errors import Cancelled

T = TypeVar("T")
# What follows from a new catalog takes turns, since each busy thread slows the painting.
PoolName = Literal["bulk", "following", "waiting", "writes"]
_SIZES: dict[PoolName, int] = {"bulk": 6, "following": 1, "waiting": 4, "writes": 1}


def share_the_gil_promptly() -> None:
    """Qt's painting and numpy enter Python thousands of times, and each entry may wait this long
    for another thread. Windows waits in whole milliseconds, and would spin on 0."""
    sys.setswitchinterval(0.001 if sys.platform == "win32" else 0.0002)


def check(cancel: threading.Event | None) -> None:
    if cancel and cancel.is_set():
        raise Cancelled


class Pools:
    def __init__(self) -> None:
        self._pools = {name: ThreadPoolExecutor(size, name) for name, size in _SIZES.items()}
        self._lock = threading.Lock()
        self._unfinished: set[threading.Event] = set()
        self._latest: dict[Hashable, threading.Event] = {}

    def submit(
        self, pool: PoolName, work: Callable[[threading.Event], T], key: Hashable = None
    ) -> tuple[Future[T], threading.Event]:
        """Run `work(cancel)`. Earlier work with the same `key` is cancelled."""
        cancel = threading.Event()

        def run() -> T:
            try:
                # What a person asked to save is saved, even if they quit at once.
                if pool != "writes":
                    check(cancel)
                return work(cancel)
            finally:
                with self._lock:
                    self._unfinished.discard(cancel)

        with self._lock:
            self._unfinished.add(cancel)
            if key is not None:
                self.cancel(key)
                self._latest[key] = cancel
        return self._pools[pool].submit(run), cancel

    def cancel(self, key: Hashable) -> None:
        if earlier := self._latest.get(key):
            earlier.set()

    def close(self, wait: bool = True) -> None:
        """Cancel everything. Writes are always waited for, the rest only with `wait`."""
        with self._lock:
            for cancel in self._unfinished:
                cancel.set()
        for name, pool in self._pools.items():
            pool.shutdown(wait=wait or name == "writes")
