"""Rows and columns of widgets, each made in one call."""

from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from qbd_desktop.ui.theme import SPACE_L, SPACE_M, SPACE_S

Box = TypeVar("Box", bound=QBoxLayout)
Margins = tuple[int, int, int, int]  # left, top, right, bottom
# A pair adds a stretch factor, and None is a stretching gap.
Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
NO_MARGINS = (0, 0, 0, 0)
PANEL_MARGINS = (SPACE_L, SPACE_L, SPACE_L, SPACE_L)
BAR_MARGINS = (SPACE_L, SPACE_S, SPACE_L, SPACE_S)  # of a row of controls


def hbox(*parts: Part, margins: Margins | None = None, spacing: int = -1) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, margins, spacing)


def vbox(*parts: Part, margins: Margins | None = None, spacing: int = -1) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, margins, spacing)


def holder(layout: QLayout) -> QWidget:
    """For where Qt wants a widget."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def _filled(box: Box, parts: tuple[Part, ...], margins: Margins | None, spacing: int) -> Box:
    box.setSpacing(spacing)
    if margins:
        box.setContentsMargins(*margins)
    for each in parts:
        part, stretch = each if isinstance(each, tuple) else (each, 0)
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QWidget):
            box.addWidget(part, stretch)
        else:
            box.addLayout(part, stretch)
    return box


class ScrollingColumn(QScrollArea):
    """It scrolls up and down, and never widens the panel that it is in."""

    def __init__(self, name: str) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName(name)
        self.column = vbox(margins=PANEL_MARGINS, spacing=SPACE_M)
        self.setWidget(holder(self.column))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
