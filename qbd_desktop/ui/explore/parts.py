"""Small pieces that the browsing views share."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QScrollArea, QToolButton, QVBoxLayout, QWidget

from qbd_desktop.ui import theme
from qbd_desktop.ui.plain import tip


class SidePage(QScrollArea):
    """A column of widgets that scrolls up and down, and never widens the panel."""

    def __init__(self, name: str) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName(name)
        self.column = QVBoxLayout(page := QWidget())
        self.column.setSpacing(8)
        self.column.setContentsMargins(12, 10, 12, 10)
        self.setWidget(page)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)


def tool_button(icon: str, name: str) -> QToolButton:
    button = QToolButton(autoRaise=True)
    button.setIcon(theme.icon(icon))
    button.setAccessibleName(name)
    button.setToolTip(tip(name))
    return button
