"""The parts that the timeline and the matrices are drawn with."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QWidget

from qbd_desktop.features.structure.words import WordRows
from qbd_desktop.structure import drawing
from qbd_desktop.structure.similarity import Span
from qbd_desktop.structure.spectrogram import Shades
from qbd_desktop.ui import theme

Align = Qt.AlignmentFlag
Marks = list[tuple[float, str]]
MarkMaker = Callable[[float, float, float], Marks]

LEFT, RIGHT = Align.AlignLeft | Align.AlignVCenter, Align.AlignRight | Align.AlignVCenter
_ALIGNMENTS = {"left": LEFT, "centre": Align.AlignCenter, "right": RIGHT}


def fitted(span: Span, whole: Span) -> Span:
    """A span moved, and if need be shortened, to lie within another."""
    length = min(span[1] - span[0], whole[1] - whole[0])
    start = min(max(span[0], whole[0]), whole[1] - length)
    return start, start + length


def zoomed(span: Span, about: float, factor: float, least: float) -> Span:
    factor = max(factor, min(1.0, least / (span[1] - span[0])))
    return about + (span[0] - about) * factor, about + (span[1] - about) * factor


def within(span: Span, part: float) -> float:
    return span[0] + part * (span[1] - span[0])


def draw_text(painter: QPainter, area: QRectF, text: str, align: Any = Align.AlignCenter) -> None:
    fitting = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(area.width()))
    painter.drawText(area, int(align) | int(Qt.TextFlag.TextDontClip), fitting)


def box_of(area: QRectF) -> drawing.Box:
    return drawing.Box(area.left(), area.top(), area.width(), area.height())


class QtPainter:
    """What `structure.drawing` draws with in the window."""

    star = "★"

    def __init__(self, painter: QPainter) -> None:
        self._painter = painter

    def fill(self, box: drawing.Box, colour: str, alpha: int = 255) -> None:
        self._painter.fillRect(QRectF(*box), QColor(f"#{alpha:02x}{colour[1:]}"))

    def shades(self, box: drawing.Box, shades: Shades, table: Shades) -> None:
        shades = np.ascontiguousarray(shades)
        height, width = shades.shape
        image = QImage(shades.data, width, height, width, QImage.Format.Format_Indexed8)
        alphas = table[:, 3].astype(np.uint32) if table.shape[1] == 4 else 255
        image.setColorTable((alphas * (1 << 24) + table[:, :3] @ [1 << 16, 1 << 8, 1]).tolist())
        self._painter.drawImage(QRectF(*box), image)

    def text(
        self, box: drawing.Box, text: str, align: drawing.Align = "centre", colour: str = ""
    ) -> None:
        self._painter.setPen(QColor(colour) if colour else theme.muted())
        draw_text(self._painter, QRectF(*box), text, _ALIGNMENTS[align])

    def width_of(self, text: str) -> float:
        return self._painter.fontMetrics().horizontalAdvance(text)


def draw_words(painter: QPainter, area: QRectF, words: WordRows, span: Span) -> None:
    """A ridge for each word, as high as the word fits."""
    count, height = words.fits.shape[1], area.height() / len(words.words)
    middles = words.start + (np.arange(count) + 0.5) / count * (words.end - words.start)
    times = np.array([span[0], *middles[(middles > span[0]) & (middles < span[1])], span[1]])
    across = area.left() + (times - span[0]) / (span[1] - span[0]) * area.width()
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    for row, (kind, fits) in enumerate(zip(words.kinds, words.fits, strict=True)):
        floor = area.top() + (row + 1) * height
        tops = floor - 0.5 - np.interp(times, middles, fits) * (height - 3)
        outline = [QPointF(area.left(), floor), *map(QPointF, across, tops)]
        shade = theme.kind_colour(kind)
        shade.setAlpha(140 if kind else 255)
        painter.setBrush(shade)
        painter.drawPolygon([*outline, QPointF(area.right(), floor)])
    painter.restore()


class Ruler(pg.AxisItem):
    """An axis whose marks come from `marks(low, high, pixels)`."""

    def __init__(self, side: str, box: Any, marks: MarkMaker) -> None:
        super().__init__(side, maxTickLength=4)
        self._marks = marks
        self._texts: dict[float, str] = {}
        self.setStyle(hideOverlappingLabels=False, tickAlpha=255, textFillLimits=[(0, 2)])
        self.enableAutoSIPrefix(False)
        self.linkToView(box)
        if side == "bottom":
            self.setHeight(24)

    def tickValues(self, low: float, high: float, pixels: float) -> list[tuple[float, list[float]]]:
        self._texts = dict(self._marks(min(low, high), max(low, high), pixels))
        return [(1.0, list(self._texts))]

    def tickStrings(self, values: list[float], *_: object) -> list[str]:
        return [self._texts[value] for value in values]

    def redraw(self) -> None:
        self.picture = None
        self.update()


class Playhead(QWidget):
    """A widget of its own, so that moving it repaints a few pixels and not the pictures."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def place(self, area: QRectF, part: float | None, upright: bool = True) -> None:
        self.setVisible(part is not None and 0 <= part <= 1)
        if part is not None and 0 <= part <= 1:
            left, top, width, height = area.left(), area.top(), area.width(), area.height()
            if upright:
                self.setGeometry(round(left + part * width) - 1, int(top), 3, int(height))
            else:
                self.setGeometry(int(left), round(top + part * height) - 1, int(width), 3)

    def paintEvent(self, _event: QPaintEvent) -> None:
        upright = self.height() > self.width()
        core = self.rect().adjusted(*((1, 0, -1, 0) if upright else (0, 1, 0, -1)))
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(0, 0, 0, 190))
            painter.fillRect(core, Qt.GlobalColor.white)


