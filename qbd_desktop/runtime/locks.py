"""Lets the window and the command take turns at a stage of a scan."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from qbd_desktop.errors import QbdError
from qbd_desktop.runtime.pools import check
from qbd_desktop.runtime.progress import Progress, Report

if TYPE_CHECKING:
    from filelock import BaseFileLock


def file_lock(path: Path, timeout: float = -1) -> "BaseFileLock":
    """Acquiring it raises TimeoutError once the seconds have passed."""
    from filelock import FileLock  # it loads asyncio, and most commands lock nothing

    return FileLock(path, timeout)


@contextmanager
def turn_at(stage: str, folder: Path, report: Report, cancel: threading.Event) -> Iterator[None]:
    """The system lets go of the lock when its holder dies, so a crash leaves nothing behind."""
    lock = file_lock(folder / f"{stage}.lock")
    while not lock.is_locked:
        check(cancel)
        try:
            lock.acquire(timeout=0.4)
        except TimeoutError:
            report(Progress("Waiting for other work on this library"))
        except OSError as error:
            raise QbdError(f"Cannot write in {folder}: {error.strerror}.") from error
    try:
        yield
    finally:
        lock.release()


def is_under_way(stage: str, folder: Path) -> bool:
    """It waits a moment, since someone else who only asks holds the lock that long."""
    try:
        with file_lock(folder / f"{stage}.lock", timeout=0.1):
            return False
    except TimeoutError:
        return True
