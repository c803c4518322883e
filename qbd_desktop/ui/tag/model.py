"""The preview as a table: one row for each track and field."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal

from qbd_desktop.errors import QbdError
from qbd_desktop.features.tag.preview import Lines, Preview
from qbd_desktop.features.tag.tag_settings import FIELD_TITLES
from qbd_desktop.library.names import displayable
from qbd_desktop.ui import theme
from qbd_desktop.ui.plain import tip
from qbd_desktop.ui.tables import Index

Role = Qt.ItemDataRole
TITLES = {
    "ticked": "Write",
    "title": "Title",
    "artist": "Artist",
    "album": "Album",
    "field": "Field",
    "old": "Now",
    "new": "New",
    "confidence": "Confidence",
    "repeated": "Repeated from the old tag",
}
COLUMNS = tuple(TITLES)
_KINDS = {"genre": "genre", "mood": "mood", "qbd_instruments": "instrument", "qbd_words": "texture"}
_TOP = QModelIndex()
_PLAIN = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_FLAGS = {
    "ticked": _PLAIN | Qt.ItemFlag.ItemIsUserCheckable,
    "new": _PLAIN | Qt.ItemFlag.ItemIsEditable,
}


class PreviewModel(QAbstractTableModel):
    edited = Signal()
    refused = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.preview: Preview | None = None
        self.lines: Lines = np.zeros(0, np.intp)

    def show(self, preview: Preview | None, lines: Lines) -> None:
        self.beginResetModel()
        self.preview, self.lines = preview, lines
        self.endResetModel()

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.lines)

    def columnCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        is_title = role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return TITLES[COLUMNS[section]] if is_title else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _FLAGS.get(COLUMNS[index.column()], _PLAIN)

    def data(self, index: Index, role: int = 0) -> Any:
        reader = _READERS.get(role)
        if reader is None or self.preview is None:
            return None
        return reader(self.preview, int(self.lines[index.row()]), COLUMNS[index.column()])

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if self.preview is None:
            return False
        line = int(self.lines[index.row()])
        try:
            if role == Role.CheckStateRole:
                self.preview.ticked[line] = Qt.CheckState(value) == Qt.CheckState.Checked
            else:
                self.preview.edit(line, str(value))
        except QbdError as error:
            self.refused.emit(str(error))
            return False
        last = self.index(index.row(), len(COLUMNS) - 1)
        self.dataChanged.emit(self.index(index.row(), 0), last)
        self.edited.emit()
        return True


def _text(preview: Preview, line: int, column: str) -> str | None:
    if column == "ticked":
        return None
    if column == "field":
        return FIELD_TITLES[preview.field_of(line)]
    if column == "old":
        return "; ".join(preview.old_values(line))
    if column == "new":
        rejected = "; ".join(preview.proposed(line, rejected=True))
        parts = "; ".join(preview.new_values(line)), rejected and f"(rejected: {rejected})"
        return " ".join(filter(None, parts))
    if column == "repeated":
        return "; ".join(f"{name}: {text}" for name, text in preview.repeated(line).items())
    if column == "confidence":
        confidence = float(preview.confidence(line))
        return "Edited" if line in preview.typed else f"{confidence:.0%}" if confidence else ""
    return " ".join(getattr(preview.track(line), column).split())


def _is_wanted(preview: Preview, line: int) -> bool:
    return bool(preview.ticked[line] and preview.new_values(line))


def _tick(preview: Preview, line: int, column: str) -> Qt.CheckState | None:
    if column != "ticked" or not preview.new_values(line):
        return None
    return Qt.CheckState.Checked if preview.ticked[line] else Qt.CheckState.Unchecked


def _colour(preview: Preview, line: int, column: str) -> Any:
    if not _is_wanted(preview, line):
        return theme.muted()
    kind = _KINDS.get(preview.field_of(line))
    return theme.kind_colour(kind) if column == "new" and kind else None


def _tooltip(preview: Preview, line: int, column: str) -> str:
    if column == "title":
        return tip(displayable(preview.track(line).path))
    hint = "\nDouble-click to edit. Put ; between words." if column == "new" else ""
    return tip((_text(preview, line, column) or "") + hint)


_READERS: dict[int, Any] = {
    Role.DisplayRole: _text,
    Role.EditRole: lambda preview, line, _: "; ".join(preview.new_values(line)),
    Role.CheckStateRole: _tick,
    Role.ForegroundRole: _colour,
    Role.ToolTipRole: _tooltip,
}
