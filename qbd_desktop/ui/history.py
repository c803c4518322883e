"""Back and Forward, and returning to the same place after a restart."""

import json
import time
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QObject, QTimer
from PySide6.QtGui import QKeySequence

from qbd_desktop.ui.context import Context
from qbd_desktop.ui.places import ALL_TRACKS, TRACKS, Place
from qbd_desktop.ui.sidebar.library import library_place
from qbd_desktop.ui.workspace import Ids, Question

_MOST_ENTRIES = 200
_SECONDS_OF_ONE_TYPING = 1.5
_SETTING = "window/place"


@dataclass
class _HistoryEntry:
    question: Question
    front: str
    selected: Ids
    was_listed: bool  # in the sidebar, from where it may have gone since


class NavigationHistory(QObject):
    def __init__(self, context: Context) -> None:
        super().__init__(context.window)
        shell, workspace = context.shell, context.workspace
        self._context, self._workspace = context, workspace
        self._entries, self._at, self._noted = [self._here()], 0, 0.0
        self._untouched, self._has_resumed = workspace.question, False
        keys = QKeySequence.StandardKey
        add = shell.add_action
        self.back = add("Back", lambda: self._go(-1), keys.Back, "mdi6.arrow-left")
        self.forward = add("Forward", lambda: self._go(1), keys.Forward, "mdi6.arrow-right")
        # One gesture may change both the view and the question.
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._note)
        shell.moved.connect(self._soon.start)
        workspace.selection_changed.connect(self._note_selection)
        self._enable()

    def save(self) -> None:
        if not self._has_resumed:
            return
        space = self._workspace
        question, place = space.question, space.place
        left = [place.key, place.title, question.text, question.like, self._context.shell.front()]
        space.settings.setValue(_SETTING, json.dumps([*left, space.selected_ids[:1].tolist()]))

    def resume(self) -> None:
        """Returns to where the window was left, unless the person has moved on already."""
        self._has_resumed = True
        if not self._resumed():
            self._context.shell.sidebar.places_changed.connect(self._try_again)

    def _try_again(self) -> None:
        if self._resumed():
            self._context.shell.sidebar.places_changed.disconnect(self._try_again)

    def _resumed(self) -> bool:
        space = self._workspace
        if space.question is not self._untouched or self._context.shell.front() != TRACKS:
            return True
        with suppress(ValueError, TypeError):  # nothing was saved
            key, title, text, like, front, ids = json.loads(str(space.settings.value(_SETTING)))
            place = self._context.shell.sidebar.place_of(key) or library_place(
                space.library, key, title
            )
            if place is None:
                return False  # its section may still be loading
            question = Question(text, tuple(like), place=place)
            self._entries = [_HistoryEntry(question, front, np.array(ids, np.int64), False)]
            self._show(self._entries[0], place)
        return True

    def _here(self) -> _HistoryEntry:
        space = self._workspace
        is_listed = self._context.shell.sidebar.place_of(space.place.key) is not None
        return _HistoryEntry(
            space.question, self._context.shell.front() or TRACKS, space.selected_ids, is_listed
        )

    def _note(self) -> None:
        last, here = self._entries[self._at], self._here()
        before, now = last.question, here.question
        is_alike = (last.front, before.place.key, before.like) == (
            here.front,
            now.place.key,
            now.like,
        )
        is_recent = time.monotonic() - self._noted < _SECONDS_OF_ONE_TYPING
        is_typing = not before.finished and (is_recent or now.text.startswith(before.text))
        if is_alike and before.within is now.within and (before.text == now.text or is_typing):
            self._entries[self._at] = here
        else:
            self._entries = [*self._entries[: self._at + 1], here][-_MOST_ENTRIES:]
            self._at = len(self._entries) - 1
        self._noted = time.monotonic()
        self._enable()

    def _note_selection(self) -> None:
        if not self._soon.isActive():
            self._entries[self._at].selected = self._workspace.selected_ids

    def _go(self, step: int) -> None:
        if self._soon.isActive():
            self._note()
        if 0 <= self._at + step < len(self._entries):
            self._at += step
            entry = self._entries[self._at]
            gone = ALL_TRACKS if entry.was_listed else entry.question.place
            listed = self._context.shell.sidebar.place_of(entry.question.place.key)
            self._show(entry, listed or gone)

    def _show(self, entry: _HistoryEntry, place: Place) -> None:
        space, selected = self._workspace, entry.selected
        space.ask(replace(entry.question, place=place, finished=True))
        if len(selected):
            self._context.select(selected)
        if entry.front in self._context.shell.titles():
            self._context.shell.show_tab(entry.front)
        self._soon.stop()
        self._entries[self._at] = self._here()
        self._enable()

    def _enable(self) -> None:
        self.back.setEnabled(self._at > 0)
        self.forward.setEnabled(self._at < len(self._entries) - 1)
