"""Times the real window on one library, in a process of its own so that start-up counts.

usage: python -m tests.benchmarks.window LIBRARY TIME_OF_LAUNCH MUSIC_TO_SCAN...
"""

import json
import os
import sys
import time
from importlib.util import find_spec
from pathlib import Path

from PySide6.QtCore import QEvent, QEventLoop, QObject, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication

from qbd_desktop.ui.app import make_application, open_window
from qbd_desktop.ui.workspace import Question
from tests.benchmarks.pauses import Pauses, outside

# Child processes import the main module again. Let that be the program's, as it is for users,
# and not a benchmark that loads Qt.
sys.modules["__main__"].__spec__ = find_spec("qbd_desktop.__main__")

QUERIES = [
    "slow smoky jazz, no vocals",
    "very upbeat funk before 1980",
    "melancholic strings without drums bpm:<100",
    "a shimmering tune for driving through the desert at night",
    "sunday dona",
]


class Clock(QObject):
    """Waits for painted answers, and notes the longest time that the UI thread was held."""

    def __init__(self, window):
        super().__init__()
        self.window, self.painted, self.stalls = window, None, []
        window.workspace.settings.remove("window/place")  # where the last benchmark ended
        self.pauses = Pauses()
        self._last_tick = time.perf_counter()
        self._ticks = QTimer(self, interval=2, timerType=Qt.TimerType.PreciseTimer)
        self._ticks.timeout.connect(self._tick)
        self._ticks.start()
        window.table.viewport().installEventFilter(self)

    def _tick(self):
        now = time.perf_counter()
        if now - self._last_tick > 0.01:
            self.stalls.append((self._last_tick, now))
        self._last_tick = now

    def stall_figures(self):
        pauses = self.pauses.finish()
        longest = {
            "longest stall, ms": [end - start for start, end in self.stalls],
            "longest pause of the machine itself, ms": [end - start for start, end in pauses],
            "longest stall less those pauses, ms": [outside(pauses, *one) for one in self.stalls],
        }
        return {name: 1000 * max(spans, default=0) for name, spans in longest.items()}

    def unwatched(self, work):
        """For the benchmark's own slow steps."""
        result = work()
        self._last_tick = time.perf_counter()
        return result

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint:
            self.painted = self.window.table.tracks.answer
        return False

    def until(self, condition, most=600):
        deadline = time.perf_counter() + most
        while not condition():
            assert time.perf_counter() < deadline, "the window never got there"
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)

    def rest(self, seconds):
        end = time.perf_counter() + seconds
        self.until(lambda: time.perf_counter() > end)

    def is_painted(self):
        return self.window.is_loaded and self.painted is self.window.search.latest

    def time(self, action):
        began = time.perf_counter()
        action()
        self.until(self.is_painted)
        took = time.perf_counter() - began
        self.rest(0.08)  # about as fast as anyone types
        return took


def p95_ms(seconds):
    return 1000 * sorted(seconds)[round(0.95 * (len(seconds) - 1))]


def typing(clock, queries):
    box, took = clock.window.search_box, []
    for query in queries:
        box.clear()
        for letter in query:
            key = QKeyEvent(QEvent.Type.KeyPress, 0, Qt.KeyboardModifier.NoModifier, letter)
            took.append(clock.time(lambda key=key: QApplication.sendEvent(box, key)))
    return took


def interactions(clock):
    space, table = clock.window.workspace, clock.window.table
    keys = typing(clock, QUERIES)
    seeds = space.catalog.recording_ids[space.catalog.heard][:200:10].tolist()
    like = [clock.time(lambda seed=seed: space.ask(Question(like=(seed,)))) for seed in seeds]
    clock.time(lambda: space.ask(Question()))
    sorts = [clock.time(lambda turn=turn: table.sort_by(1 + turn % 7)) for turn in range(21)]
    return {"keystroke": p95_ms(keys), "more like this": p95_ms(like), "sort": p95_ms(sorts)}


def megabytes():
    """This process and its children, with shared pages counted once where the system can tell."""
    import psutil

    total, ourselves = 0, psutil.Process()
    for process in (ourselves, *ourselves.children(recursive=True)):
        try:
            if "pauses.py" in " ".join(process.cmdline()):
                continue
            memory = process.memory_full_info()
        except psutil.Error:
            continue
        total += getattr(memory, "pss", memory.rss)
    return total / 1e6


def catalog_file_megabytes():
    """Pages that the system can drop at any time. Only Linux tells."""
    import psutil

    maps = psutil.Process().memory_maps() if sys.platform == "linux" else []
    return sum(each.pss for each in maps if "catalog-" in each.path) / 1e6


def measure(library, music, launched):
    from qbd_desktop.library.store.folders import remove_folder

    make_application()
    window = open_window(library, None, [])
    clock, scanner, space = Clock(window), window.scanner, window.workspace
    clock.until(clock.is_painted)
    figures = {"start to a usable window, s": time.time() - launched}
    clock.stalls.clear()
    clock.rest(4)
    clock.until(lambda: not scanner.is_busy)
    figures |= {f"{name}, p95 ms": value for name, value in interactions(clock).items()}
    figures["teaching to the new ranking, s"] = teaching(clock)
    clock.rest(10)
    figures["memory when idle, MB"] = clock.unwatched(megabytes)
    figures["of it, the catalog's file, MB"] = clock.unwatched(catalog_file_megabytes)

    scanner.add(music)
    clock.until(lambda: (now := scanner.progress) and "listen" in now.label.lower() and now.done)
    figures |= {f"{name} in a scan, p95 ms": value for name, value in interactions(clock).items()}
    assert scanner.is_busy, "the scan ended too soon: give it more music"
    figures |= clock.stall_figures()
    figures["memory in a scan, MB"] = megabytes()
    began = time.perf_counter()
    window.close()
    figures["quitting in a scan, s"] = time.perf_counter() - began
    space.tasks.close()
    for folder in music:
        remove_folder(space.library.store, folder)
    with space.library.store.writing() as db:  # so that the next run has to listen again
        db.execute(
            "DELETE FROM figures WHERE recording_id NOT IN (SELECT recording_id FROM tracks)"
        )
    return figures


def teaching(clock):
    from qbd_desktop.features.teach.examples import add_examples, remove_examples

    space, took = clock.window.workspace, []
    clock.time(lambda: space.search_for("wistful"))
    for recording in space.catalog.recording_ids[space.catalog.heard][:50:10].tolist():
        before, began = clock.painted, time.perf_counter()
        space.tasks.run(
            lambda _, recording=recording: add_examples(space.library, "wistful", yes=[recording]),
            lambda _: space.words_changed.emit(),
            pool="writes",
        )
        clock.until(lambda before=before: clock.painted is not before and clock.is_painted())
        took.append(time.perf_counter() - began)
    space.tasks.run(lambda _: remove_examples(space.library, "wistful", None), pool="writes")
    return max(took)


if __name__ == "__main__":
    # A plain exit would wait for the window's threads.
    sys.excepthook = lambda *error: (sys.__excepthook__(*error), os._exit(1))
    measured = measure(Path(sys.argv[1]), list(map(Path, sys.argv[3:])), float(sys.argv[2]))
    print(json.dumps(measured), flush=True)
    os._exit(0)
