"""The window's part of `qbd self-test`: the real window, off screen, on a scanned library."""

import logging
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from logging.handlers import BufferingHandler
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QLibrary, QLoggingCategory, QSettings

from qbd_desktop.features.self_test.checks import CALM_QUERY, expect
from qbd_desktop.features.self_test.sounds import CALM_TITLE
from qbd_desktop.library.library import Library
from qbd_desktop.ui.app import make_application
from qbd_desktop.ui.window import Window

_PATIENCE = 120
_SECONDS_A_TAB = 0.2
_SCREEN_PLUGINS = {"win32": "qwindows", "darwin": "libqcocoa", "linux": "libqxcb"}


def check_window(library: Library) -> str:
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    # Qt's remarks on what it cannot do off screen would read as faults.
    QLoggingCategory.setFilterRules("default.warning=false")
    application = make_application()
    expect(not application.windowIcon().pixmap(32).isNull(), "The icon cannot be drawn.")
    settings = QSettings(str(library.folder / "window.ini"), QSettings.Format.IniFormat)
    with _no_errors():
        window = Window(library, settings)
        try:
            window.show()
            _search(window)
            tabs = _visit_tabs(window)
        finally:
            window.close()
            window.workspace.tasks.close()
    _load_screen_plugin()
    return f"searches, and draws {tabs} tabs"


def _search(window: Window) -> None:
    space = window.workspace
    expect(_wait_for(lambda: window.is_loaded, _PATIENCE), "The library did not load.")
    space.search_for(CALM_QUERY)
    expect(_wait_for(lambda: window.is_loaded, _PATIENCE), "A search got no answer.")
    titles = [space.catalog.tracks[row].title for row in space.shown_rows()]
    expect(titles[:1] == [CALM_TITLE], f"A search did not list “{CALM_TITLE}” first.")
    window.context.select(space.shown_ids[:1])


def _visit_tabs(window: Window) -> int:
    """A tab imports its code when it is first shown."""
    titles = window.shell.titles()
    for title in titles:
        page = window.shell.show_tab(title)
        _wait_for(lambda: False, _SECONDS_A_TAB)
        expect(not page.grab().isNull(), f"The {title} tab cannot be drawn.")
    return len(titles)


def _load_screen_plugin() -> None:
    """Off screen, Qt never touches the plug-in that a real window needs."""
    name = _SCREEN_PLUGINS[sys.platform]
    folders = (Path(folder, "platforms") for folder in QCoreApplication.libraryPaths())
    files = [file for folder in folders for file in folder.glob(f"{name}.*")]
    expect(files, f"Qt's plug-in {name} is missing.")
    plugin = QLibrary(str(files[0]))
    expect(plugin.load(), plugin.errorString())


def _wait_for(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        QCoreApplication.processEvents()
        time.sleep(0.01)
    return condition()


@contextmanager
def _no_errors() -> Iterator[None]:
    """Errors in slots and in background work are never raised to the caller."""
    errors, log, hook = BufferingHandler(sys.maxsize), logging.getLogger(), sys.excepthook
    errors.setLevel(logging.ERROR)
    log.addHandler(errors)
    sys.excepthook = lambda kind, error, trace: log.error("In a slot", exc_info=error)
    try:
        yield
    finally:
        sys.excepthook = hook
        log.removeHandler(errors)
    for record in errors.buffer:
        cause = record.exc_info[1] if record.exc_info else ""
        expect(False, f"{record.getMessage()}: {cause!r}")
