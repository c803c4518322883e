"""The Words page: every word that the library has learnt, and the examples of one."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QLineEdit,
    QSplitter,
    QTableView,
)

from qbd_desktop.features.teach.stored_words import LearntWord
from qbd_desktop.features.teach.vocabulary import vocabulary
from qbd_desktop.formatting import count
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.library import Library
from qbd_desktop.meaning.spelling import key_of
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.teach.controller import TeachingController
from qbd_desktop.ui.teach.examples import ExamplesPane
from qbd_desktop.ui.widgets.buttons import add_button
from qbd_desktop.ui.widgets.layouts import hbox, holder, vbox
from qbd_desktop.ui.widgets.plain_text import MutedLabel, details_box
from qbd_desktop.ui.widgets.tables import RowModel, select_rows
from qbd_desktop.ui.widgets.view_updater import ViewUpdater

_HEADINGS = {
    "Word": "",
    "Verdict": "Only a word that does better than shuffled labels is audible",
    "From": "Where most of its examples come from. The public's were looked up at MusicBrainz",
    "Examples": "Tracks that carry it or have a thumb up",
    "ROC area": "How well it ranks the tracks of unseen artists: 0.5 is chance, 1 is perfect",
    "P(a)": "Accuracy on its examples times accuracy on other tracks; a coin flip gets 25%",
    "Bits": "How much a guess tells about whether a track carries it",
}
_SORT_KEYS: tuple[Callable[[LearntWord], Any], ...] = (
    lambda word: word.word.casefold(),
    lambda word: word.verdict,
    lambda word: word.origin,
    lambda word: word.examples,
    lambda word: word.area or 0,
    lambda word: word.accuracy,
    lambda word: word.bits,
)
_NUMERIC = (3, 4, 5, 6)
_NO_WORDS = (
    "No words yet. QBD learns them from your genre, mood and comment tags, from notes, playlists "
    "and captions, and from Track ▸ Teach ▸ A Word."
)


class WordsPage(QSplitter):
    def __init__(
        self,
        context: Context,
        teaching: TeachingController,
        show_imports: Callable[[], None],
        show_evaluation: Callable[[], None],
    ) -> None:
        super().__init__(childrenCollapsible=False)
        self._workspace = context.workspace
        self._order: tuple[int, bool] | None = None  # a column, and whether it descends
        self.filter = QLineEdit(placeholderText="Filter words", clearButtonEnabled=True)
        self.filter.setAccessibleName("Filter words")
        self.audible = QCheckBox("Audible only")
        self.words = RowModel(_HEADINGS, _NUMERIC)
        samples = ("unproven", "grouping", "Examples", "ROC area", "100%", "0.000")
        self.table = self.words.table("Words", dict(enumerate(samples, 1)))
        self.table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.details = details_box(self.table, _NUMERIC[1:])
        self.total = MutedLabel(wrap=True)
        self.examples = ExamplesPane(context, teaching)
        top, bottom = hbox((self.filter, 1), self.audible, self.details), hbox((self.total, 1))
        add_button(bottom, "Import…", show_imports)
        add_button(bottom, "Evaluate…", show_evaluation)
        self.addWidget(holder(vbox(top, (self.table, 1), bottom)))
        self.addWidget(self.examples)
        self.setSizes([690, 590])

        updater = ViewUpdater(self, context.workspace, self._load)
        self.filter.textChanged.connect(lambda: updater.now())
        self.audible.toggled.connect(lambda: updater.now())
        self.table.horizontalHeader().sectionClicked.connect(self._sort_by)
        self.table.selectionModel().selectionChanged.connect(self._choose)
        self.table.doubleClicked.connect(lambda: self.examples.search())

    def review(self, word: str) -> None:
        """Show a word, learnt yet or not, with the tracks that an answer would help most."""
        self.filter.clear()
        self.audible.setChecked(False)
        self.examples.show_word(word, unsure=True)
        self._load()

    def _sort_by(self, column: int) -> None:
        is_again = self._order is not None and self._order[0] == column
        descends = not self._order[1] if self._order and is_again else column in _NUMERIC
        self._order = column, descends
        self.table.horizontalHeader().setSortIndicatorShown(True)
        self.table.horizontalHeader().setSortIndicator(column, Qt.SortOrder(int(descends)))
        self._load()

    def _load(self) -> None:
        space, wanted = self._workspace, (self.filter.text(), self.audible.isChecked())
        work = partial(_listed, space.library, space.catalog, *wanted, self._order)
        space.tasks.run(lambda _: work(), self._show, key="words")

    def _show(self, found: tuple[list[LearntWord], dict[str, int], int]) -> None:
        words, places, total = found
        scrolled = self.table.verticalScrollBar().value()
        self.words.show(words, _cells)
        shown = (
            count(total, "word") if len(words) == total else f"{len(words):,} of {total:,} words"
        )
        self.total.setText(shown if total else _NO_WORDS)
        self.table.verticalScrollBar().setValue(scrolled)
        place = places.get(key_of(self.examples.word))
        if place is None and words and (not self.examples.word or len(words) < total):
            place = 0
        if place is not None:
            select_rows(self.table, np.array([place]))

    def _choose(self) -> None:
        for index in self.table.selectionModel().selectedRows():
            word = self.words.items[index.row()].word
            if key_of(word) != key_of(self.examples.word):
                self.examples.show_word(word)


def _cells(word: LearntWord) -> tuple[str, ...]:
    return word.word, word.verdict, word.origin, f"{word.examples:,}", *word.figures()


def _listed(
    library: Library, catalog: Catalog, text: str, audible: bool, order: tuple[int, bool] | None
) -> tuple[list[LearntWord], dict[str, int], int]:
    """The words to show, the place of each by key, and how many there are in all."""
    own, wanted = vocabulary(library, catalog), key_of(text)
    pairs = zip(own.keys, own.words(), strict=True)
    found = [(key, word) for key, word in pairs if wanted in key and (word.audible or not audible)]
    if order:
        found.sort(key=lambda pair: _SORT_KEYS[order[0]](pair[1]), reverse=order[1])
    places = {key: place for place, (key, _) in enumerate(found)}
    return [word for _, word in found], places, len(own)
