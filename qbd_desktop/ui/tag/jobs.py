"""Runs one batch of writes or undos at a time, with progress and Stop in the status bar."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from qbd_desktop.features.tag.journal import Written, last_of_each, writes
from qbd_desktop.features.texts.updating import follow_edits_in_child
from qbd_desktop.formatting import count
from qbd_desktop.library.names import displayable
from qbd_desktop.runtime.progress import Progress
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.lazy import lazy_import
from qbd_desktop.ui.undo import Change, Finish, Work
from qbd_desktop.ui.widgets.dialogs import TextDialog
from qbd_desktop.ui.widgets.progress_bar import Activity

if TYPE_CHECKING:
    from qbd_desktop.features.tag import edits, writer
else:
    edits = lazy_import("qbd_desktop.features.tag.edits")
    writer = lazy_import("qbd_desktop.features.tag.writer")

# Gives the number of files, and the outcomes as they come. It runs on a worker.
Plan = Callable[["writer.Writer"], tuple[int, Iterable["edits.FileOutcome"]]]
Remarks = list[tuple[str, str]]  # each after the path of its file
CONVERTS_ID3 = "tagging/convert_id3v22"
_MOST_REMARKS = 1000
_RELEASE_SECONDS = 2


class TagWriteRunner(QObject):
    began = Signal()
    ended = Signal()
    reported = Signal(str)

    def __init__(self, context: Context) -> None:
        super().__init__(context.window)
        self._context = context
        self._workspace, self._player = context.workspace, context.player
        self.busy = False
        self._cancel = threading.Event()
        self._free_undo: Work = lambda: None
        self._activity = Activity("Stop", "writing tags", lambda: self._cancel.set())
        context.window.statusBar().addPermanentWidget(self._activity)

    def write(self, files: int, find: Callable[[], Iterable[edits.FileWrite]]) -> None:
        converts = bool(self._workspace.settings.value(CONVERTS_ID3, False, bool))
        self.run("Writing tags", "written", lambda tags: (files, tags.write(find(), converts)))

    def run(self, doing: str, did: str, plan: Plan, finish: Finish = lambda _: None) -> None:
        if self.busy:
            self._workspace.warned.emit("Tags are being written. Wait for that, or stop it.")
            return
        self.busy, self._free_undo = True, self._context.undo.hold()
        self._show_progress(Progress(doing))
        self._activity.button.setEnabled(False)  # work that never began would never end
        self.began.emit()
        # Not the pool for writes: that has one thread, and a batch can last for hours.
        self._cancel = self._workspace.tasks.run(
            lambda cancel: self._work(doing, did, plan, finish, cancel), pool="bulk"
        )

    def undo(
        self, find: Callable[[writer.Writer], list[Written]], finish: Finish = lambda _: None
    ) -> None:
        def plan(tags: writer.Writer) -> tuple[int, Iterable[edits.FileOutcome]]:
            written = [write for write in find(tags) if not write.undone]
            return len(written), tags.undo(written)

        self.run("Undoing tags", "restored", plan, finish)

    def undo_selected(self) -> None:
        """Takes back the latest write to each selected track."""
        catalog, rows = self._workspace.catalog, self._workspace.selected_rows()

        def find(tags: writer.Writer) -> list[Written]:
            file_ids = set(catalog.tracks.values("file_id", rows))
            return last_of_each(tags.writes_to(file_ids))

        self.undo(find)

    def _work(
        self, doing: str, did: str, plan: Plan, finish: Finish, cancel: threading.Event
    ) -> None:
        post = self._workspace.tasks.post
        done = skipped = 0
        remarks = []
        try:
            with writer.tag_writer(self._workspace.library.store, cancel, self._release) as tags:
                total, outcomes = plan(tags)
                post(self._show_progress, Progress(doing, 0, total))
                for outcome in outcomes:
                    done, skipped = done + 1, skipped + bool(outcome.skipped)
                    if outcome.remark:
                        remarks.append((outcome.path, outcome.remark))
                    post(self._show_progress, Progress(doing, done, max(total, done)))
        finally:
            post(self._end)
        summary = f"{count(done - skipped, 'file')} {did}" if done else f"Nothing was {did}"
        summary += f", {skipped:,} skipped." if skipped else "."
        summary = f"Stopped. {summary}" if cancel.is_set() else summary
        post(self._report, summary, remarks, tags.batch_id, done - skipped)
        if done and not (skipped or cancel.is_set()):  # otherwise the summary stands
            post(finish, True)

    def _release(self, path: Path) -> None:
        if (item := self._player.item) and Path(item.path) == path:
            released = threading.Event()
            self._workspace.tasks.post(self._player.release, path)
            self._workspace.tasks.post(released.set)
            released.wait(_RELEASE_SECONDS)

    def _show_progress(self, progress: Progress) -> None:
        self._activity.show_progress(progress)
        self._activity.button.setEnabled(True)

    def _end(self) -> None:
        self.busy = False
        self._free_undo()
        self._activity.hide()
        self._context.refresher.refresh()
        space = self._workspace
        follow = partial(follow_edits_in_child, space.library)
        space.tasks.run(follow, lambda _: space.words_changed.emit(), key="texts", pool="bulk")
        self.ended.emit()

    def _report(self, summary: str, remarks: Remarks, batch_id: int | None, files: int) -> None:
        if batch_id and files:
            undo = partial(self.undo, lambda _: writes(self._workspace.library.store, batch_id))
            name = f"writing tags to {count(files, 'file')}"
            self._context.undo.record(Change(name, undo), summary)
        else:
            self._workspace.said.emit(summary)
        self.reported.emit(summary)
        show_remarks(self._context.window, summary, remarks)


def show_remarks(parent: QWidget, summary: str, remarks: Remarks) -> None:
    lines = [f"{displayable(path)}\n    {remark}" for path, remark in remarks[:_MOST_REMARKS]]
    if more := len(remarks) - len(lines):
        lines.append(f"…and {more:,} more.")
    if lines:
        TextDialog(parent, "Files That Need a Look", summary, "\n".join(lines)).show()
