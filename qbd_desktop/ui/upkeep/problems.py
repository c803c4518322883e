"""Upkeep ▸ Problems: what is missing, cannot be read, or has a fault in its sound."""

import os
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt

from qbd_desktop.features.scan.queue import withdraw
from qbd_desktop.features.structure.source import Source
from qbd_desktop.features.upkeep.checking import FileFault, files_to_check
from qbd_desktop.features.upkeep.problems import Problem, retry
from qbd_desktop.formatting import count
from qbd_desktop.hearing.analysers import CHECK
from qbd_desktop.library.names import displayable
from qbd_desktop.library.store import folders
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.desktop import show_in_folder
from qbd_desktop.ui.player.controller import item_of
from qbd_desktop.ui.upkeep.monitor import UpkeepMonitor
from qbd_desktop.ui.widgets.buttons import add_button
from qbd_desktop.ui.widgets.plain_text import MutedLabel, confirm
from qbd_desktop.ui.widgets.table_page import TablePage
from qbd_desktop.ui.widgets.tables import RowModel
from qbd_desktop.ui.widgets.view_updater import ViewUpdater

_HEADINGS = dict.fromkeys(("Problem", "File", "What was found", "Folder"), "")
_WIDTHS = {
    0: "Lossy source",
    2: "Some of the sound cannot be decoded at 00:00, the first of 00 places.",
}
_CHECK = (
    "A scan notices only some faults. This decodes each file whole, and finds damage, clipping "
    "and lossless files that were made from lossy ones. No file is changed."
)
_RUN_UP_SECONDS = 3.0


