"""The timeline and the matrix, each with its own controls."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import (
    QComboBox,
    QHBoxLayout,
    QLineEdit,
    QMenu,
    QScrollBar,
    QSlider,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from qbd_desktop.structure.form import DETAILS
from qbd_desktop.ui import theme
from qbd_desktop.ui.structure.commands import TimelineCommands
from qbd_desktop.ui.structure.gestures import Gestures
from qbd_desktop.ui.structure.moment_matrix import MomentMatrix
from qbd_desktop.ui.structure.session import Session
from qbd_desktop.ui.structure.timeline import Timeline
from qbd_desktop.ui.widgets.plain_text import ElidedLabel, Label


def button(
    text: str, icon: str, does: Callable[[], object] | QMenu, tip: str = "", worded: bool = True
) -> QToolButton:
    made = QToolButton(autoRaise=True)
    made.setText(text)
    made.setAccessibleName(text)
    made.setToolTip(tip or text)
    made.setIcon(theme.icon(icon))
    if worded:
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    if isinstance(does, QMenu):
        made.setMenu(does)
        made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    else:
        made.clicked.connect(lambda: does())
    return made


def row(*parts: QWidget, stretched: QWidget) -> QHBoxLayout:
    layout = QHBoxLayout()
    layout.setSpacing(4)
    layout.setContentsMargins(8, 2, 8, 2)
    for part in parts:
        layout.addWidget(part, int(part is stretched))
    return layout


def tight_column(owner: QWidget) -> QVBoxLayout:
    layout = QVBoxLayout(owner)
    layout.setSpacing(0)
    layout.setContentsMargins(0, 0, 0, 0)
    return layout


def _remembered_choice(
    session: Session, name: str, choices: dict[str, str], apply: Callable[..., None]
) -> QComboBox:
    box, settings = QComboBox(), session.workspace.settings
    box.setAccessibleName(name)
    box.setToolTip(name)
    key = f"structure/{name.lower().replace(' ', '_')}"
    for value, text in choices.items():
        box.addItem(text, value)
    box.currentIndexChanged.connect(lambda: apply(box.currentData()))
    box.setCurrentIndex(max(0, box.findData(str(settings.value(key)))))
    box.currentIndexChanged.connect(lambda: settings.setValue(key, box.currentData()))
    return box


class TimelinePane(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.timeline = timeline = Timeline(session)
        self.gestures, self.commands = Gestures(timeline), TimelineCommands(timeline)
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
        typed = QTimer(self, singleShot=True, interval=200)
        typed.timeout.connect(lambda: session.ask(self.query.text()))
        self.query.setToolTip("Find a section by its role or name, or where some words fit")
        self.query.returnPressed.connect(self._play_found)
        self.query.textChanged.connect(lambda: typed.start())
        self.scroll_bar = QScrollBar(Qt.Orientation.Horizontal)
        self.scroll_bar.setAccessibleName("Time in view")
        self.scroll_bar.valueChanged.connect(self._scroll)
        timeline.span_changed.connect(self._show_span)
        session.opened.connect(self._show_detail)
        session.studied.connect(self._show_detail)
        self._lay_out()
        self._show_detail()

    def _lay_out(self) -> None:
        timeline = self.timeline
        controls = row(
            button("Sections", "mdi6.pencil-outline", self.commands.menu, "Step, loop and edit"),
            Label(" Detail"),
            self.detail,
            self.query,
            self.scale,
            button("Zoom out", "mdi6.magnify-minus-outline", lambda: timeline.zoom(2), "", False),
            button("Zoom in", "mdi6.magnify-plus-outline", lambda: timeline.zoom(0.5), "", False),
            button("Show all", "mdi6.arrow-expand-horizontal", timeline.show_all, "", False),
            stretched=self.query,
        )
        column = tight_column(self)
        column.addLayout(controls)
        column.addWidget(timeline, 1)
        column.addWidget(self.scroll_bar)
        timeline.setMinimumHeight(260)

    def _play_found(self) -> None:
        self._session.ask(self.query.text())
        self._session.play_found()
        if self._session.found:
            self.timeline.reveal(self._session.position or 0.0)

    def _show_detail(self) -> None:
        self.detail.blockSignals(True)
        self.detail.setValue(self._session.form.detail)
        self.detail.blockSignals(False)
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
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.matrix = MomentMatrix(session)
        self.matrix.setMinimumWidth(240)
        aspects = {"timbre": "Timbre", "harmony": "Harmony"}
        self.aspect = _remembered_choice(session, "Compare by", aspects, self.matrix.set_aspect)
        self.heading = ElidedLabel()
        self.end_comparison = button(
            "End the comparison", "mdi6.close", lambda: session.compare_with(None), worded=False
        )
        column = tight_column(self)
        column.addLayout(
            row(self.heading, self.end_comparison, self.aspect, stretched=self.heading)
        )
        column.addWidget(self.matrix, 1)
        session.opened.connect(self._show_heading)
        session.other_changed.connect(self._show_heading)
        self._show_heading()

    def _show_heading(self) -> None:
        other = self._session.other
        self.heading.show_text(f"Down: {other.source.name}" if other else "Self-similarity")
        self.end_comparison.setVisible(other is not None)
