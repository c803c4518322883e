"""An album or a selection as a matrix of whole tracks."""

from math import ceil

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter

from qbd_desktop.features.structure.albums import TrackMatrix
from qbd_desktop.features.structure.source import Source
from qbd_desktop.structure.colours import VIRIDIS
from qbd_desktop.ui.structure import items
from qbd_desktop.ui.structure.items import RIGHT
from qbd_desktop.ui.structure.matrix import Cell, MatrixCanvas
from qbd_desktop.ui.structure.session import StructureModel, item_of

_TRACK_SECONDS = 6.0


class TrackMatrixView(MatrixCanvas):
    pair_opened = Signal(object, object)  # two sources
    least_span = 2.0

    def __init__(self, session: StructureModel) -> None:
        super().__init__("Track-by-track matrix")
        self._session = session
        self.sources: list[Source] = []
        self._durations: list[float] = []
        self.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
        self._image = self.add_image(self.box, VIRIDIS, "row-major")
        self._numbers = self.add_axis("bottom", self.box, self._number_marks)
        self.recolour()

    def show_tracks(self, found: TrackMatrix) -> None:
        self.sources = [Source.of_track(track) for track in found.tracks]
        self._durations = [track.duration or 0.0 for track in found.tracks]
        self.matrix, self.chosen = found.matrix, None
        self.wholes = found.matrix.across, found.matrix.down
        items.show_image(self._image, found.matrix.shades(), *self.wholes)
        self.show_spans(*self.wholes)

    def readout(self, cell: Cell) -> str:
        if not self.matrix or (value := self.matrix.at(*cell)) is None:
            return ""
        first, second = (self.sources[int(place)].title for place in cell)
        return f"“{first}” and “{second}”  ·  similarity {value:.2f}"

    def play(self, cell: Cell) -> None:
        starts = {index: self._durations[index] / 3 for index in self._indices(cell)}
        self._session.player.audition(
            [
                item_of(self.sources[index], at, min(at + _TRACK_SECONDS, self._durations[index]))
                for index, at in starts.items()
            ]
        )

    def open_pair(self) -> None:
        if self.chosen:
            self.pair_opened.emit(*(self.sources[index] for index in self._indices(self.chosen)))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.area.contains(event.position()):
            self.open_pair()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_C:
            self.open_pair()
        else:
            super().keyPressEvent(event)

    def lay_out(self) -> None:
        line = self.fontMetrics().height()
        self.place_square(min(300, self.width() // 4), 8, line + 10)
        area = self.area
        self._numbers.setGeometry(QRectF(area.left(), area.bottom(), area.width(), line + 8))

    def drawForeground(self, painter: QPainter, _area: QRectF) -> None:
        painter.setFont(self.small_font)
        painter.setPen(self.palette().text().color())
        line = self.fontMetrics().height()
        for place, number in self._number_marks(*self.spans[1], self.area.height(), line):
            row = QRectF(8, self.point_of(0, place).y() - line / 2, self.area.left() - 16, line)
            items.draw_text(painter, row, f"{self.sources[int(place)].name}   {number}", RIGHT)
        self.draw_legend(painter)

    def _indices(self, cell: Cell) -> list[int]:
        return [min(int(place), len(self.sources) - 1) for place in cell]

    def _number_marks(self, low: float, high: float, pixels: float, room: int = 26) -> items.Marks:
        every = max(1, ceil((high - low) * room / max(pixels, 1)))
        indices = range(0, len(self.sources), every)
        return [(index + 0.5, str(index + 1)) for index in indices if low <= index + 0.5 <= high]
