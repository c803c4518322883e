"""The dialog that lists every batch of tags, and takes them back."""

import os
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget

from qbd_desktop.features.tag.edits import changes_in, title_of
from qbd_desktop.features.tag.journal import Batch, Written, batches, writes
from qbd_desktop.formatting import count
from qbd_desktop.library.names import displayable
from qbd_desktop.ui import theme
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.tag.jobs import TagWriteRunner
from qbd_desktop.ui.widgets.buttons import add_button
from qbd_desktop.ui.widgets.dialogs import Dialog
from qbd_desktop.ui.widgets.layouts import hbox, vbox
from qbd_desktop.ui.widgets.plain_text import MutedLabel, confirm, tip
from qbd_desktop.ui.widgets.tables import Index, RowModel, selected_positions

_EXPLANATION = "Undo puts the old values back, and keeps edits made later in other programs."


class WritesModel(RowModel):
    def __init__(self) -> None:
        super().__init__({"File": "", "State": "", "Changes": ""})

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        write = self.items[index.row()]
        if role == Qt.ItemDataRole.ToolTipRole:
            return tip("\n".join([displayable(write.path), *_changes(write)]))
        if role == Qt.ItemDataRole.ForegroundRole and write.undone:
            return theme.muted()
        return super().data(index, role)


def _cells(write: Written) -> tuple[str, ...]:
    name = displayable(os.path.basename(write.path))
    return name, "Undone" if write.undone else "Written", " · ".join(_changes(write))


def _changes(write: Written) -> list[str]:
    return [
        f"{title_of(field)}: {'; '.join(old) + ' → ' if old else ''}{'; '.join(new) or '(none)'}"
        for field, old, new in changes_in(write.edit)
    ]


class HistoryDialog(Dialog):
    def __init__(self, context: Context, jobs: TagWriteRunner) -> None:
        super().__init__(context.window, "Tag History")
        workspace = context.workspace
        self._workspace, self._jobs, self._store = workspace, jobs, workspace.library.store
        self._batches: list[Batch] = []
        self.list = QListWidget()
        self.list.setAccessibleName("Batches")
        self.list.setMaximumWidth(210)
        self.list.setSpacing(theme.SPACE_XS)
        self.model = WritesModel()
        self.table = self.model.table("Writes", {0: "A file with a longish name.flac", 1: "Undone"})
        self.note, buttons = MutedLabel(wrap=True), hbox()
        add = partial(add_button, buttons)
        self.remove_all = add("Remove Everything QBD Wrote…", self._remove_everything)
        buttons.addStretch()
        self.undo_files = add("Undo Selected Files", lambda: self._undo(self._selected()))
        self.undo_batch = add("Undo This Batch", lambda: self._undo(list(self.model.items)))
        for button in (self.remove_all, self.undo_files, self.undo_batch, add("Close", self.close)):
            button.setAutoDefault(False)
        self.setLayout(vbox((hbox(self.list, (self.table, 1)), 1), self.note, buttons))
        self.resize(1120, 520)
        self.list.currentRowChanged.connect(self._load_writes)
        self.table.selectionModel().selectionChanged.connect(self._enable)
        jobs.began.connect(self._enable)
        jobs.ended.connect(self._load_batches)
        self.finished.connect(lambda: workspace.tasks.cancel(self))
        self._enable()
        self._load_batches()

    def _load_batches(self) -> None:
        self._workspace.tasks.run(lambda _: batches(self._store), self._show_batches, key=self)

    def _show_batches(self, found: list[Batch]) -> None:
        row, self._batches = self.list.currentRow(), found
        self.note.setText(_EXPLANATION if found else "This library has not written any tags yet.")
        self.list.clear()
        for number, made, files, undone in found:
            state = "" if not undone else ", undone" if undone == files else f", {undone:,} undone"
            self.list.addItem(
                f"Batch {number}, {made:%d %b %Y %H:%M}\n{count(files, 'file')}{state}"
            )
        self.list.setCurrentRow(max(row, 0))
        self._enable()

    def _load_writes(self, row: int) -> None:
        self._show_writes([])
        if 0 <= row < len(self._batches):
            batch_id = self._batches[row].id
            self._workspace.tasks.run(
                lambda _: writes(self._store, batch_id)[::-1], self._show_writes, key=self
            )

    def _show_writes(self, written: list[Written]) -> None:
        self.model.show(written, _cells)
        self._enable()

    def _selected(self) -> list[Written]:
        return [self.model.items[row] for row in selected_positions(self.table).tolist()]

    def _enable(self) -> None:
        idle = not self._jobs.busy
        self.undo_batch.setEnabled(idle and any(not w.undone for w in self.model.items))
        self.undo_files.setEnabled(idle and any(not w.undone for w in self._selected()))
        self.remove_all.setEnabled(idle)

    def _undo(self, written: list[Written]) -> None:
        self._jobs.undo(lambda _: written[::-1])

    def _remove_everything(self) -> None:
        question = (
            "Undo every batch, and remove any other value that QBD chose for these files?\n\n"
            "Tags that people wrote stay."
        )
        if confirm(self, question, "Remove Everything"):
            total = sum(batch.files - batch.undone for batch in self._batches)
            self._jobs.run("Undoing tags", "restored", lambda w: (total, w.remove_everything()))
