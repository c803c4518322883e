"""Working through the queue: worker threads, each with a child process that listens."""

import logging
import math
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from typing import TypeVar

from qbd_desktop.errors import Cancelled, QbdError, Unreadable
from qbd_desktop.features.scan.queue import Job, Outcomes, Queue, requested
from qbd_desktop.features.scan.walk import is_as_listed
from qbd_desktop.hearing.analysers import (
    FIRST_LISTEN,
    MUSICNN,
    NO_VERSION,
    Analyser,
    Result,
    TrackToRead,
)
from qbd_desktop.library.library import Library
from qbd_desktop.library.names import displayable
from qbd_desktop.library.store.database import DamagedLibrary
from qbd_desktop.library.store.recordings import Hashes, name_audio, protect_findings, read_hashes
from qbd_desktop.models.registry import NAMES, Models, ModelsMissing
from qbd_desktop.runtime.children import Child, ChildCrashed, ChildOnly
from qbd_desktop.runtime.locks import is_under_way, turn_at
from qbd_desktop.runtime.machine import memory_bytes, usable_cores
from qbd_desktop.runtime.pools import check
from qbd_desktop.runtime.progress import Progress, Report, unwatched

MOST_WORKERS = 64
_SHARE_OF_MEMORY = 0.25  # that workers may take, unless a person asks for more of them
STUCK_SECONDS = 600
_CHECKPOINT_SECONDS = 2.0
_ANALYSE = ChildOnly("qbd_desktop.features.scan.listening:analyse")
T = TypeVar("T")
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Pace:
    """What a person asked for, if anything."""

    workers: int | None = None
    percent: int | None = None  # of the processor

    def shared_out(self, megabytes: int) -> tuple[int, float]:
        """How many workers of this size to start, and the share of the time that each works."""
        cores = usable_cores() * (self.percent or 100) / 100
        room = int(memory_bytes() * _SHARE_OF_MEMORY / 1e6 / megabytes)
        workers = self.workers or max(min(math.ceil(cores), room, MOST_WORKERS), 1)
        return workers, min(cores / workers, 1.0) if self.percent else 1.0


def listen_to_waiting(
    library: Library,
    pace: Pace,
    report: Report = unwatched,
    cancel: threading.Event | None = None,
    first_listen: bool = False,
    gives_way: Callable[[], bool] = bool,
) -> int:
    """Work through the queue, fetching the models first if need be. Returns how many were done."""
    cancel = cancel or threading.Event()
    queue = Queue(library.store, first_listen=first_listen)
    queue.add_outdated()
    if not len(queue):
        return 0
    with turn_at("listening", library.folder, report, cancel):
        _fetch(library.models, NAMES, report, cancel)
        return _WorkerPool(library, queue, pace).run(report, cancel, gives_way)


def work_on_requests(
    library: Library,
    pace: Pace,
    report: Report = unwatched,
    cancel: threading.Event | None = None,
    only: Analyser | None = None,
) -> None:
    """Do what `queue.request` asked for. It stands aside while any process's scan listens."""
    cancel = cancel or threading.Event()

    def is_scanning() -> bool:
        return is_under_way("listening", library.folder)

    for analyser in [only] if only else requested(library.store):
        with turn_at(f"requests-{analyser.name}", library.folder, report, cancel):
            while len(queue := Queue(library.store, analyser)):
                _fetch(library.models, analyser.models, report, cancel)
                while is_scanning():
                    report(Progress("Waiting for the scan"))
                    cancel.wait(0.5)
                    check(cancel)
                pool = _WorkerPool(library, queue, pace)
                pool.run(report, cancel, gives_way=is_scanning)
                protect_findings(library.store, report, cancel)
                if not pool.gave_way:
                    break


def _fetch(models: Models, names: Iterable[str], report: Report, cancel: threading.Event) -> None:
    def fetched(progress: Progress) -> None:
        check(cancel)
        report(progress)

    models.fetch(fetched, names)


def _label_of(queue: Queue) -> str:
    if queue.asked_for:
        return queue.asked_for.label
    if queue.first_listen:
        return "First listen, so that you can search"
    return "You can search now. Listening in full" if queue.has_provisional() else "Listening"


