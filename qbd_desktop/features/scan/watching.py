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

_QUIET_SECONDS = 1.5
_LONGEST_WAIT_SECONDS = 60
# Shares do not report what other machines do to them.
_RECHECK_SECONDS = 900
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

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        for path in filter(None, (event.src_path, event.dest_path)):
            name = os.path.basename(os.fsdecode(path)) or "root"
            if not is_hidden(name) and (event.is_directory or suffix_of(name) in _WATCHED_SUFFIXES):
                self.rung.set()


def changes(roots: list[str]) -> Iterator[None]:
    """Yields once the watch is set, and then whenever a scan is due. Never ends."""
    alarm = _Alarm()
    while True:
        drives = _drives(roots)
        observer = Observer()
        observer.start()
        for root in roots:
            # A root that is away, or past the system's limit on watches, is left to the recheck.
            with contextlib.suppress(OSError):
                observer.schedule(alarm, root, recursive=True, event_filter=_EVENTS)
        yield
        due = time.monotonic() + _RECHECK_SECONDS
        while _drives(roots) == drives:
            if alarm.rung.wait(2) or time.monotonic() > due:
                _wait_for_quiet(alarm)
                yield
                due = time.monotonic() + _RECHECK_SECONDS
        observer.stop()


def _wait_for_quiet(alarm: _Alarm) -> None:
    """A file that is still being copied would be listened to half-written."""
    deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
    alarm.rung.clear()
    while alarm.rung.wait(_QUIET_SECONDS) and time.monotonic() < deadline:
        alarm.rung.clear()
        time.sleep(0.1)


def _drives(roots: list[str]) -> dict[str, tuple[int, int]]:
    """What is mounted at each root: plugging a drive in or out changes it."""
    found = {}
    for root in roots:
        with contextlib.suppress(OSError):
            status = os.stat(root)
            found[root] = status.st_dev, status.st_ino
    return found
