"""The boxes in which a journey's stops are typed."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from qbd_desktop.features.playlists.course import Stop
from qbd_desktop.meaning.query.journeys import MOST_STOPS
from qbd_desktop.ui import theme
from qbd_desktop.ui.widgets.buttons import tool_button
from qbd_desktop.ui.widgets.plain_text import Label
from qbd_desktop.ui.workspace import Workspace

_IN_A_ROW = 3


class StopBoxes(QWidget):
    entered = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.boxes: list[QLineEdit] = []
        self._stops: list[Stop] = []
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self.set_stops(())

    def stops(self) -> list[Stop]:
        """Those that are filled in."""
        return [stop.strip() if isinstance(stop, str) else stop for stop in self._stops if stop]

    def set_stops(self, stops: Sequence[Stop]) -> None:
        self._stops = list(stops[:MOST_STOPS]) or ["", ""]
        while item := self._grid.takeAt(0):
            if widget := item.widget():
                widget.hide()
                widget.deleteLater()
        self.boxes = [self._box(number, stop) for number, stop in enumerate(self._stops)]
        first = "From" if len(self.boxes) > 1 else "Stay with"
        for number, box in enumerate(self.boxes):
            row, column = divmod(number, _IN_A_ROW)
            self._grid.addWidget(Label("to" if number else first), row, 2 * column)
            self._grid.addWidget(box, row, 2 * column + 1)
        more = tool_button("mdi6.plus", "Add a stop")
        more.setEnabled(len(self.boxes) < MOST_STOPS)
        more.clicked.connect(self._add)
        self._grid.addWidget(more, (len(self.boxes) - 1) // _IN_A_ROW, 2 * _IN_A_ROW)

    def add_tracks(self, track_ids: Sequence[int]) -> None:
        """In the empty boxes first."""
        waiting = list(track_ids)
        filled = [stop or (waiting.pop(0) if waiting else "") for stop in self._stops]
        self.set_stops([*filled, *waiting])

    def _box(self, number: int, stop: Stop) -> QLineEdit:
        box = QLineEdit(stop if isinstance(stop, str) else "", maxLength=500)
        box.setAccessibleName(f"Stop {number + 1}")
        box.setPlaceholderText("such as: loud rock" if number else "such as: calm piano")
        box.returnPressed.connect(self.entered)
        if isinstance(stop, int):
            catalog = self._workspace.catalog
            box.setText(
                "".join(catalog.tracks[row].telling_title for row in catalog.rows_of([stop]))
            )
            box.setReadOnly(True)
            box.addAction(theme.icon("mdi6.music-note"), QLineEdit.ActionPosition.LeadingPosition)
        else:
            box.textChanged.connect(partial(self._stops.__setitem__, number))
        if isinstance(stop, int) or len(self._stops) > 2:
            remove = box.addAction(
                theme.icon("mdi6.close"), QLineEdit.ActionPosition.TrailingPosition
            )
            remove.setText("Remove this stop")
            remove.triggered.connect(partial(self._remove, number))
        box.setCursorPosition(0)
        return box

    def _add(self) -> None:
        self.set_stops([*self._stops, ""])
        self.boxes[-1].setFocus()

    def _remove(self, number: int) -> None:
        emptied = [""] if len(self._stops) <= 2 else []
        self.set_stops([*self._stops[:number], *emptied, *self._stops[number + 1 :]])
