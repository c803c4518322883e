"""Makes glibc give freed memory back. Other systems' allocators do so unasked."""

import ctypes
import sys

_M_ARENA_MAX = -8


def use_one_heap() -> None:
    """Call it before threads start. Each would get a heap of its own, whose free end can never
    be trimmed."""
    _call_glibc("mallopt", _M_ARENA_MAX, 1)


def trim_heap() -> None:
    _call_glibc("malloc_trim", 0)


def _call_glibc(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
