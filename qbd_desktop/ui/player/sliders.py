"""The player's two sliders: a waveform to seek in, and the volume."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRect, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSlider, QToolTip

from qbd_desktop.audio.playback.messages import Loop
from qbd_desktop.formatting import moment
from qbd_desktop.ui import theme
from qbd_desktop.ui.widgets.style import draw_rounded, focus_pen
from qbd_desktop.ui.widgets.waveform import draw_waveform, waveform_bars

NO_LEVELS = np.zeros(0)


class _Slider(QSlider):
    def __init__(self, name: str, step: int, page: int) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setSingleStep(step)
        self.setPageStep(page)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    @property
    def _area(self) -> QRect:
        return self.rect().adjusted(theme.SPACE_M, theme.SPACE_S, -theme.SPACE_M, -theme.SPACE_S)

    def _share_at(self, event: QMouseEvent) -> float:
        return min(max((event.position().x() - self._area.left()) / self._area.width(), 0), 1)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """It goes to where it is clicked, on every platform."""
        if event.button() == Qt.MouseButton.LeftButton:
            self.setSliderDown(True)
            self.mouseMoveEvent(event)


class VolumeSlider(_Slider):
    def __init__(self, step: int) -> None:
        super().__init__("Volume", step, page=20)
        self.setRange(0, 100)
        self.setFixedWidth(96)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            self.setValue(round(100 * self._share_at(event)))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)


class SeekBar(_Slider):
    """Its value is in whole seconds, which is what screen readers say. The mouse is finer."""

    sought = Signal(float)
    dragged = Signal()

    def __init__(self) -> None:
        super().__init__("Position in seconds", step=5, page=30)
        self.position = self._duration = 0.0
        self.levels: NDArray[np.number] = NO_LEVELS
        self._loop: Loop | None = None
        self._bars: list[QRect] = []
        self.setFixedHeight(44)
        self.setMouseTracking(True)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.valueChanged.connect(lambda seconds: self.sought.emit(seconds))

    def show_levels(self, levels: NDArray[np.number]) -> None:
        self.levels, self._bars = levels, waveform_bars(levels, self._area)
        self.update()

    def show_position(self, position: float, duration: float, loop: Loop | None) -> None:
        if not self.isSliderDown():
            self.position, self._duration, self._loop = position, duration, loop
            self.blockSignals(True)
            self.setRange(0, int(duration))
            self.setValue(int(position))
            self.blockSignals(False)
            self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        seconds = self._share_at(event) * self._duration
        if self.isSliderDown():
            self.position = seconds
            self.dragged.emit()
            self.update()
        else:
            QToolTip.showText(event.globalPosition().toPoint(), moment(seconds), self)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        was_down = self.isSliderDown()
        self.setSliderDown(False)
        if was_down and self._duration:
            self.sought.emit(self.position)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.show_levels(self.levels)

    def paintEvent(self, event: QPaintEvent) -> None:
        played = self.position / self._duration if self._duration else 0
        with QPainter(self) as painter:
            if self._loop and self._duration:
                draw_rounded(painter, self._span(*self._loop), theme.colour("selected"))
            draw_waveform(painter, self._bars, (0, played) if played else None)
            if self._duration:
                head = self._span(self.position, self.position).adjusted(-1, 0, 1, 0)
                draw_rounded(painter, head, theme.colour("ink"), radius=1)
            draw_rounded(painter, self.rect(), None, focus_pen(self.hasFocus()))

    def _span(self, start: float, end: float) -> QRectF:
        area = self._area
        scale = area.width() / self._duration
        return QRectF(area.left() + start * scale, area.top(), (end - start) * scale, area.height())
