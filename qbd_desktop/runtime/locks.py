"""Lets the window and the command take turns at a stage of a scan."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from qbd_desktop.errors import QbdError
from qbd_desktop.runtime.pools import check
from qbd_desktop.runtime.progress import Progress, Report


@contextmanager
def turn_at(stage: str, folder: Path, report: Report, cancel: threading.Event) -> Iterator[None]:
    """The system lets go of the lock when its holder dies, so a crash leaves nothing behind."""
    lock = FileLock(folder / f"{stage}.lock")
    while not lock.is_locked:
        check(cancel)
        try:
            lock.acquire(timeout=0.4)
        except Timeout:
            report(Progress("Another QBD is scanning this library"))
        except OSError as error:
            raise QbdError(f"Cannot write in {folder}: {error.strerror}.") from error
    try:
        yield
    finally:
        lock.release()


def is_under_way(stage: str, folder: Path) -> bool:
    """It waits a moment, since someone else who only asks holds the lock that long."""
    try:
        with FileLock(folder / f"{stage}.lock", timeout=0.1):
            return False
    except Timeout:
        return True
