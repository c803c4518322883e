"""Playback ▸ Never in Mixes: the search whose tracks journeys and similar music leave out."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit
from superqt.utils import qdebounced

from qbd_desktop.features.explore.never_in_mixes import (
    checked_count,
    set_standing_search,
    standing_search,
)
from qbd_desktop.formatting import count
from qbd_desktop.meaning.query.parsing import MOST_CHARACTERS
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.undo import Change
from qbd_desktop.ui.widgets.dialogs import Button, Dialog
from qbd_desktop.ui.widgets.layouts import vbox
from qbd_desktop.ui.widgets.plain_text import Label, MutedLabel

_ABOUT = "Journeys, similar music and what mixes well leave out the tracks that this search finds."
_TYPING_PAUSE = 250  # ms


class NeverInMixesDialog(Dialog):
    def __init__(self, context: Context) -> None:
        super().__init__(context.window, "Never in Mixes")
        self._context, self._workspace = context, context.workspace
        self.box = QLineEdit(placeholderText="such as: christmas or length:>20")
        self.box.setEnabled(False)  # until it holds the search that stands
        self.box.setAccessibleName("Search to leave out")
        self.box.setMaxLength(MOST_CHARACTERS)
        self.verdict = MutedLabel(wrap=True)
        self.verdict.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.verdict.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        buttons = self.button_box(Button.Save | Button.Cancel)
        self.setLayout(vbox(Label(_ABOUT, wrap=True), self.box, (self.verdict, 1), buttons))
        self.setMinimumWidth(460)
        self._count_soon = qdebounced(self._count, _TYPING_PAUSE, parent=self)
        self.box.textEdited.connect(lambda: self._count_soon())
        buttons.accepted.connect(partial(self._count, saves=True))
        self.finished.connect(self._stop)
        store = self._workspace.library.store
        self._workspace.tasks.run(lambda _: standing_search(store), self._fill, key=id(self))

    def _stop(self) -> None:
        self._count_soon.cancel()
        self._workspace.tasks.cancel(id(self))

    def _fill(self, text: str) -> None:
        self.box.setEnabled(True)
        self.box.setText(text)
        self.box.setFocus()
        self._count()

    def _count(self, saves: bool = False) -> None:
        space, catalog, text = self._workspace, self._workspace.catalog, self.box.text()

        def done(found: int) -> None:
            self.verdict.setText(news := f"Mixes leave out {count(found, 'track')}.")
            if saves:
                _save(self._context, text, news)
                self.accept()

        if self.box.isEnabled():
            self._count_soon.cancel()
            space.tasks.run(
                lambda _: checked_count(space.library, catalog, text),
                done,
                failed=self.verdict.setText,
                key=id(self),
            )


def _save(context: Context, text: str, news: str) -> None:
    tasks, store = context.workspace.tasks, context.workspace.library.store

    def put(query: str) -> None:
        tasks.run(lambda _: set_standing_search(store, query), pool="writes")

    def record(before: str) -> None:
        change = Change("changing what mixes leave out", partial(put, before), partial(put, text))
        context.undo.record(change, news)

    tasks.run(lambda _: set_standing_search(store, text), record, pool="writes")
