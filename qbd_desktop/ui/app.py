"""Starts the window, and keeps it alive through unexpected errors."""

import faulthandler
import gc
import logging
import os
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QSettings, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication, QMessageBox

from qbd_desktop.bundled import RESOURCES
from qbd_desktop.errors import QbdError
from qbd_desktop.library.library import Library, library_folder
from qbd_desktop.models.registry import Models
from qbd_desktop.runtime.heap import trim_heap, use_one_heap
from qbd_desktop.runtime.log import start_log
from qbd_desktop.runtime.pools import share_the_gil_promptly
from qbd_desktop.ui import theme
from qbd_desktop.ui.tasks import UNEXPECTED
from qbd_desktop.ui.widgets.plain_text import message_box
from qbd_desktop.ui.widgets.style import FlatStyle
from qbd_desktop.ui.window import Window

_SCREEN_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
_MOST_OBJECTS_TO_WALK = 10_000
_COLLECT_MILLISECONDS = 10_000
_log = logging.getLogger(__name__)


def run_window(chosen: Path | None, models: Path | None, folders: list[Path]) -> int:
    if sys.platform == "linux" and not any(map(os.environ.get, _SCREEN_VARIABLES)):
        print(
            "qbd: There is no screen for the window. `qbd --help` lists commands.", file=sys.stderr
        )
        return 1
    application = make_application()
    log = start_log(library_folder(chosen))
    try:
        window = open_window(chosen, models, folders)
    except QbdError as error:
        print(f"qbd: {error}", file=sys.stderr)
        message_box(None, str(error), QMessageBox.Icon.Critical).exec()
        return 1
    with suppress(OSError):
        faulthandler.enable(log.open("a"))
    survive_errors(window)
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: window.close())
    status = application.exec()
    window.close()
    logging.shutdown()
    # Writes are done. A reader that is stuck on a dead share must not keep the program alive.
    os._exit(status)


def make_application() -> QApplication:
    share_the_gil_promptly()
    use_one_heap()
    application = QApplication(sys.argv[:1])
    application.setApplicationName("QBD")
    application.setWindowIcon(QIcon(str(RESOURCES / "icons" / "qbd.svg")))
    application.setStyle(FlatStyle())
    theme.apply_palette()
    application.styleHints().colorSchemeChanged.connect(theme.apply_palette)
    _collect_on_this_thread(application)
    return application


def _collect_on_this_thread(application: QApplication) -> None:
    """Python collects garbage on any thread, but Qt objects must die on this one."""

    def collect() -> None:
        # Start-up and a catalog make many objects at once, and little garbage. Frozen objects
        # are still freed by counting, and no later collection has to walk them.
        if gc.get_count()[0] > _MOST_OBJECTS_TO_WALK:
            gc.freeze()
        gc.collect()
        trim_heap()

    gc.disable()
    timer = QTimer(application, interval=_COLLECT_MILLISECONDS)
    timer.timeout.connect(collect)
    timer.start()


def open_window(chosen: Path | None, models: Path | None, folders: list[Path]) -> Window:
    settings = QSettings(str(library_folder(chosen) / "window.ini"), QSettings.Format.IniFormat)
    if (appearance := str(settings.value("appearance", "System"))) != "System":
        theme.set_appearance(appearance)
    if models is None and (remembered := settings.value("models")):
        models = Path(str(remembered))
    window = Window(Library(chosen, Models(models)), settings, folders)
    window.show()
    return window


def survive_errors(window: Window) -> None:
    def report(
        kind: type[BaseException], error: BaseException | None, _: TracebackType | None
    ) -> None:
        if not isinstance(error, QbdError):
            _log.error("Unexpected error", exc_info=error)
        message = str(error) if isinstance(error, QbdError) else UNEXPECTED
        window.workspace.tasks.post(window.workspace.warned.emit, message)

    sys.excepthook = report
    threading.excepthook = lambda fault: report(fault.exc_type, fault.exc_value, None)
