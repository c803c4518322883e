"""Table views that stay quick with any number of rows."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import (
    QAbstractItemModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
)
from PySide6.QtWidgets import QFrame, QHeaderView, QTableView

Index = QModelIndex | QPersistentModelIndex
# Qt merges ranges in quadratic time.
_MOST_SELECTED_RUNS = 1000


def fast_table(model: QAbstractItemModel, view: QTableView | None = None) -> QTableView:
    view = view or QTableView()
    view.setModel(model)
    view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    view.setAlternatingRowColors(True)
    view.setShowGrid(False)
    view.setWordWrap(False)
    view.setTabKeyNavigation(False)
    view.setFrameShape(QFrame.Shape.NoFrame)
    view.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
    rows, columns = view.verticalHeader(), view.horizontalHeader()
    rows.hide()
    rows.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
    rows.setDefaultSectionSize(view.fontMetrics().height() + 9)
    columns.setHighlightSections(False)
    columns.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
    # To paint itself, a header asks of every row whether it is selected. Give it no selection.
    columns.setSelectionModel(QItemSelectionModel(model, columns))
    return view


def selected_positions(view: QTableView) -> NDArray[np.intp]:
    chosen = np.zeros(view.model().rowCount(), bool)
    selection = view.selectionModel().selection()
    for run in map(selection.at, range(selection.count())):
        chosen[run.top() : run.bottom() + 1] = True
    return np.flatnonzero(chosen)


def select_positions(view: QTableView, positions: NDArray[np.intp]) -> None:
    """`positions` ascend. Nothing is selected if they are too scattered for Qt."""
    model, selection = view.model(), QItemSelection()
    breaks = np.flatnonzero(np.diff(positions) != 1) + 1
    if len(positions) and len(breaks) < _MOST_SELECTED_RUNS:
        for run in np.split(positions, breaks):
            last = model.index(int(run[-1]), model.columnCount() - 1)
            selection.select(model.index(int(run[0]), 0), last)
    view.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
