"""A cover, or the placeholder for one, drawn alike wherever it is shown."""

import zlib
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QBrush,
    QColor,
    QImage,
    QLinearGradient,
    QPainter,
    QPaintEvent,
    QPixmap,
    QTransform,
)
from PySide6.QtWidgets import QWidget

from qbd_desktop.library.names import fold
from qbd_desktop.library.track import Track
from qbd_desktop.ui import theme
from qbd_desktop.ui.covers.thumbnails import image_of
from qbd_desktop.ui.lazy import lazy_import
from qbd_desktop.ui.tasks import Tasks
from qbd_desktop.ui.widgets.style import draw_rounded

if TYPE_CHECKING:
    from qbd_desktop.features.browse import pictures
else:
    pictures = lazy_import("qbd_desktop.features.browse.pictures")

_HUES = range(140, 370)  # from sea green round to coral, since pale yellows look muddy
_GROOVES = (0.3, 0.25, 0.2)  # radii, in shares of the side


def hue_of(track: Track) -> int:
    """Of its album's placeholder. Without a tag, an album has its folder's name."""
    name = fold(track.album or Path(track.path).parent.name)
    return _HUES[zlib.crc32(name.encode(errors="replace")) % len(_HUES)] % 360


def draw_cover(painter: QPainter, square: QRectF, cover: QPixmap | None, hue: int) -> None:
    painter.save()
    painter.setRenderHints(
        QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
    )
    painter.setPen(Qt.PenStyle.NoPen)
    if cover is None:
        _draw_placeholder(painter, square, hue)
    else:
        size = QSizeF(cover.size()).scaled(square.size(), Qt.AspectRatioMode.KeepAspectRatio)
        drawn = QRectF(square.topLeft(), size)
        drawn.moveCenter(square.center())
        brush, scale = QBrush(cover), size.width() / cover.width()
        brush.setTransform(QTransform(scale, 0, 0, scale, drawn.left(), drawn.top()))
        painter.setBrush(brush)
        painter.drawRoundedRect(drawn, theme.RADIUS, theme.RADIUS)
        draw_rounded(painter, drawn, None, theme.tint(theme.colour("ink")))
    painter.restore()


def _draw_placeholder(painter: QPainter, square: QRectF, hue: int) -> None:
    """A record on a sleeve of two neighbouring hues."""
    light, deep = (100, 62) if theme.is_dark() else (208, 165)
    sleeve = QLinearGradient(square.topLeft(), square.bottomRight())
    sleeve.setColorAt(0, QColor.fromHsl(hue, 85 if theme.is_dark() else 150, light))
    sleeve.setColorAt(1, QColor.fromHsl((hue + 25) % 360, 105, deep))
    painter.setBrush(sleeve)
    painter.drawRoundedRect(square, theme.RADIUS, theme.RADIUS)
    side, middle = square.width(), square.center()
    record, label = QColor.fromHsl(hue, 70, deep // 2, 150), QColor.fromHsl(hue, 110, 215)
    for fill, share in ((record, 0.35), (label, 0.11), (record, 0.025)):
        painter.setBrush(fill)
        painter.drawEllipse(middle, share * side, share * side)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(theme.tint(label, strong=True))
    for share in _GROOVES:
        painter.drawEllipse(middle, share * side, share * side)


class Artwork(QWidget):
    """One track's cover."""

    def __init__(self, tasks: Tasks, side: int) -> None:
        super().__init__(accessibleName="Cover")
        self.setFixedSize(side, side)
        self._tasks, self._path = tasks, ""
        self.picture: QPixmap | None = None
        self.hue: int | None = None  # none while the square is blank

    def show_track(self, track: Track | None) -> None:
        path, hue = (track.path, hue_of(track)) if track else ("", None)
        if path == self._path and hue == self.hue:
            return
        self._path, side = path, round(self.width() * self.devicePixelRatioF())
        self._tasks.cancel(id(self))
        if hue != self.hue:  # within an album, the last cover serves until the next is read
            self._show(None, None)
        if track:
            self._tasks.run(
                lambda _: image_of(pictures.thumbnail(path, side)),
                lambda image: self._show(image, hue),
                key=id(self),
            )

    def _show(self, image: QImage | None, hue: int | None) -> None:
        self.picture, self.hue = None if image is None else QPixmap.fromImage(image), hue
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.hue is None:
                draw_rounded(painter, self.rect(), theme.colour("line"))
            else:
                draw_cover(painter, QRectF(self.rect()), self.picture, self.hue)
