"""The preview as a table: a row for each track and field, under a heading for each album."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QFont

from qbd_desktop.errors import QbdError
from qbd_desktop.features.tag.preview import Lines, Preview
from qbd_desktop.features.tag.summary import commonest_words
from qbd_desktop.features.tag.tag_settings import FIELD_TITLES
from qbd_desktop.formatting import count
from qbd_desktop.library.catalog.albums import album_index
from qbd_desktop.library.names import displayable
from qbd_desktop.ui import theme
from qbd_desktop.ui.widgets.plain_text import tip
from qbd_desktop.ui.widgets.tables import Index

Role = Qt.ItemDataRole
TITLES = {
    "ticked": "",
    "title": "Title",
    "artist": "Artist",
    "album": "Album",
    "field": "Field",
    "old": "Now",
    "new": "New",
    "confidence": "Sure",
    "repeated": "From the old tag",
}
COLUMNS = tuple(TITLES)
_KINDS = {"genre": "genre", "mood": "mood", "qbd_instruments": "instrument", "qbd_words": "texture"}
NO_LINES: Lines = np.zeros(0, np.intp)
_NAMES = ("title", "artist")
_MOST_SUMMED_UP = 3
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
        self.lines = self._places = NO_LINES  # for each row: a place in lines, or ~ an album's
        self.bounds: Lines | None = None  # of the albums in lines; None: they are not grouped
        self._albums = NO_LINES
        self._folded: set[int] = set()  # the albums that differ from the rest
        self.is_folded = False

    def show(self, preview: Preview | None, lines: Lines, bounds: Lines | None = None) -> None:
        if preview is not self.preview:
            self._folded = set()
        self.beginResetModel()
        self.preview, self.lines, self.bounds = preview, lines, bounds
        self._places = np.arange(len(lines))
        if preview is not None and bounds is not None:
            starts, sizes = bounds[:-1], np.diff(bounds)
            self._albums = album_index(preview.catalog).numbers[preview.rows[lines[starts]]]
            is_open = np.isin(self._albums, list(self._folded)) == self.is_folded
            sizes *= is_open
            places = self._places[np.repeat(is_open, np.diff(bounds))]
            self._places = np.insert(places, np.cumsum(sizes) - sizes, ~np.arange(len(starts)))
        self.endResetModel()

    def fold(self, row: int) -> None:
        """Hides the lines under a heading, or brings them back."""
        self._folded ^= {int(self._albums[~self._places[row]])}
        self.show(self.preview, self.lines, self.bounds)

    def fold_all(self, folded: bool) -> None:
        self._folded, self.is_folded = set(), folded
        self.show(self.preview, self.lines, self.bounds)

    def is_heading(self, row: int) -> bool:
        return bool(self._places[row] < 0)

    def lines_in(self, rows: Lines) -> Lines:
        """A heading stands for all of its album's."""
        places, chosen = self._places[rows], np.zeros(len(self.lines), bool)
        if self.bounds is not None:
            headed = np.isin(np.arange(len(self._albums)), ~places[places < 0])
            chosen = np.repeat(headed, np.diff(self.bounds))
        chosen[places[places >= 0]] = True
        return self.lines[chosen]

    def _under(self, row: int) -> Lines:
        assert self.bounds is not None
        album = ~self._places[row]
        return self.lines[self.bounds[album] : self.bounds[album + 1]]

    def _heading(self, preview: Preview, row: int, column: str, role: int) -> Any:
        lines, number = self._under(row), int(self._albums[~self._places[row]])
        if role == Role.FontRole:
            font = QFont()
            font.setBold(column == "title")
            return font
        if role == Role.BackgroundRole:
            return theme.tint(theme.muted())
        if role == Role.CheckStateRole and column == "ticked":
            ticked = preview.ticked[lines]
            return Qt.CheckState(int(ticked.any()) + int(ticked.all()))
        if role == Role.DecorationRole and column == "title":
            is_open = (number in self._folded) == self.is_folded
            return theme.icon("mdi6.chevron-down" if is_open else "mdi6.chevron-right")
        if role != Role.DisplayRole:
            return None
        if column == "new":
            return ", ".join(commonest_words(preview, lines, _MOST_SUMMED_UP))
        if column == "field":
            return count(len(np.unique(preview.rows[lines])), "track")
        album = album_index(preview.catalog).albums[number]
        return " ".join({"title": album.title, "artist": album.artist}.get(column, "").split())

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self._places)

    def columnCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        is_title = role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return TITLES[COLUMNS[section]] if is_title else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        column = COLUMNS[index.column()]
        return (
            _PLAIN
            if column == "new" and self.is_heading(index.row())
            else _FLAGS.get(column, _PLAIN)
        )

    def data(self, index: Index, role: int = 0) -> Any:
        if role not in _ROLES or (preview := self.preview) is None:
            return None
        place, column = self._places[index.row()], COLUMNS[index.column()]
        if place < 0:
            return self._heading(preview, index.row(), column, role)
        line = int(self.lines[place])
        if role == Role.DisplayRole and column in _NAMES and self.bounds is not None:
            is_named_above = place and preview.rows[self.lines[place - 1]] == preview.rows[line]
            if is_named_above:
                return None
        reader = _READERS.get(role)
        return reader(preview, line, column) if reader else None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if self.preview is None:
            return False
        lines = self.lines_in(np.array([index.row()]))
        try:
            if role == Role.CheckStateRole:
                self.preview.ticked[lines] = Qt.CheckState(value) != Qt.CheckState.Unchecked
            else:
                self.preview.edit(int(lines[0]), str(value))
        except QbdError as error:
            self.refused.emit(str(error))
            return False
        self.dataChanged.emit(index, index)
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
    name = getattr(preview.track(line), "telling_title" if column == "title" else column)
    return " ".join(name.split())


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
_ROLES = {*_READERS, Role.FontRole, Role.BackgroundRole, Role.DecorationRole}
