"""The map's dots, stamped into one image: a scatter plot item is too slow for 100,000 of them."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPolygonF

from qbd_desktop.meaning.traits import Floats

_LARGEST_RADIUS = 4.5
_INK = 0.16  # the share of the view that the dots may cover before they shrink
_LASSO_SIDE = 2048


class DotLayer(NamedTuple):
    """Some of the dots. Later layers cover earlier ones."""

    x: Floats
    y: Floats
    colour_numbers: NDArray[np.intp]
    colours: list[QColor]
    rim: QColor | None = None


class Dots(pg.GraphicsObject):
    def __init__(self) -> None:
        super().__init__()
        self._layers: list[DotLayer] = []
        self._image, self._drawn_for = QImage(), None

    def set_layers(self, layers: list[DotLayer]) -> None:
        self._layers, self._drawn_for = layers, None
        self.update()

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def viewTransformChanged(self) -> None:
        super().viewTransformChanged()
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *_: object) -> None:
        view, ratio = self.boundingRect(), painter.device().devicePixelRatioF()
        target = painter.transform().mapRect(view).toRect()
        if target.isEmpty():
            return
        wanted = view, target.size(), ratio
        if wanted != self._drawn_for:
            size = target.size() * ratio
            self._image = rendered(self._layers, view, size.width(), size.height(), ratio)
            self._drawn_for = wanted  # type: ignore[assignment]
        painter.resetTransform()
        painter.drawImage(target.topLeft(), self._image)


def rendered(layers: list[DotLayer], view: QRectF, width: int, height: int, ratio: float) -> QImage:
    margin = int((_LARGEST_RADIUS + 3) * ratio)
    stride = width + 2 * margin
    pixels = np.zeros((height + 2 * margin) * stride, np.uint32)
    beneath = 0
    for layer in layers:
        x = (layer.x - view.left()) * (width / view.width())
        y = (view.bottom() - layer.y) * (height / view.height())
        seen = np.flatnonzero((x >= 0) & (x < width) & (y >= 0) & (y < height))
        cells = (y[seen].astype(np.intp) + margin) * stride + x[seen].astype(np.intp) + margin
        # A few dots among very many stand out, but do not hide the rest.
        crowd = len(seen) + beneath / (200 if layer.rim else 10) + 1
        radius = min(np.sqrt(_INK * width * height / np.pi / crowd), _LARGEST_RADIUS * ratio)
        beneath += len(seen)
        if layer.rim:
            _stamp(pixels, cells, stride, radius + 1.5 * ratio, [layer.rim], np.zeros(1, np.intp))
        _stamp(pixels, cells, stride, radius, layer.colours, layer.colour_numbers[seen])
    whole = QImage(pixels.data, stride, len(pixels) // stride, QImage.Format.Format_ARGB32)
    image = whole.copy(margin, margin, width, height)
    image.setDevicePixelRatio(ratio)
    return image


def _stamp(
    pixels: NDArray[np.uint32],
    cells: NDArray[np.intp],
    stride: int,
    radius: float,
    colours: list[QColor],
    numbers: NDArray[np.intp],
) -> None:
    inks = np.array([colour.rgba() for colour in colours], np.uint32)
    for cover, offsets in _disc(round(radius * 4) / 4):
        values = ((inks & 0xFFFFFF) | (((inks >> 24) * cover).astype(np.uint32) << 24))[numbers]
        for across, down in offsets:
            pixels[cells + (down * stride + across)] = values


@cache
def _disc(radius: float) -> list[tuple[float, list[list[int]]]]:
    """Offsets by how much of their pixel the dot covers, faintest first."""
    reach = int(radius + 0.5)
    offsets = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1).T
    covers = np.round((radius + 0.4 - np.hypot(*offsets.T)).clip(0, 1) * 3) / 3
    return [(cover, offsets[covers == cover].tolist()) for cover in np.unique(covers) if cover]


def enclosed(x: Floats, y: Floats, outline: list[QPointF]) -> NDArray[np.intp]:
    """The dots inside an outline. Filling it once is quicker than testing each dot against it."""
    polygon = QPolygonF(outline)
    if (box := polygon.boundingRect()).isEmpty():
        return np.zeros(0, np.intp)
    mask = QImage(_LASSO_SIDE, _LASSO_SIDE, QImage.Format.Format_Alpha8)
    mask.fill(0)
    across, down = _LASSO_SIDE / box.width(), _LASSO_SIDE / box.height()
    with QPainter(mask) as painter:
        painter.scale(across, down)
        painter.translate(-box.topLeft())
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(Qt.GlobalColor.white)
        painter.drawPolygon(polygon, Qt.FillRule.WindingFill)
    column, row = (x - box.left()) * across, (y - box.top()) * down
    near = np.flatnonzero((column >= 0) & (column < _LASSO_SIDE) & (row >= 0) & (row < _LASSO_SIDE))
    filled = np.frombuffer(mask.constBits(), np.uint8).reshape(_LASSO_SIDE, _LASSO_SIDE)
    return near[filled[row[near].astype(np.intp), column[near].astype(np.intp)] > 0]
