"""Small widgets and dialogs, which never take people's text for markup."""

import html
from collections.abc import Iterable

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import (
    QCheckBox,
    QFrame,
    QLabel,
    QMessageBox,
    QScrollArea,
    QTableView,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from qbd_desktop.ui import theme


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
