"""When memory is collected and given back. Of the systems' allocators, only glibc's is told."""

import ctypes
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_WORKING_BYTES = 24 << 20


def use_one_heap() -> None:
    """Call it before threads start. Each would get a heap of its own, whose free end can never
    be trimmed."""
    _call_glibc("mallopt", _M_ARENA_MAX, 1)


def reuse_freed_memory() -> None:
    """For a process that works through block after block. Fresh pages for each take time."""
    _call_glibc("mallopt", _M_MMAP_THRESHOLD, _WORKING_BYTES)
    _call_glibc("mallopt", _M_TRIM_THRESHOLD, 2 * _WORKING_BYTES)


@contextmanager
def uncollected() -> Iterator[None]:
    """For work that makes many objects and no cycles, which the collector would only walk."""
    reuse_freed_memory()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def trim_heap() -> None:
    _call_glibc("malloc_trim", 0)


def _call_glibc(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
