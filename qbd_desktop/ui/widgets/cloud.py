"""A cloud of words: sized by confidence, coloured by kind, and each a button."""

from collections.abc import Sequence
from typing import Protocol

from PySide6.QtCore import QPoint, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QWidget

from qbd_desktop.ui import theme
from qbd_desktop.ui.widgets.flow_layout import FlowLayout
from qbd_desktop.ui.widgets.plain_text import menu_text, tip
from qbd_desktop.ui.widgets.style import draw_rounded, focus_pen

_SIZES = (theme.SMALL, theme.BODY, theme.LARGE)
_LONGEST_SHOWN = 28
_SOURCES = {
    "tag": "from your tags",
    "taught": "taught by you",
    "artist": "said of the artist, and the sound agrees",
    "album": "said of the album, and the sound agrees",
    "public": "said by the public",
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

    def __init__(self, is_one_line: bool = False) -> None:
        super().__init__(accessibleName="Word cloud")
        self._flow, self._is_one_line = FlowLayout(self, is_one_line), is_one_line
        self.buttons: list[_WordButton] = []

    def show_words(self, words: Sequence[CloudWord]) -> None:
        if list(words) == [button.shown for button in self.buttons]:
            return
        # Sizes start from the weakest word, or a row of strong words would all look alike.
        floor = min(0.85, min((word.score for word in words), default=0))
        self.buttons = [self._button(word, (word.score - floor) / (1 - floor)) for word in words]
        self._flow.replace(self.buttons)
        # One stop for the Tab key; the arrow keys move within.
        for button in self.buttons[:1]:
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def _button(self, word: CloudWord, weight: float) -> "_WordButton":
        button = _WordButton(word, theme.BODY if self._is_one_line else _size_for(weight))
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
            placed = [button for button in self.buttons if button.width() or button is focused]
            placed[(placed.index(focused) + step) % len(placed)].setFocus()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            focused.click()
        else:
            event.ignore()


def _size_for(weight: float) -> float:
    return _SIZES[min(int(weight * len(_SIZES)), len(_SIZES) - 1)]


class _WordButton(QAbstractButton):
    def __init__(self, word: CloudWord, size: float) -> None:
        super().__init__()
        self.shown = word
        self.is_own = word.source in ("tag", "taught")
        text = " ".join(word.word.split())
        self._text = text if len(text) <= _LONGEST_SHOWN else f"{text[: _LONGEST_SHOWN - 1]}…"
        source = _SOURCES.get(word.source, "a guess from the sound")
        strength = "" if self.is_own or not word.score else f", strength {word.score:.0%}"
        about = f"{word.kind.capitalize() or 'Word'}: {source}{strength}"
        self.setText(menu_text(text))
        self.setAccessibleDescription(about)
        self.setToolTip(tip(f"{about}.\nClick to search for “{text}”."))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        if not self.is_own:
            self.setFont(theme.font(size))
        metrics, margin = self.fontMetrics(), theme.SPACE_XL if self.is_own else theme.SPACE_M
        self._size = QSize(
            metrics.horizontalAdvance(self._text) + margin, metrics.height() + theme.SPACE_S
        )

    def sizeHint(self) -> QSize:
        return self._size

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.ignore()  # the cloud handles the keys

    def paintEvent(self, event: QPaintEvent) -> None:
        colour = theme.kind_colour(self.shown.kind)
        is_lit = self.underMouse()
        fill = theme.tint(colour, is_lit and self.is_own) if is_lit or self.is_own else None
        outline = focus_pen(self.hasFocus()) or (colour if self.is_own else None)
        with QPainter(self) as painter:
            draw_rounded(painter, self.rect(), fill, outline, self.height() / 2)
            painter.setPen(colour)
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, self._text)
