"""The two lines under the search box: a chip for each part of the search, and then its notice and
the words that would narrow it. Their height is fixed, so that the table never moves."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from qbd_desktop.features.search.chips import Chip
from qbd_desktop.formatting import count
from qbd_desktop.library.catalog.estimates import respelt_key
from qbd_desktop.meaning.query.query import quoted_spans
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.places import ALL_TRACKS
from qbd_desktop.ui.search.buttons import (
    GAP,
    ChipButton,
    Choice,
    LinkButton,
    height_of_line,
    menu_of,
)
from qbd_desktop.ui.search.controller import Answer
from qbd_desktop.ui.search.narrowing import NarrowingBar
from qbd_desktop.ui.widgets.buttons import Action
from qbd_desktop.ui.widgets.plain_text import ElidedLabel, MutedLabel

_MOST_CHIPS = 16
_EXAMPLES = ("calm piano", "loud guitar rock", "upbeat, no vocals", "dark and slow under 3 minutes")


class Chips(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__(accessibleName="What the search understood")
        self._context, self._workspace = context, context.workspace
        self._choices: list[Choice] = []
        self._try = MutedLabel()
        self._chips = [ChipButton(self) for _ in range(_MOST_CHIPS)]
        self.more, self.weaker, self.remedy = (LinkButton(self) for _ in range(3))
        self.notice, self.narrowing = ElidedLabel(), NarrowingBar(context)
        for part in (self._try, self.notice, self.narrowing):
            part.setParent(self)
        self.setFixedHeight(2 * height_of_line(self) + GAP)

    @property
    def buttons(self) -> list[ChipButton]:
        return [chip for chip in self._chips if not chip.isHidden()]

    def show_answer(self, answer: Answer) -> None:
        self._choices = list(self._parts_of(answer))
        is_blank = not (self._choices or answer.question.text.strip())
        self._try.setText(" Try: " if is_blank else "")
        if is_blank:
            search = self._workspace.search_for
            self._choices = [Choice(e, partial(search, e), f"Search for {e}") for e in _EXAMPLES]
        for chip, choice in zip(self._chips, self._choices, strict=False):
            chip.show_choice(choice)
        self.notice.show_text(answer.results.notice if answer.results else answer.refusal)
        offers = {self.weaker: self._weaker(answer), self.remedy: self._remedy(answer)}
        for button, offer in offers.items():
            button.setVisible(offer is not None)
            if offer:
                button.show_choice(offer)
        self._arrange()

    def _parts_of(self, answer: Answer) -> Iterator[Choice]:
        space, question = self._workspace, answer.question
        if space.place.rows:
            everywhere = replace(question, place=ALL_TRACKS)
            yield _removable(f"in {space.place.title}", partial(space.ask, everywhere))
        if question.within is not None:
            everything = replace(question, within=None, within_label="")
            yield _removable(question.within_label, partial(space.ask, everything))
        if question.like:
            yield _removable(_like_label(answer), partial(space.ask, replace(question, like=())))
        for chip in answer.results.chips if answer.results else ():
            if chip.spans:
                rest = replace(question, text=_without(question.text, chip.spans))
                label = (
                    _with_keys(chip.label, space.uses_camelot)
                    if chip.kind == "filter"
                    else chip.label
                )
                choice = _removable(label, partial(space.ask, rest), chip.note)
                if chip.teachable:
                    note = f"{choice.note} Right-click to teach it."
                    choice = choice._replace(note=note, others=(self._teaching(chip),))
                yield choice._replace(kind=chip.kind, is_doubtful=chip.is_doubtful)
        for name in space.narrowings:
            yield _removable(name, partial(space.narrow, name, None))

    def _teaching(self, chip: Chip) -> Choice:
        word = chip.teachable
        return Choice(f"Teach “{word}”…", partial(self._context.teach_word, word))

    def _weaker(self, answer: Answer) -> Choice | None:
        question, results = answer.question, answer.results
        toggle = partial(self._workspace.ask, replace(question, weaker=not question.weaker))
        if question.weaker:
            return Choice("Hide weaker matches", toggle)
        if results and results.weaker:
            return Choice(f"Show weaker matches ({results.weaker:,})", toggle)
        if results and results.are_closest and len(results.rows):
            return Choice("Use these weaker matches", toggle)
        return None

    def _remedy(self, answer: Answer) -> Choice | None:
        """What can be done about the notice."""
        if (results := answer.results) and results.needs_lyrics:
            return Choice("Transcribe…", self._context.transcribe_place)
        if results and results.are_closest:
            return next((self._teaching(chip) for chip in results.chips if chip.teachable), None)
        return None

    def _arrange(self) -> None:
        height = height_of_line(self)
        self._arrange_chips(self.width() - _width_of(self.weaker))
        self.weaker.setGeometry(self.width() - _width_of(self.weaker), 0, *_size_of(self.weaker))
        top, left = height + GAP, 0
        if self.notice.text():
            left = min(
                self.notice.sizeHint().width() + 4 * GAP, self.width() - _width_of(self.remedy)
            )
        self.notice.setGeometry(GAP, top, max(left - GAP, 0), height)
        self.remedy.setGeometry(left, top, *_size_of(self.remedy))
        left += _width_of(self.remedy)
        self.narrowing.setGeometry(left, top, self.width() - left, height)

    def _arrange_chips(self, room: int) -> None:
        """Those that do not fit go in a menu."""
        start = self._try.sizeHint().width() + GAP if self._try.text() else 0
        self._try.setGeometry(0, 0, start, height_of_line(self))
        widths = [chip.sizeHint().width() + GAP for chip in self._chips[: len(self._choices)]]
        lefts = np.cumsum([start, *widths]).tolist()
        shown = len(widths)
        while True:
            rest = self._choices[shown:]
            self.more.show_choice(Choice(f"{len(rest)} more…", partial(self._list, rest)))
            if not shown or lefts[shown] + (self.more.sizeHint().width() if rest else 0) <= room:
                break
            shown -= 1
        for number, chip in enumerate(self._chips):
            chip.setVisible(number < shown)
            if number < shown:
                chip.setGeometry(lefts[number], 0, *_size_of(chip))
        self.more.setVisible(bool(rest))
        self.more.setGeometry(lefts[shown], 0, *_size_of(self.more))

    def _list(self, choices: list[Choice]) -> None:
        menu_of(self, choices).popup(self.more.mapToGlobal(self.more.rect().bottomLeft()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()


def _size_of(button: LinkButton) -> tuple[int, int]:
    return button.sizeHint().width(), button.sizeHint().height()


def _width_of(button: LinkButton) -> int:
    return 0 if button.isHidden() else button.sizeHint().width()


def _with_keys(label: str, camelot: bool) -> str:
    def respelt(keys: re.Match[str]) -> str:
        return ", ".join(respelt_key(key, camelot) for key in keys[0].split(", "))

    return re.sub(r"(?<=\bkey )[A-G]#?m?(?:, [A-G]#?m?)*(?!\w)", respelt, label)


def _removable(label: str, remove: Action, note: str = "") -> Choice:
    note = f"{note} Click to remove it.".strip()
    return Choice(label, remove, f"Remove “{label}”", note, is_removable=True)


def _like_label(answer: Answer) -> str:
    like = answer.question.like
    rows = np.flatnonzero(answer.catalog.recording_ids == like[0])
    if len(like) == 1 and len(rows):
        return f"like “{answer.catalog.tracks[rows[0]].title}”"
    return f"like {count(len(like), 'track')}"


def _without(text: str, spans: Sequence[tuple[int, int]]) -> str:
    for start, end in sorted(spans, reverse=True):
        if (start - 1, end + 1) in quoted_spans(text):
            start, end = start - 1, end + 1
        text = f"{text[:start]} {text[end:]}"
    return ", ".join(filter(None, (" ".join(part.split()) for part in text.split(", ")))).strip(
        ", "
    )
