"""What the search understood: a removable chip for each part, and any notices."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QPushButton, QWidget

from qbd_desktop.formatting import count
from qbd_desktop.ui import theme
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.places import ALL_TRACKS
from qbd_desktop.ui.search.controller import Answer
from qbd_desktop.ui.widgets.flow_layout import FlowLayout
from qbd_desktop.ui.widgets.plain_text import MutedLabel, menu_text, tip

_MOST_CHIPS = 16
_LONGEST_LABEL = 52
_MOST_OFFERS = 2
_EXAMPLES = ("calm piano", "loud guitar rock", "upbeat, no vocals", "dark and slow under 3 minutes")
_MEANINGS = {
    "name": "Matches titles, artists and albums",
    "filter": "A filter",
    "lyrics": "Matches lyrics, even if some words differ",
    "subject": "Guessed from lyrics and titles",
    "learnt": "Learnt from your library",
    "guessed": "Not in the lexicon; its sound is a guess",
    "inferred": "QBD cannot hear this, and finds the music that it usually goes with",
    "unknown": "Not understood, and left out",
}


class ChipButton(QAbstractButton):
    def __init__(self, label: str, kind: str, removable: bool = True) -> None:
        super().__init__()
        self.label, self.kind = " ".join(label.split()), kind
        if len(self.label) > _LONGEST_LABEL:
            self.label = f"{self.label[: _LONGEST_LABEL - 1]}…"
        self._shown = f"{self.label}  ×" if removable else self.label
        self.setText(menu_text(self.label))
        self.setAccessibleName(f"{'Remove' if removable else 'Search for'} {self.label}")
        if removable:
            self.setToolTip(tip(f"{_MEANINGS.get(kind, kind.capitalize())}. Click to remove it."))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        return QSize(metrics.horizontalAdvance(self._shown) + 22, metrics.height() + 8)

    def paintEvent(self, event: QPaintEvent) -> None:
        colour = theme.kind_colour("guessed" if self.kind == "inferred" else self.kind)
        fill = QColor(colour)
        fill.setAlpha(70 if self.underMouse() or self.hasFocus() else 26)
        doubtful = self.kind in ("guessed", "inferred", "unknown")
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(colour, 1, Qt.PenStyle.DashLine) if doubtful else QPen(fill, 1))
            painter.setBrush(fill)
            radius = self.height() / 2 - 1
            painter.drawRoundedRect(self.rect().toRectF().adjusted(1, 1, -1, -1), radius, radius)
            painter.setPen(colour)
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, self._shown)


class Chips(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__(accessibleName="What the search understood")
        self._context, self._workspace = context, context.workspace
        self._flow = FlowLayout(self)
        self.buttons: list[ChipButton] = []
        self.offers: list[QPushButton] = []
        self.notices: list[str] = []
        self._shown: object = None
        # Never empty, so that the table does not jump when typing starts.
        self.setMinimumHeight(self.fontMetrics().height() + 8)

    def show_answer(self, answer: Answer) -> None:
        question, results = answer.question, answer.results
        chips = results.chips if results else []
        notices = list(filter(None, [results.notice if results else answer.refusal]))
        shown = (
            id(question),
            chips,
            notices,
            results and results.weaker,
            (*self._workspace.narrowings, self._workspace.place.title),
        )
        if shown == self._shown:
            return
        self._shown, self.notices, self.buttons, self.offers = shown, notices, [], []
        self._flow.clear()
        ask = self._workspace.ask
        if (place := self._workspace.place).rows:
            everywhere = replace(question, place=ALL_TRACKS)
            self._add(ChipButton(f"in {place.title}", "filter"), partial(ask, everywhere))
        if question.within is not None:
            everything = replace(question, within=None, within_label="")
            self._add(ChipButton(question.within_label, "filter"), partial(ask, everything))
        if question.like:
            self._add(
                ChipButton(_like_label(answer), "similar sound"),
                partial(ask, replace(question, like=())),
            )
        for chip in chips[:_MOST_CHIPS]:
            if chip.spans:
                rest = replace(question, text=_without(question.text, chip.spans))
                kind = "inferred" if chip.teachable and chip.kind != "guessed" else chip.kind
                self._add(ChipButton(chip.label, kind), partial(ask, rest))
        if len(chips) > _MOST_CHIPS:
            self._flow.addWidget(MutedLabel(f"and {len(chips) - _MOST_CHIPS} more"))
        for name in self._workspace.narrowings:
            self._add(ChipButton(name, "filter"), partial(self._workspace.narrow, name, None))
        if not self.buttons and not question.text.strip():
            self._flow.addWidget(MutedLabel(" Try "))
            for example in _EXAMPLES:
                self._add(
                    ChipButton(example, "", False), partial(self._workspace.search_for, example)
                )
        for notice in notices:
            label = MutedLabel(f" {notice}")
            label.setToolTip(tip(notice))
            self._flow.addWidget(label)
        for word in [chip.teachable for chip in chips if chip.teachable][:_MOST_OFFERS]:
            self._offer(f"Teach “{word}”…", partial(self._context.teach_word, word))
        if results and results.needs_lyrics:
            self._offer("Transcribe…", self._context.transcribe_place)
        toggle = partial(ask, replace(question, weaker=not question.weaker))
        if question.weaker:
            self._offer("Hide weaker matches", toggle)
        elif results and results.weaker:
            self._offer(f"Show weaker matches ({results.weaker:,})", toggle)

    def _offer(self, text: str, clicked: Callable[[], object]) -> None:
        button = QPushButton(menu_text(text), flat=True)
        button.setStyleSheet(f"color: {theme.accent().name()}; border: none; padding: 4px 6px")
        button.setCursor(Qt.CursorShape.PointingHandCursor)
        button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        button.clicked.connect(lambda: clicked())
        self.offers.append(button)
        self._flow.addWidget(button)

    def _add(self, button: ChipButton, clicked: Callable[[], object]) -> None:
        button.clicked.connect(lambda: clicked())
        self.buttons.append(button)
        self._flow.addWidget(button)


def _like_label(answer: Answer) -> str:
    like = answer.question.like
    rows = np.flatnonzero(answer.catalog.recording_ids == like[0])
    if len(like) == 1 and len(rows):
        return f"like “{answer.catalog.tracks[rows[0]].title}”"
    return f"like {count(len(like), 'track')}"


def _without(text: str, spans: Sequence[tuple[int, int]]) -> str:
    for start, end in sorted(spans, reverse=True):
        text = f"{text[:start]} {text[end:]}"
    return ", ".join(filter(None, (" ".join(part.split()) for part in text.split(", ")))).strip(
        ", "
    )
