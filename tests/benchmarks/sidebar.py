"""Times the sidebar and the grid of covers in the real window. It gives each album a cover.

usage: python -m tests.benchmarks.sidebar LIBRARY
"""

import io
import json
import os
import sys
import time
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QApplication

from qbd_desktop.features.browse.cover_words import cover_words_of, first_rows
from qbd_desktop.features.search.ranking import search
from qbd_desktop.library.library import Library
from qbd_desktop.models.registry import Models
from qbd_desktop.ui.app import make_application, open_window
from qbd_desktop.ui.places import ALL_TRACKS
from tests.benchmarks.window import Clock, p95_ms
from tests.covers import STYLES, draw_cover

FRAME = 1 / 60


def give_covers(folder):
    """JPEGs of 600 pixels. Bytes after the end make each another picture to the library."""
    catalog, drawn = Library(folder, Models()).catalog(), []
    for seed in range(100):
        draw_cover(STYLES[seed % len(STYLES)], seed, 600).save(data := io.BytesIO(), "JPEG")
        drawn.append(data.getvalue())
    for number, row in enumerate(first_rows(catalog)):
        if not (path := Path(catalog.tracks[row].folder, "cover.jpg")).exists():
            path.write_bytes(drawn[number % len(drawn)] + str(number).encode())


def timed(clock, action, is_done):
    """Seconds by the clock and of this process's processor time, until all is painted."""
    began = np.array([time.perf_counter(), time.process_time()])
    action()
    clock.until(is_done)
    QApplication.processEvents()
    took = np.array([time.perf_counter(), time.process_time()]) - began
    clock.rest(0.1)
    return took


def both(name, times):
    wall, processor = np.transpose(times)
    return {f"{name}, p95 ms": p95_ms(wall), f"{name}, processor p95 ms": p95_ms(processor)}


def choosing(clock):
    window, figures = clock.window, {}
    section, shell = window.library_section, window.shell
    for name in ("artist", "genre", "folder"):
        opening = timed(clock, lambda name=name: section.open(name), lambda: True)
        figures[f"opening the list of {name}s, ms"] = 1000 * opening[0]
        headings = shell.sidebar.currentWidget()
        rows = np.linspace(0, len(headings.shown) - 1, 20).astype(int).tolist()
        choices = (lambda row=row, headings=headings: headings.choose(row) for row in rows)
        figures |= both(name, [timed(clock, choice, clock.is_painted) for choice in choices])
    albums, grid = shell.sidebar.place_of("album"), shell.show_tab("Covers")
    times = {"all tracks": [], "all albums": [], "one album": []}
    for turn in range(20):
        times["all tracks"].append(timed(clock, lambda: shell.choose(ALL_TRACKS), clock.is_painted))
        times["one album"].append(timed(clock, lambda turn=turn: grid.open(turn), clock.is_painted))
        times["all albums"].append(
            timed(clock, lambda: shell.choose(albums), lambda: window.is_loaded and grid.is_current)
        )
    for name, taken in times.items():
        figures |= both(name, taken)
    return figures


def scrolling(clock):
    """A step for each frame, through covers that have never been loaded."""
    grid, figures = clock.window.shell.show_tab("Covers"), {}
    bar = grid.verticalScrollBar()
    for name, step in (("scrolling", 30), ("dragging the scroll bar", bar.maximum() // 400)):
        late, work, began = [], [], time.perf_counter()
        for _ in range(300):
            start, used = time.perf_counter(), time.thread_time()
            bar.setValue(bar.value() + step)
            QApplication.processEvents()
            clock.until(lambda start=start: time.perf_counter() - start > FRAME - 0.002)
            late.append(time.perf_counter() - start)
            work.append(time.thread_time() - used)
        figures[f"{name}, frames a second"] = len(late) / (time.perf_counter() - began)
        figures[f"{name}, frame p95 ms"] = p95_ms(late)
        figures[f"{name}, UI thread's work p95 ms"] = p95_ms(work)
    began = time.perf_counter()
    clock.until(lambda: not grid.thumbnails.is_loading)
    figures["covers all loaded after stopping, s"] = time.perf_counter() - began
    figures["thumbnails kept, MB"] = grid.thumbnails.bytes / 1e6
    return figures


def cover_figures(library):
    catalog, cover_words, figures = library.catalog(), cover_words_of(library), {}
    with library.store.writing() as db:
        db.execute("DELETE FROM covers")
    for name in ("first look at every cover, s", "later look, s"):
        began = time.perf_counter()
        cover_words.look(catalog)
        figures[name] = time.perf_counter() - began
    cover_words.teach(catalog, "striped", first_rows(catalog)[:16:4], np.zeros(0, np.intp))
    for word in ("blue", "striped"):
        began = time.perf_counter()
        search(library, catalog, f"cover:{word}")
        figures[f"cover:{word}, ms"] = 1000 * (time.perf_counter() - began)
    cover_words.forget("striped")
    styles, shares = np.arange(len(firsts := first_rows(catalog))) % len(STYLES), []
    for style in range(len(STYLES)):
        cover_words.teach(catalog, "it", firsts[styles == style][:4], firsts[:0])
        found = cover_words.having(catalog, "it")[firsts]
        shares.append([(styles[found] == style).mean(), found[styles == style].mean()])
        cover_words.forget("it")
    names = "a style taught on four covers: precision", "a style taught on four covers: recall"
    figures |= dict(zip(names, np.mean(shares, axis=0).tolist(), strict=True))
    return figures


def measure(folder):
    give_covers(folder)
    make_application()
    clock = Clock(window := open_window(folder, None, []))
    clock.until(lambda: window.is_loaded and not window.scanner.is_busy)
    clock.until(lambda: window.library_section.facets)
    clock.rest(3)
    figures = choosing(clock) | scrolling(clock)
    window.shell.choose(ALL_TRACKS)
    window.close()
    return figures | cover_figures(window.workspace.library)


if __name__ == "__main__":
    # A plain exit would wait for the window's threads.
    sys.excepthook = lambda *error: (sys.__excepthook__(*error), os._exit(1))
    print(json.dumps(measure(Path(sys.argv[1]))), flush=True)
    os._exit(0)
