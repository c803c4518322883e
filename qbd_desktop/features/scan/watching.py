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
# Systems drop reports in a flood, Windows after a few hundred, and watchdog does not say when.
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
]


class _Alarm(events.FileSystemEventHandler):
    def __init__(self) -> None:
        self.rung = threading.Event()
        self._paths: dict[bytes, bool] = {}  # whether each is a folder
        self._lock = threading.Lock()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        for path in filter(None, (event.src_path, event.dest_path)):
            name = os.path.basename(os.fsdecode(path)) or "root"
            # Windows cannot tell whether what is gone was a folder.
            is_folder = event.is_directory or (event.event_type == "deleted" and "." not in name)
            if not is_hidden(name) and (is_folder or suffix_of(name) in _WATCHED_SUFFIXES):
                with self._lock:
                    self._paths[os.fsencode(os.path.normpath(path))] = is_folder
                self.rung.set()

    def take(self) -> Scope:
        with self._lock:
            paths, self._paths = self._paths, {}
        if len(paths) > _MOST_PATHS:
            return EVERYTHING
        folders = (os.path.dirname(path) for path, is_folder in paths.items() if not is_folder)
        return Scope(frozenset(folders), frozenset(filter(paths.get, paths)))


def changes(roots: list[str]) -> Iterator[Scope]:
    """Yields once the watch is set, and then whenever a scan is due. Never ends."""
    alarm = _Alarm()
    while True:
        drives, unwatched = _drives(roots), set()
        observer = Observer()
        observer.start()
        for root in drives:
            try:
                observer.schedule(alarm, root, recursive=True, event_filter=_EVENTS)
            except OSError:  # such as past the system's limit on watches
                unwatched.add(os.fsencode(root))
        yield EVERYTHING
        due = time.monotonic() + _RECHECK_SECONDS
        while _drives(roots) == drives:
            if alarm.rung.wait(2) or time.monotonic() > due:
                _wait_for_quiet(alarm)
                scope = alarm.take() | Scope(trees=frozenset(unwatched))
                if scope.is_everything or time.monotonic() > due:
                    scope, due = EVERYTHING, time.monotonic() + _RECHECK_SECONDS
                yield scope
        observer.stop()


def _wait_for_quiet(alarm: _Alarm) -> None:
    """A file that is still being copied would be listened to half-written. A copy that has
    paused before is given longer."""
    began = last = time.monotonic()
    quiet = _LEAST_QUIET_SECONDS
    alarm.rung.clear()
    while alarm.rung.wait(quiet) and (now := time.monotonic()) < began + _LONGEST_WAIT_SECONDS:
        alarm.rung.clear()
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
