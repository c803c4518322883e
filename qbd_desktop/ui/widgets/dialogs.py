"""Dialogs and menus that are made for one use, and go when they close."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QInputDialog,
    QMenu,
    QPlainTextEdit,
    QWidget,
)

from qbd_desktop.ui.widgets.layouts import vbox
from qbd_desktop.ui.widgets.plain_text import heading

Button = QDialogButtonBox.StandardButton


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def button_box(self, buttons: Button = Button.Close) -> QDialogButtonBox:
        """Its Close or Cancel ends the dialog."""
        box = QDialogButtonBox(buttons)
        box.rejected.connect(self.reject)
        return box


class TextDialog(Dialog):
    def __init__(self, parent: QWidget, title: str, headline: str, text: str) -> None:
        super().__init__(parent, title)
        self.text = QPlainTextEdit(text, readOnly=True)
        self.text.setAccessibleName(title)
        self.setLayout(vbox(heading(headline), self.text, self.button_box()))
        self.resize(760, 360)


def ask_name(parent: QWidget, title: str, name: str) -> str:
    """Empty if it is cancelled."""
    prompt = "Name:".ljust(90)  # the dialog is only as wide as this
    name, agreed = QInputDialog.getText(parent, title, prompt, text=name)
    return name.strip() if agreed else ""


def popup_menu(parent: QWidget) -> QMenu:
    menu = QMenu(parent)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return menu
