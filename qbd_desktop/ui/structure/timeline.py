"""Sections, waveform, spectrogram, novelty and words on one time axis."""

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFontMetrics, QPainter, QPen
from superqt.utils import qdebounced

from qbd_desktop.features.structure.markers import Markers
from qbd_desktop.formatting import moment, time_marks
from qbd_desktop.hearing.shape import Shape
from qbd_desktop.structure import drawing
from qbd_desktop.structure.colours import MAGMA
from qbd_desktop.structure.drawing import share
from qbd_desktop.structure.form import Sections, index_at
from qbd_desktop.structure.similarity import Span
from qbd_desktop.structure.spectrogram import (
    FrequencyAxis,
    Picture,
    Scale,
    View,
    decibels,
)
from qbd_desktop.ui import theme
from qbd_desktop.ui.structure import items
from qbd_desktop.ui.structure.items import QtPainter, box_of, draw_text, show_image, within
from qbd_desktop.ui.structure.lyrics_lane import draw_lyrics, line_at
from qbd_desktop.ui.structure.marker_flags import MarkerFlags
from qbd_desktop.ui.structure.session import StructureModel

SHORTEST_VIEW = 0.02
_WORD_ROWS = 5
_GAP = 4
_CLOSE_SECONDS = 4.0


class Timeline(items.Canvas):
    span_changed = Signal()

    def __init__(self, session: StructureModel) -> None:
        super().__init__("Timeline")
        self.session = session
        self.span: Span = (0.0, 1.0)
        self.heights: Span = (0.0, 1.0)
        self.frequency_scale: Scale = "log"
        self.close_up: Picture | None = None
        self.dragged_loop: Span | None = None
        self.dragged_sections: Sections | None = None
        self.dragged_marker: tuple[str, Markers] | None = None  # and all as they would then be
        self.lanes = dict.fromkeys(
            ("sections", "lyrics", "wave", "spectrum", "novelty", "words"), QRectF()
        )
        self.area = QRectF()
        self._peak, self._last_position = 1.0, 0.0
        self._is_new = True
        self._boxes = {name: self.add_box() for name in ("spectrum", "novelty", "words")}
        self._whole, self._close = (
            self.add_image(self._boxes["spectrum"], MAGMA, "col-major") for _ in range(2)
        )
        self._boxes["spectrum"].setBackgroundColor("k")
        self._boxes["novelty"].setYRange(0, drawing.NOVELTY_TOP)
        self._novelty = pg.PlotCurveItem(antialias=True)
        self._boxes["novelty"].addItem(self._novelty)
        self._hz = self.add_axis("left", self._boxes["spectrum"], self._frequency_marks)
        self._time = self.add_axis(
            "bottom", self._boxes["words"], lambda a, b, size: time_marks(a, b, int(size / 75))
        )
        self.playhead = items.Playhead(self.viewport())
        self._look_closer_soon = qdebounced(self._look_closer, 90, parent=self)
        self._first_span: Span | None = None
        session.opened.connect(self._start_afresh)
        session.drawn.connect(self._show_overview)
        session.analysed.connect(self._show_novelty)
        session.words_changed.connect(self.lay_out)
        for signal in (session.form_changed, session.markers_changed, session.player.loop_changed):
            signal.connect(self.viewport().update)
        self.recolour()
        self._start_afresh()

    @property
    def frequency_axis(self) -> FrequencyAxis:
        overview = self.session.overview
        return FrequencyAxis(self.frequency_scale, overview.rate / 2 if overview else 22050)

    @property
    def markers(self) -> Markers:
        markers = self.dragged_marker[1] if self.dragged_marker else self.session.markers
        return markers or Markers("", Shape(), {})

    @property
    def flags(self) -> MarkerFlags:
        metrics = QFontMetrics(self.small_font)
        return MarkerFlags(self.markers, self.x_of, self.lanes["wave"], metrics)

    def time_at(self, x: float) -> float:
        return within(self.span, min(max((x - self.area.left()) / self.area.width(), 0), 1))

    def x_of(self, time: float) -> float:
        return self.area.left() + share(time, self.span) * self.area.width()

    def height_at(self, y: float) -> float:
        lane = self.lanes["spectrum"]
        return within(self.heights, (lane.bottom() - y) / lane.height())

    def show_span(self, span: Span, heights: Span | None = None) -> None:
        self.span = items.fitted(span, (0, self.session.duration or 1))
        self.heights = items.fitted(heights or self.heights, (0, 1))
        for box in self._boxes.values():
            box.setXRange(*self.span)
        self._boxes["spectrum"].setYRange(*self.heights)
        self.viewport().update()
        self.show_playhead()
        self._look_closer_soon()
        self.span_changed.emit()

    def close_in_on(self, time: float) -> None:
        """At once, or when the first picture comes."""
        self._first_span = time - _CLOSE_SECONDS, time + _CLOSE_SECONDS
        if not self._is_new:
            self.show_span(self._first_span, (0, 1))

    def show_all(self) -> None:
        self.show_span((0, self.session.duration or 1), (0, 1))

    def zoom(self, factor: float, about: float | None = None) -> None:
        if about is None:
            position = self.session.position
            in_view = position is not None and 0 <= share(position, self.span) <= 1
            about = position if position is not None and in_view else within(self.span, 0.5)
        self.show_span(items.zoomed(self.span, about, factor, SHORTEST_VIEW))

    def reveal(self, time: float) -> None:
        if not 0 <= share(time, self.span) <= 1:
            length = self.span[1] - self.span[0]
            self.show_span((time - 0.03 * length, time + 0.97 * length))

    def set_frequency_scale(self, scale: Scale) -> None:
        self.frequency_scale = scale
        self._show_close_up(None)
        self._show_overview()
        self.show_span(self.span, (0, 1))

    def show_playhead(self) -> None:
        position = self.session.position
        self.playhead.place(self.area, None if position is None else share(position, self.span))

    def follow_playhead(self) -> None:
        """Turns the page when the playhead leaves it, but not if the person has looked away."""
        position = self.session.position
        if position is not None:
            if 0 <= share(self._last_position, self.span) <= 1 and not self.dragged_loop:
                self.reveal(min(position, self.session.duration))
            self._last_position = position
        self.show_playhead()

    def readout(self, point: QPointF) -> str:
        if loop := self.dragged_loop:
            return f"{moment(loop[0], 1)} to {moment(loop[1], 1)}  ·  {_length(loop)} long"
        if name := self.dragged_marker[0] if self.dragged_marker else self.flags.at(point):
            at = moment(self.markers.placed[name], 2)
            return f"{self.markers.label(name)} at {at}  ·  drag to move it"
        if not self.area.contains(point) or not self.session.overview:
            return ""
        time, form, words = self.time_at(point.x()), self.session.form, self.session.words
        parts = [moment(time, 3 if self.span[1] - self.span[0] < 10 else 1)]
        if form.sections:
            section = form.sections[index_at(form.sections, time)]
            summary = ", the summary" if section == form.summary else ""
            span = f"{moment(section.start, 1)} to {moment(section.end, 1)}"
            parts.append(f"Section {section.title}, {span}{summary}")
        if self.lanes["spectrum"].contains(point):
            parts += self._spectrum_readout(time, self.height_at(point.y()))
        elif self.lanes["lyrics"].contains(point) and (line := line_at(self.session.lyrics, time)):
            parts.append(f"“{line[:200]}”")
        elif words and (lane := self.lanes["words"]).contains(point):
            row = _cell(point.y(), (lane.top(), lane.bottom()), len(words.words))
            column = _cell(time, (words.start, words.end), words.fits.shape[1])
            parts.append(f"{words.words[row]} fits {words.fits[row, column]:.0%}")
        return "  ·  ".join(parts)

    def _spectrum_readout(self, time: float, height: float) -> list[str]:
        parts = [f"{float(self.frequency_axis.hz(height)):,.0f} Hz"]
        for each in (self.close_up, self.session.wholes.get(self.frequency_scale)):
            if each and each.start <= time < each.end and each.low <= height <= each.high:
                column = _cell(time, (each.start, each.end), each.shades.shape[0])
                row = _cell(height, (each.low, each.high), each.shades.shape[1])
                return [*parts, f"{decibels(each.shades[column, row]):.0f} dB"]
        return parts

    def lay_out(self) -> None:
        metrics, height = self.fontMetrics(), self.height()
        line = metrics.height()
        left, right = (metrics.horizontalAdvance(text) for text in ("electric guitar  ", "−100 dB"))
        rows = max(_WORD_ROWS, len(self.session.words.words) if self.session.words else 0)
        self.area = QRectF(left, 6, max(50, self.width() - left - right - 20), height - line - 16)
        sizes = {"sections": line + 12, "lyrics": line + 4 if self.session.lyrics else -_GAP}
        sizes |= {"wave": height // 8, "spectrum": 0, "novelty": height // 12}
        sizes["words"] = rows * line
        sizes["spectrum"] = max(20, self.area.height() - sum(sizes.values()) - 5 * _GAP)
        top = self.area.top()
        for name, size in sizes.items():
            self.lanes[name] = QRectF(left, top, self.area.width(), max(size, 0))
            top += size + _GAP
        for name, box in self._boxes.items():
            box.setGeometry(self.lanes[name])
        spectrum = self.lanes["spectrum"]
        self._hz.setWidth(left)
        self._hz.setGeometry(QRectF(0, spectrum.top(), left, spectrum.height()))
        self._time.setGeometry(QRectF(left, top - _GAP, self.area.width(), line + 8))
        self.show_span(self.span)

    def recolour(self) -> None:
        self._novelty.setPen(pg.mkPen(theme.accent(), width=1))
        super().recolour()

    def drawBackground(self, painter: QPainter, area: QRectF) -> None:
        super().drawBackground(painter, area)
        for lane in self.lanes.values():
            painter.fillRect(lane, theme.colour("stripe"))
        self._draw_wave(painter, area & self.lanes["wave"])
        if words := self.session.words:
            items.draw_words(painter, self.lanes["words"], words, self.span)

    def drawForeground(self, painter: QPainter, area: QRectF) -> None:
        form = self.session.form
        sections = self.dragged_sections or form.sections
        painter.setFont(self.font())
        lane, found = self.lanes["sections"], self.session.found
        drawing.section_bands(
            QtPainter(painter), box_of(lane), sections, self.span, form.summary, found
        )
        painter.setFont(self.small_font)
        draw_lyrics(painter, self.lanes["lyrics"], self.session.lyrics, self.span)
        self._draw_notes(painter)
        if not self.area.contains(area):
            self._draw_margins(QtPainter(painter))
        if self.hasFocus():  # its lower edge is not in the margins: the playhead crosses it
            painter.setPen(theme.accent())
            painter.drawRect(lane.adjusted(-2, -2, 1, 1))
        top, bottom = self.lanes["wave"].top(), self.area.bottom()
        painter.setPen(QPen(theme.colour("edge"), 1, Qt.PenStyle.DashLine))
        for section in sections[1:]:
            if 0 < share(section.start, self.span) < 1:
                x = round(self.x_of(section.start)) - 1
                painter.drawLine(QLineF(x, top, x, bottom))
        self.flags.draw(painter)
        if loop := self.dragged_loop or self.session.loop:
            self._draw_loop(painter, loop)

    def _draw_wave(self, painter: QPainter, exposed: QRectF) -> None:
        picture = self.session.wholes.get(self.frequency_scale)
        if exposed.isEmpty() or not picture:
            return
        lane, ratio = self.lanes["wave"], self.devicePixelRatioF()
        # Whole pixels, so that a strip repainted behind the playhead matches its surroundings.
        first, last = max(lane.left(), int(exposed.left()) - 2), int(exposed.right()) + 3
        strip = QRectF(first, lane.top(), min(last, lane.right()) - first, lane.height())
        size = round(strip.width() * ratio), round(strip.height() * ratio)
        view = View(self.time_at(first), self.time_at(strip.right()), "log", 0, 1, *size)
        slack = (self.span[1] - self.span[0]) / 200
        close = self.close_up
        if close and close.start <= self.span[0] + slack and close.end >= self.span[1] - slack:
            picture = close
        colour = theme.accent().name()
        drawing.waveform(QtPainter(painter), box_of(strip), picture, view, self._peak, colour)

    def _draw_notes(self, painter: QPainter) -> None:
        session = self.session
        painter.setPen(theme.muted())
        if not session.form.sections:
            done = session.overview.progress if session.overview else 0
            note = session.form.note or f"Finding sections… {done:.0%}"
            draw_text(painter, self.lanes["sections"], note)
        if not session.words:
            flags = int(items.Align.AlignCenter) | int(Qt.TextFlag.TextWordWrap)
            painter.drawText(self.lanes["words"], flags, session.words_note or "Listening…")

    def _draw_margins(self, painter: QtPainter) -> None:
        captions, words = drawing.CAPTIONS.copy(), self.session.words
        if self.session.lyrics:
            captions["lyrics"] = "Transcript" if self.session.is_transcribed else "Lyrics"
        for name, text in captions.items():
            drawing.caption(painter, box_of(self.lanes[name]), text)
        lane, names = box_of(self.lanes["words"]), words.words if words else ["Words"]
        height = lane.height / len(names)
        for row, word in enumerate(names):
            drawing.caption(
                painter, lane._replace(top=lane.top + row * height, height=height), word
            )
        drawing.level_bar(painter, box_of(self.lanes["spectrum"]))

    def _draw_loop(self, painter: QPainter, loop: Span) -> None:
        """Dims what lies outside the loop, so that what lies inside keeps its colours."""
        veil, area = theme.colour("paper"), self.area
        veil.setAlpha(120)
        first, last = (min(max(self.x_of(time), area.left()), area.right()) for time in loop)
        for left, right in ((area.left(), first), (last, area.right())):
            painter.fillRect(QRectF(left, area.top(), right - left, area.height()), veil)
        if last > first:
            painter.setPen(QPen(theme.accent(), 2))
            painter.drawRect(QRectF(first, area.top(), last - first, area.height()))
            text, metrics = _length(loop), painter.fontMetrics()
            label = QRectF(0, 0, metrics.horizontalAdvance(text) + 8, metrics.height() + 2)
            left = min((first + last - label.width()) / 2, area.right() - label.width())
            label.moveTo(max(left, area.left()), self.lanes["spectrum"].top())
            painter.fillRect(label, theme.accent())
            painter.setPen(theme.colour("paper"))
            draw_text(painter, label, text)

    def _frequency_marks(self, low: float, high: float, pixels: float) -> items.Marks:
        return self.frequency_axis.marks(low, high, max(2, int(pixels / 20)))

    def _start_afresh(self) -> None:
        self._first_span = None
        self._is_new, self.dragged_loop, self.dragged_sections = True, None, None
        self.dragged_marker = None
        self._show_close_up(None)
        self._show_overview()
        self._show_novelty()
        self.lay_out()

    def _show_overview(self) -> None:
        whole = self.session.wholes.get(self.frequency_scale)
        show_image(self._whole, whole.shades if whole else None, (0, whole.end if whole else 1))
        if whole:
            self._peak = whole.peak
            if self._is_new:
                self._is_new = False
                self.show_span(self._first_span or (0, self.session.duration), (0, 1))
        self._hz.redraw()
        self.viewport().update()

    def _show_novelty(self) -> None:
        curve = self.session.structure and self.session.structure.analysis.novelty
        self._novelty.setData(*((curve.times, curve.values) if curve else ([], [])))
        self._look_closer_soon()

    def _look_closer(self) -> None:
        if not self.session.structure or not self.isVisible():
            return
        lane, ratio, scale = self.lanes["spectrum"], self.devicePixelRatioF(), self.frequency_scale
        # A margin on each side keeps a short pan sharp.
        length = self.span[1] - self.span[0]
        start, end = self.span[0] - length / 4, self.span[1] + length / 4
        start, end = max(0, start), min(self.session.duration, end)
        size = round(lane.width() * ratio * (end - start) / length), round(lane.height() * ratio)

        def show(picture: Picture) -> None:
            if scale == self.frequency_scale:
                self._show_close_up(picture)

        self.session.look_closer(View(start, end, scale, *self.heights, *size), show)

    def _show_close_up(self, picture: Picture | None) -> None:
        self.close_up = picture
        if picture:
            spans = (picture.start, picture.end), (picture.low, picture.high)
            show_image(self._close, picture.shades, *spans)
        else:
            self._close.hide()
        self.viewport().update()


def _length(span: Span) -> str:
    seconds = span[1] - span[0]
    return f"{seconds:.1f} s" if seconds < 60 else moment(seconds, 1)


def _cell(value: float, span: Span, count: int) -> int:
    return min(max(int(share(value, span) * count), 0), count - 1)
