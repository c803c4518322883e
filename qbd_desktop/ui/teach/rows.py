"""A table model over any sequence, whose cells are made only when they are painted."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtWidgets import QHeaderView, QTableView

from qbd_desktop.ui.tables import Index, fast_table

_TOP = QModelIndex()
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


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

    def table(self, name: str, widths: dict[int, str]) -> QTableView:
        """Columns in `widths` are as wide as that sample, and the others share the rest."""
        view = fast_table(self)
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
