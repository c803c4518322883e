"""Small widgets and dialogs, which never take people's text for markup."""

import html
from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QCheckBox, QLabel, QMessageBox, QSizePolicy, QTableView, QWidget

from qbd_desktop.ui import theme


class Label(QLabel):
    def __init__(self, text: str = "", wrap: bool = False) -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)


class MutedLabel(Label):
    def __init__(self, text: str = "", wrap: bool = False) -> None:
        super().__init__(text, wrap)
        self.setForegroundRole(QPalette.ColorRole.PlaceholderText)


class ElidedLabel(Label):
    """Plain text that is cut short to fit, and given whole as a tooltip."""

    def __init__(self, is_muted: bool = False) -> None:
        super().__init__()
        if is_muted:
            self.setForegroundRole(QPalette.ColorRole.PlaceholderText)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def show_text(self, text: str) -> None:
        self.setText(" ".join(text.split()))
        self.setToolTip(tip(text))

    def paintEvent(self, _event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width())
        with QPainter(self) as painter:
            painter.drawText(area, int(self.alignment()), text)


def heading(text: str, size: float = theme.BODY) -> Label:
    label = Label(text, wrap=True)
    label.setFont(theme.font(size, bold=True))
    return label


def narrow(label: Label) -> Label:
    """A long word must not widen the panel."""
    policy = label.sizePolicy()
    policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)
    label.setSizePolicy(policy)
    label.setMinimumWidth(60)
    return label


def details_box(table: QTableView, columns: Iterable[int]) -> QCheckBox:
    """Shows the columns of statistics that lie behind a plain verdict."""
    box = QCheckBox("Details")
    box.setToolTip("Show the statistics behind the verdict")
    for column in columns:
        table.hideColumn(column)
        box.toggled.connect(lambda shown, at=column: table.setColumnHidden(at, not shown))
    return box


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
