"""A message that stays in view until it is dismissed, without stopping anyone's work."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QPushButton

from qbd_desktop.ui import theme
from qbd_desktop.ui.widgets.buttons import tool_button
from qbd_desktop.ui.widgets.layouts import BAR_MARGINS, hbox
from qbd_desktop.ui.widgets.plain_text import Label

_LONGEST = 900


class Banner(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Message")
        self._label = Label(wrap=True)
        self._label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        close = tool_button("mdi6.close", "Dismiss", self.hide)
        self._row = hbox((self._label, 1), close, margins=BAR_MARGINS)
        self.setLayout(self._row)
        self.buttons: list[QPushButton] = []
        self.hide()

    def paintEvent(self, event: QPaintEvent) -> None:
        # With a style sheet, the text would keep its colour when the theme changes.
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colour("notice"))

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
