"""The Structure tab's speed and memory in the real window, and how well forms are found.

Run: python -m tests.benchmarks.structure [speed] [memory] [forms]
(under xvfb-run where there is no screen)
"""

import json
import multiprocessing
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

SHAPES = ("ABACABA", "ABABCB", "AABA", "ABCABC", "ABACA", "ABCBDB", "AABBA", "ABAB")


def open_window(folder):
    from qbd_desktop.features.scan.scan import scan
    from qbd_desktop.library.library import Library
    from qbd_desktop.models.registry import Models
    from qbd_desktop.ui import app

    scan(Library(folder / "library", Models()), [folder / "music"])
    app.make_application()
    window = app.open_window(folder / "library", None, [])
    window.workspace.settings.remove("window/place")  # where the last run ended
    window.resize(1280, 720)
    wait_until(lambda: window.is_loaded)
    return window


def wait_until(condition, every=2):
    from PySide6.QtCore import QEventLoop, QTimer

    loop, timer, deadline = QEventLoop(), QTimer(interval=every), time.monotonic() + 900
    timer.timeout.connect(lambda: (condition() or time.monotonic() > deadline) and loop.quit())
    timer.start()
    loop.exec()
    timer.stop()
    assert condition(), "timed out"


def settle(seconds):
    until = time.monotonic() + seconds
    wait_until(lambda: time.monotonic() > until)


def is_complete(view):
    return view.session.structure and view.matrix.matrix and view.session.words


def close(window):
    window.close()
    for child in multiprocessing.active_children():
        child.kill()


def frames_a_second(view):
    """Each frame zooms or pans the timeline, and is painted before the next begins."""
    from PySide6.QtWidgets import QApplication

    timeline, began = view.timeline, time.perf_counter()
    for frame in range(180):
        start, end = timeline.span
        if frame // 30 % 3 == 1:
            timeline.show_span((start + (end - start) / 30, end + (end - start) / 30))
        else:
            timeline.zoom(0.87 if frame // 30 % 3 == 0 else 1 / 0.87)
        QApplication.processEvents()
    return 180 / (time.perf_counter() - began)


def speed(folder):
    """Of the first use of the tab after start-up, and of the next track after that."""
    window, found = open_window(folder), {}
    for name, track in zip(("first", "next"), window.workspace.catalog.tracks, strict=True):
        window.shell.show_tab("Tracks")
        window.context.select([track.id])
        settle(1.5)
        began = time.perf_counter()
        view = window.shell.show_tab("Structure")
        wait_until(lambda view=view: view.session.wholes)
        view.repaint()
        found[f"{name}_picture_s"] = time.perf_counter() - began
        wait_until(lambda view=view: view.matrix.matrix)
        found[f"{name}_sections_and_matrix_s"] = time.perf_counter() - began
        wait_until(lambda view=view: is_complete(view))
        view.repaint()
        found[f"{name}_everything_s"] = time.perf_counter() - began
    found["frames_a_second"] = frames_a_second(view)
    close(window)
    return found


def memory(folder):
    """The peak proportional set size of the window and its children, less that before."""
    import psutil

    from qbd_desktop.features.structure.source import Source

    def megabytes():
        family = [psutil.Process(), *psutil.Process().children(recursive=True)]
        sizes = (each.memory_full_info() for each in family)
        return sum(getattr(size, "pss", size.uss) for size in sizes) / 1e6

    window = open_window(folder)
    settle(2)
    sizes, began = [megabytes()], time.perf_counter()
    view = window.shell.show_tab("Structure")
    view.open(Source.of_file(folder / "long.mp3"))
    wait_until(lambda: view.session.wholes)
    found = {"three_hours_picture_s": time.perf_counter() - began}
    wait_until(lambda: sizes.append(megabytes()) or is_complete(view), every=500)
    found["three_hours_everything_s"] = time.perf_counter() - began
    view.timeline.show_span((9000, 9100))
    close_up = view.timeline
    wait_until(
        lambda: sizes.append(megabytes()) or (close_up.close_up and close_up.close_up.start > 8000),
        every=500,
    )
    found["three_hours_more_mb"] = max(sizes) - sizes[0]
    view.timeline.show_all()
    found["three_hours_frames_a_second"] = frames_a_second(view)
    close(window)
    return found


def forms(_folder, pieces=48):
    """Pieces of known form from random passages of Wesnoth's music, with no repeat exact."""
    import mir_eval
    import numpy as np

    from qbd_desktop.audio.decoding import probe
    from qbd_desktop.structure.sections import analyse
    from tests.music import WESNOTH
    from tests.pieces import build_piece, features_of, has_right_letters

    lengths = {path: probe(path).duration for path in sorted(WESNOTH.glob("*.ogg"))}
    paths = [path for path, seconds in lengths.items() if seconds > 120]
    random, scores, letters = np.random.default_rng(2027), [], []
    for number in range(pieces):
        shape = SHAPES[number % len(SHAPES)]
        passages = {
            name: (path, random.uniform(10, lengths[path] - 50), random.uniform(12, 30))
            for name, path in zip("ABCD", random.choice(paths, 4, replace=False), strict=True)
        }
        samples, boundaries = build_piece(shape, passages, vary=random)
        sections = analyse(features_of(samples)).form.sections
        marked = mir_eval.util.boundaries_to_intervals(boundaries)
        spans = np.array([(each.start, each.end) for each in sections])
        scores.append(mir_eval.segment.detection(marked, spans, window=3, trim=True)[2])
        letters.append(has_right_letters(sections, shape, boundaries))
    return {"built_boundary_f": np.mean(scores), "built_all_letters_right": np.mean(letters)}


def run(parts=("speed", "memory", "forms")):
    from tests.music import WESNOTH, ffmpeg

    found = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "music").mkdir()
        for title in ("battle", "knolls"):
            song = folder / "music" / f"{title}.mp3"
            ffmpeg("-i", WESNOTH / f"{title}.ogg", "-t", 240, "-b:a", "192k", song)
        if "memory" in parts:
            ffmpeg("-stream_loop", 44, "-i", song, "-c", "copy", folder / "long.mp3")
        for part in parts:
            # A new process each time, so that nothing is imported or cached beforehand.
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                measure = {"speed": speed, "memory": memory, "forms": forms}[part]
                found |= pool.submit(measure, folder).result()
    return {key: round(float(value), 3) for key, value in found.items()}


if __name__ == "__main__":
    print(json.dumps(run(sys.argv[1:]) if sys.argv[1:] else run()))
