"""The window's one way to put off an import, so that it starts without its views' code."""

from functools import cache
from importlib import import_module
from typing import Any

from PySide6 import QtCore, QtGui, QtWidgets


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


@cache
def create_qt_classes() -> None:
    """Call this on the UI thread before a worker imports superqt or pyqtgraph. PySide makes each
    class when it is first named, and crashes if two threads do that at once."""
    for module in (QtCore, QtGui, QtWidgets):
        for name in dir(module):
            getattr(module, name)
