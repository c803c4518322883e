"""The second stage of a scan: worker threads, each with a child process that listens."""

import logging
import math
import os
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from qbd_desktop.errors import Cancelled, QbdError, Unreadable
from qbd_desktop.features.scan.queue import Job, Queue
from qbd_desktop.hearing.figures import Figures
from qbd_desktop.library.children import Child, ChildCrashed
from qbd_desktop.library.figures import is_heard, span_fingerprint
from qbd_desktop.library.library import Library
from qbd_desktop.library.names import displayable
from qbd_desktop.library.pools import check
from qbd_desktop.library.progress import Progress, Report, unwatched
from qbd_desktop.library.recordings import Hashes, name_audio, read_hashes
from qbd_desktop.library.turns import turn_at
from qbd_desktop.models.catalogue import Models, ModelsMissing

# Each worker takes about 150 MB, and four already outrun most disks and shares.
DEFAULT_MOST_WORKERS = 4
MOST_WORKERS = 64
STUCK_SECONDS = 600
T = TypeVar("T")
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Pace:
    workers: int = min(os.cpu_count() or 1, DEFAULT_MOST_WORKERS)
    duty: float = 1.0  # the share of the time that each worker works

    @classmethod
    def of_processor(cls, percent: int, workers: int | None = None) -> "Pace":
        cores = (os.cpu_count() or 1) * percent / 100
        workers = workers or min(math.ceil(cores), MOST_WORKERS)
        return cls(workers, min(cores / workers, 1.0))


def listen_to_waiting(
    library: Library,
    pace: Pace,
    report: Report = unwatched,
    cancel: threading.Event | None = None,
) -> int:
    """Work through the queue, fetching the models first if need be. Returns how many were done."""
    cancel = cancel or threading.Event()
    queue = Queue(library.store)
    queue.add_outdated()
    if not len(queue):
        return 0
    with turn_at("listening", library.folder, report, cancel):
        fetch_models(library.models, report, cancel)
        return _Crew(library, queue, pace).run(report, cancel)


def fetch_models(models: Models, report: Report, cancel: threading.Event) -> None:
    def fetched(what: str, done: int, total: int) -> None:
        check(cancel)
        report(Progress("fetching", done, total, what=what))

    models.fetch(fetched)


class _Crew:
    def __init__(self, library: Library, queue: Queue, pace: Pace) -> None:
        self._library, self._queue, self._pace = library, queue, pace
        self._stop = threading.Event()
        self._finished: list[int] = []

    def run(self, report: Report, cancel: threading.Event) -> int:
        count = min(self._pace.workers, max(len(self._queue), 1))
        history: deque[tuple[float, int]] = deque(maxlen=120)
        with ThreadPoolExecutor(count, "listener") as threads:
            workers = [threads.submit(self._work) for _ in range(count)]
            try:
                while not any(worker.done() and worker.exception() for worker in workers):
                    check(cancel)
                    if not history or time.monotonic() - history[-1][0] > 0.5:
                        history.append((time.monotonic(), len(self._finished)))
                        report(self._progress(history))
                    if not wait(workers, 0.1, FIRST_EXCEPTION).not_done:
                        break
            finally:
                self._stop.set()
        for worker in workers:
            if (error := worker.exception()) and not isinstance(error, Cancelled):
                raise error
        return len(self._finished)

    def _progress(self, history: deque[tuple[float, int]]) -> Progress:
        (now, done), left = history[-1], len(self._queue)
        # From the first finished track on, so that starting up does not count.
        then, done_then = next((moment for moment in history if moment[1]), history[-1])
        estimate = left * (now - then) / (done - done_then) if done - done_then >= 3 else None
        return Progress("listening", done, done + left, estimate)

    def _work(self) -> None:
        with Child() as child:
            while not self._stop.is_set() and (job := self._queue.take()):
                began = time.monotonic()
                try:
                    self._hear(child, job)
                finally:
                    self._queue.release(job)
                self._finished.append(job.track_id)
                self._stop.wait(min((time.monotonic() - began) * (1 / self._pace.duty - 1), 60))

    def _hear(self, child: Child, job: Job) -> None:
        def read(path: Path, whole: bool) -> Hashes:
            if isinstance(hashes := self._ask(child, read_hashes, path, whole), _Refusal):
                raise hashes
            return hashes

        try:
            fingerprint = name_audio(self._library.store, job.path, read)
        except _Refusal as refusal:
            self._give_up(job, refusal, None)
            return
        with self._library.store.reading() as db:
            known = is_heard(db, span_fingerprint(fingerprint, job.start, job.end))
        figures = None if known else self._ask(child, _listen, job, self._library.models)
        if isinstance(figures, _Refusal):
            self._give_up(job, figures, fingerprint)
        else:
            self._queue.heard(job, fingerprint, figures)

    def _ask(self, child: Child, function: Callable[..., T], *args: object) -> "T | _Refusal":
        """The answer, or why the file has none. Trouble that is not the file's is raised."""
        # A first crash may have been the system's doing and not the file's.
        for _ in range(2):
            try:
                return child.call(function, *args, cancel=self._stop, timeout=STUCK_SECONDS)
            except ChildCrashed as error:
                reason = f"The decoder cannot cope with this file. {error}"
            except (ModelsMissing, Cancelled):
                raise
            except QbdError as error:
                return _Refusal(str(error), may_pass=isinstance(error, Unreadable))
            except RuntimeError as error:
                _log.exception("Listening failed for %r", args[0])
                return _Refusal(f"Listening failed unexpectedly ({error}).")
        return _Refusal(reason)

    def _give_up(self, job: Job, refusal: "_Refusal", fingerprint: str | None) -> None:
        if os.path.exists(job.path):
            self._queue.failed(job, displayable(refusal.reason), fingerprint, refusal.may_pass)
        else:
            self._queue.vanished(job)


@dataclass
class _Refusal(QbdError):
    reason: str
    may_pass: bool = False


# This runs in the child, which alone pays for importing the decoder and the networks.


def _listen(job: Job, models: Models) -> Figures:
    from qbd_desktop.features.scan.listening import listen

    return listen(job.path, models, job.start, job.end)
