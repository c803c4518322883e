"""The drawing of the map, and what the mouse and the keys do on it."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QCursor, QKeyEvent, QMouseEvent, QPolygonF
from PySide6.QtWidgets import QGraphicsEllipseItem, QGraphicsPolygonItem

from qbd_desktop.features.explore.atlas import Atlas, Region
from qbd_desktop.ui import theme
from qbd_desktop.ui.explore.dots import DotLayer, Dots, enclosed
from qbd_desktop.ui.explore.titles import DotTitles

Mask = NDArray[np.bool_]
_NEAR = 10  # pixels
_LONGEST_NAME = 60
_LABEL_HEIGHT = 10
_MOST_DOTS_TO_AVOID = 1000
# Hues in an order that keeps neighbours apart.
_HUES = (212, 28, 150, 330, 48, 265, 185, 5, 95, 295, 230, 65)
_SHADE_FROM, _SHADES = (0.3, 0.45, 0.6, 0.8), (0.2, 0.38, 0.58, 0.8, 1.0)
_ADDING = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier


class MapCanvas(pg.GraphicsView):
    """Dots are numbered as the rows of the atlas are."""

    dot_clicked = Signal(int, bool)  # and whether it adds to the selection
    lassoed = Signal(object, bool)
    menu_requested = Signal(QPoint)

    def __init__(self) -> None:
        super().__init__(background=None)
        self.atlas: Atlas | None = None
        self.lit: Mask | None = None  # None when there is no search
        self.strengths: NDArray[np.float32] | None = None  # of a ranked search, for each dot
        self.selected: Mask = np.zeros(0, bool)
        self.hovered: int | None = None
        self._x = self._y = np.zeros(0, np.float32)
        self._is_fitted = True
        self.box, self._dots = _Box(self), Dots()
        self.box.setLimits(xMin=-60, xMax=160, yMin=-60, yMax=160, minXRange=0.05, minYRange=0.05)
        self.box.sigRangeChangedManually.connect(self._note_move)
        self.setCentralItem(self.box)
        self.lasso, self.caption = QGraphicsPolygonItem(), pg.TextItem()
        self._ring = QGraphicsEllipseItem(-7.5, -7.5, 15, 15)
        self._ring.setFlag(QGraphicsEllipseItem.GraphicsItemFlag.ItemIgnoresTransformations)
        self.labels: list[pg.TextItem] = []
        self._ends = [pg.TextItem(anchor=at) for at in ((0, 0.5), (1, 0.5), (0.5, 1), (0.5, 0))]
        self._cross = [pg.InfiniteLine(50, angle) for angle in (0, 90)]
        for height, items in (
            (0, (*self._cross, self._dots)),
            (2 * _LABEL_HEIGHT, (self.lasso, self._ring, self.caption)),
        ):
            for item in items:
                self.box.addItem(item, ignoreBounds=True)
                item.setZValue(height)
        for end in self._ends:
            end.setParentItem(self.box)
            end.setZValue(_LABEL_HEIGHT)
        self.box.sigResized.connect(self._place_ends)
        self.titles = DotTitles(self.box, self)
        self.box.sigTransformChanged.connect(self._place_titles)
        self.setAccessibleName("Map of the library")
        self.setAccessibleDescription("Plus and minus zoom, the arrows move, and 0 shows it all.")
        self._recolour()

    def show_atlas(self, atlas: Atlas) -> None:
        is_new = self.atlas is None or self.atlas.axes != atlas.axes
        self.atlas, self.lit, self.selected = atlas, None, np.zeros(len(atlas.rows), bool)
        self._x, self._y = np.ascontiguousarray(atlas.places.T)
        for label in self.labels:
            self.box.removeItem(label)
        self.labels = [
            pg.TextItem("\n".join(each.words), anchor=(0.5, 0.5)) for each in atlas.regions
        ]
        for label, region in zip(self.labels, atlas.regions, strict=True):
            self.box.addItem(label, ignoreBounds=True)
            label.setPos(*self._clear_spot(region))
            label.setZValue(_LABEL_HEIGHT)
            label.setVisible(bool(region.words))
        across, up = atlas.axes or (None, None)
        names = (
            (f"← {across.low}", f"{across.high} →", f"↓ {up.low}", f"↑ {up.high}")
            if across and up
            else ()
        )
        for end, name in zip(self._ends, names, strict=False):
            end.setText(name)
        for item in (*self._ends, *self._cross):
            item.setVisible(bool(names))
        self._hover(None)
        self._recolour()
        if is_new or self._is_fitted:
            self.fit()

    def mark(self, lit: Mask | None, selected: Mask) -> None:
        self.lit, self.selected = lit, selected
        if self.atlas is None:
            return
        dark, numbers = theme.is_dark(), self.atlas.region_numbers
        colours = [QColor.fromHsl(hue, 175, 165 if dark else 112) for hue in _HUES]

        def layer(which: Mask | slice, inks: list[QColor], rim: QColor | None = None) -> DotLayer:
            return DotLayer(self._x[which], self._y[which], numbers[which], inks, rim)

        if lit is None:
            layers = [layer(slice(None), colours)]
        else:
            unlit = theme.colour("disabled")
            layers = [layer(~lit, [unlit] * len(_HUES)), self._lit_layer(lit, colours, unlit)]
        self._dots.set_layers([*layers, layer(selected, colours, self.palette().text().color())])
        self._place_titles()

    def _lit_layer(self, lit: Mask, colours: list[QColor], unlit: QColor) -> DotLayer:
        """The weaker a match, the nearer to the unlit colour. The strongest are drawn last."""
        assert self.atlas
        dots, shades = np.flatnonzero(lit), np.full(len(lit), len(_SHADES) - 1, np.int8)
        if self.strengths is not None:
            shades = np.digitize(self.strengths, _SHADE_FROM).astype(np.int8)
            dots = dots[np.argsort(shades[dots], kind="stable")]
        grey, hues = np.array(unlit.getRgbF()), np.array([each.getRgbF() for each in colours])
        inks = [QColor.fromRgbF(*ink) for share in _SHADES for ink in grey + share * (hues - grey)]
        numbers = self.atlas.region_numbers[dots] + len(colours) * shades[dots].astype(np.intp)
        return DotLayer(self._x[dots], self._y[dots], numbers, inks)

    def fit(self) -> None:
        self._is_fitted, bounds = True, QRectF(0, 0, 100, 100)
        if len(self._x) and self.atlas and self.atlas.axes:
            low, high = self.atlas.places.min(axis=0) - 4, self.atlas.places.max(axis=0) + 4
            bounds = QRectF(QPointF(*low.tolist()), QPointF(*high.tolist()))
        self.box.setRange(bounds, padding=0.05)

    def dot_at(self, scene_point: QPointF) -> int | None:
        """The nearest within reach. Lit dots are drawn on top, and so come first."""
        point, (wide, high) = self.box.mapSceneToView(scene_point), self.box.viewPixelSize()
        near = np.flatnonzero(np.abs(self._x - point.x()) <= _NEAR * wide)
        gaps = np.hypot((self._x[near] - point.x()) / wide, (self._y[near] - point.y()) / high)
        near, gaps = near[gaps <= _NEAR], gaps[gaps <= _NEAR]
        if self.lit is not None:
            gaps += _NEAR / 2 * ~self.lit[near]
        return int(near[gaps.argmin()]) if len(near) else None

    def finish_lasso(self, outline: list[QPointF], adds: bool) -> None:
        """During a search it takes only the lit dots, unless it holds none."""
        self.lasso.setPolygon(QPolygonF())
        dots = enclosed(self._x, self._y, outline)
        if self.lit is not None and self.lit[dots].any():
            dots = dots[self.lit[dots]]
        self.lassoed.emit(dots, adds)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        point = self.mapToScene(event.position().toPoint())
        self._hover(None if event.buttons() else self.dot_at(point))

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)
        super().leaveEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, view = Qt.Key(event.key()), self.box.viewRect()
        right = (key == Qt.Key.Key_Right) - (key == Qt.Key.Key_Left)
        up = (key == Qt.Key.Key_Up) - (key == Qt.Key.Key_Down)
        if right or up:
            self.box.translateBy((right * view.width() / 8, up * view.height() / 8))
            self._note_move()
        elif scale := {"+": 0.75, "=": 0.75, "-": 1 / 0.75}.get(event.text()):
            self.box.scaleBy((scale, scale))
            self._note_move()
        elif key in (Qt.Key.Key_0, Qt.Key.Key_Home):
            self.fit()
        elif key == Qt.Key.Key_Escape:
            self.lassoed.emit(np.zeros(0, np.intp), False)
        elif key == Qt.Key.Key_Menu:
            self.menu_requested.emit(self.mapToGlobal(self.rect().center()))
        else:
            event.ignore()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and hasattr(self, "_cross"):
            self._recolour()
            self.mark(self.lit, self.selected)
        super().changeEvent(event)

    def _place_titles(self) -> None:
        if (atlas := self.atlas) is None:
            return
        self.titles.place(
            self._x,
            self._y,
            not self._is_fitted and (self.lit is None or self.lit),
            lambda dot: atlas.catalog.tracks[atlas.rows[dot]].telling_title,
            [label.mapRectToItem(self.box, label.boundingRect()) for label in self.labels],
        )

    def _note_move(self) -> None:
        self._is_fitted = False
        self._place_titles()
        self._hover(None)

    def _hover(self, dot: int | None) -> None:
        was, self.hovered = self.hovered, dot
        self._ring.setVisible(dot is not None)
        self.caption.setVisible(dot is not None)
        if dot is None or dot == was or self.atlas is None:
            return
        track = self.atlas.catalog.tracks[self.atlas.rows[dot]]
        names = (" ".join(name.split()) for name in (track.title, track.artist, track.album))
        self.caption.setText("\n".join(name[:_LONGEST_NAME] for name in names if name))
        (x, y), middle = self.atlas.places[dot].tolist(), self.box.viewRect().center()
        self.caption.setAnchor((1.06 if x > middle.x() else -0.06, -0.2 if y > middle.y() else 1.2))
        self.caption.setPos(x, y)
        self._ring.setPos(x, y)

    def _clear_spot(self, region: Region) -> tuple[float, float]:
        """Near the region's middle, where its label hides the fewest dots."""
        if len(self._x) > _MOST_DOTS_TO_AVOID:
            return region.x, region.y
        steps = np.mgrid[-9:10:1.5, -12:13:1.5].reshape(2, -1)
        x, y = (steps + np.array([[region.x], [region.y]])).clip(4, 96)
        reach = 1.5 + max(map(len, region.words), default=0) / 2
        hidden = (abs(self._x - x[:, None]) < reach) & (abs(self._y - y[:, None]) < 6)
        best = np.argmin(hidden.sum(axis=1) + np.hypot(*steps) / 6)
        return float(x[best]), float(y[best])

    def _place_ends(self) -> None:
        wide, high = self.box.width(), self.box.height()
        spots = ((2, high / 2), (wide - 2, high / 2), (wide / 2, high - 2), (wide / 2, 2))
        for end, spot in zip(self._ends, spots, strict=True):
            end.setPos(*spot)

    def _recolour(self) -> None:
        ink, paper = self.palette().text().color(), self.palette().base().color()
        self.setBackground(paper)
        veil, tint, bold = QColor(paper), theme.tint(theme.accent(), True), theme.font(bold=True)
        veil.setAlpha(190)
        for label in (*self.labels, *self._ends):
            label.setColor(ink)
            label.setFont(bold)
            label.fill = pg.mkBrush(veil)
        self.caption.setColor(ink)
        self.caption.fill, self.caption.border = pg.mkBrush(paper), pg.mkPen(theme.muted())
        self._ring.setPen(pg.mkPen(ink, width=2))
        self.lasso.setPen(pg.mkPen(theme.accent()))
        self.lasso.setBrush(tint)
        self.lasso.setFillRule(Qt.FillRule.WindingFill)
        for line in self._cross:
            line.setPen(pg.mkPen(theme.muted(), style=Qt.PenStyle.DotLine))


