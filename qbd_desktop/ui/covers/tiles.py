"""How an album is drawn in the grid."""

from collections.abc import Callable

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QHelpEvent, QPainter, QPixmap
from PySide6.QtWidgets import (
    QAbstractItemView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QToolTip,
    QWidget,
)

from qbd_desktop.library.catalog.albums import Album
from qbd_desktop.ui import theme
from qbd_desktop.ui.covers.artwork import draw_cover
from qbd_desktop.ui.widgets.plain_text import tip
from qbd_desktop.ui.widgets.style import draw_rounded, focus_pen
from qbd_desktop.ui.widgets.tables import Index

SIDE, MARGIN = 128, theme.SPACE_L
Tile = tuple[Album, QPixmap | None, int]  # the last is the placeholder's hue


class CoverDelegate(QStyledItemDelegate):
    def __init__(self, view: QWidget, tile_of: Callable[[int], Tile]) -> None:
        super().__init__(view)
        self._tile_of = tile_of
        self.size = QSize(SIDE, SIDE)

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self.size

    def helpEvent(
        self, event: QHelpEvent, view: QAbstractItemView, option: QStyleOptionViewItem, index: Index
    ) -> bool:
        names = self._tile_of(index.row())[0][:3] if index.isValid() else ()
        lines = (str(name)[:300] for name in names if name)
        QToolTip.showText(event.globalPos(), tip("\n".join(lines)), view)
        return True

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        (album, cover, hue), whole = self._tile_of(index.row()), option.rect
        square = QRect(whole.center().x() - SIDE // 2, whole.top() + theme.SPACE_M, SIDE, SIDE)
        ink, faint = theme.colour("ink"), theme.muted()
        if option.state & QStyle.StateFlag.State_Selected:
            outline = focus_pen(QStyle.StateFlag.State_HasFocus in option.state) or theme.accent()
            draw_rounded(painter, whole.adjusted(2, 0, -2, -2), theme.colour("selected"), outline)
        draw_cover(painter, QRectF(square), cover, hue)
        painter.save()
        metrics = option.fontMetrics
        credit = " · ".join(map(str, filter(None, (_fitted(option, album.artist), album.year))))
        if metrics.horizontalAdvance(credit) > SIDE:
            credit = _fitted(option, album.artist)
        line = QRect(
            square.left(), square.bottom() + theme.SPACE_S + 1, SIDE + MARGIN, metrics.height()
        )
        for text, colour in ((_fitted(option, album.title), ink), (credit, faint)):
            painter.setPen(colour)
            painter.drawText(line, Qt.AlignmentFlag.AlignLeft, text)
            line.translate(0, metrics.height())
        painter.restore()


def _fitted(option: QStyleOptionViewItem, text: str) -> str:
    one_line = " ".join(text[:200].split())
    return option.fontMetrics.elidedText(one_line, Qt.TextElideMode.ElideRight, SIDE)
