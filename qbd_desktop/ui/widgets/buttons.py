"""Buttons, each with what it does."""

from collections.abc import Callable

from PySide6.QtWidgets import QBoxLayout, QMenu, QPushButton, QToolButton

from qbd_desktop.ui import theme
from qbd_desktop.ui.widgets.plain_text import tip

Action = Callable[[], object]


def push_button(text: str, does: Action | QMenu, icon: str = "", hint: str = "") -> QPushButton:
    button = QPushButton(text)
    button.setToolTip(hint)
    if icon:
        button.setIcon(theme.icon(icon))
    if isinstance(does, QMenu):
        button.setMenu(does)
    else:
        button.clicked.connect(lambda: does())
    return button


def add_button(
    row: QBoxLayout, text: str, does: Action | QMenu, icon: str = "", hint: str = ""
) -> QPushButton:
    row.addWidget(button := push_button(text, does, icon, hint))
    return button


def tool_button(icon: str, name: str, does: Action | QMenu | None = None) -> QToolButton:
    """A flat one, which shows only its icon."""
    button = QToolButton(autoRaise=True)
    button.setIcon(theme.icon(icon))
    button.setAccessibleName(name)
    button.setToolTip(tip(name))
    if isinstance(does, QMenu):
        button.setMenu(does)
        button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    elif does:
        button.clicked.connect(lambda: does())
    return button
