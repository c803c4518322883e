"""A cloud of words: sized by confidence, coloured by kind, and each a button."""

from collections.abc import Sequence
from typing import Protocol

from PySide6.QtCore import QPoint, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QWidget

from qbd_desktop.ui import theme
from qbd_desktop.ui.widgets.flow_layout import FlowLayout
from qbd_desktop.ui.widgets.plain_text import menu_text, tip

_SMALLEST, _LARGEST = 0.9, 1.8
_LONGEST_SHOWN = 28
_SOURCES = {
    "tag": "from your tags",
    "taught": "taught by you",
    "artist": "said of the artist, and the sound agrees",
    "album": "said of the album, and the sound agrees",
    "learnt": "a guess, learnt from your library",
}


class CloudWord(Protocol):
    @property
    def word(self) -> str: ...
    @property
    def score(self) -> float: ...  # 0 to 1
    @property
    def source(self) -> str: ...  # as in ShownWord
    @property
    def kind(self) -> str: ...


class WordCloud(QWidget):
    word_clicked = Signal(str)
    menu_requested = Signal(str, QPoint)

    def __init__(self) -> None:
        super().__init__(accessibleName="Word cloud")
        self._flow = FlowLayout(self, centred=True)
        self.buttons: list[_WordButton] = []

    def show_words(self, words: Sequence[CloudWord]) -> None:
        if list(words) == [button.shown for button in self.buttons]:
            return
        self._flow.clear()
        # Sizes start from the weakest word, or a row of strong words would all look alike.
        floor = min(0.85, min((word.score for word in words), default=0))
        self.buttons = [self._button(word, (word.score - floor) / (1 - floor)) for word in words]
        for button in self.buttons:
            self._flow.addWidget(button)
        # One stop for the Tab key; the arrow keys move within.
        for button in self.buttons[:1]:
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def _button(self, word: CloudWord, weight: float) -> "_WordButton":
        button = _WordButton(word, weight)
        button.clicked.connect(lambda: self.word_clicked.emit(word.word))
        button.customContextMenuRequested.connect(
            lambda point: self.menu_requested.emit(word.word, button.mapToGlobal(point))
        )
        return button

    def keyPressEvent(self, event: QKeyEvent) -> None:
        steps = {Qt.Key.Key_Right: 1, Qt.Key.Key_Down: 1, Qt.Key.Key_Left: -1, Qt.Key.Key_Up: -1}
        focused = self.focusWidget()
        if not isinstance(focused, _WordButton):
            event.ignore()
        elif step := steps.get(Qt.Key(event.key())):
            self.buttons[(self.buttons.index(focused) + step) % len(self.buttons)].setFocus()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            focused.click()
        else:
            event.ignore()


class _WordButton(QAbstractButton):
    def __init__(self, word: CloudWord, weight: float) -> None:
        super().__init__()
        self.shown = word
        self.is_own = word.source in ("tag", "taught")
        text = " ".join(word.word.split())
        self._text = text if len(text) <= _LONGEST_SHOWN else f"{text[: _LONGEST_SHOWN - 1]}…"
        source = _SOURCES.get(word.source, "a guess from the sound")
        strength = "" if self.is_own else f", strength {word.score:.0%}"
        about = f"{word.kind.capitalize() or 'Word'}: {source}{strength}"
        self.setText(menu_text(text))
        self.setAccessibleDescription(about)
        self.setToolTip(tip(f"{about}.\nClick to search for “{text}”; right-click to correct it."))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        font = self.font()
        scale = 1.05 if self.is_own else _SMALLEST + (_LARGEST - _SMALLEST) * weight**1.5
        # Whole points, because Qt loads the font anew for each size that it has not seen.
        font.setPointSize(round(font.pointSizeF() * scale))
        self.setFont(font)
        metrics, margin = self.fontMetrics(), 20 if self.is_own else 8
        self._size = QSize(metrics.horizontalAdvance(self._text) + margin, metrics.height() + 4)

    def sizeHint(self) -> QSize:
        return self._size

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.ignore()  # the cloud handles the keys

    def paintEvent(self, event: QPaintEvent) -> None:
        colour = theme.kind_colour(self.shown.kind)
        fill = QColor(colour)
        fill.setAlpha(
            (30 if self.is_own else 0) + (35 if self.underMouse() or self.hasFocus() else 0)
        )
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(colour if self.is_own or self.hasFocus() else Qt.GlobalColor.transparent)
            painter.setBrush(fill)
            radius = self.height() / 2 - 1 if self.is_own else 4
            painter.drawRoundedRect(self.rect().toRectF().adjusted(1, 1, -1, -1), radius, radius)
            painter.setPen(colour)
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, self._text)
