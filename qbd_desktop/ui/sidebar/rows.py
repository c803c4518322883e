"""How a row of the sidebar is drawn: an icon, a title and a count."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QHelpEvent, QIcon, QPainter
from PySide6.QtWidgets import (
    QAbstractItemView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QToolTip,
)

from qbd_desktop.ui import theme
from qbd_desktop.ui.widgets.plain_text import tip
from qbd_desktop.ui.widgets.tables import Index

INDENT = 12
ICON_END = 32
BLANK = "blank"  # takes an icon's room
_ICON = 16


class RowContent(NamedTuple):
    title: str
    icon: str = ""
    number: int | None = None
    end_icon: str = ""
    depth: int = 0
    is_heading: bool = False


class RowDelegate(QStyledItemDelegate):
    def __init__(self, view: QAbstractItemView, look_of: Callable[[Index], RowContent]) -> None:
        super().__init__(view)
        self._look_of = look_of
        view.setItemDelegate(self)
        view.setFrameShape(view.Shape.NoFrame)
        view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        view.setVerticalScrollMode(view.ScrollMode.ScrollPerPixel)
        view.setSelectionMode(view.SelectionMode.SingleSelection)
        view.viewport().setAutoFillBackground(False)
        view.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(
            80, option.fontMetrics.height() + (14 if self._look_of(index).is_heading else 9)
        )

    def helpEvent(
        self, event: QHelpEvent, view: QAbstractItemView, option: QStyleOptionViewItem, index: Index
    ) -> bool:
        title = self._look_of(index).title[:300] if index.isValid() else ""
        may_be_cut = option.fontMetrics.horizontalAdvance(title) > view.width() / 2
        QToolTip.showText(event.globalPos(), tip(title) if may_be_cut else "", view)
        return True

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        look, room = self._look_of(index), option.rect.adjusted(4, 0, -4, 0)
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        palette, font = option.palette, QFont(option.font)
        ink = (palette.highlightedText() if selected else palette.windowText()).color()
        faint = ink if selected else theme.muted()
        painter.save()
        if look.is_heading:
            room.adjust(0, 5, 0, 0)
            font.setBold(True)
            font.setPointSizeF(font.pointSizeF() * 0.9)
        elif selected or option.state & QStyle.StateFlag.State_MouseOver:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(palette.highlight().color() if selected else QColor(128, 128, 128, 40))
            painter.drawRoundedRect(room, 5, 5)
        room.adjust(6 + look.depth * INDENT, 0, -6, 0)
        mode = QIcon.Mode.Selected if selected else QIcon.Mode.Normal
        top = room.center().y() - _ICON // 2 + 1
        if look.icon:
            painter.drawPixmap(room.left(), top, theme.glyph(look.icon, _ICON, mode))
            room.adjust(_ICON + 6, 0, 0, 0)
        if look.end_icon not in ("", BLANK):
            painter.drawPixmap(
                room.right() - _ICON + 4, top, theme.glyph(look.end_icon, _ICON, mode)
            )
        room.adjust(0, 0, 2 - _ICON if look.end_icon else 0, 0)
        painter.setFont(font)
        if look.number is not None:
            painter.setPen(faint)
            flags = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
            taken: QRect = painter.drawText(room, flags, f"{look.number:,}")
            room.setRight(taken.left() - 8)
        painter.setPen(faint if look.is_heading else ink)
        title = " ".join(look.title[:200].split())
        title = painter.fontMetrics().elidedText(title, Qt.TextElideMode.ElideRight, room.width())
        painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, title)
        painter.restore()
