"""The small buttons under the search box. Each is made once, and relabelled."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QKeyEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QMenu, QWidget

from qbd_desktop.ui import theme
from qbd_desktop.ui.widgets.buttons import Action
from qbd_desktop.ui.widgets.dialogs import popup_menu
from qbd_desktop.ui.widgets.plain_text import menu_text, tip
from qbd_desktop.ui.widgets.style import draw_rounded, focus_pen

GAP = theme.SPACE_S
_LONGEST_LABEL = 40


class Choice(NamedTuple):
    label: str
    act: Action
    name: str = ""  # what a click does, if the label does not say
    note: str = ""
    kind: str = ""  # gives the colour
    is_removable: bool = False
    is_doubtful: bool = False
    others: tuple["Choice", ...] = ()  # for its context menu


def menu_of(parent: QWidget, choices: Sequence[Choice]) -> QMenu:
    menu = popup_menu(parent)
    for choice in choices:
        for each in (choice, *choice.others):
            menu.addAction(menu_text(each.name or each.label), each.act)
    return menu


def height_of_line(widget: QWidget) -> int:
    return widget.fontMetrics().height() + theme.SPACE_M


class LinkButton(QAbstractButton):
    padding = theme.SPACE_L

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.choice, self.label = Choice("", lambda: None), ""
        self.clicked.connect(lambda: self.choice.act())
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.hide()

    def show_choice(self, choice: Choice) -> None:
        self.choice, self.label = choice, " ".join(choice.label.split())
        if len(self.label) > _LONGEST_LABEL:
            self.label = f"{self.label[: _LONGEST_LABEL - 1]}…"
        self.setText(menu_text(self.label))
        self.setAccessibleName(choice.name)
        self.setAccessibleDescription(choice.note)
        self.setToolTip(tip(choice.note or choice.name))
        self.update()

    @property
    def _shown(self) -> str:
        return f"{self.label}  ×" if self.choice.is_removable else self.label

    def sizeHint(self) -> QSize:
        width = self.fontMetrics().horizontalAdvance(self._shown) + self.padding
        return QSize(width, height_of_line(self))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.choice.others:
            menu_of(self, [self.choice]).popup(event.globalPos())

    def paintEvent(self, event: QPaintEvent) -> None:
        self._paint(theme.accent())

    def _paint(self, colour: QColor, is_filled: bool = False) -> None:
        is_lit = self.underMouse()
        fill = theme.tint(colour, is_lit and is_filled) if is_lit or is_filled else None
        dashed = QPen(colour, 1, Qt.PenStyle.DashLine) if self.choice.is_doubtful else None
        with QPainter(self) as painter:
            outline = focus_pen(self.hasFocus()) or dashed
            draw_rounded(painter, self.rect(), fill, outline, self.height() / 2)
            painter.setPen(colour)
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, self._shown)


class ChipButton(LinkButton):
    padding = 2 * theme.SPACE_L - GAP

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.choice.is_removable:
            self._paint(theme.kind_colour(self.choice.kind), is_filled=True)
        else:
            super().paintEvent(event)