class _WorkerPool:
    def __init__(self, library: Library, queue: Queue, pace: Pace) -> None:
        self._library, self._queue = library, queue
        self._workers, self._duty = pace.shared_out(max(a.megabytes for a in queue.analysers))
        self._stop = threading.Event()
        self._finished: list[int] = []
        self._partly: dict[int, float] = {}  # the share done of each track that is streaming
        self._total, self._next_count = len(queue), 0.0
        self._label = _label_of(queue)
        self.gave_way = False

    def run(self, report: Report, cancel: threading.Event, gives_way: Callable[[], bool]) -> int:
        self.gave_way = gives_way()
        count = 0 if self.gave_way else min(self._workers, max(self._total, 1))
        history: deque[tuple[float, float]] = deque(maxlen=120)
        with ThreadPoolExecutor(self._workers, "listener") as threads:
            workers = [threads.submit(self._work) for _ in range(count)]
            try:
                while not self.gave_way and not any(w.done() and w.exception() for w in workers):
                    check(cancel)
                    if not history or time.monotonic() - history[-1][0] > 0.5:
                        report(self._progress(history))
                        self.gave_way = gives_way()
                    if not wait(workers, 0.1, FIRST_EXCEPTION).not_done:
                        break
            finally:
                self._stop.set()
        for worker in workers:
            if (error := worker.exception()) and not isinstance(error, Cancelled):
                raise error
        return len(self._finished)

    def _progress(self, history: deque[tuple[float, float]]) -> Progress:
        now, finished = time.monotonic(), len(self._finished)
        if now > self._next_count:  # counting a long queue takes a while, so it is done less often
            self._total = finished + len(self._queue)
            self._next_count = now + 20 * (time.monotonic() - now)
        done, total = finished + sum(self._partly.copy().values()), max(self._total, finished)
        history.append((now, done))
        # From the first finished work on, so that starting up does not count.
        then, done_then = next((moment for moment in history if moment[1]), history[-1])
        is_enough = done - done_then >= 3 or (done > done_then and now - then > 5)
        estimate = (total - done) * (now - then) / (done - done_then) if is_enough else None
        return Progress(self._label, finished, total, estimate)

    def _work(self) -> None:
        self._library.store.hurry()  # or all the workers would queue for the disk
        with Child() as child:
            while not self._stop.is_set() and (job := self._queue.take()):
                began = time.monotonic()
                if job.is_new:
                    self._hear(child, job)
                if job.is_new or self._catch_up(child, job):
                    self._queue.release(job)
                self._partly.pop(job.track_id, None)
                self._finished.append(job.track_id)
                self._stop.wait(min((time.monotonic() - began) * (1 / self._duty - 1), 60))

    def _hear(self, child: Child, job: Job) -> None:
        """Find a new track's recording, and listen to it unless it was ever heard."""

        def read(*file: object) -> Hashes:
            return _with_one_retry(
                job,
                lambda: child.call(read_hashes, *file, cancel=self._stop, timeout=STUCK_SECONDS),
            )

        fingerprint = None
        try:
            fingerprint = name_audio(self._library.store, job.path, read)
            if self._queue.knows(job, fingerprint):
                self._queue.heard(job, fingerprint, None, {})
            else:
                self._queue.heard(job, fingerprint, *self._first_hearing(child, job))
        except _Refusal as refusal:
            if os.path.exists(job.path):
                self._queue.failed(job, refusal.reason, fingerprint, refusal.may_pass)
            else:
                self._queue.vanished(job)

    def _first_hearing(self, child: Child, job: Job) -> tuple[float | None, Outcomes]:
        if self._queue.first_listen:
            duration, outcomes = self._from_excerpts(child, job, FIRST_LISTEN)
            # Only a full listen may say that a file has a problem.
            if all(isinstance(outcome, Result) for outcome in outcomes.values()):
                return duration, outcomes
        duration, outcomes = self._from_excerpts(child, job, self._queue.analysers)
        if isinstance(problem := outcomes.get(MUSICNN), str):
            raise _Refusal(problem)
        return duration, outcomes

    def _catch_up(self, child: Child, job: Job) -> bool:
        """Run what a known track waits for. False if that has to be left for another time."""
        due = self._queue.due(job)
        try:
            if due and not is_as_listed(job.path, job.size, job.modified):
                raise _Refusal("The file is away or has changed. A scan takes it in.", True)
            duration, outcomes = self._from_excerpts(child, job, due)
            for analyser in (each for each in due if each.needs != "excerpts"):
                outcomes[analyser] = self._from_stream(child, job, analyser)
        except _Refusal as refusal:
            if os.path.exists(job.path):
                passing = {replace(each, version=NO_VERSION): refusal.reason for each in due}
                self._queue.analysed(job, None, passing, is_final=False)
            else:
                self._queue.vanished(job)
            return False
        if due and not is_as_listed(job.path, job.size, job.modified):
            return False  # it changed while it was read
        self._queue.analysed(job, duration, outcomes)
        return True

    def _from_excerpts(
        self, child: Child, job: Job, due: Iterable[Analyser]
    ) -> tuple[float | None, dict[Analyser, Result | str]]:
        left = [analyser for analyser in due if analyser.needs == "excerpts"]
        outcomes: dict[Analyser, Result | str] = {}
        duration = None

        def listen() -> None:
            nonlocal duration
            task = job.path, job.start, job.end, left.copy(), self._library.models
            for found in child.stream(_ANALYSE, *task, cancel=self._stop, timeout=STUCK_SECONDS):
                duration, outcome = found
                outcomes[left.pop(0)] = (
                    displayable(outcome) if isinstance(outcome, str) else outcome
                )

        # A crash costs only the analyser that was running, unless the rest depend on it.
        while left and (problem := _problem_of(job, listen)):
            blamed = len(left) if left[0].name == MUSICNN.name else 1
            outcomes |= dict.fromkeys(left[:blamed], problem)
            del left[:blamed]
        return duration, outcomes

    def _from_stream(self, child: Child, job: Job, analyser: Analyser) -> Result | str:
        start, end = (0.0, None) if analyser.needs == "file" else (job.start, job.end)
        latest: Result | None = None

        def stream() -> None:
            nonlocal latest
            reading = TrackToRead(job.path, start, end, self._queue.due(job).get(analyser))
            task, saved_at = (analyser, reading, self._library.models), time.monotonic()
            for latest in child.stream(_stream, *task, cancel=self._stop, timeout=STUCK_SECONDS):
                self._partly[job.track_id] = latest.done
                if latest.done < 1 and time.monotonic() - saved_at > _CHECKPOINT_SECONDS:
                    self._queue.save_checkpoint(job, analyser, latest.data)
                    saved_at = time.monotonic()

        try:
            return _problem_of(job, stream) or latest or Result()
        except Cancelled:
            if latest and latest.done < 1:
                self._queue.save_checkpoint(job, analyser, latest.data)
            raise


