"""Noticing changes in the music folders. Runs in a child process."""

import contextlib
import os
import threading
import time
from collections.abc import Iterator

from watchdog import events
from watchdog.observers import Observer

from qbd_desktop.disk import AUDIO_SUFFIXES
from qbd_desktop.features.scan.walk import is_hidden, suffix_of
from qbd_desktop.library.scope import EVERYTHING, Scope

_LEAST_QUIET_SECONDS, _MOST_QUIET_SECONDS = 0.4, 1.5
_LONGEST_WAIT_SECONDS = 60
# Shares do not report what other machines do to them.
_RECHECK_SECONDS = 900
# Systems drop reports in a flood, and on macOS watchdog does not say when.
_MOST_PATHS = 200
_WATCHED_SUFFIXES = AUDIO_SUFFIXES | {"cue", "lrc", "txt", "nfo", "md"}
_EVENTS: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileDeletedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.DirCreatedEvent,
    events.DirDeletedEvent,
    events.DirMovedEvent,
    events.EventsLostEvent,
]


class _ChangeHandler(events.FileSystemEventHandler):
    def __init__(self) -> None:
        self.changed = threading.Event()
        self._files: set[bytes] = set()
        self._trees: set[bytes] = set()
        self._lock = threading.Lock()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        is_lost = isinstance(event, events.EventsLostEvent)  # its path is the watched folder
        for path in filter(None, (event.src_path, event.dest_path)):
            name = os.path.basename(os.fsdecode(path)) or "root"
            # Windows calls all that is gone a file, and a folder can be named "Vol. 2" or "a.flac".
            is_tree = event.is_directory or event.event_type == events.EVENT_TYPE_DELETED
            is_file = not event.is_directory and suffix_of(name) in _WATCHED_SUFFIXES
            if is_lost or (not is_hidden(name) and (is_tree or is_file)):
                path = os.fsencode(os.path.normpath(path))
                with self._lock:
                    if is_file:
                        self._files.add(path)
                    if is_tree or is_lost:
                        self._trees.add(path)
                self.changed.set()

    def take(self) -> Scope:
        with self._lock:
            files, trees, self._files, self._trees = self._files, self._trees, set(), set()
        if len(files | trees) > _MOST_PATHS:
            return EVERYTHING
        return Scope(frozenset(map(os.path.dirname, files)), frozenset(trees))


def changes(roots: list[str]) -> Iterator[Scope]:
    """Yields once the watch is set, and then whenever a scan is due. Never ends."""
    handler = _ChangeHandler()
    while True:
        drives, unwatched = _drives(roots), set()
        observer = Observer()
        observer.start()
        for root in drives:
            try:
                observer.schedule(handler, root, recursive=True, event_filter=_EVENTS)
            except OSError:  # such as past the system's limit on watches
                unwatched.add(os.fsencode(root))
        yield EVERYTHING
        due = time.monotonic() + _RECHECK_SECONDS
        while _drives(roots) == drives:
            if handler.changed.wait(2) or time.monotonic() > due:
                _wait_for_quiet(handler)
                scope = handler.take() | Scope(trees=frozenset(unwatched))
                if scope.is_everything or time.monotonic() > due:
                    scope, due = EVERYTHING, time.monotonic() + _RECHECK_SECONDS
                yield scope
        observer.stop()


def _wait_for_quiet(handler: _ChangeHandler) -> None:
    """A file that is still being copied would be listened to half-written. A copy that has
    paused before is given longer."""
    began = last = time.monotonic()
    quiet = _LEAST_QUIET_SECONDS
    handler.changed.clear()
    while handler.changed.wait(quiet) and (now := time.monotonic()) < began + _LONGEST_WAIT_SECONDS:
        handler.changed.clear()
        quiet, last = min(max(quiet, 4 * (now - last)), _MOST_QUIET_SECONDS), now
        time.sleep(0.02)


def _drives(roots: list[str]) -> dict[str, tuple[int, int]]:
    """What is mounted at each root: plugging a drive in or out changes it."""
    found = {}
    for root in roots:
        with contextlib.suppress(OSError):
            status = os.stat(root)
            found[root] = status.st_dev, status.st_ino
    return found
