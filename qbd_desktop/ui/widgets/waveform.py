"""A track's level over time as upright bars, in a result's strip and in the player."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QPainter

from qbd_desktop.ui import theme

_BAR, _PITCH = 2, 3
_DECIBELS_TO_A_HALVING = 8  # about as loudness is felt


def waveform_bars(levels: NDArray[np.number], area: QRect) -> list[QRect]:
    """`levels` are in dB under the loudest. With none, the bars make a dotted line."""
    count = max(area.width() // _PITCH, 1)
    heights = np.zeros(count)
    if len(levels):
        each = -(-len(levels) // count)  # so that every level counts towards some bar
        across = np.linspace(0, len(levels) - 1, count * each)
        loudness = 0.5 ** (levels / _DECIBELS_TO_A_HALVING)
        heights = (
            np.interp(across, np.arange(len(levels)), loudness).reshape(count, -1).mean(axis=1)
        )
        heights /= heights.max()
    halves = (heights * (area.height() // 2)).round().clip(1).astype(int).tolist()
    left, middle = area.left(), area.top() + area.height() // 2
    return [QRect(left + n * _PITCH, middle - h, _BAR, 2 * h) for n, h in enumerate(halves)]


def draw_waveform(painter: QPainter, bars: list[QRect], lit: tuple[float, float] | None) -> None:
    """`lit` is the stretch that stands out, in shares of the whole."""
    first = last = 0
    if lit:
        first = min(int(lit[0] * len(bars)), len(bars) - 1)
        last = max(round(lit[1] * len(bars)), first + 1)
    painter.save()
    painter.setPen(Qt.PenStyle.NoPen)
    # Thinner, so that the stretch differs by more than its colour.
    others = [bar.adjusted(0, 0, -1, 0) for bar in bars[:first] + bars[last:]]
    for some, colour in ((others, "edge"), (bars[first:last], "accent")):
        painter.setBrush(theme.colour(colour))
        painter.drawRects(some)
    painter.restore()
