"""The one way to keep a derived result: `@memo`, which declares what the result depends on."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")
Function = Callable[..., Any]
_UNMADE = object()

# By name: each function whose results are kept on disk, and what asks for them beforehand.
ON_DISK: dict[str, tuple[Function, Function | None]] = {}


@dataclass
class _Slot:
    stamp: object = _UNMADE
    value: Any = None
    lock: threading.Lock = field(default_factory=threading.Lock)


class Memo:
    """Holds results for as long as its owner lives. An owner is any object with one as `memo`."""

    def __init__(self, *parts: "Memo") -> None:
        self._parts = parts  # of the same owner, for results that may outlast it
        self.identity = object()  # stands for the owner, without keeping it alive
        self._slots: dict[Function, OrderedDict[Hashable, _Slot]] = {}
        self._lock = threading.Lock()

    def includes(self, other: "Memo") -> bool:
        return other is self or other in self._parts

    def put(self, function: Function, key: Hashable, value: Any) -> None:
        """For a result that was read from disk, or carried over from another memo."""
        slot = self._slot(function, key)
        slot.value, slot.stamp = value, ()

    def results(self) -> Iterator[tuple[Function, Any, Any]]:
        """Function, key and value of each that depends on nothing but this memo's owner."""
        with self._lock:
            slots = [(f, *item) for f, own in self._slots.items() for item in own.items()]
        return ((function, key, slot.value) for function, key, slot in slots if slot.stamp == ())

    def _slot(self, function: Function, key: Hashable, recent: int | None = None) -> _Slot:
        with self._lock:
            slots = self._slots.setdefault(function, OrderedDict())
            slot = slots[key] = slots.pop(key) if key in slots else _Slot()
            while recent and len(slots) > recent:
                slots.popitem(last=False)
            return slot


def memo(
    held_by: Callable[..., Memo] = lambda owner, *_: owner.memo,
    *,
    until: Callable[..., object] | None = None,
    key: Callable[..., Hashable] | None = None,
    recent: int | None = None,
    on_disk: bool | Function = False,
) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Keeps a function's results. Threads that want the same one wait for one of them to make it.

    There is a result for each value of the plain arguments. It is made again for another owner
    among the arguments, such as a newer catalog. `held_by`, `until` and `key` get the arguments.

    held_by: the memo that a result lives in: the first argument's, or a catalog's `TAGS`,
        `CATALOG` or `ROWS`. A result that refers to its holder would outlive it, as a cycle.
    until: gives a stamp, as `changes_to` does. The result is made again when that differs.
    key: alone tells results apart, where the arguments cannot.
    recent: how many results are kept, if not all.
    on_disk: arrays that the catalog's cache file keeps. A function that takes more than a
        catalog gives `ask(store, catalog)` here, which asks for those worth keeping.
    """

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        @wraps(function)
        def memoised(*args: P.args, **kwargs: P.kwargs) -> T:
            holder = held_by(*args)
            owners: list[Any] = [] if key or on_disk else list(filter(_is_owner, args))
            stamp = tuple(o.memo.identity for o in owners if not o.memo.includes(holder))
            if until:
                stamp += (until(*args),)
            plain = *(arg for arg in args if not _is_owner(arg)), *kwargs.items()
            slot = holder._slot(memoised, key(*args) if key else plain, recent)
            with slot.lock:
                if slot.stamp != stamp:
                    slot.stamp, slot.value = _UNMADE, None  # so that two are never held at once
                    slot.value = function(*args, **kwargs)
                    slot.stamp = stamp
                return slot.value

        if on_disk:
            ask = on_disk if callable(on_disk) else None
            ON_DISK[f"{function.__module__}.{function.__qualname__}"] = memoised, ask
        return memoised

    return decorate


def _is_owner(argument: object) -> bool:
    return isinstance(getattr(argument, "memo", None), Memo)