class _Box(pg.ViewBox):
    """The left button draws a lasso, unless `pans` is set. The others always move the map."""

    def __init__(self, canvas: MapCanvas) -> None:
        super().__init__(enableMenu=False)
        self._canvas, self.pans = canvas, False
        self._outline: list[QPointF] = []

    def mouseClickEvent(self, event: Any) -> None:
        event.accept()
        canvas, adds = self._canvas, bool(event.modifiers() & _ADDING)
        dot = canvas.dot_at(event.scenePos())
        if event.button() == Qt.MouseButton.RightButton:
            if dot is not None and not canvas.selected[dot]:
                canvas.lassoed.emit(np.array([dot]), False)
            canvas.menu_requested.emit(QCursor.pos())
        elif dot is None:
            canvas.lassoed.emit(np.zeros(0, np.intp), adds)
        elif not event.double():
            canvas.dot_clicked.emit(dot, adds)

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        event.accept()
        point = self.mapToView(event.pos())
        if self.pans or event.button() != Qt.MouseButton.LeftButton:
            step = self.mapToView(event.lastPos()) - point
            self.translateBy((step.x(), step.y()))
            self.sigRangeChangedManually.emit((True, True))
            return
        if event.isStart():
            self._outline = [self.mapToView(event.buttonDownPos())]
        self._outline.append(point)
        if event.isFinish():
            self._canvas.finish_lasso(self._outline, bool(event.modifiers() & _ADDING))
        else:
            self._canvas.lasso.setPolygon(QPolygonF(self._outline))
