"""Times an album that is added to a watched folder and then retagged, in the real window, until
a search for its new genre is painted. It works on a copy of the library.

usage: python -m tests.benchmarks.one_album LIBRARY MUSIC_TO_SCAN
"""

import json
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

import mutagen

from qbd_desktop.features.scan import scan
from qbd_desktop.features.teach.vocabulary import vocabulary
from qbd_desktop.ui.app import make_application, open_window
from qbd_desktop.ui.workspace import Question
from tests.benchmarks.window import Clock

TRACKS = 10
STEPS = {
    "list_files": "listing",
    "listen_to_waiting": "listening",
    "update_learnt_words": "learning",
}


def timing(name, took):
    step = getattr(scan, name)

    def timed(*arguments):
        began = time.perf_counter()
        result = step(*arguments)
        took[STEPS[name]] = took.get(STEPS[name], 0) + time.perf_counter() - began
        return result

    return timed


def tag(paths, genre):
    """With two common words as well, which have thousands of examples to learn from again."""
    for path in paths:
        song = mutagen.File(path, easy=True)
        if song.tags is None:
            song.add_tags()
        song.update(artist="Newcomer", album="Debut", genre=[genre, "Jazz"], mood="Calm")
        song.save()


def measure(clock, change, genre, took):
    window, space = clock.window, clock.window.workspace
    clock.time(lambda: space.ask(Question(genre)))
    clock.until(lambda: not window.scanner.is_busy)
    clock.rest(2)
    took.clear()
    before = os.times()
    clock.unwatched(change)
    began = time.perf_counter()
    clock.until(lambda: "learning" in took and not window.scanner.is_busy)
    clock.until(lambda: window.search.is_current and clock.is_painted())
    clock.until(lambda: space.catalog.revision == space.library.catalog().revision)
    clock.until(lambda: window.search.is_current and clock.is_painted())
    whole = time.perf_counter() - began
    assert len(vocabulary(space.library, space.catalog).carriers(genre)) == TRACKS
    return {
        "beyond its listening, s": whole - took["listening"],
        **{f"{step}, s": seconds for step, seconds in took.items()},
        "processor of the window, s": sum(os.times()[:2]) - sum(before[:2]),
        "processor of its children, s": sum(os.times()[2:4]) - sum(before[2:4]),
    }


def run(source, music, scratch):
    library = shutil.copytree(source, scratch / "library")
    (watched := scratch / "watched").mkdir()
    (album := scratch / "Debut").mkdir()
    songs = sorted(music.glob("*.ogg"))[-TRACKS:]
    tag([shutil.copyfile(song, album / song.name) for song in songs], "Zydecore")
    took = {}
    for name in STEPS:
        setattr(scan, name, timing(name, took))
    clock = Clock(open_window(library, None, [watched]))
    clock.until(lambda: clock.window.is_loaded and not clock.window.scanner.is_busy)
    clock.rest(10)  # the watch is set, and asks for a whole scan
    clock.until(lambda: not clock.window.scanner.is_busy)
    clock.stalls.clear()
    changes = {
        "added": (lambda: shutil.copytree(album, watched / "Debut"), "zydecore"),
        "retagged": (lambda: tag((watched / "Debut").iterdir(), "Blipwave"), "blipwave"),
    }
    figures = {
        f"{what}: {name}": round(value, 3)
        for what, change in changes.items()
        for name, value in measure(clock, *change, took).items()
    }
    figures |= clock.stall_figures()
    clock.window.close()
    return figures


if __name__ == "__main__":
    application = make_application()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        print(json.dumps(run(Path(sys.argv[1]), Path(sys.argv[2]), Path(scratch))), flush=True)
    os._exit(0)
