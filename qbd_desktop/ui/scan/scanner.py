"""Runs scans for the window: on request, at start, and when the disk changes."""

import threading
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from qbd_desktop.features.scan.queue import request
from qbd_desktop.hearing.analysers import Analyser
from qbd_desktop.library.scope import EVERYTHING, NOTHING, Scope
from qbd_desktop.library.store import folders
from qbd_desktop.library.store.database import Store
from qbd_desktop.library.store.folders import Folder
from qbd_desktop.runtime.children import Child, ChildOnly
from qbd_desktop.runtime.progress import Progress
from qbd_desktop.ui.lazy import lazy_import
from qbd_desktop.ui.refresher import Refresher
from qbd_desktop.ui.workspace import Workspace

if TYPE_CHECKING:
    from qbd_desktop.features.scan import listing, scan, workers
else:
    listing = lazy_import("qbd_desktop.features.scan.listing")
    scan = lazy_import("qbd_desktop.features.scan.scan")
    workers = lazy_import("qbd_desktop.features.scan.workers")

_CHANGES = ChildOnly("qbd_desktop.features.scan.watching:changes")
_PAUSABLE = ("listening", "requests")


class Scanner(QObject):
    progressed = Signal()
    folders_changed = Signal()
    stage_ended = Signal()
    stopped = Signal(str)  # listening could not go on

    def __init__(self, workspace: Workspace, refresher: Refresher) -> None:
        super().__init__(workspace)
        self._workspace, self._refresher = workspace, refresher
        self.folders: list[Folder] | None = None
        self.paused = False
        self.processor_share = int(str(workspace.settings.value("scan/processor", 0)))
        self._progress: dict[str, Progress | None] = {}  # of the stages that are running
        self._again: set[str] = set()
        self._unscanned: dict[str, Scope] = {}  # what each stage has yet to look at
        self._may_scan = False

    @property
    def is_busy(self) -> bool:
        return bool(self._progress) or bool(self.folders and not self._may_scan)

    @property
    def progress(self) -> Progress | None:
        listed, listening, requests = map(self._progress.get, ("listing", *_PAUSABLE))
        is_reading = listed and listed.total  # a walk has none, and matters less than listening
        return listed if is_reading else listening or requests or listed

    def add(self, paths: list[Path]) -> None:
        self.change_folders(lambda store: folders.add_folders(store, paths) if paths else None)

    def change_folders(self, change: Callable[[Store], object]) -> None:
        store, tasks = self._workspace.library.store, self._workspace.tasks

        def reload(_: object = None) -> None:
            tasks.run(lambda _: folders.list_folders(store), self._take_folders, key="folders")

        def refused(message: str) -> None:
            self._workspace.warned.emit(message)
            reload()

        tasks.run(lambda _: change(store), reload, failed=refused, pool="writes")

    def _take_folders(self, found: list[Folder]) -> None:
        if found != self.folders:
            self.folders = found
            self.folders_changed.emit()
            roots = [str(folder.path) for folder in found if not folder.excluded]
            self._workspace.tasks.run(partial(self._watch, roots), key="watch", pool="bulk")
        self._refresher.refresh()
        self.scan()

    def _watch(self, roots: list[str], cancel: threading.Event) -> None:
        with Child() as child:
            for scope in child.stream(_CHANGES, roots, cancel=cancel) if roots else ():
                self._workspace.tasks.post(self._scan_within, scope)

    def begin(self) -> None:
        """Lets scans run. During start-up, one would compete with the window for the GIL."""
        self._may_scan = True
        self.scan()

    def scan(self) -> None:
        self._scan_within(EVERYTHING)

    def _scan_within(self, scope: Scope) -> None:
        if self.folders and self._may_scan:
            self._start("listing", scope)

    def recheck(self, path: Path | str) -> None:
        """On Windows a retag can leave no trace for a scan, so a file is read as it is played."""

        def read(_: threading.Event) -> bool:
            return listing.recheck(self._workspace.library.store, Path(path))

        def show(changed: bool) -> None:
            if changed:
                self._refresher.refresh()
                self.listen()

        self._workspace.tasks.run(read, show, pool="writes")

    def listen(self) -> None:
        self._start("listening")

    def request(self, analyser: Analyser, track_ids: Iterable[int]) -> None:
        """Run an analyser that scans do not, on these tracks."""

        def ask(_: threading.Event) -> None:
            request(self._workspace.library.store, analyser, track_ids)

        self._workspace.tasks.run(ask, lambda _: self._start("requests"), pool="writes")

    def set_paused(self, paused: bool) -> None:
        self.paused = paused
        for stage in _PAUSABLE:
            self._workspace.tasks.cancel(stage)
            self._progress.pop(stage, None)
        self._start("listening", EVERYTHING)
        self.progressed.emit()

    def set_processor_share(self, percent: int) -> None:
        """0 for the usual pace."""
        self.processor_share = percent
        self._workspace.settings.setValue("scan/processor", percent)
        self.set_paused(self.paused)

    def _start(self, stage: str, scope: Scope = NOTHING) -> None:
        scope = self._unscanned[stage] = self._unscanned.get(stage, NOTHING) | scope
        if self.paused and stage in _PAUSABLE:
            return
        if stage in self._progress:
            self._again.add(stage)
            return
        space, share = self._workspace, self.processor_share
        self._progress[stage] = None
        del self._unscanned[stage]

        def run(cancel: threading.Event) -> str | None:
            pace = workers.Pace(percent=share)
            report = partial(space.tasks.post, self._note, stage, cancel)
            return scan.run_stage(stage, space.library, pace, report, cancel, scope)

        def finish(following: str | None) -> None:
            del self._progress[stage]
            if stage in self._again:
                self._again.discard(stage)
                self._start(stage)
            self._refresher.refresh()
            self.stage_ended.emit()
            if stage == "listening":
                space.words_changed.emit()
            if following:
                self._start(following, scope)
            self.progressed.emit()

        def fail(trouble: str) -> None:
            self._again.discard(stage)
            self._unscanned[stage] = EVERYTHING
            (space.warned if stage == "listing" else self.stopped).emit(trouble)
            finish(None)

        space.tasks.run(run, finish, failed=fail, key=stage, pool="bulk")

    def _note(self, stage: str, cancel: threading.Event, progress: Progress) -> None:
        if stage in self._progress and not cancel.is_set():
            self._progress[stage] = progress
            self.progressed.emit()
