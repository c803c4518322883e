"""Upkeep ▸ Duplicates: the copies of each piece side by side, to hear and to judge."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QTableView, QVBoxLayout, QWidget

from qbd_desktop.features.upkeep.groups import (
    SAME_AUDIO,
    Group,
    export_lesser_copies,
    forget_not_the_same,
    say_not_the_same,
)
from qbd_desktop.features.upkeep.quality import TIED, Copy
from qbd_desktop.formatting import clock, count
from qbd_desktop.library.names import displayable
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.desktop import ask_where, show_in_folder
from qbd_desktop.ui.player.controller import cue_of
from qbd_desktop.ui.upkeep.monitor import UpkeepMonitor
from qbd_desktop.ui.widgets.plain_text import Label, MutedLabel, confirm, heading
from qbd_desktop.ui.widgets.tables import RowModel

_PIECES = dict.fromkeys(("Title", "Artist", "Copies", "Versions", "Formats"), "")
_COPIES = dict.fromkeys(("Copy", "Format", "kb/s", "Length", "Faults", "File", "Folder"), "")
_COPY_WIDTHS = {0: "Version, differs at 00:00", 1: "Ogg Vorbis", 2: "0,000", 3: "0:00:00"}
_NOT_THE_SAME = "Take this file out of the group for good. No file is changed."


def add_button(row: QHBoxLayout, text: str, run: Callable[[], object]) -> QPushButton:
    row.addWidget(button := QPushButton(text))
    button.clicked.connect(lambda: run())
    return button


class DuplicatesPage(QWidget):
    def __init__(self, context: Context, monitor: UpkeepMonitor) -> None:
        super().__init__()
        self._workspace, self._player, self._monitor = context.workspace, context.player, monitor
        self._is_filling = False
        self.note, self.reason, self._activity = Label(wrap=True), heading(""), MutedLabel()
        self.pieces, self.copies = RowModel(_PIECES, [2, 3]), RowModel(_COPIES, [2, 3])
        self.piece_table = self.pieces.table("Pieces", {2: "Copies", 3: "Versions"})
        self.copy_table = self.copies.table("Copies", _COPY_WIDTHS | {4: "clipped, lossy source"})
        self.copy_table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        buttons = QHBoxLayout()
        self.play_button = add_button(buttons, "Play", self._play)
        self.play_button.setToolTip("Then choose another copy to hear it from the same moment")
        self.refuse_button = add_button(buttons, "Not the Same", self._refuse)
        self.reveal_button = add_button(buttons, "Show in Folder", self._reveal)
        buttons.addStretch()
        self.forget_button = add_button(buttons, "Undo All “Not the Same”…", self._forget)
        self.export_button = add_button(buttons, "Export Lesser Copies…", self._export)
        top = QHBoxLayout()
        top.addWidget(self.note, 1)
        top.addWidget(self._activity)
        column = QVBoxLayout(self)
        column.addLayout(top)
        column.addWidget(self.piece_table, 5)
        column.addWidget(self.reason)
        column.addWidget(self.copy_table, 4)
        column.addLayout(buttons)
        for table in (self.piece_table, self.copy_table):
            table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
            table.activated.connect(self._play)
        self.piece_table.selectionModel().currentRowChanged.connect(self._show_copies)
        self.copy_table.selectionModel().currentRowChanged.connect(self._follow_copy)
        monitor.regrouped.connect(self._show_groups)
        monitor.progressed.connect(self._describe)
        self._show_groups()

    def showEvent(self, event: QShowEvent) -> None:
        self._monitor.regroup()  # what is known already, since looking may take long
        if not self._monitor.scanner.paused:
            self._monitor.look()
        super().showEvent(event)

    @property
    def _group(self) -> Group | None:
        row = self.piece_table.currentIndex().row()
        return self.pieces.items[row] if row >= 0 else None

    @property
    def _copy(self) -> Copy | None:
        row = self.copy_table.currentIndex().row()
        return self.copies.items[row] if row >= 0 else None

    def _show_groups(self) -> None:
        """The chosen group stays so. If it has gone, the next one is."""
        if (groups := self._monitor.groups or []) != self.pieces.items:
            before, row = self._group, max(self.piece_table.currentIndex().row(), 0)
            best = before.copies[0].track.id if before else None
            row = next(
                (at for at, each in enumerate(groups) if each.copies[0].track.id == best), row
            )
            self.pieces.show(groups, _piece_cells)
            self.piece_table.selectRow(min(row, len(groups) - 1))
            self._show_copies()
        self._describe()

    def _describe(self) -> None:
        monitor = self._monitor
        doubled = sum(len(group.copies) > 1 for group in self.pieces.items)
        if doubled:
            text = f"{count(doubled, 'piece')} held twice or more. Searches and journeys use the "
            text += "best copy that is online. QBD deletes and moves nothing."
        elif monitor.groups is None or monitor.activity:
            text = "Tracks are compared by their sound, whatever their tags and formats."
        else:
            text = "No music that QBD has heard is held twice."
        self.note.setText(text)
        self._activity.setText(monitor.activity)
        self.export_button.setEnabled(bool(doubled))
        self.forget_button.setVisible(bool(monitor.refusals))

    def _show_copies(self) -> None:
        group, self._is_filling = self._group, True
        copies = group.copies + group.versions if group else []
        self.copies.show(copies, partial(_copy_cells, group) if group else list)
        self.copy_table.selectRow(0)
        self._is_filling = False
        if group and group.reason:
            self.reason.setText(f"Why the first is the best: {group.reason}.")
        else:
            self.reason.setText("Versions of one piece. Neither is a lesser copy." * bool(group))
        self._enable()

    def _follow_copy(self) -> None:
        self._enable()
        if self._player.playing and self._playing() and not self._is_filling:
            self._play()

    def _enable(self) -> None:
        copy = self._copy
        recordings = {each.track.recording_id for each in self.copies.items}
        self.play_button.setEnabled(bool(copy and copy.track.state != "offline"))
        self.reveal_button.setEnabled(bool(copy))
        self.refuse_button.setEnabled(len(recordings) > 1)
        self.refuse_button.setToolTip(SAME_AUDIO if len(recordings) == 1 else _NOT_THE_SAME)

    def _playing(self) -> Copy | None:
        cue = self._player.cue
        return next(
            (each for each in self.copies.items if cue_of(each.track).same_track(cue)), None
        )

    def _play(self) -> None:
        if (copy := self._copy) and copy.track.state != "offline":
            playing = self._playing()
            moment = self._player.position - playing.offset + copy.offset if playing else 0.0
            is_inside = 0 < moment < (copy.track.duration or 0) - 0.5
            self._player.play(replace(cue_of(copy.track), offset=moment * is_inside))

    def _refuse(self) -> None:
        if copy := self._copy:
            others = [each.track for each in self.copies.items]
            self._monitor.change(lambda store: say_not_the_same(store, copy.track, others))

    def _forget(self) -> None:
        if confirm(self, "Put back every file that you marked as not the same?", "Put Back"):
            self._monitor.change(forget_not_the_same)

    def _reveal(self) -> None:
        if copy := self._copy:
            show_in_folder(self._workspace, copy.track.path)

    def _export(self) -> None:
        space, groups = self._workspace, self.pieces.items
        if chosen := ask_where(
            self, "Export Lesser Copies", "lesser copies", "Spreadsheet (*.csv)"
        ):
            path = chosen[0]
            space.tasks.run(
                lambda _: export_lesser_copies(path, groups),
                lambda number: space.said.emit(f"{count(number, 'track')} listed in {path}."),
                pool="writes",
            )


def _piece_cells(group: Group) -> tuple[str, ...]:
    named = (copy.track for copy in group.copies if copy.track.artist)
    track = next(named, group.copies[0].track)
    numbers = str(len(group.copies)), str(len(group.versions) or "")
    return track.telling_title, track.artist, *numbers, ", ".join(c.format for c in group.copies)


def _copy_cells(group: Group, copy: Copy) -> tuple[str, ...]:
    track, role = copy.track, "Lesser"
    is_tied = group.reason == TIED and any(copy is each for each in group.copies[:2])
    if copy.difference:
        role = f"Version, {copy.difference}"
    elif is_tied:
        role = "Tied"
    elif copy is group.copies[0]:
        role = "★ Best" if group.reason else "Version"
    elif track.recording_id == group.copies[0].track.recording_id:
        role = "Identical"
    faults = ", ".join([*["offline"] * (track.state == "offline"), *copy.finding.kinds])
    folder, name = os.path.split(displayable(track.path))
    name += f", from {clock(track.start)}" * track.is_span
    kilobits = f"{copy.kilobits:,}" * bool(copy.kilobits)
    return role, copy.format, kilobits, clock(track.duration), faults, name, folder
