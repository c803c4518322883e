"""The Axes panel: a range slider for each pair of opposites."""

from functools import partial
from typing import cast

import numpy as np
from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QLineEdit,
    QPushButton,
    QSizePolicy,
    QWidget,
)
from superqt import QRangeSlider
from superqt.utils import qthrottled

from qbd_desktop.features.explore import axes
from qbd_desktop.features.explore.axes import Axis, AxisRange
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.library import Library
from qbd_desktop.ui import theme
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.explore.axes_model import AxesModel
from qbd_desktop.ui.widgets.buttons import tool_button
from qbd_desktop.ui.widgets.layouts import NO_MARGINS, ScrollingColumn, hbox, vbox
from qbd_desktop.ui.widgets.plain_text import Label, MutedLabel, tip
from qbd_desktop.ui.widgets.view_updater import ViewUpdater
from qbd_desktop.ui.workspace import Workspace

WHOLE = (0, 100)
_BARS = 40
# A drag moves more often than a search ends, and each new search would cancel the last.
_PAUSE = 45  # ms
_HANDLE = 8  # pixels from the slider's edge to the middle of a handle
Survey = dict[Axis, tuple[np.ndarray, str]]


class AxesPanel(ScrollingColumn):
    def __init__(self, context: Context, axes_model: AxesModel) -> None:
        super().__init__("Axes")
        self._workspace, self._axes_model = context.workspace, axes_model
        self.rows: dict[Axis, AxisRow] = {}
        self.low = QLineEdit(placeholderText="a word")
        self.low.setAccessibleName("First word of a new axis")
        self.high = QLineEdit(placeholderText="its opposite")
        self.high.setAccessibleName("Its opposite")
        self.add_button, self.message = QPushButton("Add"), MutedLabel(wrap=True)
        self._list, adding = vbox(), hbox(self.low, self.high, self.add_button)
        hint = MutedLabel("Drag the handles to narrow any search.", wrap=True)
        self.column.addLayout(vbox(hint, self._list, adding, self.message, None))
        self.message.hide()
        self.low.textChanged.connect(self._suggest_opposite)
        for signal in (self.low.returnPressed, self.high.returnPressed, self.add_button.clicked):
            signal.connect(self._add)
        self._updater = ViewUpdater(self, context.workspace, self._survey)
        axes_model.changed.connect(self._list_axes)
        self._list_axes()

    def _list_axes(self) -> None:
        for axis in self.rows.keys() - set(self._axes_model.axes):
            row = self.rows.pop(axis)
            row.release()
            row.deleteLater()
        for axis in self._axes_model.axes:
            if axis not in self.rows:
                self.rows[axis] = AxisRow(self._workspace, self._axes_model, axis)
                self._list.addWidget(self.rows[axis])
        self._updater.now()

    def _survey(self) -> None:
        space = self._workspace
        self._axes_model.reload()
        work = partial(_surveyed, space.library, space.catalog, list(self.rows))
        space.tasks.run(lambda _: work(), self._show_survey, key="axis survey")

    def _show_survey(self, survey: Survey) -> None:
        for axis in survey.keys() & self.rows.keys():
            self.rows[axis].show_survey(*survey[axis])

    def _suggest_opposite(self, word: str) -> None:
        self._workspace.tasks.run(
            lambda _: axes.opposite_of(word.strip()),
            lambda opposite: self.high.setPlaceholderText(opposite or "its opposite"),
            key="opposite",
        )

    def _add(self) -> None:
        self._axes_model.add(self.low.text(), self.high.text(), self._report)

    def _report(self, refusal: str) -> None:
        self.message.setText(refusal)
        self.message.setVisible(bool(refusal))
        if not refusal:
            self.low.clear()
            self.high.clear()
        QTimer.singleShot(50, self, self._scroll_down)  # once the panel has been laid out again

    def _scroll_down(self) -> None:
        self.verticalScrollBar().setValue(self.verticalScrollBar().maximum())


