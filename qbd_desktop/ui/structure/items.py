"""The parts that the timeline and the matrices are drawn with."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPalette, QResizeEvent
from PySide6.QtWidgets import QApplication, QFrame, QWidget

from qbd_desktop.features.structure.words import WordRows
from qbd_desktop.structure.colours import section_colour
from qbd_desktop.structure.form import Section, Sections
from qbd_desktop.structure.similarity import Span
from qbd_desktop.structure.spectrogram import Shades
from qbd_desktop.ui import theme

Align = Qt.AlignmentFlag
Marks = list[tuple[float, str]]
MarkMaker = Callable[[float, float, float], Marks]

LEFT, RIGHT = Align.AlignLeft | Align.AlignVCenter, Align.AlignRight | Align.AlignVCenter


def colour(role: QPalette.ColorRole) -> QColor:
    return QApplication.palette().color(role)


def fitted(span: Span, whole: Span) -> Span:
    """A span moved, and if need be shortened, to lie within another."""
    length = min(span[1] - span[0], whole[1] - whole[0])
    start = min(max(span[0], whole[0]), whole[1] - length)
    return start, start + length


def zoomed(span: Span, about: float, factor: float, least: float) -> Span:
    factor = max(factor, min(1.0, least / (span[1] - span[0])))
    return about + (span[0] - about) * factor, about + (span[1] - about) * factor


def share(value: float, span: Span) -> float:
    return (value - span[0]) / (span[1] - span[0])


def within(span: Span, part: float) -> float:
    return span[0] + part * (span[1] - span[0])


def draw_text(painter: QPainter, area: QRectF, text: str, align: Any = Align.AlignCenter) -> None:
    fitting = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(area.width()))
    painter.drawText(area, int(align) | int(Qt.TextFlag.TextDontClip), fitting)


def draw_shades(painter: QPainter, area: QRectF, shades: Shades, colours: list[QColor]) -> None:
    shades = np.ascontiguousarray(shades)
    height, width = shades.shape
    image = QImage(shades.data, width, height, width, QImage.Format.Format_Indexed8)
    image.setColorTable([each.rgba() for each in colours])
    painter.drawImage(area, image)


def draw_sections(
    painter: QPainter,
    area: QRectF,
    sections: Sections,
    span: Span,
    summary: Section | None = None,
    found: Sections = (),
) -> None:
    """Lettered bands, along the longer side of the area. With a `summary`, roles show too.

    If some are `found`, the rest fade.
    """
    upright = area.height() > area.width()
    length = area.height() if upright else area.width()
    for section in sections:
        first, last = (
            min(max(share(time, span), 0), 1) * length for time in (section.start, section.end)
        )
        if last <= first:
            continue
        first, size = round(first), max(1, round(last) - round(first) - 1)
        if upright:
            band = QRectF(area.left(), area.top() + first, area.width(), size)
        else:
            band = QRectF(area.left() + first, area.top(), size, area.height())
        fill, is_faded = QColor(section_colour(section.group)), found and section not in found
        fill.setAlpha(50 if is_faded else 255)
        painter.fillRect(band, fill)
        if size >= 9:
            star = " ★" if section == summary else ""
            role = section.role.capitalize() if summary else ""
            texts = [f"{section.label} {role}{star}", role + star, role] if role else []
            room = min(size, band.width()) - 2
            fitting = (
                text
                for text in (*texts, section.label + star)
                if painter.fontMetrics().horizontalAdvance(text) <= room
            )
            painter.setPen(theme.muted() if is_faded else QColor("#151515"))
            draw_text(painter, band, next(fitting, section.label))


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


def draw_colour_bar(painter: QPainter, beside: QRectF, table: Shades, marks: Marks) -> None:
    bar = QRectF(beside.right() + 6, beside.top(), 10, beside.height())
    colours = np.ascontiguousarray(table[::-1])
    painter.drawImage(bar, QImage(colours.data, 1, 256, 3, QImage.Format.Format_RGB888))
    painter.setPen(theme.muted())
    for place, text in marks:
        y = min(max(bar.bottom() - place * bar.height(), bar.top() + 6), bar.bottom() - 6)
        draw_text(painter, QRectF(bar.right() + 4, y - 8, 80, 16), text, LEFT)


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
        self.small_font = self.font()
        self.small_font.setPointSizeF(self.small_font.pointSizeF() * 0.92)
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
        painter.fillRect(area, colour(QPalette.ColorRole.Base))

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
