"""The item model of the track table. It holds row numbers, and makes text only for what is seen."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal

from qbd_desktop.features.search.ordering import FIELDS, MATCH
from qbd_desktop.features.search.results import Moments
from qbd_desktop.features.search.timelines import Stretch
from qbd_desktop.formatting import clock, count
from qbd_desktop.library.catalog.fields import TEXT_KINDS
from qbd_desktop.library.names import displayable
from qbd_desktop.library.track import Track
from qbd_desktop.probability import logit
from qbd_desktop.ui import theme
from qbd_desktop.ui.search.controller import Answer
from qbd_desktop.ui.widgets.plain_text import tip
from qbd_desktop.ui.widgets.tables import Index

STRIP, MATCHED, STARS = "Shape", "Stands out for", "Stars"
COLUMNS = (MATCH, *FIELDS, STRIP, MATCHED)
BAR_ROLE = int(Qt.ItemDataRole.UserRole)  # how much of the match bar is filled
_SHORTEST_BAR = 0.12
_BAR_SCORES = (0.02, 0.98)  # beyond these, one track would squeeze the rest together
_LEAST_SPREAD = 0.3  # in log odds, so that a hair's breadth does not look like a gulf
_ROOT = QModelIndex()
_TITLE = COLUMNS.index("Title")
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_ALIGNMENTS = {
    heading: Qt.AlignmentFlag.AlignCenter if field.kind in ("key", "camelot", "flag") else _RIGHT
    for heading, field in FIELDS.items()
    if field.kind not in TEXT_KINDS
}
_ALIGNMENTS |= dict.fromkeys(("Disc", "Track", STRIP), Qt.AlignmentFlag.AlignCenter)
del _ALIGNMENTS[STARS]
_CELL_ALIGNMENTS = _ALIGNMENTS | {MATCH: _RIGHT}
_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsDragEnabled
_STATE_ICONS = {
    "waiting": "mdi6.clock-outline",
    "offline": "mdi6.power-plug-off-outline",
    "failed": "mdi6.alert-circle-outline",
}


class TrackModel(QAbstractTableModel):
    untimed_shown = Signal()  # for the rows that `untimed` gives

    def __init__(self, answer: Answer) -> None:
        super().__init__()
        self.answer = answer
        self.ids = answer.catalog.ids[answer.rows]
        self.titles = list(COLUMNS)
        self._bars = _bars_of(answer)
        self.playing_id: int | None = None
        self.passages: dict[int, Stretch | None] = {}  # by catalog row, once it has been shown
        self._texts: dict[int, dict[int, str]] = {}  # by position, then column
        self._tracks: dict[int, Track] = {}
        self._untimed: list[int] = []
        role = Qt.ItemDataRole
        # Qt asks seven things of every cell on every repaint, so this must be one look-up.
        self._roles: dict[int, Callable[[int, int], Any]] = {
            int(role.DisplayRole): self._text,
            int(role.DecorationRole): self._icon,
            int(role.ForegroundRole): self._colour,
            int(role.TextAlignmentRole): lambda _, at: _CELL_ALIGNMENTS.get(self.titles[at]),
            int(role.ToolTipRole): self._tip,
            BAR_ROLE: lambda position, _: float(self._bars[position]),
        }

    def show(self, answer: Answer) -> bool:
        """Returns whether the rows changed, which loses the view's selection."""
        ids = answer.catalog.ids[answer.rows]
        titles = [*COLUMNS, *(column.title for column in answer.extras)]
        changed = titles != self.titles or not np.array_equal(ids, self.ids)
        if changed:
            self.beginResetModel()
        if changed or answer.catalog is not self.answer.catalog:
            self.passages = {}
        self.answer, self.ids, self.titles, self._texts = answer, ids, titles, {}
        self._tracks, self._untimed, self._bars = {}, [], _bars_of(answer)
        if changed:
            self.endResetModel()
        return changed

    def renew_cells(self, headings: list[str]) -> None:
        for heading in self.answer.cells.keys() & headings:
            column = COLUMNS.index(heading)
            for texts in self._texts.values():
                texts.pop(column, None)
            if shown := self._texts:
                self.dataChanged.emit(
                    self.index(min(shown), column), self.index(max(shown), column)
                )

    def untimed(self) -> list[int]:
        """The catalog rows shown since the last call, whose passages and moments are not known."""
        rows, self._untimed = self._untimed, []
        return rows

    def take_moments(self, answer: Answer, found: tuple[Moments, dict[int, str]]) -> None:
        if answer is not self.answer:
            return
        moments, distinctions = found
        strip, matched = COLUMNS.index(STRIP), COLUMNS.index(MATCHED)
        for position, texts in list(self._texts.items()):
            if (row := int(answer.rows[position])) in moments:
                self.passages[row] = passage = moments[row][0]
                texts[strip] = "Fits from {} to {}".format(*map(clock, passage)) if passage else ""
                texts[matched] = distinctions[row]
                self.dataChanged.emit(self.index(position, strip), self.index(position, matched))

    def track(self, position: int) -> Track:
        if position not in self._tracks:  # every cell asks
            self._tracks[position] = self.answer.catalog.tracks[self.answer.rows[position]]
        return self._tracks[position]

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.ids)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.titles)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _FLAGS

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return _ALIGNMENTS.get(self.titles[section])
        return self.titles[section] if role == Qt.ItemDataRole.DisplayRole else None

    def data(self, index: Index, role: int = 0) -> Any:
        answer = self._roles.get(role)
        return answer(row, index.column()) if answer and (row := index.row()) >= 0 else None

    def _text(self, position: int, column: int) -> str:
        if (texts := self._texts.get(position)) is None:
            texts = self._texts[position] = {}
            if self.answer.strengths is not None:
                self._untimed.append(int(self.answer.rows[position]))
                if len(self._untimed) == 1:
                    self.untimed_shown.emit()
        if column not in texts:
            texts[column] = " ".join(self._new_text(position, column).splitlines())
        return texts[column]

    def _new_text(self, position: int, column: int) -> str:
        """A strip's and a distinction's come later, with the moments."""
        answer, title = self.answer, self.titles[column]
        row = int(answer.rows[position])
        if column >= len(COLUMNS):
            extra, values = [*answer.extras.items()][column - len(COLUMNS)]
            return "" if math.isnan(values[row]) else extra.text(float(values[row]))
        if title == MATCH:
            return "" if answer.strengths is None else f"{answer.strengths[row]:.0%}"
        text = answer.cells[title](row) if title in answer.cells else ""
        if column != _TITLE:
            return text
        if "Folder" not in answer.cells:
            text = self.track(position).telling_title
        copies = answer.results.copies(row) if answer.results else 0
        return f"{text}  (+{count(copies, 'duplicate')})" if copies else text

    def _icon(self, position: int, column: int) -> Any:
        if column != _TITLE:
            return None
        track = self.track(position)
        name = "mdi6.volume-high" if track.id == self.playing_id else _STATE_ICONS.get(track.state)
        return theme.icon(name) if name else None

    def _colour(self, position: int, column: int) -> Any:
        return theme.muted() if self.track(position).reason else None

    def _tip(self, position: int, column: int) -> str:
        track = self.track(position)
        lines = [self._text(position, column)]
        if column == _TITLE:
            waiting = "Waiting to be listened to." if track.state == "waiting" else ""
            lines += [displayable(track.path), track.reason or waiting]
        elif self.titles[column] == MATCH:
            lines.append("The bar compares it with the rest of this list.")
        elif self.titles[column] == STARS:
            lines = ["Click a star to rate the track, and again to take the stars away."]
        elif self.titles[column] == STRIP:
            lines.append("Its level over time. Click to play from there.")
        elif self.titles[column] == MATCHED and (results := self.answer.results):
            reasons = results.reasons(int(self.answer.rows[position]))
            lines += (f"{reason.chance:.0%}  {reason}" for reason in reasons)
        return tip("\n".join(filter(None, lines)))


def _bars_of(answer: Answer) -> NDArray[np.floating]:
    """Full for the best of the list, and shortest for its worst, however close their scores."""
    if answer.strengths is None or not len(answer.rows):
        return np.zeros(len(answer.rows))
    odds = logit(answer.strengths[answer.rows].clip(*_BAR_SCORES))
    return 1 - (1 - _SHORTEST_BAR) * (odds.max() - odds) / max(np.ptp(odds), _LEAST_SPREAD)
