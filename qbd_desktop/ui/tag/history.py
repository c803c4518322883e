"""The dialog that lists every batch of tags, and takes them back."""

import os
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtWidgets import QDialog, QHBoxLayout, QListWidget, QPushButton, QVBoxLayout

from qbd_desktop.features.tag.edits import changes_in, title_of
from qbd_desktop.features.tag.journal import Batch, Written, batches, writes
from qbd_desktop.formatting import count
from qbd_desktop.library.names import displayable
from qbd_desktop.ui import theme
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.tag.jobs import TagWriteRunner
from qbd_desktop.ui.widgets.plain_text import MutedLabel, confirm, tip
from qbd_desktop.ui.widgets.tables import Index, fast_table, selected_positions

_TITLES = ("File", "State", "Changes")
_TOP = QModelIndex()
_EXPLANATION = "Undo puts the old values back, and keeps edits made later in other programs."


class WritesModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.written: list[Written] = []

    def show(self, written: list[Written]) -> None:
        self.beginResetModel()
        self.written = written
        self.endResetModel()

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.written)

    def columnCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(_TITLES)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        is_title = role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        return _TITLES[section] if is_title else None

    def data(self, index: Index, role: int = 0) -> Any:
        write = self.written[index.row()]
        if role == Qt.ItemDataRole.ToolTipRole:
            return tip("\n".join([displayable(write.path), *_changes(write)]))
        if role == Qt.ItemDataRole.ForegroundRole and write.undone:
            return theme.muted()
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        if index.column() == 0:
            return displayable(os.path.basename(write.path))
        if index.column() == 1:
            return "Undone" if write.undone else "Written"
        return "  ·  ".join(_changes(write))


def _changes(write: Written) -> list[str]:
    return [
        f"{title_of(field)}: {'; '.join(old) + ' → ' if old else ''}{'; '.join(new) or '(none)'}"
        for field, old, new in changes_in(write.edit)
    ]


class HistoryDialog(QDialog):
    def __init__(self, context: Context, jobs: TagWriteRunner) -> None:
        super().__init__(context.window)
        workspace = context.workspace
        self.setWindowTitle("Tag History")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._workspace, self._jobs, self._store = workspace, jobs, workspace.library.store
        self._batches: list[Batch] = []
        self.list = QListWidget()
        self.list.setAccessibleName("Batches")
        self.list.setMaximumWidth(210)
        self.list.setSpacing(2)
        self.model = WritesModel()
        self.table = fast_table(self.model)
        self.table.horizontalHeader().setStretchLastSection(True)
        self.table.setColumnWidth(0, 200)
        self.table.setColumnWidth(1, 80)
        self.note = MutedLabel(wrap=True)
        self.undo_batch = QPushButton("Undo This Batch")
        self.undo_files = QPushButton("Undo Selected Files")
        self.remove_all = QPushButton("Remove Everything QBD Wrote…")
        self._lay_out()
        self.list.currentRowChanged.connect(self._load_writes)
        self.table.selectionModel().selectionChanged.connect(self._enable)
        self.undo_batch.clicked.connect(lambda: self._undo(self.model.written))
        self.undo_files.clicked.connect(lambda: self._undo(self._selected()))
        self.remove_all.clicked.connect(self._remove_everything)
        jobs.began.connect(self._enable)
        jobs.ended.connect(self._load_batches)
        self.finished.connect(lambda: workspace.tasks.cancel(self))
        self._enable()
        self._load_batches()

    def _lay_out(self) -> None:
        lists, buttons = QHBoxLayout(), QHBoxLayout()
        lists.addWidget(self.list)
        lists.addWidget(self.table, 1)
        close = QPushButton("Close")
        close.clicked.connect(self.close)
        for button in (self.remove_all, self.undo_files, self.undo_batch, close):
            button.setAutoDefault(False)
            buttons.addWidget(button)
        buttons.insertStretch(1)
        column = QVBoxLayout(self)
        column.addLayout(lists, 1)
        column.addWidget(self.note)
        column.addLayout(buttons)
        self.resize(1120, 520)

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
        self.model.show(written)
        self._enable()

    def _selected(self) -> list[Written]:
        return [self.model.written[row] for row in selected_positions(self.table).tolist()]

    def _enable(self) -> None:
        idle = not self._jobs.busy
        self.undo_batch.setEnabled(idle and any(not w.undone for w in self.model.written))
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
