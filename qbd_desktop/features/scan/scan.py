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
from qbd_desktop.runtime.progress import Progress, Report, unwatched

_FEW_TRACKS = 100  # heard so soon that the start of the learning process would be noticed


def scan(
    library: Library,
    folders: Iterable[Path],
    pace: Pace | None = None,
    report: Report = unwatched,
    quick: bool = False,
) -> None:
    """It ends before the requests, which can take hours and have commands of their own. A `quick`
    one ends after the first listen, which it gives to however few tracks."""
    add_folders(library.store, folders)
    pace, never = pace or Pace(), threading.Event()
    stage = run_stage("listing", library, pace, report, never)
    if quick:
        _listen(library, pace, report, never, EVERYTHING, first_listen=True)
    while stage == "listening" and not quick:
        stage = run_stage(stage, library, pace, report, never)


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
        first_listen = Queue(library.store).has_many_unheard()
        is_over = _listen(library, pace, report, cancel, scope, first_listen)
        return "requests" if is_over else "listening"
    work_on_requests(library, pace, report, cancel)
    return None


def _listen(
    library: Library,
    pace: Pace,
    report: Report,
    cancel: threading.Event,
    scope: Scope,
    first_listen: bool,
) -> bool:
    """One pass, and all that follows from it. False if another pass is due."""
    queue = Queue(library.store, first_listen=first_listen)
    if queue.add_outdated() or (not first_listen and queue.has_provisional()):
        # Words were learnt from other figures, or not at all, and must not wait hours for these.
        report(Progress("Learning the library's words"))
        update_learnt_words(library, cancel, scope)

    def gives_way() -> bool:
        return not first_listen and queue.has_many_unheard()

    with Child() as learner:
        if 0 < len(queue) <= _FEW_TRACKS:
            learner.preload(RELEARN)
        listen_to_waiting(library, pace, report, cancel, first_listen, gives_way)
        if gives_way():
            return False
        check_lookalikes(library.store, report, cancel)
        listen_to_waiting(library, pace, report, cancel, first_listen)  # to those that came apart
        update_text_vectors(library, report, cancel, learner)
        update_learnt_words(library, cancel, scope, learner)
    read_for_meaning(library, report, cancel)
    return not first_listen
