"""Times the window's start and its first search, and leaves the catalog kept for the next run.

usage: python -m tests.benchmarks.start LIBRARY TIME_OF_LAUNCH

It never scans, so the library's files need not exist.
"""

import json
import os
import sys
import time
from importlib.util import find_spec

from PySide6.QtCore import QEvent, QEventLoop, QObject

from qbd_desktop.cli.main import parse
from qbd_desktop.library.catalog import cache_file
from qbd_desktop.ui.app import make_application, open_window
from qbd_desktop.ui.scan.scanner import Scanner

sys.modules["__main__"].__spec__ = find_spec("qbd_desktop.__main__")


class Painting(QObject):
    def __init__(self, window):
        super().__init__()
        self.window, self.painted = window, None
        window.table.viewport().installEventFilter(self)

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint:
            self.painted = self.window.table.tracks.answer
        return False

    def is_done(self):
        return self.window.is_loaded and self.painted is self.window.search.latest


def measure(library, launched):
    Scanner.begin = lambda _: None
    options, application = parse(["--library", library]), make_application()
    window = open_window(options.library, None, [])
    painting, figures = Painting(window), {}

    def note(name):
        while not painting.is_done():
            application.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        figures[f"{name}, s"] = time.time() - launched
        figures[f"{name}, processor s"] = time.process_time()

    note("start to a usable window")
    window.workspace.search_for("slow smoky jazz, no vocals")
    note("start to a first search's results")
    cache_file.LEAST_SECONDS_BETWEEN = 0
    window.workspace.tasks.close()
    window.workspace.library.keep_catalog()
    return figures


if __name__ == "__main__":
    sys.excepthook = lambda *error: (sys.__excepthook__(*error), os._exit(1))
    print(json.dumps(measure(sys.argv[1], float(sys.argv[2]))), flush=True)
    os._exit(0)
