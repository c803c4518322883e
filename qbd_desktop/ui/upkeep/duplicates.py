"""Upkeep ▸ Duplicates: the copies of each piece side by side, to hear and to judge."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTableView

from qbd_desktop.features.upkeep.groups import (
    Group,
    choose_keeper,
    export_lesser_copies,
    forget_not_the_same,
    not_the_same,
    put_not_the_same,
    save_choices,
    say_not_the_same,
)
from qbd_desktop.features.upkeep.quality import SAME_AUDIO, Copy, Role
from qbd_desktop.formatting import clock, count
from qbd_desktop.library.names import displayable
from qbd_desktop.library.store.database import Store
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.desktop import ask_where, show_in_folder
from qbd_desktop.ui.player.controller import item_of
from qbd_desktop.ui.upkeep.monitor import UpkeepMonitor
from qbd_desktop.ui.upkeep.trash import TrashDialog, TrashRunner
from qbd_desktop.ui.widgets.buttons import add_button
from qbd_desktop.ui.widgets.layouts import vbox
from qbd_desktop.ui.widgets.plain_text import MutedLabel, confirm, heading
from qbd_desktop.ui.widgets.table_page import TablePage
from qbd_desktop.ui.widgets.tables import RowModel

_PIECES = dict.fromkeys(("Title", "Artist", "Copies", "Versions", "Formats"), "")
_COPIES = dict.fromkeys(("Copy", "Format", "kb/s", "Length", "Faults", "File", "Folder"), "")
_COPY_WIDTHS = {0: "Version, another mix or master", 1: "Ogg Vorbis", 2: "0,000", 3: "0:00:00"}
_ROLES: dict[Role, str] = {"best": "★ Best", "chosen": "★ Your choice"}
_KEEP = "Searches and journeys use this copy, and the others become lesser. No file is changed."
_NOT_THE_SAME = "Take this file out of the group for good. No file is changed."


class DuplicatesPage(TablePage[Group]):
    def __init__(self, context: Context, monitor: UpkeepMonitor) -> None:
        widths = {2: "Copies", 3: "Versions"}
        super().__init__(context.workspace, "Pieces", RowModel(_PIECES, [2, 3]), widths)
        self._player, self._monitor = context.player, monitor
        self._undo, self._runner = context.undo, TrashRunner(context, monitor)
        self._group: Group | None = None  # whose copies are shown
        self._is_filling = False
        self.reason, self._activity = heading(""), MutedLabel()
        self.copies = RowModel(_COPIES, [2, 3])
        self.copy_table = self.copies.table("Copies", _COPY_WIDTHS | {4: "clipped, lossy source"})
        self.copy_table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        buttons = self.buttons
        self.play_button = add_button(buttons, "Play", self._play)
        self.play_button.setToolTip("Then choose another copy to hear it from the same moment")
        self.keep_button = add_button(buttons, "Keep This One", self._keep)
        self.refuse_button = add_button(buttons, "Not the Same", self._refuse)
        self.reveal_button = add_button(buttons, "Show in Folder", self._reveal)
        buttons.addStretch()
        self.export_button = add_button(buttons, "Export Lesser Copies…", self._export)
        self.trash_button = add_button(buttons, "Move Spare Copies to Trash…", self._trash)
        self.top.addWidget(self._activity)
        self.forget_button = add_button(self.top, "Undo All “Not the Same”…", self._forget)
        self.back_button = add_button(self.top, "Put Back from Trash", self._runner.put_back)
        self.back_button.setToolTip("Brings back the copies that were last moved to the trash")
        self.column.insertLayout(2, vbox(self.reason, self.copy_table), 4)
        for table in (self.table, self.copy_table):
            table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
            table.activated.connect(self._play)
        self.copy_table.selectionModel().currentRowChanged.connect(self._follow_copy)
        monitor.regrouped.connect(self._show_groups)
        monitor.progressed.connect(self.update_controls)
        self._show_groups()

    def showEvent(self, event: QShowEvent) -> None:
        self._monitor.regroup()  # what is known already, since looking may take long
        if not self._monitor.scanner.paused:
            self._monitor.look()
        super().showEvent(event)

    def cells(self, item: Group) -> tuple[str, ...]:
        named = (copy.track for copy in item.copies if copy.track.artist)
        track = next(named, item.copies[0].track)
        numbers = str(len(item.copies)), str(len(item.versions) or "")
        return track.telling_title, track.artist, *numbers, ", ".join(c.format for c in item.copies)

    def ids_of(self, item: Group) -> list[int]:
        """A search lists one copy for them all, so any of them brings its whole group."""
        return [copy.track.id for copy in item.copies + item.versions]

    def key_of(self, item: Group) -> int:
        return min(copy.track.id for copy in item.copies)

    @property
    def _copy(self) -> Copy | None:
        row = self.copy_table.currentIndex().row()
        return self.copies.items[row] if row >= 0 else None

    def _show_groups(self) -> None:
        self.show_items(self._monitor.groups or [])

    def update_controls(self) -> None:
        monitor = self._monitor
        doubled = sum(len(group.copies) > 1 for group in self.items)
        if doubled:
            text = f"{count(doubled, 'piece')} held twice or more. Searches and journeys use the "
            text += "best copy that is online."
        elif monitor.groups is None or monitor.activity:
            text = "Tracks are compared by their sound, whatever their tags and formats."
        else:
            text = "No music that QBD has heard is held twice."
        self.say(text)
        self._activity.setText(monitor.activity)
        self.export_button.setEnabled(any(c.is_spare for group in self.items for c in group.copies))
        self.trash_button.setEnabled(doubled > 0)
        self.back_button.setVisible(monitor.can_put_back and not self._workspace.is_narrowed)
        self.forget_button.setVisible(monitor.has_refusals and not self._workspace.is_narrowed)
        if self.current != self._group or self._group is None:
            self._show_copies()

    def _show_copies(self) -> None:
        group = self._group = self.current
        self._is_filling = True
        copies = group.copies + group.versions if group else []
        self.copies.show(copies, _copy_cells)
        self.copy_table.selectRow(0)
        self._is_filling = False
        self.reason.setText(group.reason if group else "")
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
        is_chosen = bool(copy and copy.role == "chosen")
        self.keep_button.setEnabled(bool(copy and copy.role != "version"))
        self.keep_button.setText("Let QBD Choose" if is_chosen else "Keep This One")
        self.keep_button.setToolTip("" if is_chosen else _KEEP)
        self.refuse_button.setEnabled(len(recordings) > 1)
        self.refuse_button.setToolTip(SAME_AUDIO if len(recordings) == 1 else _NOT_THE_SAME)

    def _playing(self) -> Copy | None:
        item = self._player.item
        return next(
            (each for each in self.copies.items if item_of(each.track).same_track(item)), None
        )

    def _play(self) -> None:
        if (copy := self._copy) and copy.track.state != "offline":
            playing = self._playing()
            moment = self._player.position - playing.offset + copy.offset if playing else 0.0
            is_inside = 0 < moment < (copy.track.duration or 0) - 0.5
            self._player.play(replace(item_of(copy.track), offset=moment if is_inside else 0.0))

    def _keep(self) -> None:
        if (group := self._group) and (copy := self._copy):
            keeper = None if copy.role == "chosen" else copy.track
            store = self._workspace.library.store
            do = partial(choose_keeper, store, group, keeper)
            undo = partial(save_choices, store, group.copies)
            self._undo.perform("choosing a copy", do, undo, self._monitor.regroup)

    def _refuse(self) -> None:
        if copy := self._copy:
            others = [each.track for each in self.copies.items]
            say = partial(say_not_the_same, track=copy.track, others=others)
            self._change_refusals("marking a copy as not the same", say)

    def _change_refusals(self, name: str, write: Callable[[Store], None]) -> None:
        store = self._workspace.library.store
        read, put = partial(not_the_same, store), partial(put_not_the_same, store)
        self._undo.edit(name, partial(write, store), read, put, self._monitor.regroup)

    def _trash(self) -> None:
        TrashDialog(self, self._workspace, self.items, self._runner.trash).open()

    def _forget(self) -> None:
        if confirm(self, "Put back every file that you marked as not the same?", "Put Back"):
            self._change_refusals("regrouping what was not the same", forget_not_the_same)

    def _reveal(self) -> None:
        if copy := self._copy:
            show_in_folder(self._workspace, copy.track.path)

    def _export(self) -> None:
        space, groups = self._workspace, self.items
        if chosen := ask_where(
            self, "Export Lesser Copies", "lesser copies", "Spreadsheet (*.csv)"
        ):
            path = chosen[0]
            space.tasks.run(
                lambda _: export_lesser_copies(path, groups),
                lambda number: space.said.emit(f"{count(number, 'track')} listed in {path}."),
                pool="writes",
            )


def _copy_cells(copy: Copy) -> tuple[str, ...]:
    track, role = copy.track, _ROLES.get(copy.role, copy.role.capitalize())
    if copy.difference:
        role += f", {copy.difference}"
    folder, name = os.path.split(displayable(track.path))
    if track.is_span:
        name += f", from {clock(track.start)}"
    kilobits = f"{copy.kilobits:,}" if copy.kilobits else ""
    return role, copy.format, kilobits, clock(track.duration), ", ".join(copy.notes), name, folder
