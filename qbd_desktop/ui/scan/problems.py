"""The Problems page: failed and offline files, and folders that could not be read."""

import os
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from qbd_desktop.features.upkeep.problems import Problem, problems, retry
from qbd_desktop.formatting import count
from qbd_desktop.library.names import displayable
from qbd_desktop.library.store import folders
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.desktop import show_in_folder
from qbd_desktop.ui.widgets.plain_text import MutedLabel, confirm, tip
from qbd_desktop.ui.widgets.tables import Index, fast_table, selected_positions

_TITLES = ("State", "Name", "Reason", "Folder")
_ROOT = QModelIndex()


class ProblemModel(QAbstractTableModel):
    counted = Signal(int)

    def __init__(self, context: Context) -> None:
        super().__init__(context.window)
        workspace = context.workspace
        self._workspace = workspace
        self.problems: list[Problem] = []
        workspace.catalog_changed.connect(self._reload)
        context.scanner.stage_ended.connect(self._reload)

    def _reload(self) -> None:
        store, catalog = self._workspace.library.store, self._workspace.catalog
        self._workspace.tasks.run(
            lambda _: problems(store, catalog), self._take, key="problems", pool="bulk"
        )

    def _take(self, found: list[Problem]) -> None:
        if found != self.problems:
            self.beginResetModel()
            self.problems = found
            self.endResetModel()
            self.counted.emit(len(found))

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.problems)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(_TITLES)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        return _TITLES[section] if role == 0 and orientation == Qt.Orientation.Horizontal else None

    def data(self, index: Index, role: int = 0) -> Any:
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole):
            return None
        problem = self.problems[index.row()]
        folder, name = os.path.split(displayable(problem.path))
        text = (problem.state.capitalize(), name, problem.reason, folder)[index.column()]
        return tip(text) if role else " ".join(text.splitlines())


class ProblemsView(QWidget):
    def __init__(self, context: Context, model: ProblemModel) -> None:
        super().__init__()
        self._model, self._workspace, self._scanner = model, context.workspace, context.scanner
        self.table = fast_table(model)
        self.table.setAccessibleName("Problems")
        self.table.horizontalHeader().setStretchLastSection(True)
        for section, width in enumerate((90, 210, 480)):
            self.table.setColumnWidth(section, width)
        self._hint = MutedLabel()
        self.retry, self.reveal = QPushButton("Try Again"), QPushButton("Show in Folder")
        self.forget = QPushButton("Remove Missing Tracks…")
        self.retry.clicked.connect(self._retry)
        self.reveal.clicked.connect(self._reveal)
        self.forget.clicked.connect(self._forget)
        row = QHBoxLayout()
        row.setContentsMargins(10, 0, 10, 6)
        row.addWidget(self._hint, 1)
        for button in (self.retry, self.reveal, self.forget):
            row.addWidget(button)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.table)
        column.addLayout(row)
        model.modelReset.connect(self._enable)
        self.table.selectionModel().selectionChanged.connect(self._enable)
        self.table.doubleClicked.connect(self._reveal)
        self._enable()

    def _chosen(self) -> list[Problem]:
        everything = self._model.problems
        return [everything[position] for position in selected_positions(self.table)] or everything

    def _enable(self) -> None:
        chosen = self._chosen()
        self.retry.setEnabled(bool(chosen))
        self.reveal.setEnabled(self.table.selectionModel().hasSelection())
        self.forget.setEnabled(any(problem.state == "offline" for problem in chosen))
        advice = "Offline tracks stay searchable, and come back with their drive."
        self._hint.setText(advice if chosen else "No problems: every file could be read.")

    def _retry(self) -> None:
        track_ids = [problem.track_id for problem in self._chosen() if problem.track_id]
        self._scanner.change_folders(lambda store: retry(store, track_ids))

    def _reveal(self) -> None:
        show_in_folder(self._workspace, self._chosen()[0].path)

    def _forget(self) -> None:
        ids = [
            found.track_id
            for found in self._chosen()
            if found.track_id and found.state == "offline"
        ]
        question = (
            f"Take {count(len(ids), 'missing track')} off the list?\n\n"
            "If their files turn up again, they return with everything that you taught."
        )
        if confirm(self, question, "Remove"):
            self._scanner.change_folders(lambda store: folders.forget_missing(store, ids))