class Canvas(pg.GraphicsView):
    """A scene measured in pixels. A subclass places its boxes, and paints what lies around them."""

    def __init__(self, name: str) -> None:
        super().__init__(background=None)
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAcceptDrops(False)
        self.viewport().setAcceptDrops(False)
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self.small_font = theme.font(theme.SMALL)
        self._axes: list[Ruler] = []

    def add_box(self) -> Any:
        box = pg.ViewBox(enableMouse=False, enableMenu=False, defaultPadding=0)
        box.disableAutoRange()
        box.setFlag(box.GraphicsItemFlag.ItemIsFocusable, False)
        self.addItem(box)
        return box

    def add_image(self, box: Any, table: Shades, order: str) -> Any:
        image = pg.ImageItem(axisOrder=order, lut=table)
        box.addItem(image)
        return image

    def add_axis(self, side: str, box: Any, marks: MarkMaker) -> Ruler:
        axis = Ruler(side, box, marks)
        axis.setTickFont(self.small_font)
        self._axes.append(axis)
        self.addItem(axis)
        return axis

    def lay_out(self) -> None:
        raise NotImplementedError

    def recolour(self) -> None:
        for axis in self._axes:
            axis.setPen(pg.mkPen(None))
            axis.setTickPen(theme.muted())
            axis.setTextPen(theme.muted())
        self.viewport().update()

    def drawBackground(self, painter: QPainter, area: QRectF) -> None:
        painter.fillRect(area, theme.colour("paper"))

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event and self.__dict__.get("_axes"):  # pyqtgraph resizes itself while being made
            self.lay_out()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.__dict__.get("_axes"):
            self.recolour()
        super().changeEvent(event)


def show_image(image: Any, shades: Shades | None, across: Span = (0, 1), up: Span = (0, 1)) -> None:
    if shades is None or not shades.size:
        image.hide()
        return
    image.setImage(shades, autoLevels=False)
    image.setRect(QRectF(QPointF(across[0], up[0]), QPointF(across[1], up[1])))
    image.show()
