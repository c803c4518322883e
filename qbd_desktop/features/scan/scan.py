"""The stages of a scan and their order, for the command and the window alike."""

import threading
from collections.abc import Iterable
from pathlib import Path

from qbd_desktop.features.lyrics.subjects import read_for_meaning
from qbd_desktop.features.scan.listing import list_files
from qbd_desktop.features.scan.queue import Queue
from qbd_desktop.features.scan.workers import Pace, listen_to_waiting, work_on_requests
from qbd_desktop.features.teach.updating import RELEARN, update_learnt_words
from qbd_desktop.features.texts.updating import update_text_vectors
from qbd_desktop.library.library import Library
from qbd_desktop.library.scope import EVERYTHING, Scope
from qbd_desktop.library.store.folders import add_folders
from qbd_desktop.library.store.recordings import check_lookalikes
from qbd_desktop.runtime.children import Child
from qbd_desktop.runtime.progress import Report, unwatched

_FEW_TRACKS = 100  # heard so soon that the start of the learning process would be noticed


def scan(
    library: Library, folders: Iterable[Path], pace: Pace | None = None, report: Report = unwatched
) -> None:
    """It ends before the requests, which can take hours and have commands of their own."""
    add_folders(library.store, folders)
    stage: str | None = "listing"
    while stage and stage != "requests":
        stage = run_stage(stage, library, pace or Pace(), report, threading.Event())


def run_stage(
    stage: str,
    library: Library,
    pace: Pace,
    report: Report,
    cancel: threading.Event,
    scope: Scope = EVERYTHING,
) -> str | None:
    """Returns the stage that follows. An earlier one may start again while a later one runs."""
    if stage == "listing":
        list_files(library.store, report, cancel, scope)
        return "listening"
    if stage == "listening":
        if Queue(library.store).add_outdated():
            # Words were learnt from other figures, and must not wait hours for the new ones.
            update_learnt_words(library, cancel, scope)
        with Child() as learner:
            if 0 < len(Queue(library.store)) <= _FEW_TRACKS:
                learner.preload(RELEARN)
            listen_to_waiting(library, pace, report, cancel)
            check_lookalikes(library.store, report, cancel)
            listen_to_waiting(library, pace, report, cancel)  # to those that came apart
            update_text_vectors(library, report, cancel, learner)
            update_learnt_words(library, cancel, scope, learner)
        read_for_meaning(library, report, cancel)
        return "requests"
    work_on_requests(library, pace, report, cancel)
    return None
