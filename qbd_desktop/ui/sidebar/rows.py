"""How a row of the sidebar is drawn: an icon, a title and a count."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QHelpEvent, QPainter
from PySide6.QtWidgets import (
    QAbstractItemView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QToolTip,
)

from qbd_desktop.ui import theme
from qbd_desktop.ui.widgets.plain_text import tip
from qbd_desktop.ui.widgets.style import draw_rounded, draw_selection_mark
from qbd_desktop.ui.widgets.tables import Index

INDENT = theme.SPACE_L
ICON_END = 34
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
        padding = theme.SPACE_XL if self._look_of(index).is_heading else theme.SPACE_L
        return QSize(80, option.fontMetrics.height() + padding)

    def helpEvent(
        self, event: QHelpEvent, view: QAbstractItemView, option: QStyleOptionViewItem, index: Index
    ) -> bool:
        title = self._look_of(index).title[:300] if index.isValid() else ""
        may_be_cut = option.fontMetrics.horizontalAdvance(title) > view.width() / 2
        QToolTip.showText(event.globalPos(), tip(title) if may_be_cut else "", view)
        return True

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        look, room = self._look_of(index), option.rect.adjusted(theme.SPACE_S, 0, -theme.SPACE_S, 0)
        ink, faint, font = theme.colour("ink"), theme.muted(), option.font
        painter.save()
        if look.is_heading:
            room.adjust(0, theme.SPACE_M, 0, 0)
            font = theme.font(theme.SMALL, bold=True)
        elif option.state & QStyle.StateFlag.State_Selected:
            has_focus = QStyle.StateFlag.State_HasFocus in option.state
            outline = theme.accent() if has_focus else None
            draw_rounded(painter, room, theme.colour("selected"), outline)
            draw_selection_mark(painter, room)
        elif option.state & QStyle.StateFlag.State_MouseOver:
            draw_rounded(painter, room, theme.tint(theme.muted()))
        room.adjust(theme.SPACE_M + look.depth * INDENT, 0, -theme.SPACE_M, 0)
        top = room.center().y() - _ICON // 2 + 1
        if look.icon:
            painter.drawPixmap(room.left(), top, theme.glyph(look.icon, _ICON))
            room.adjust(_ICON + theme.SPACE_M, 0, 0, 0)
        if look.end_icon not in ("", BLANK):
            painter.drawPixmap(
                room.right() - _ICON + theme.SPACE_S, top, theme.glyph(look.end_icon, _ICON)
            )
        room.adjust(0, 0, theme.SPACE_XS - _ICON if look.end_icon else 0, 0)
        painter.setFont(font)
        if look.number is not None:
            painter.setPen(faint)
            flags = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
            taken: QRect = painter.drawText(room, flags, f"{look.number:,}")
            room.setRight(taken.left() - theme.SPACE_M)
        painter.setPen(faint if look.is_heading else ink)
        title = " ".join(look.title[:200].split())
        title = painter.fontMetrics().elidedText(title, Qt.TextElideMode.ElideRight, room.width())
        painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, title)
        painter.restore()
