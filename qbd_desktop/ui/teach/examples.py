"""One word's examples, and the tracks that it is least sure of, to hear and to answer."""

from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QPushButton, QWidget

from qbd_desktop.features.teach.examples import Reviewed, examples_to_review, least_sure
from qbd_desktop.features.teach.vocabulary import vocabulary
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.library import Library
from qbd_desktop.meaning.spelling import key_of
from qbd_desktop.ui import theme
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.places import TRACKS
from qbd_desktop.ui.teach.controller import TeachingController
from qbd_desktop.ui.widgets.buttons import add_button
from qbd_desktop.ui.widgets.flat_tabs import FlatTabBar
from qbd_desktop.ui.widgets.layouts import hbox, vbox
from qbd_desktop.ui.widgets.plain_text import MutedLabel, confirm, heading
from qbd_desktop.ui.widgets.tables import RowModel, select_rows, selected_positions
from qbd_desktop.ui.widgets.view_updater import ViewUpdater

_ASKED = 20
_ANSWERS = ("Fits", "Does not fit", "From text", "?")
_FROM_TEXT, _UNANSWERED = 2, 3


class _Shown(NamedTuple):
    catalog: Catalog
    summary: str
    tracks: Reviewed
    has_thumbs: bool


class ExamplesPane(QWidget):
    def __init__(self, context: Context, teaching: TeachingController) -> None:
        super().__init__()
        workspace = context.workspace
        self._context, self._workspace, self._teaching = context, workspace, teaching
        self.word = ""
        self._shown = _Shown(workspace.catalog, "", Reviewed(*np.zeros((2, 0), np.intp)), False)
        self.title, self.summary = heading("", theme.LARGE), MutedLabel(wrap=True)
        self.which = FlatTabBar(theme.SPACE_L)
        self.which.setAccessibleName("Tracks to show")
        self.which.addTab("Examples")
        self.which.addTab("Least Sure")
        self.tracks = RowModel({"Answer": "", "Title": "", "Artist": ""})
        self.table = self.tracks.table("Examples", {0: "Does not fit"})
        self.buttons: dict[str, QPushButton] = {}
        self._lay_out()
        self.which.currentChanged.connect(self._load)
        self.table.doubleClicked.connect(self._play)
        self.table.selectionModel().selectionChanged.connect(self._enable)
        ViewUpdater(self, workspace, self._load)
        self._enable()

    def show_word(self, word: str, unsure: bool = False) -> None:
        self.word = word
        self.title.setText(word)
        self._show(self._shown._replace(summary="", tracks=Reviewed(*np.zeros((2, 0), np.intp))))
        if unsure:
            self.which.setCurrentIndex(1)
        self._load()

    def search(self) -> None:
        self._context.shell.show_tab(TRACKS)
        self._workspace.search_for(self.word)

    def _lay_out(self) -> None:
        top, bottom = hbox((self.title, 1)), hbox()
        fits, misfits, remove = (partial(self._answer, thumb) for thumb in (True, False, None))
        for row, text, icon, run, keys, hint in (
            (top, "Search", "magnify", self.search, [], "Search the library for this word"),
            (top, "Forget…", "eraser", self._forget, [], "Take back all its thumbs"),
            (bottom, "Play", "play", self._play, ["Return"], "Play the selected track"),
            (bottom, "Fits", "thumb-up-outline", fits, ["Y"], "A thumb up"),
            (bottom, "Does Not Fit", "thumb-down-outline", misfits, ["N"], "A thumb down"),
            # Mac laptops have no Del.
            (bottom, "Remove", "close", remove, ["Del", "Backspace"], "Take back the thumb"),
        ):
            button = self.buttons[text] = add_button(row, text, run, f"mdi6.{icon}")
            button.setToolTip(f"{hint} ({keys[0]})" if keys else hint)
            for key in keys:
                shortcut = QShortcut(QKeySequence(key), self.table, button.click)
                shortcut.setContext(Qt.ShortcutContext.WidgetShortcut)
        bottom.addStretch()
        self.setLayout(vbox(top, self.summary, self.which, self.table, bottom))

    def _load(self) -> None:
        space, unsure = self._workspace, self.which.currentIndex() == 1
        if self.word:
            work = partial(_gather, space.library, space.catalog, self.word, unsure)
            space.tasks.run(lambda _: work(), self._show, key="examples")

    def _show(self, shown: _Shown) -> None:
        before, places = self._shown, selected_positions(self.table)
        chosen = before.catalog.ids[self._selected()]
        scrolled = self.table.verticalScrollBar().value()
        self._shown, (rows, answers) = shown, shown.tracks

        def cells(place: int) -> tuple[str, ...]:
            track = shown.catalog.tracks[rows[place]]
            return _ANSWERS[answers[place]], track.title, track.artist

        self.summary.setText(shown.summary)
        self.tracks.show(range(len(rows)), cells)
        kept = np.flatnonzero(np.isin(shown.catalog.ids[rows], chosen))
        if len(rows) and not len(kept):  # on to the next, after an answer
            kept = np.array([min(places[0] if len(places) else 0, len(rows) - 1)])
        select_rows(self.table, kept)
        self.table.verticalScrollBar().setValue(scrolled)
        self._enable()

    def _selected(self) -> Rows:
        return self._shown.tracks.rows[selected_positions(self.table)]

    def _enable(self) -> None:
        answers = self._shown.tracks.answers[selected_positions(self.table)]
        for text in ("Play", "Fits", "Does Not Fit"):
            self.buttons[text].setEnabled(len(answers) > 0)
        self.buttons["Remove"].setEnabled(bool((answers < _FROM_TEXT).any()))
        self.buttons["Search"].setEnabled(bool(self.word))
        self.buttons["Forget…"].setEnabled(self._shown.has_thumbs)

    def _play(self) -> None:
        for track_id in self._shown.catalog.ids[self._selected()[:1]].tolist():
            self._context.play(track_id)

    def _answer(self, fits: bool | None) -> None:
        self._teaching.answer([self.word], fits, self._shown.catalog, self._selected())

    def _forget(self) -> None:
        if confirm(self, f"Take back every thumb that you gave for “{self.word}”?", "Forget"):
            self._teaching.forget(self.word)


def _gather(library: Library, catalog: Catalog, text: str, unsure: bool) -> _Shown:
    own = vocabulary(library, catalog)
    if unsure:
        rows = least_sure(own, text, _ASKED)
        tracks = Reviewed(rows, np.full(len(rows), _UNANSWERED))
    else:
        tracks = examples_to_review(own, text)
    word = own.find(text)
    summary = word.summary() if word else "No examples yet."
    return _Shown(catalog, summary, tracks, key_of(text) in own.taught)
