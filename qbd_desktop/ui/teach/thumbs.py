"""Thumbs up and down: whether the selected results fit the words that were searched for."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QToolButton, QWidget

from qbd_desktop.features.search.thumbs import ThumbsByWord, taken_back, thumbs_of
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.ui import theme
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.teach.controller import TeachingController, quoted
from qbd_desktop.ui.widgets.dialogs import popup_menu
from qbd_desktop.ui.widgets.layouts import NO_MARGINS, hbox
from qbd_desktop.ui.widgets.plain_text import menu_text, tip

_ICONS = {True: "mdi6.thumb-up", False: "mdi6.thumb-down"}
_NO_WORDS = "Search for a word first: a thumb says whether the selected result fits it."


class ThumbButtons(QWidget):
    def __init__(self, context: Context, teaching: TeachingController) -> None:
        super().__init__()
        workspace = context.workspace
        self._workspace, self._teaching = workspace, teaching
        self.answers: ThumbsByWord = {}
        self.buttons: dict[bool, QToolButton] = {}
        self._actions: dict[bool, QAction] = {}
        self.setLayout(row := hbox(margins=NO_MARGINS, spacing=0))
        for fits, text, keys in (
            (True, "Fits the Search", "Alt+Up"),
            (False, "Does Not Fit the Search", "Alt+Down"),
        ):
            press = partial(self._press, fits)
            self._actions[fits] = context.shell.add_track_action(text, press, keys)
            button = self.buttons[fits] = QToolButton(autoRaise=True)
            button.setAccessibleName(text)
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            button.clicked.connect(press)
            row.addWidget(button)
        for signal in (
            workspace.shown_changed,
            workspace.selection_changed,
            workspace.words_changed,
        ):
            signal.connect(self._follow)
        self._show({})

    def _follow(self) -> None:
        space = self._workspace
        if space.question.text.strip() and len(space.selected_ids):
            work = self._lookup()
            space.tasks.run(lambda _: work(), self._show, key="thumbs")
        else:
            space.tasks.cancel("thumbs")
            self._show({})

    def _lookup(self) -> "partial[ThumbsByWord]":
        space = self._workspace
        return partial(
            thumbs_of, space.library, space.catalog, space.question.text, space.selected_rows()
        )

    def _show(self, answers: ThumbsByWord) -> None:
        self.answers = answers
        for fits, button in self.buttons.items():
            given = taken_back(answers, fits)
            button.setEnabled(bool(answers))
            button.setIcon(theme.icon(_ICONS[fits] + ("" if given else "-outline")))
            verb = "Take back the thumb for" if given else "Fits" if fits else "Does not fit"
            keys = self._actions[fits].shortcut().toString()
            button.setToolTip(
                tip(f"{verb} {quoted(given or list(answers))} ({keys})" if answers else _NO_WORDS)
            )

    def _press(self, fits: bool) -> None:
        # Looked up again, since the search or the selection may have changed a moment ago.
        space, work = self._workspace, self._lookup()
        act = partial(self._answer, fits, space.catalog, space.selected_rows())
        space.tasks.run(lambda _: work(), act)

    def _answer(self, fits: bool, catalog: Catalog, rows: Rows, answers: ThumbsByWord) -> None:
        if not answers:
            self._workspace.said.emit(_NO_WORDS)
        elif given := taken_back(answers, fits):
            self._teaching.answer(given, None, catalog, rows)
        elif fits or len(answers) == 1:
            self._teaching.answer(list(answers), fits, catalog, rows)
        else:  # a poor result for "sad piano" may well be sad
            menu = popup_menu(self)
            choices = {f"Not “{menu_text(word)}”": [word] for word in answers}
            for text, words in (choices | {"None of These": list(answers)}).items():
                menu.addAction(text, partial(self._teaching.answer, words, False, catalog, rows))
            menu.popup(self.buttons[False].mapToGlobal(self.buttons[False].rect().bottomLeft()))