class AxisRow(QWidget):
    def __init__(self, workspace: Workspace, axes_model: AxesModel, axis: Axis) -> None:
        super().__init__()
        self._workspace, self._axis = workspace, axis
        self._chip, self._applied = "", WHOLE
        self.slider, self.spread = _Range(axis), _Spread()
        self.column_button = tool_button("mdi6.table-column", f"Show {axis} as a column to sort by")
        self.column_button.setCheckable(True)
        self.column_button.setChecked(axes_model.has_column(axis))
        self.remove_button = tool_button("mdi6.trash-can-outline", f"Remove the axis {axis}")
        names = hbox()
        for word, side in ((axis.low, "AlignLeft"), (axis.high, "AlignRight")):
            names.addWidget(label := Label(word))
            label.setAlignment(Qt.AlignmentFlag[side])
            label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        left = vbox(names, self.spread, self.slider, spacing=0)
        self.setLayout(row := hbox((left, 1), margins=NO_MARGINS, spacing=0))
        row.addSpacing(theme.SPACE_M)
        for button in (self.column_button, self.remove_button):
            row.addWidget(button, 0, Qt.AlignmentFlag.AlignBottom)
        self._narrow_calmly = qthrottled(self._narrow, _PAUSE, parent=self)
        self.slider.valueChanged.connect(self._follow_slider)
        self.column_button.toggled.connect(partial(axes_model.show_column, axis))
        self.remove_button.clicked.connect(lambda: axes_model.remove(axis))
        workspace.view_changed.connect(self._follow_chip)
        self._follow_chip()

    def show_survey(self, counts: np.ndarray, origins: str) -> None:
        self.spread.counts = counts
        self.spread.update()
        self.setToolTip(
            tip(f"{origins}\nThe bars are your tracks; the middle is an average record.")
        )

    def release(self) -> None:
        self.slider.setValue(WHOLE)
        self._narrow()

    def _follow_slider(self) -> None:
        self.spread.span = self.slider.span()
        self.spread.update()
        self._narrow_calmly()

    def _narrow(self) -> None:
        least, most = self.slider.span()
        if (least, most) == self._applied:
            return
        space, old, self._applied = self._workspace, self._chip, (least, most)
        between = AxisRange(space.library, self._axis, least, most)
        self._chip = "" if self._applied == WHOLE else str(between)
        if self._chip:
            space.narrowings.pop(old, None)  # quietly, so that one search follows and not two
            space.narrow(self._chip, between)
        else:
            space.narrow(old, None)

    def _follow_chip(self) -> None:
        """Its chip may have been removed, or a saved search may have brought one."""
        narrowings = self._workspace.narrowings.values()
        mine = (n for n in narrowings if isinstance(n, AxisRange) and n.axis == self._axis)
        now = next(mine, None)
        if str(now or "") != self._chip:
            self._chip, self._applied = (str(now), (now.least, now.most)) if now else ("", WHOLE)
            self.slider.setValue(self._applied)


class _Range(QRangeSlider):
    def __init__(self, axis: Axis) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setRange(*WHOLE)
        self.hideBar()  # its blue is not the theme's, and the spread above shows the range
        self.setValue(WHOLE)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName(f"From {axis.low} to {axis.high}")
        self.setAccessibleDescription("Left and Right move the low end; Up and Down the high end.")

    def span(self) -> tuple[int, int]:
        return cast(tuple[int, int], self.value())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, (least, most) = Qt.Key(event.key()), self.span()
        if step := {Qt.Key.Key_Left: -5, Qt.Key.Key_Right: 5}.get(key):
            self.setValue((min(max(least + step, 0), most - 1), most))
        elif step := {Qt.Key.Key_Down: -5, Qt.Key.Key_Up: 5}.get(key):
            self.setValue((least, max(min(most + step, 100), least + 1)))
        elif key == Qt.Key.Key_Home:
            self.setValue(WHOLE)
        else:
            event.ignore()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # the wheel scrolls the panel


class _Spread(QWidget):
    """Where the library's tracks lie, so that a person knows where to drag."""

    def __init__(self) -> None:
        super().__init__()
        self.counts: np.ndarray = np.zeros(_BARS)
        self.span = WHOLE
        self.setFixedHeight(20)

    def paintEvent(self, event: QPaintEvent) -> None:
        step = (self.width() - 2 * _HANDLE) / _BARS
        heights = np.sqrt(self.counts / max(self.counts.max(), 1)) * self.height()
        with QPainter(self) as painter:
            for bar, height in enumerate(heights):
                inside = self.span[0] <= (bar + 0.5) * 100 / _BARS <= self.span[1]
                colour = theme.colour("accent" if inside else "edge")
                left, top = _HANDLE + bar * step, self.height() - height
                painter.fillRect(QRectF(left, top, step - 1, height), colour)


def _surveyed(library: Library, catalog: Catalog, wanted: list[Axis]) -> Survey:
    return {
        axis: (
            np.histogram(axis.places(library, catalog), _BARS, WHOLE)[0],
            "\n".join(map(str, axes.poles_of(library, catalog, axis))),
        )
        for axis in wanted
    }
