"""Widgets and dialogs that never take people's text for markup."""

import html

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QLabel, QMessageBox, QWidget

from qbd_desktop.ui import theme


class Label(QLabel):
    def __init__(self, text: str = "", wrap: bool = False) -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)


class MutedLabel(Label):
    def __init__(self, text: str = "", wrap: bool = False) -> None:
        super().__init__(text, wrap)
        self._recolour()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._recolour()
        super().changeEvent(event)

    def _recolour(self) -> None:
        if self.palette().windowText().color() != theme.muted():
            palette = QPalette()
            palette.setColor(QPalette.ColorRole.WindowText, theme.muted())
            self.setPalette(palette)


def heading(text: str, scale: float = 1.0) -> Label:
    label = Label(text, wrap=True)
    font = label.font()
    font.setBold(True)
    font.setPointSizeF(font.pointSizeF() * scale)
    label.setFont(font)
    return label


def tip(text: str) -> str:
    """A tooltip that shows `text` as it is."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>" if text else ""


def menu_text(text: str) -> str:
    """For menus and buttons, where "&" would mark a shortcut."""
    return " ".join(text.replace("&", "&&").split())


def message_box(parent: QWidget | None, text: str, icon: QMessageBox.Icon) -> QMessageBox:
    box = QMessageBox(icon, "QBD", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    return box


def confirm(parent: QWidget, question: str, verb: str) -> bool:
    box = message_box(parent, question, QMessageBox.Icon.Question)
    yes = box.addButton(verb, QMessageBox.ButtonRole.AcceptRole)
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    box.exec()
    box.deleteLater()
    return box.clickedButton() == yes
