"""A message that stays in view until it is dismissed, without stopping anyone's work."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QToolButton

from qbd_desktop.ui import theme
from qbd_desktop.ui.widgets.plain_text import Label

_LONGEST = 900


class Banner(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.setAccessibleName("Message")
        self.setStyleSheet("#banner { background: rgba(240, 170, 0, 55) }")
        self._label = Label(wrap=True)
        self._label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        close = QToolButton(autoRaise=True)
        close.setAccessibleName("Dismiss")
        close.setToolTip("Dismiss")
        close.setIcon(theme.icon("mdi6.close"))
        close.clicked.connect(self.hide)
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(12, 6, 6, 6)
        self._row.addWidget(self._label, 1)
        self._row.addWidget(close)
        self.buttons: list[QPushButton] = []
        self.hide()

    def text(self) -> str:
        return self._label.text()

    def say(self, text: str, remedies: dict[str, Callable[[], object]] | None = None) -> None:
        self._label.setText(text[:_LONGEST])
        for button in self.buttons:
            button.hide()
            button.deleteLater()
        self.buttons = [QPushButton(title) for title in remedies or ()]
        for button, remedy in zip(self.buttons, (remedies or {}).values(), strict=True):
            button.clicked.connect(self.hide)
            button.clicked.connect(lambda _=False, remedy=remedy: remedy())
            self._row.insertWidget(self._row.count() - 1, button)
        self.show()
