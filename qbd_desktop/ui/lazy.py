"""The window's one way to put off an import, so that it starts without its views' code."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any

from PySide6 import QtCore, QtGui, QtWidgets

_CLASSES_IN_A_STEP = 40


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


def create_qt_classes(parent: QtCore.QObject, then: Callable[[], object]) -> None:
    """Goes before a worker imports superqt or pyqtgraph. PySide makes each class when it is first
    named, and crashes if two threads do that at once. All in one go would stall the window."""
    unmade = _unmade_classes()
    for _ in range(min(len(unmade), _CLASSES_IN_A_STEP)):
        getattr(*unmade.pop())
    if unmade:
        QtCore.QTimer.singleShot(0, parent, lambda: create_qt_classes(parent, then))
    else:
        then()


@cache
def _unmade_classes() -> list[tuple[ModuleType, str]]:
    return [(module, name) for module in (QtCore, QtGui, QtWidgets) for name in dir(module)]
