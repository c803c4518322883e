"""Upkeep ▸ Damaged Files: what scans and checks found wrong, and the place to look at it."""

import os
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QTableView, QVBoxLayout, QWidget

from qbd_desktop.features.scan.queue import withdraw
from qbd_desktop.features.structure.source import Source
from qbd_desktop.features.upkeep.checking import forget_checks, one_for_each_file
from qbd_desktop.formatting import count
from qbd_desktop.hearing.analysers import CHECK
from qbd_desktop.hearing.checks.faults import Fault
from qbd_desktop.library.names import displayable
from qbd_desktop.library.track import Track
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.desktop import show_in_folder
from qbd_desktop.ui.player.controller import cue_of
from qbd_desktop.ui.upkeep.duplicates import add_button
from qbd_desktop.ui.upkeep.monitor import UpkeepMonitor
from qbd_desktop.ui.widgets.plain_text import Label, MutedLabel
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


class DamagedPage(QWidget):
    def __init__(self, context: Context, monitor: UpkeepMonitor) -> None:
        super().__init__()
        self._context, self._workspace, self._player = context, context.workspace, context.player
        self._monitor, self._scanner = monitor, monitor.scanner
        self.note, self._activity = Label(wrap=True), MutedLabel()
        self.model = RowModel(_HEADINGS)
        self.table = self.model.table("Faults", _WIDTHS)
        self.table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        buttons = QHBoxLayout()
        self.look_button = add_button(buttons, "Show in Spectrogram", self._look)
        self.play_button = add_button(buttons, "Play", self._play)
        self.reveal_button = add_button(buttons, "Show in Folder", self._reveal)
        buttons.addStretch()
        buttons.addWidget(self._activity)
        self.pause_button = add_button(buttons, "Pause", self._pause)
        self.stop_button = add_button(buttons, "Stop", self._stop)
        self.check_button = add_button(buttons, "Check All Files", self._check)
        self.check_button.setToolTip("Decodes every file from start to end. No file is changed.")
        column = QVBoxLayout(self)
        column.addWidget(self.note)
        column.addWidget(self.table)
        column.addLayout(buttons)
        self.table.activated.connect(self._look)
        self.table.selectionModel().currentRowChanged.connect(self._describe)
        monitor.faults_changed.connect(self._show)
        self._scanner.progressed.connect(self._describe)
        updater = ViewUpdater(self, context.workspace, monitor.list_faults)
        self._scanner.stage_ended.connect(updater.now)
        self._show()

    @property
    def _line(self) -> _Line | None:
        row = self.table.currentIndex().row()
        return self.model.items[row] if row >= 0 else None

    def _show(self) -> None:
        found, chosen = self._monitor.faulty or (), self._line
        lines = [_Line(t, fault, each.told(fault)) for t, each in found for fault in each.faults]
        if lines != self.model.items:
            scrolled = self.table.verticalScrollBar().value()
            self.model.show(lines, _cells)
            self.table.selectRow(lines.index(chosen) if chosen in lines else 0)
            self.table.verticalScrollBar().setValue(scrolled)
        self._describe()

    def _describe(self) -> None:
        care, progress, line = self._monitor, self._scanner.progress, self._line
        text = (
            f"{count(len(care.faulty), 'file')} with faults." if care.faulty else "No fault found."
        )
        text += f" {care.checked:,} of {count(care.online, 'file')} checked."
        if care.checked < care.online:
            text += " A scan notices only some faults. A check decodes each file whole, and finds "
            text += "damage, clipping and lossless files that were made from lossy ones."
        self.note.setText("Reading the list…" if care.faulty is None else text)
        is_checking = bool(progress and progress.label == CHECK.label)
        is_under_way, paused = is_checking or care.waiting > 0, self._scanner.paused
        waiting = f"{count(care.waiting, 'file')} to go" * is_under_way
        self._activity.setText(str(progress) if is_checking else waiting)
        self.pause_button.setText("Resume" if paused else "Pause")
        self.pause_button.setVisible(is_under_way)
        self.stop_button.setVisible(is_under_way)
        self.check_button.setVisible(not is_under_way)
        self.check_button.setEnabled(care.online > 0)
        self.check_button.setText("Check All Again" if self._is_all_checked else "Check All Files")
        self.reveal_button.setEnabled(line is not None)
        for button in (self.look_button, self.play_button):
            button.setEnabled(line is not None and line.track.state == "ready")

    @property
    def _is_all_checked(self) -> bool:
        return 0 < self._monitor.online <= self._monitor.checked

    def _check(self) -> None:
        space, catalog, again = self._workspace, self._workspace.catalog, self._is_all_checked

        def choose(_: object) -> list[int]:
            online = (catalog.tracks[row] for row in np.flatnonzero(~catalog.offline).tolist())
            tracks = one_for_each_file(online)
            forget_checks(space.library.store, tracks if again else ())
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
        if (line := self._line) and line.track.state == "ready":
            source = replace(Source.of_track(line.track), start=0.0, end=None)  # the whole file
            self._context.show_moment(source, line.fault.at, line.fault.kind == "lossy source")
            self._workspace.said.emit(line.text)

    def _play(self) -> None:
        if line := self._line:
            offset = max(0.0, (line.fault.at or 0) - _RUN_UP_SECONDS)
            self._player.play(replace(cue_of(line.track), start=0.0, end=None, offset=offset))

    def _reveal(self) -> None:
        if line := self._line:
            show_in_folder(self._workspace, line.track.path)


def _cells(line: _Line) -> tuple[str, ...]:
    folder, name = os.path.split(displayable(line.track.path))
    return line.fault.kind.capitalize(), name, line.text, folder
