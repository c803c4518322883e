"""Upkeep ▸ Damaged Files: what scans and checks found wrong, and the place to look at it."""

import os
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTableView

from qbd_desktop.features.scan.queue import withdraw
from qbd_desktop.features.structure.source import Source
from qbd_desktop.features.upkeep.checking import files_to_check
from qbd_desktop.formatting import count
from qbd_desktop.hearing.analysers import CHECK
from qbd_desktop.hearing.checks.faults import Fault
from qbd_desktop.library.names import displayable
from qbd_desktop.library.track import Track
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.desktop import show_in_folder
from qbd_desktop.ui.player.controller import item_of
from qbd_desktop.ui.upkeep.monitor import UpkeepMonitor
from qbd_desktop.ui.widgets.buttons import add_button
from qbd_desktop.ui.widgets.plain_text import MutedLabel
from qbd_desktop.ui.widgets.table_page import TablePage
from qbd_desktop.ui.widgets.tables import RowModel
from qbd_desktop.ui.widgets.view_updater import ViewUpdater

_HEADINGS = dict.fromkeys(("Fault", "File", "What was found", "Folder"), "")
_WIDTHS = {
    0: "Lossy source",
    2: "Some of the sound cannot be decoded at 00:00, the first of 00 places.",
}
_RUN_UP_SECONDS = 3.0


class _Line(NamedTuple):
    track: Track
    fault: Fault
    text: str


class DamagedPage(TablePage[_Line]):
    id_field = "file_id"

    def __init__(self, context: Context, monitor: UpkeepMonitor) -> None:
        super().__init__(context.workspace, "Faults", RowModel(_HEADINGS), _WIDTHS)
        self._context, self._player = context, context.player
        self._monitor, self._scanner = monitor, monitor.scanner
        self.table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        buttons, self._activity = self.buttons, MutedLabel()
        self.look_button = add_button(buttons, "Show in Spectrogram", self._look)
        self.play_button = add_button(buttons, "Play", self._play)
        self.reveal_button = add_button(buttons, "Show in Folder", self._reveal)
        buttons.addStretch()
        buttons.addWidget(self._activity)
        self.pause_button = add_button(buttons, "Pause", self._pause)
        self.stop_button = add_button(buttons, "Stop", self._stop)
        self.check_button = add_button(buttons, "Check All Files", self._check)
        self.check_button.setToolTip("Decodes every file from start to end. No file is changed.")
        self.table.activated.connect(self._look)
        monitor.faults_changed.connect(self._show)
        self._scanner.progressed.connect(self.update_controls)
        updater = ViewUpdater(self, context.workspace, monitor.list_faults)
        self._scanner.stage_ended.connect(updater.now)
        self._show()

    def cells(self, item: _Line) -> tuple[str, ...]:
        folder, name = os.path.split(displayable(item.track.path))
        return item.fault.kind.capitalize(), name, item.text, folder

    def ids_of(self, item: _Line) -> list[int]:
        return [item.track.file_id]

    def _show(self) -> None:
        found = self._monitor.faulty or ()
        self.show_items([_Line(t, f, each.told(f)) for t, each in found for f in each.faults])

    def update_controls(self) -> None:
        monitor, progress, line = self._monitor, self._scanner.progress, self.current
        files = len({each.track.file_id for each in self.items})
        text = f"{count(files, 'file')} with faults." if files else "No fault found."
        text += f" {monitor.checked:,} of {count(monitor.online, 'file')} checked."
        if monitor.checked < monitor.online:
            text += " A scan notices only some faults. A check decodes each file whole, and finds "
            text += "damage, clipping and lossless files that were made from lossy ones."
        self.say("Reading the list…" if monitor.faulty is None else text)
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
        self.reveal_button.setEnabled(line is not None)
        for button in (self.look_button, self.play_button):
            button.setEnabled(line is not None and line.track.state == "ready")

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
        if (line := self.current) and line.track.state == "ready":
            source = replace(Source.of_track(line.track), start=0.0, end=None)  # the whole file
            self._context.show_moment(source, line.fault.at, line.fault.kind == "lossy source")
            self._workspace.said.emit(line.text)

    def _play(self) -> None:
        if line := self.current:
            offset = max(0.0, (line.fault.at or 0) - _RUN_UP_SECONDS)
            self._player.play(replace(item_of(line.track), start=0.0, end=None, offset=offset))

    def _reveal(self) -> None:
        if line := self.current:
            show_in_folder(self._workspace, line.track.path)
