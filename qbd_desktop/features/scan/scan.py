"""A whole scan, stage after stage."""

import threading
from collections.abc import Iterable
from pathlib import Path

from qbd_desktop.features.scan.listing import list_files
from qbd_desktop.features.scan.workers import Pace, listen_to_waiting
from qbd_desktop.features.teach.updating import update_learnt_words
from qbd_desktop.library.folders import add_folders
from qbd_desktop.library.library import Library
from qbd_desktop.library.progress import Report, unwatched
from qbd_desktop.library.recordings import check_lookalikes


def scan(
    library: Library, folders: Iterable[Path], pace: Pace | None = None, report: Report = unwatched
) -> None:
    cancel = threading.Event()
    add_folders(library.store, folders)
    list_files(library.store, report, cancel)
    listen_and_learn(library, pace or Pace(), report, cancel)


def listen_and_learn(library: Library, pace: Pace, report: Report, cancel: threading.Event) -> None:
    listen_to_waiting(library, pace, report, cancel)
    check_lookalikes(library.store, report, cancel)
    listen_to_waiting(library, pace, report, cancel)  # to those that came apart
    update_learnt_words(library, cancel)
