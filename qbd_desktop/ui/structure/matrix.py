"""What the similarity matrices share."""

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen, QWheelEvent
from PySide6.QtWidgets import QApplication

from qbd_desktop.structure import drawing
from qbd_desktop.structure.drawing import share
from qbd_desktop.structure.similarity import Matrix, Span
from qbd_desktop.ui import theme
from qbd_desktop.ui.structure import items
from qbd_desktop.ui.structure.gestures import wheel_factor
from qbd_desktop.ui.structure.items import QtPainter, box_of, within

Cell = tuple[float, float]  # across, down

_ARROWS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}


class MatrixCanvas(items.Canvas):
    """A square picture that can be zoomed, dragged, pointed at and clicked."""

    pointed = Signal(str)
    least_span = 3.0

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.matrix: Matrix | None = None
        self.area = QRectF(0, 0, 1, 1)
        self.wholes: tuple[Span, Span] = (0, 1), (0, 1)
        self.spans: tuple[Span, Span] = self.wholes
        self.chosen: Cell | None = None
        self._pressed: QPointF | None = None
        self._dragging = False
        self.box = self.add_box()
        self.box.invertY()
        self.viewport().setCursor(Qt.CursorShape.CrossCursor)

    def readout(self, cell: Cell) -> str:
        raise NotImplementedError

    def play(self, cell: Cell) -> None:
        raise NotImplementedError

    def key_step(self) -> Cell:
        return 1, 1

    def show_spans(self, across: Span, down: Span) -> None:
        self.spans = items.fitted(across, self.wholes[0]), items.fitted(down, self.wholes[1])
        self.box.setRange(xRange=self.spans[0], yRange=self.spans[1])
        self.viewport().update()

    def cell_at(self, point: QPointF) -> Cell:
        area = self.area
        across = within(self.spans[0], (point.x() - area.left()) / area.width())
        return across, within(self.spans[1], (point.y() - area.top()) / area.height())

    def point_of(self, across: float, down: float) -> QPointF:
        x = self.area.left() + share(across, self.spans[0]) * self.area.width()
        return QPointF(x, self.area.top() + share(down, self.spans[1]) * self.area.height())

    def place_square(self, left: float, top: float, bottom: float) -> None:
        right = self.fontMetrics().horizontalAdvance("−0.5") + 26
        side = max(40, min(self.width() - left - right, self.height() - top - bottom))
        self.area = QRectF(left + (self.width() - left - right - side) // 2, top, side, side)
        self.box.setGeometry(self.area)

    def draw_legend(self, painter: QPainter) -> None:
        drawing.similarity_bar(QtPainter(painter), box_of(self.area))
        if self.chosen and self.area.contains(centre := self.point_of(*self.chosen)):
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for shade, width in (("black", 4), ("white", 2)):
                painter.setPen(QPen(QColor(shade), width))
                painter.drawEllipse(centre, 6, 6)
        if self.hasFocus():
            painter.setPen(theme.accent())
            painter.drawRect(self.area.adjusted(-1, -1, 1, 1))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.area.contains(event.position()):
            self._pressed, self._dragging = event.position(), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if self._pressed is not None:
            distance = (point - self._pressed).manhattanLength()
            self._dragging |= distance >= QApplication.startDragDistance()
            if self._dragging:
                (x0, y0), (x1, y1) = self.cell_at(self._pressed), self.cell_at(point)
                (left, right), (top, bottom) = self.spans
                self.show_spans(
                    (left + x0 - x1, right + x0 - x1), (top + y0 - y1, bottom + y0 - y1)
                )
                self._pressed = point
        self.pointed.emit(self.readout(self.cell_at(point)) if self.area.contains(point) else "")

    def mouseReleaseEvent(self, _event: QMouseEvent) -> None:
        if self._pressed is not None and not self._dragging and self.matrix:
            self._choose(self.cell_at(self._pressed))
            self.play(self.cell_at(self._pressed))
        self._pressed = None

    def mouseDoubleClickEvent(self, _event: QMouseEvent) -> None:
        pass

    def leaveEvent(self, _event: QEvent) -> None:
        self.pointed.emit("")

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._zoom(self.cell_at(event.position()), wheel_factor(event.angleDelta().y()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = self.key_step()
        cell = self.chosen or (self.spans[0][0] + step[0] / 2, self.spans[1][0] + step[1] / 2)
        if not self.matrix:
            event.ignore()
        elif arrow := _ARROWS.get(Qt.Key(event.key())):
            moved = cell[0] + arrow[0] * step[0], cell[1] + arrow[1] * step[1]
            self._choose(moved if self.area.contains(self.point_of(*moved)) else cell)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.play(cell)
        elif factor := {"+": 0.5, "=": 0.5, "-": 2, "0": 1e9}.get(event.text()):
            self._zoom(cell, factor)
        else:
            event.ignore()

    def _zoom(self, about: Cell, factor: float) -> None:
        pairs = zip(self.spans, about, strict=True)
        self.show_spans(*(items.zoomed(span, at, factor, self.least_span) for span, at in pairs))

    def _choose(self, cell: Cell) -> None:
        self.chosen = cell
        self.pointed.emit(self.readout(cell))
        self.viewport().update()
