"""What the mouse does on the timeline."""

from typing import Literal

from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QNativeGestureEvent, QWheelEvent
from PySide6.QtWidgets import QApplication

from qbd_desktop.structure.form import index_at, moved
from qbd_desktop.ui.structure.items import zoomed
from qbd_desktop.ui.structure.timeline import Timeline

Grip = Literal["boundary", "marker", "pan", "frequencies", "loop"]

_REACH = 5  # pixels from a boundary that still grip it
_FEWEST_HEIGHTS = 0.02
_CURSORS = {
    "boundary": Qt.CursorShape.SplitHCursor,
    "marker": Qt.CursorShape.SplitHCursor,
    "pan": Qt.CursorShape.OpenHandCursor,
    "frequencies": Qt.CursorShape.SizeVerCursor,
    "loop": Qt.CursorShape.ArrowCursor,
}


def wheel_factor(steps: float) -> float:
    """For eighths of a degree of the wheel."""
    return float(0.8 ** (steps / 120))


class MouseHandler(QObject):
    pointed = Signal(str)

    def __init__(self, timeline: Timeline) -> None:
        super().__init__(timeline)
        self._timeline, self._session = timeline, timeline.session
        self._grip: Grip | None = None
        self._pressed = self._last = QPointF()
        self._boundary, self._dragging = 0, False
        self._marker: str | None = None
        timeline.viewport().installEventFilter(self)

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind == QEvent.Type.Leave:
            self.pointed.emit("")
        if isinstance(event, QWheelEvent):
            self._wheel(event)
        elif isinstance(event, QNativeGestureEvent):
            if event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
                about = self._timeline.time_at(event.position().x())
                self._timeline.zoom(1 / max(0.1, 1 + event.value()), about)
        elif not isinstance(event, QMouseEvent) or event.button() == Qt.MouseButton.RightButton:
            return False
        elif kind == QEvent.Type.MouseButtonPress:
            self._press(event)
        elif kind == QEvent.Type.MouseMove:
            self._move(event.position())
        elif kind == QEvent.Type.MouseButtonRelease:
            self._release()
        elif kind == QEvent.Type.MouseButtonDblClick:
            self._double_click(event.position())
        return True

    def _grip_at(self, point: QPointF) -> Grip:
        timeline = self._timeline
        if point.x() < timeline.area.left():
            return "frequencies"
        if point.y() > timeline.area.bottom():
            return "pan"
        if timeline.lanes["sections"].contains(point) and self._boundary_near(point.x()):
            return "boundary"
        return "marker" if timeline.flags.at(point) else "loop"

    def _boundary_near(self, x: float) -> int:
        """The section that starts there, or 0."""
        starts = [self._timeline.x_of(each.start) for each in self._session.form.sections]
        nearest = min(range(1, len(starts)), key=lambda index: abs(starts[index] - x), default=0)
        return nearest if nearest and abs(starts[nearest] - x) <= _REACH else 0

    def _press(self, event: QMouseEvent) -> None:
        self._timeline.setFocus()
        self._pressed = self._last = event.position()
        self._boundary, self._dragging = self._boundary_near(self._pressed.x()), False
        self._marker = self._timeline.flags.at(self._pressed)
        shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        pans = shifted or event.button() == Qt.MouseButton.MiddleButton
        self._grip = "pan" if pans else self._grip_at(self._pressed)

    def _move(self, point: QPointF) -> None:
        timeline = self._timeline
        if self._grip is None:
            timeline.viewport().setCursor(_CURSORS[self._grip_at(point)])
        elif self._dragging or self._has_left_the_press(point):
            self._dragging = True
            self._drag(point)
            self._last = point
        self.pointed.emit(timeline.readout(point))

    def _has_left_the_press(self, point: QPointF) -> bool:
        least = 2 if self._grip in ("boundary", "marker") else QApplication.startDragDistance() / 2
        return (point - self._pressed).manhattanLength() >= least

    def _drag(self, point: QPointF) -> None:
        timeline, time = self._timeline, self._timeline.time_at(point.x())
        if self._grip == "boundary":
            timeline.dragged_sections = moved(self._session.form.sections, self._boundary, time)
        elif self._grip == "marker":
            self._drag_marker(time - timeline.time_at(self._pressed.x()))
        elif self._grip == "loop":
            anchor = timeline.time_at(self._pressed.x())
            timeline.dragged_loop = min(anchor, time), max(anchor, time)
        elif self._grip == "pan":
            self._pan(point.x() - self._last.x())
        else:
            shift = timeline.height_at(self._last.y()) - timeline.height_at(point.y())
            low, high = timeline.heights
            timeline.show_span(timeline.span, (low + shift, high + shift))
        timeline.viewport().update()

    def _drag_marker(self, shift: float) -> None:
        """By as much as the pointer has moved, since a flag is gripped beside its pole."""
        if (markers := self._session.markers) and (name := self._marker) in markers.placed:
            time = markers.placed[name] + shift
            self._timeline.dragged_marker = name, markers.moved(name, time, self._session.duration)

    def _release(self) -> None:
        timeline, session = self._timeline, self._session
        sections, loop = timeline.dragged_sections, timeline.dragged_loop
        marker = timeline.dragged_marker
        timeline.dragged_sections = timeline.dragged_loop = timeline.dragged_marker = None
        if sections:
            session.edit(sections)
        elif marker:
            session.edit_markers(lambda _: marker[1])
        elif self._grip == "marker":
            session.seek(timeline.markers.placed.get(self._marker or "", 0.0))
        elif loop:
            session.play(loop[0], loop)
        elif self._grip not in (None, "frequencies") and not self._dragging:
            session.seek(timeline.time_at(self._pressed.x()))
        self._grip = None
        timeline.viewport().update()

    def _double_click(self, point: QPointF) -> None:
        timeline, sections = self._timeline, self._session.form.sections
        time = timeline.time_at(point.x())
        if self._grip_at(point) == "frequencies":
            timeline.show_span(timeline.span, (0, 1))
        elif sections and timeline.lanes["sections"].contains(point):
            section = sections[index_at(sections, time)]
            self._session.play(section.start, (section.start, section.end))
        else:
            self._session.play(time)

    def _wheel(self, event: QWheelEvent) -> None:
        timeline, point, turn = self._timeline, event.position(), event.angleDelta()
        modifiers = event.modifiers()
        if abs(turn.x()) > abs(turn.y()) or modifiers & Qt.KeyboardModifier.ShiftModifier:
            self._pan(turn.x() or turn.y())
        elif point.x() < timeline.area.left() or modifiers & Qt.KeyboardModifier.ControlModifier:
            about = min(max(timeline.height_at(point.y()), 0), 1)
            heights = zoomed(timeline.heights, about, wheel_factor(turn.y()), _FEWEST_HEIGHTS)
            timeline.show_span(timeline.span, heights)
        else:
            timeline.zoom(wheel_factor(turn.y()), timeline.time_at(point.x()))

    def _pan(self, pixels: float) -> None:
        start, end = self._timeline.span
        shift = -pixels / self._timeline.area.width() * (end - start)
        self._timeline.show_span((start + shift, end + shift))
