"""The timeline and the matrix, each with its own controls."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QComboBox,
    QHBoxLayout,
    QLineEdit,
    QMenu,
    QScrollBar,
    QSlider,
    QToolButton,
    QWidget,
)
from superqt.utils import qdebounced

from qbd_desktop.structure.form import DETAILS
from qbd_desktop.ui import theme
from qbd_desktop.ui.structure.commands import TimelineCommands
from qbd_desktop.ui.structure.gestures import MouseHandler
from qbd_desktop.ui.structure.moment_matrix import MomentMatrix
from qbd_desktop.ui.structure.session import StructureModel
from qbd_desktop.ui.structure.timeline import Timeline
from qbd_desktop.ui.widgets.buttons import Action, choice_box, tool_button
from qbd_desktop.ui.widgets.layouts import NO_MARGINS, Part, hbox, vbox
from qbd_desktop.ui.widgets.plain_text import ElidedLabel, Label


def worded_button(text: str, icon: str, does: Action | QMenu, hint: str = "") -> QToolButton:
    button = tool_button(icon, text, does)
    button.setText(text)
    button.setToolTip(hint or text)
    button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return button


def tool_row(*parts: Part) -> QHBoxLayout:
    return hbox(
        *parts,
        margins=(theme.SPACE_M, theme.SPACE_XS, theme.SPACE_M, theme.SPACE_XS),
        spacing=theme.SPACE_S,
    )


def _remembered_choice(
    session: StructureModel, name: str, choices: dict[str, str], apply: Callable[..., None]
) -> QComboBox:
    key, settings = f"structure/{name.lower().replace(' ', '_')}", session.workspace.settings
    box = choice_box(choices, str(settings.value(key)))
    box.setAccessibleName(name)
    box.setToolTip(name)
    if box.currentIndex():
        apply(box.currentData())
    box.currentIndexChanged.connect(lambda: apply(box.currentData()))
    box.currentIndexChanged.connect(lambda: settings.setValue(key, box.currentData()))
    return box


class TimelinePane(QWidget):
    def __init__(self, session: StructureModel) -> None:
        super().__init__()
        self._session = session
        self.timeline = timeline = Timeline(session)
        self.gestures, self.commands = MouseHandler(timeline), TimelineCommands(timeline)
        scales = {"log": "Log frequency", "linear": "Linear frequency"}
        self.scale = _remembered_choice(
            session, "Frequency scale", scales, timeline.set_frequency_scale
        )
        self.detail = QSlider(Qt.Orientation.Horizontal)
        self.detail.setPageStep(1)
        self.detail.setAccessibleName("Level of detail")
        self.detail.setToolTip("From a few long sections to many short ones")
        self.detail.setRange(DETAILS[0], DETAILS[-1])
        self.detail.setFixedWidth(80)
        self.detail.valueChanged.connect(session.set_detail)
        self.query = QLineEdit(placeholderText="Find “chorus”, “piano”…", clearButtonEnabled=True)
        self.query.setAccessibleName("Words to find in this track")
        self.query.setToolTip("Find a section by its role or name, or where some words fit")
        self.query.returnPressed.connect(self._play_found)
        self.query.textChanged.connect(qdebounced(session.ask, 200, parent=self))
        self.scroll_bar = QScrollBar(Qt.Orientation.Horizontal)
        self.scroll_bar.setAccessibleName("Time in view")
        self.scroll_bar.valueChanged.connect(self._scroll)
        timeline.span_changed.connect(self._show_span)
        session.opened.connect(self._show_detail)
        session.analysed.connect(self._show_detail)
        self._lay_out()
        self._show_detail()

    def _lay_out(self) -> None:
        timeline = self.timeline
        controls = tool_row(
            worded_button(
                "Sections", "mdi6.pencil-outline", self.commands.menu, "Step, loop and edit"
            ),
            Label(" Detail"),
            self.detail,
            (self.query, 1),
            self.scale,
            tool_button("mdi6.magnify-minus-outline", "Zoom out", lambda: timeline.zoom(2)),
            tool_button("mdi6.magnify-plus-outline", "Zoom in", lambda: timeline.zoom(0.5)),
            tool_button("mdi6.arrow-expand-horizontal", "Show all", timeline.show_all),
        )
        self.setLayout(
            vbox(controls, (timeline, 1), self.scroll_bar, margins=NO_MARGINS, spacing=0)
        )
        timeline.setMinimumHeight(260)

    def _play_found(self) -> None:
        self._session.ask(self.query.text())
        self._session.play_found()
        if self._session.found:
            self.timeline.reveal(self._session.position or 0.0)

    def _show_detail(self) -> None:
        with QSignalBlocker(self.detail):
            self.detail.setValue(self._session.form.detail)
        self.detail.setEnabled(bool(self._session.form.sections))

    def _show_span(self) -> None:
        start, end = (round(time * 1000) for time in self.timeline.span)
        bar = self.scroll_bar
        bar.blockSignals(True)
        bar.setRange(0, max(0, round(self._session.duration * 1000) - (end - start)))
        bar.setPageStep(end - start)
        bar.setSingleStep(max(1, (end - start) // 10))
        bar.setValue(start)
        bar.blockSignals(False)
        bar.setEnabled(bar.maximum() > 0)

    def _scroll(self, value: int) -> None:
        start, end = self.timeline.span
        self.timeline.show_span((value / 1000, value / 1000 + end - start))


class MatrixPane(QWidget):
    def __init__(self, session: StructureModel) -> None:
        super().__init__()
        self._session = session
        self.matrix = MomentMatrix(session)
        self.matrix.setMinimumWidth(240)
        aspects = {"timbre": "Timbre", "harmony": "Harmony"}
        self.aspect = _remembered_choice(session, "Compare by", aspects, self.matrix.set_aspect)
        self.heading = ElidedLabel()
        end = partial(session.compare_with, None)
        self.end_comparison = tool_button("mdi6.close", "End the comparison", end)
        controls = tool_row((self.heading, 1), self.end_comparison, self.aspect)
        self.setLayout(vbox(controls, (self.matrix, 1), margins=NO_MARGINS, spacing=0))
        session.opened.connect(self._show_heading)
        session.other_changed.connect(self._show_heading)
        self._show_heading()

    def _show_heading(self) -> None:
        other = self._session.other
        self.heading.show_text(f"Down: {other.source.name}" if other else "Self-similarity")
        self.end_comparison.setVisible(other is not None)
