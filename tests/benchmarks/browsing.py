"""Times the map, the sliders and the Explore panel in the real window.

usage: python -m tests.benchmarks.browsing LIBRARY

tests.benchmarks.synthetic makes a large library. Its map is laid out afresh.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QSettings, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from qbd_desktop.library.library import Library
from qbd_desktop.models.registry import Models
from qbd_desktop.ui.app import make_application
from qbd_desktop.ui.window import Window
from tests.benchmarks.window import Clock, p95_ms

LEFT, NO_KEYS = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def seconds(clock, action, is_done=lambda: True):
    """From an action until its result has been painted."""
    began = time.perf_counter()
    action()
    clock.until(is_done)
    for _ in range(2):  # the scene passes on its changes, and then the view paints them
        QApplication.processEvents()
    took = time.perf_counter() - began
    clock.rest(0.06)
    return took


def frames(clock, canvas):
    def zoom(step):
        middle = QPointF(canvas.rect().center())
        buttons = Qt.MouseButton.NoButton, NO_KEYS, Qt.ScrollPhase.NoScrollPhase, False
        turn = QWheelEvent(middle, middle, QPoint(), QPoint(0, step), *buttons)
        QApplication.sendEvent(canvas.viewport(), turn)

    return [seconds(clock, lambda step=step: zoom(step)) for step in ([10] * 10 + [-10] * 10) * 3]


def hover(clock, canvas, dot):
    place = canvas.box.mapViewToScene(QPointF(*canvas.atlas.places[dot].tolist()))
    took = seconds(clock, lambda: QTest.mouseMove(canvas.viewport(), canvas.mapFromScene(place)))
    assert canvas.hovered is not None
    return took


def lasso(clock, canvas, share):
    angles, middle = np.linspace(0, 2 * np.pi, 20), canvas.rect().center()
    outline = zip(np.cos(angles) * middle.x(), np.sin(angles) * middle.y(), strict=True)
    points = [middle + QPoint(int(x * share), int(y * share)) for x, y in outline]
    view = canvas.viewport()
    QTest.mousePress(view, LEFT, NO_KEYS, points[0])
    for point in points:
        QTest.mouseMove(view, point)
        clock.rest(0.015)
    took = seconds(clock, lambda: QTest.mouseRelease(view, LEFT, NO_KEYS, points[-1]))
    assert share < 0.7 or canvas.selected.any()
    return took


def on_the_map(clock):
    shell, space, figures = clock.window.shell, clock.window.workspace, {}
    began = time.perf_counter()
    page = shell.show_tab("Map")
    clock.until(lambda: page.view and page.view.canvas.atlas)
    canvas = page.view.canvas
    figures["first sketch of the map, s"] = time.perf_counter() - began
    clock.until(lambda: canvas.atlas.is_final)
    figures["finished map, s"] = time.perf_counter() - began
    clock.rest(0.5)
    figures["map, frames a second"] = 1 / np.median(took := frames(clock, canvas))
    figures["map frame, p95 ms"] = p95_ms(took)
    dots = np.random.default_rng(0).integers(len(canvas.atlas.rows), size=60)
    figures["hover, p95 ms"] = p95_ms([hover(clock, canvas, dot) for dot in dots])
    figures["lasso, p95 ms"] = p95_ms([lasso(clock, canvas, x) for x in np.linspace(0.3, 0.95, 12)])
    searches = (lambda x=x: space.search_for(x) for x in ["calm", "loud", "dark", "piano"] * 5)
    lit = [seconds(clock, search, lambda: clock.window.is_loaded) for search in searches]
    figures["search lit on the map, p95 ms"] = p95_ms(lit)
    return figures


def in_the_panels(clock):
    window, figures = clock.window, {}
    window.shell.show_tab("Tracks")
    sliders = window.shell.show_tab("Axes")
    clock.until(lambda: sliders.rows)
    slider = next(iter(sliders.rows.values())).slider
    for name, text in (("slider", ""), ("slider on a search", "warm and slow")):
        clock.time(lambda text=text: window.workspace.search_for(text))
        took = [clock.time(lambda low=low: slider.setValue((low, 100))) for low in range(1, 41)]
        figures[f"{name}, p95 ms"] = p95_ms(took)
    explorer = window.shell.show_tab("Similar")
    for number, level in enumerate(("track", "album", "artist")):
        explorer.levels.button(number).click()
        clock.rest(1.5)
        took = []
        for track_id in window.workspace.catalog.ids[50:2000:100]:
            before = explorer.title.text()
            took.append(
                seconds(
                    clock,
                    lambda ids=track_id[None]: window.context.select(ids),
                    lambda before=before: explorer.title.text() != before,
                )
            )
        figures[f"review and similar, {level}, p95 ms"] = p95_ms(took)
    return figures


def whole_library(clock):
    from qbd_desktop.features.explore.identification import identify_artists
    from qbd_desktop.features.explore.odd import odd_ones
    from qbd_desktop.runtime.children import in_child

    space, figures = clock.window.workspace, {}
    for name, work in {
        "odd ones out": lambda _: odd_ones(space.library, space.catalog),
        "artist identification": lambda _: in_child(identify_artists, space.library),
    }.items():
        done, began = [], time.perf_counter()
        space.tasks.run(work, done.append)
        clock.until(lambda done=done: done)
        figures[f"{name}, s"] = time.perf_counter() - began
    return figures


def run(folder: Path) -> dict[str, float]:
    if not QApplication.instance():
        make_application()
    library = Library(folder, Models())
    with library.store.writing() as db:
        db.execute("DELETE FROM map_layout")
    with tempfile.TemporaryDirectory() as scratch:
        window = Window(library, QSettings(f"{scratch}/window.ini", QSettings.Format.IniFormat))
        window.resize(1280, 720)
        window.show()
        clock = Clock(window)
        clock.until(clock.is_painted)
        clock.rest(3)
        clock.until(lambda: not window.scanner.is_busy)
        clock.stalls.clear()
        figures = on_the_map(clock) | in_the_panels(clock) | whole_library(clock)
        figures |= clock.stall_figures()
        window.close()
        window.workspace.tasks.close()
    return {name: float(value) for name, value in figures.items()}


if __name__ == "__main__":
    print(json.dumps(run(Path(sys.argv[1]))))
