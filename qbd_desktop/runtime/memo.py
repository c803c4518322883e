"""Results that live as long as the object which holds them."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")


class Memo:
    """Threads that want the same result wait for one of them to make it."""

    def __init__(self) -> None:
        self._results: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, threading.Lock] = {}

    def once(self, function: Callable[..., T], *args: Any, key: Hashable = None) -> T:
        """`function(*args)`, made only the first time for this function and key."""
        with self._locks.setdefault((function, key), threading.Lock()):
            if (function, key) not in self._results:
                self._results[function, key] = function(*args)
            return self._results[function, key]
