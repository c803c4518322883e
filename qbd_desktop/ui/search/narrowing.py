"""The words that would narrow the list, each with a button to add it and one to exclude it."""

from dataclasses import replace
from functools import partial
from typing import cast

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from qbd_desktop.features.search.narrowing import (
    MOST_WORDS,
    NarrowingWord,
    narrowed,
    narrowing_words,
)
from qbd_desktop.ui import theme
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.search.buttons import GAP, Choice, LinkButton
from qbd_desktop.ui.widgets.plain_text import MutedLabel

_PAUSE_MILLISECONDS = 200  # by when the list is painted, and no key has followed


class NarrowingBar(QWidget):
    """It shows as many words as it has room for."""

    def __init__(self, context: Context) -> None:
        super().__init__(accessibleName="Words that narrow the list")
        self._workspace, self._search = context.workspace, context.search
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.words: list[NarrowingWord] = []
        self._title = MutedLabel(" Narrow: ")
        self._title.setParent(self)
        self.pairs = [(_Add(self), _Exclude(self)) for _ in range(MOST_WORDS)]
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self._find)
        context.search.answered.connect(lambda: self._pause.start())
        context.workspace.question_changed.connect(self._stop)

    def _stop(self) -> None:
        self._pause.stop()
        self._workspace.tasks.cancel("narrowing")

    def _find(self) -> None:
        results = self._search.latest.results if self._workspace.place.is_searchable else None
        self._workspace.tasks.run(
            lambda _: narrowing_words(results) if results else [],
            self._show,
            key="narrowing",
            pool="bulk",
        )

    def _show(self, words: list[NarrowingWord]) -> None:
        self.words = words
        for (add, exclude), (word, wanted, refused) in zip(self.pairs, words, strict=False):
            add.show_choice(Choice(f"+ {word}", partial(self._add, wanted), f"Add “{word}”"))
            exclude.show_choice(Choice("−", partial(self._add, refused), f"Exclude “{word}”"))
        self._arrange()

    def _add(self, addition: str) -> None:
        question = self._workspace.question
        if addition not in question.text.split(", "):  # as after a double click
            text = narrowed(question.text, addition)
            self._workspace.ask(replace(question, text=text, finished=True, weaker=False))

    def _arrange(self) -> None:
        left, height = self._title.sizeHint().width(), self.height()
        self._title.setGeometry(0, 0, left, height)
        for number, (add, exclude) in enumerate(self.pairs):
            add.setGeometry(left, 0, add.sizeHint().width(), height)
            exclude.setGeometry(
                add.geometry().right() + 1, 0, exclude.sizeHint().width() - GAP, height
            )
            left = exclude.geometry().right() + 1
            for button in (add, exclude):
                button.setVisible(number < len(self.words) and left <= self.width())
        self._title.setVisible(not self.pairs[0][0].isHidden())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()


class _Add(LinkButton):
    def paintEvent(self, event: QPaintEvent) -> None:
        self._paint(theme.colour("ink"))


class _Exclude(LinkButton):
    """It shows only while the pointer is on the line, or the keyboard on itself."""

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.hasFocus() or cast(QWidget, self.parent()).underMouse():
            self._paint(theme.accent())
