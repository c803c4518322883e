"""Buttons, keys and lists to choose from, each with what it does."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QBoxLayout, QComboBox, QMenu, QPushButton, QToolButton, QWidget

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


def add_command(widget: QWidget, text: str, does: Action, *keys: str) -> QAction:
    """Its keys work while the widget has the focus."""
    action = QAction(text, widget, shortcutContext=Qt.ShortcutContext.WidgetShortcut)
    action.setShortcuts([QKeySequence(key) for key in keys])
    action.triggered.connect(lambda: does())
    widget.addAction(action)
    return action


def choice_box(titles: dict[Any, str], current: object) -> QComboBox:
    """`titles` is by value. It starts at the first if `current` is not one of them."""
    box = QComboBox()
    for value, title in titles.items():
        box.addItem(title, value)
    box.setCurrentIndex(max(0, box.findData(current)))
    return box
