"""Table views and a model that stay quick with any number of rows."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import (
    QAbstractItemModel,
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QSize,
    Qt,
)
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QFrame, QHeaderView, QTableView

from qbd_desktop.ui import theme
from qbd_desktop.ui.widgets.plain_text import tip
from qbd_desktop.ui.widgets.style import draw_selection_mark

_TOP = QModelIndex()
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
Index = QModelIndex | QPersistentModelIndex
# Qt merges ranges in quadratic time.
_MOST_SELECTED_RUNS = 1000


class RowModel(QAbstractTableModel):
    def __init__(self, headings: dict[str, str], numeric: Sequence[int] = ()) -> None:
        """`headings` has each column's title and its tooltip."""
        super().__init__()
        self._headings, self._numeric = list(headings.items()), numeric
        self.items: Sequence[Any] = ()
        self._cells: Callable[[Any], Sequence[str]] = list

    def show(self, items: Sequence[Any], cells: Callable[[Any], Sequence[str]]) -> None:
        self.beginResetModel()
        self.items, self._cells = items, cells
        self.endResetModel()

    def table(
        self, name: str, widths: dict[int, str], view: QTableView | None = None
    ) -> QTableView:
        """Columns in `widths` are as wide as that sample, and the others share the rest."""
        view = fast_table(self, view)
        view.setAccessibleName(name)
        header = view.horizontalHeader()
        for column in range(len(self._headings)):
            if column in widths:
                view.setColumnWidth(
                    column, view.fontMetrics().horizontalAdvance(widths[column]) + 26
                )
            else:
                header.setSectionResizeMode(column, QHeaderView.ResizeMode.Stretch)
        return view

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.items)

    def columnCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self._headings)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.DisplayRole:
            text = " ".join(self._cells(self.items[index.row()])[index.column()].split())
            return self._padded(text, index.column())
        if role == Qt.ItemDataRole.ToolTipRole:
            return tip(self._cells(self.items[index.row()])[index.column()])
        return self._alignment(index.column(), role)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return None
        title, hint = self._headings[section]
        if role == Qt.ItemDataRole.DisplayRole:
            return self._padded(title, section)
        if role == Qt.ItemDataRole.ToolTipRole:
            return hint
        return self._alignment(section, role)

    def _padded(self, text: str, column: int) -> str:
        return f"{text}\u2002" if column in self._numeric else text

    def _alignment(self, column: int, role: int) -> Qt.AlignmentFlag | None:
        is_asked = role == Qt.ItemDataRole.TextAlignmentRole
        return _RIGHT if is_asked and column in self._numeric else None


class _Gutter(QHeaderView):
    """The margin left of the rows, which marks those that are selected."""

    def __init__(self, view: QTableView) -> None:
        super().__init__(Qt.Orientation.Vertical, view)
        self.viewport().setAutoFillBackground(False)

    def sizeHint(self) -> QSize:
        return QSize(theme.SPACE_M, 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        model, chosen, height = self.model(), self.selectionModel(), self.defaultSectionSize()
        first = max(self.logicalIndexAt(0), 0)
        with QPainter(self.viewport()) as painter:
            for row in range(first, min(first + self.height() // height + 2, self.count())):
                if chosen.isSelected(model.index(row, 0)):
                    top = self.sectionViewportPosition(row)
                    draw_selection_mark(painter, QRect(theme.SPACE_S, top, 0, height))


def fast_table(model: QAbstractItemModel, view: QTableView | None = None) -> QTableView:
    view = view or QTableView()
    view.setVerticalHeader(_Gutter(view))
    for corner in view.findChildren(QAbstractButton):  # above the gutter
        corner.setAccessibleName("Select all")
    view.setModel(model)
    view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    view.setAlternatingRowColors(True)
    view.setShowGrid(False)
    view.setWordWrap(False)
    view.setTabKeyNavigation(False)
    view.setFrameShape(QFrame.Shape.NoFrame)
    view.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
    rows, columns = view.verticalHeader(), view.horizontalHeader()
    rows.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
    rows.setDefaultSectionSize(view.fontMetrics().height() + theme.SPACE_L)
    columns.setFixedHeight(rows.defaultSectionSize())
    columns.setHighlightSections(False)
    columns.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
    # To paint itself, a header asks of every row whether it is selected. Give it no selection.
    columns.setSelectionModel(QItemSelectionModel(model, columns))
    return view


def selected_positions(view: QAbstractItemView) -> NDArray[np.intp]:
    chosen = np.zeros(view.model().rowCount(), bool)
    selection = view.selectionModel().selection()
    for run in map(selection.at, range(selection.count())):
        chosen[run.top() : run.bottom() + 1] = True
    return np.flatnonzero(chosen)


def select_rows(view: QTableView, positions: NDArray[np.intp], column: int = 0) -> None:
    """`positions` ascend. Nothing is selected if they are too scattered for Qt.

    The keyboard goes on from the first of them, in `column`, which must not be hidden.
    """
    model, selection = view.model(), QItemSelection()
    if len(positions):
        first = model.index(int(positions[0]), column)
        view.selectionModel().setCurrentIndex(first, QItemSelectionModel.SelectionFlag.NoUpdate)
    breaks = np.flatnonzero(np.diff(positions) != 1) + 1
    if len(positions) and len(breaks) < _MOST_SELECTED_RUNS:
        for run in np.split(positions, breaks):
            last = model.index(int(run[-1]), model.columnCount() - 1)
            selection.select(model.index(int(run[0]), 0), last)
    view.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