class ProblemsPage(TablePage[Problem | FileFault]):
    def __init__(self, context: Context, monitor: UpkeepMonitor) -> None:
        super().__init__(context.workspace, "Problems", RowModel(_HEADINGS), _WIDTHS)
        self._context, self._monitor, self._scanner = context, monitor, context.scanner
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        buttons, self._activity = self.buttons, MutedLabel()
        self.play_button = add_button(buttons, "Play", self._play)
        self.look_button = add_button(buttons, "Show in Spectrogram", self._look)
        self.reveal_button = add_button(buttons, "Show in Folder", self._reveal)
        self.retry = add_button(buttons, "Try Again", self._retry)
        self.forget = add_button(buttons, "Remove Missing Tracks…", self._forget)
        buttons.addStretch()
        self.top.addWidget(self._activity)
        self.pause_button = add_button(buttons, "Pause", self._pause)
        self.stop_button = add_button(buttons, "Stop", self._stop)
        self.check_button = add_button(buttons, "Check All Files", self._check)
        self.check_button.setToolTip(_CHECK)
        self.table.activated.connect(lambda: self._look() if self._fault else self._reveal())
        monitor.problems_changed.connect(self._show)
        self._scanner.progressed.connect(self._show_check)
        updater = ViewUpdater(self, context.workspace, monitor.list_faults)
        self._scanner.stage_ended.connect(updater.now)
        self._show()

    def cells(self, item: Problem | FileFault) -> tuple[str, ...]:
        folder, name = os.path.split(displayable(item.path))
        kind = item.fault.kind if isinstance(item, FileFault) else item.state
        return kind.capitalize(), name, item.reason, folder

    def ids_of(self, item: Problem | FileFault) -> Iterable[int | None]:
        return item.track_ids if isinstance(item, FileFault) else [item.track_id]

    def _show(self) -> None:
        self.show_items([*self._monitor.problems, *self._monitor.faults])

    @property
    def _fault(self) -> FileFault | None:
        """The selected one, if its file can be played."""
        item = self.current
        return item if isinstance(item, FileFault) and item.track.state == "ready" else None

    def _chosen(self) -> list[Problem]:
        return [item for item in self.selected() or self.items if isinstance(item, Problem)]

    def update_controls(self) -> None:
        monitor, chosen = self._monitor, self._chosen()
        has_offline = any(problem.state == "offline" for problem in chosen)
        text = f"{count(len(self.items), 'problem')}." if self.items else "No problem was found."
        if has_offline:
            text += " Offline tracks stay searchable, and come back with their drive."
        if monitor.online:
            text += f" {monitor.checked:,} of {count(monitor.online, 'file')} checked for faults."
        self.say(text)
        self.retry.setEnabled(bool(chosen))
        self.forget.setEnabled(has_offline)
        self.reveal_button.setEnabled(self.current is not None)
        for button in (self.look_button, self.play_button):
            button.setEnabled(self._fault is not None)
        self._show_check()

    def _show_check(self) -> None:
        monitor, progress = self._monitor, self._scanner.progress
        is_checking = bool(progress and progress.label == CHECK.label)
        is_under_way, paused = is_checking or monitor.waiting > 0, self._scanner.paused
        waiting = f"{count(monitor.waiting, 'file')} to go" if is_under_way else ""
        self._activity.setText(str(progress) if is_checking else waiting)
        self.pause_button.setText("Resume" if paused else "Pause")
        self.pause_button.setVisible(is_under_way)
        self.stop_button.setVisible(is_under_way)
        self.check_button.setVisible(not is_under_way)
        self.check_button.setEnabled(monitor.online > 0)
        files_meant = "Listed Files" if self._workspace.is_narrowed else "All Files"
        self.check_button.setText(f"Check {files_meant}{' Again' if self._is_all_checked else ''}")

    @property
    def _is_all_checked(self) -> bool:
        return 0 < self._monitor.online <= self._monitor.checked

    def _check(self) -> None:
        space, catalog, again = self._workspace, self._workspace.catalog, self._is_all_checked
        rows = space.matched_rows() if space.is_narrowed else np.arange(len(catalog))

        def choose(_: object) -> list[int]:
            tracks = files_to_check(space.library.store, catalog.tracks.take(rows), again)
            return [track.id for track in tracks]

        def start(track_ids: list[int]) -> None:
            self._scanner.request(CHECK, track_ids)
            self._after_writes()

        space.tasks.run(choose, start, pool="writes")

    def _pause(self) -> None:
        self._scanner.set_paused(not self._scanner.paused)
        self._monitor.list_faults()

    def _stop(self) -> None:
        store, tasks = self._workspace.library.store, self._workspace.tasks
        tasks.run(lambda _: withdraw(store, CHECK), pool="writes")
        self._after_writes()

    def _after_writes(self) -> None:
        self._workspace.tasks.run(bool, lambda _: self._monitor.list_faults(), pool="writes")

    def _look(self) -> None:
        if line := self._fault:
            source = replace(Source.of_track(line.track), start=0.0, end=None)  # the whole file
            self._context.show_moment(source, line.fault.at, line.fault.kind == "lossy source")
            self._workspace.said.emit(line.reason)

    def _play(self) -> None:
        if line := self._fault:
            offset = max(0.0, (line.fault.at or 0) - _RUN_UP_SECONDS)
            item = replace(item_of(line.track), start=0.0, end=None, offset=offset)
            self._context.player.play(item)

    def _reveal(self) -> None:
        if item := self.current:
            show_in_folder(self._workspace, item.path)

    def _retry(self) -> None:
        track_ids = [problem.track_id for problem in self._chosen() if problem.track_id]
        self._scanner.change_folders(lambda store: retry(store, track_ids))

    def _forget(self) -> None:
        offline = (problem for problem in self._chosen() if problem.state == "offline")
        ids = [problem.track_id for problem in offline if problem.track_id]
        question = (
            f"Take {count(len(ids), 'missing track')} off the list?\n\n"
            "If their files turn up again, they return with everything that you taught."
        )
        if confirm(self, question, "Remove"):
            self._scanner.change_folders(lambda store: folders.forget_missing(store, ids))