@dataclass
class _Refusal(QbdError):
    reason: str
    may_pass: bool = False


def _with_one_retry(job: Job, ask_child: Callable[[], T]) -> T:
    """The answer, or a _Refusal. Trouble that is not the file's is raised as it is."""
    # A first crash may have been the system's doing and not the file's.
    for _ in range(2):
        try:
            return ask_child()
        except ChildCrashed as error:
            reason = f"The decoder cannot cope with this file. {error}"
        except (ModelsMissing, DamagedLibrary, Cancelled):
            raise
        except QbdError as error:
            raise _Refusal(displayable(str(error)), isinstance(error, Unreadable)) from error
        except RuntimeError as error:
            _log.exception("Listening failed for %r", job.path)
            raise _Refusal(displayable(f"Listening failed unexpectedly ({error}).")) from error
    raise _Refusal(reason)


def _problem_of(job: Job, ask_child: Callable[[], None]) -> str:
    """Why the file cannot be analysed, or nothing. Trouble that may pass is raised."""
    try:
        _with_one_retry(job, ask_child)
    except _Refusal as refusal:
        if refusal.may_pass or not os.path.exists(job.path):
            raise
        return refusal.reason
    return ""


def _stream(analyser: Analyser, reading: TrackToRead, models: Models) -> Iterator[Result]:
    return analyser.load()(reading, models)
