"""The window's one way to put off an import, so that it starts without its views' code."""

from importlib import import_module
from typing import Any


class _LazyModule:
    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        return getattr(import_module(self._name), attribute)


def lazy_import(name: str) -> Any:
    """Stands for a module, which is imported by the thread that first takes a name from it.

    Not importlib's `LazyLoader`: before Python 3.12, it is not safe among threads.
    """
    return _LazyModule(name)
