"""The similarity matrix of the moments of one track, or of two."""

from functools import partial

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from superqt.utils import qdebounced

from qbd_desktop.features.structure.forms import TrackStructure
from qbd_desktop.formatting import moment, time_marks
from qbd_desktop.structure import drawing
from qbd_desktop.structure.colours import VIRIDIS
from qbd_desktop.structure.drawing import share
from qbd_desktop.structure.features import Aspect
from qbd_desktop.structure.form import index_at
from qbd_desktop.structure.similarity import Matrix, Span, compare
from qbd_desktop.ui.structure import items
from qbd_desktop.ui.structure.items import QtPainter, box_of
from qbd_desktop.ui.structure.matrix import Cell, MatrixCanvas
from qbd_desktop.ui.structure.session import StructureModel, item_of

_MOMENT_SECONDS = 3.0


class MomentMatrix(MatrixCanvas):
    """The open track runs across. Down runs the same track, or the one it is compared with."""

    def __init__(self, session: StructureModel) -> None:
        super().__init__("Similarity matrix")
        self._session = session
        self.aspect: Aspect = "timbre"
        self._whole_matrix: Matrix | None = None
        self._whole, self._close = (self.add_image(self.box, VIRIDIS, "row-major") for _ in "ab")
        self._across = self.add_axis("bottom", self.box, partial(self._marks, 60))
        self._down = self.add_axis("left", self.box, partial(self._marks, 45))
        self._playheads = items.Playhead(self.viewport()), items.Playhead(self.viewport())
        self._look_closer_soon = qdebounced(self._look_closer, 90, parent=self)
        self._shown: tuple[int, ...] = ()
        for signal in (session.opened, session.analysed, session.other_changed):
            signal.connect(self._compare)
        session.form_changed.connect(self.viewport().update)
        self.recolour()
        self._compare()

    @property
    def _structures(self) -> tuple[TrackStructure, TrackStructure] | None:
        first = self._session.structure
        return (first, self._session.other or first) if first else None

    def set_aspect(self, aspect: Aspect) -> None:
        self.aspect = aspect
        self._compute_whole()

    def show_spans(self, across: Span, down: Span) -> None:
        super().show_spans(across, down)
        self.show_playheads()
        self._look_closer_soon()

    def show_playheads(self) -> None:
        for side, playhead in enumerate(self._playheads):
            structures = self._structures
            position = self._session.position_in(structures[side].source) if structures else None
            part = None if position is None else share(position, self.spans[side])
            playhead.place(self.area, part, upright=side == 0)

    def key_step(self) -> Cell:
        across, down = self.spans
        return (across[1] - across[0]) / 60, (down[1] - down[0]) / 60

    def readout(self, cell: Cell) -> str:
        values = (each.at(*cell) for each in (self.matrix, self._whole_matrix) if each)
        value = next((each for each in values if each is not None), None)
        if value is None or not self._structures:
            return ""
        first, second = map(_place, self._structures, cell)
        return (
            f"{first} and {second}  ·  {self.aspect} similarity {value:.2f}  ·  click to hear both"
        )

    def play(self, cell: Cell) -> None:
        if structures := self._structures:
            self._session.player.audition(
                [
                    item_of(each.source, time, min(time + _MOMENT_SECONDS, each.features.duration))
                    for each, time in zip(structures, cell, strict=True)
                ]
            )

    def lay_out(self) -> None:
        band = self.fontMetrics().height() + 2
        labels = self.fontMetrics().horizontalAdvance(moment(self.wholes[1][1], 1)) + 10
        self.place_square(labels + band + 2, band + 8, band + 8)
        area = self.area
        self._down.setWidth(labels)
        self._down.setGeometry(
            QRectF(area.left() - band - 2 - labels, area.top(), labels, area.height())
        )
        self._across.setGeometry(QRectF(area.left(), area.bottom(), area.width(), band + 6))
        self.show_playheads()

    def drawForeground(self, painter: QPainter, _area: QRectF) -> None:
        painter.setFont(self.small_font)
        if not (structures := self._structures) or not self.matrix:
            painter.fillRect(self.area, self.palette().alternateBase())
            return
        band = self.fontMetrics().height() + 2
        sections = [each.form.sections for each in structures]
        drawing.matrix_sections(QtPainter(painter), box_of(self.area), band, sections, self.spans)
        self.draw_legend(painter)

    def _marks(self, room: int, start: float, end: float, pixels: float) -> items.Marks:
        return time_marks(start, end, int(pixels / room)) if self._structures else []

    def _compare(self) -> None:
        structures = self._structures
        shown = tuple(id(each.features) for each in structures or ())
        if shown and shown == self._shown:  # only the level of detail has changed
            return
        self._shown, self.matrix, self._whole_matrix, self.chosen = shown, None, None, None
        for part in (self._whole, self._close):
            part.hide()
        if structures:
            self.wholes = (0, structures[0].features.duration), (0, structures[1].features.duration)
            self._compute_whole()
        self.lay_out()
        self._across.redraw()
        self._down.redraw()
        self.show_spans(*self.wholes)

    def _compute_whole(self) -> None:
        def show(matrix: Matrix) -> None:
            self.matrix = self._whole_matrix = matrix
            items.show_image(self._whole, matrix.shades(), matrix.across, matrix.down)
            self._close.hide()
            self.show_spans(*self.spans)

        if structures := self._structures:
            arguments = structures[0].features, structures[1].features, self.aspect
            self._session.run("matrix", lambda _: compare(*arguments), show)

    def _look_closer(self) -> None:
        whole = self._whole_matrix

        def show(matrix: Matrix) -> None:
            if whole is self._whole_matrix:
                self.matrix = matrix
                items.show_image(self._close, matrix.shades(), matrix.across, matrix.down)

        if self.spans == self.wholes:
            self.matrix = whole
            self._close.hide()
        elif whole and (structures := self._structures):
            arguments = structures[0].features, structures[1].features, self.aspect, *self.spans
            self._session.run("closer matrix", lambda _: compare(*arguments), show)


def _place(structure: TrackStructure, time: float) -> str:
    sections = structure.form.sections
    label = f" ({sections[index_at(sections, time)].label})" if sections else ""
    return moment(time, 1) + label
