"""How an album is drawn in the grid."""

import zlib
from collections.abc import Callable

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QHelpEvent, QPainter, QPixmap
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
from qbd_desktop.ui.widgets.plain_text import tip
from qbd_desktop.ui.widgets.tables import Index

SIDE, MARGIN = 128, 10
_DISC = 64


class CoverDelegate(QStyledItemDelegate):
    def __init__(
        self, view: QWidget, tile_of: Callable[[int], tuple[Album, QPixmap | None]]
    ) -> None:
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
        (album, cover), whole = self._tile_of(index.row()), option.rect
        square = QRect(whole.center().x() - SIDE // 2, whole.top() + MARGIN - 2, SIDE, SIDE)
        ink, faint = option.palette.text().color(), theme.muted()
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            ink = faint = option.palette.highlightedText().color()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(option.palette.highlight())
            painter.drawRoundedRect(whole.adjusted(2, 1, -2, -1), 6, 6)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            painter.setBrush(Qt.BrushStyle.NoBrush)
        if cover is None:
            _draw_placeholder(painter, square, album)
        else:
            drawn = QRect(square.topLeft(), cover.size().scaled(SIDE, SIDE, _KEEP_SHAPE))
            drawn.moveCenter(square.center())
            painter.drawPixmap(drawn, cover)
            painter.setPen(QColor(128, 128, 128, 70))
            painter.drawRect(drawn.adjusted(0, 0, -1, -1))
        metrics = option.fontMetrics
        credit = " · ".join(map(str, filter(None, (_fitted(option, album.artist), album.year))))
        if metrics.horizontalAdvance(credit) > SIDE:
            credit = _fitted(option, album.artist)
        line = QRect(square.left(), square.bottom() + 5, SIDE + MARGIN, metrics.height())
        for text, colour in ((_fitted(option, album.title), ink), (credit, faint)):
            painter.setPen(colour)
            painter.drawText(line, Qt.AlignmentFlag.AlignLeft, text)
            line.translate(0, metrics.height())
        painter.restore()


_KEEP_SHAPE = Qt.AspectRatioMode.KeepAspectRatio


def _fitted(option: QStyleOptionViewItem, text: str) -> str:
    one_line = " ".join(text[:200].split())
    return option.fontMetrics.elidedText(one_line, Qt.TextElideMode.ElideRight, SIDE)


def _draw_placeholder(painter: QPainter, square: QRect, album: Album) -> None:
    """Tinted by the title, so that albums without covers can still be told apart."""
    hue = zlib.crc32(album.title.encode()) % 360
    painter.fillRect(square, QColor.fromHsl(hue, 45, 58 if theme.is_dark() else 222))
    inset = (SIDE - _DISC) // 2
    disc = theme.glyph("mdi6.album", _DISC)
    painter.drawPixmap(square.left() + inset, square.top() + inset, disc)
