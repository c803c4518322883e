"""Asks which word the selected tracks are examples of."""

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QCompleter,
    QDialogButtonBox,
    QLineEdit,
)

from qbd_desktop.features.teach.examples import MOST_WORD_LETTERS
from qbd_desktop.features.teach.vocabulary import vocabulary
from qbd_desktop.formatting import count
from qbd_desktop.meaning.spelling import key_of
from qbd_desktop.ui import theme
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.teach.controller import TeachingController
from qbd_desktop.ui.widgets.dialogs import Button, Dialog
from qbd_desktop.ui.widgets.layouts import vbox
from qbd_desktop.ui.widgets.plain_text import Label, MutedLabel

_MOST_COMPLETIONS = 3000


class TeachDialog(Dialog):
    def __init__(self, context: Context, teaching: TeachingController) -> None:
        super().__init__(context.window, "Teach a Word")
        workspace = context.workspace
        self._context = context
        self.setMinimumWidth(420)
        self._teaching, self._tasks = teaching, workspace.tasks
        self._catalog, self._rows = catalog, rows = workspace.catalog, workspace.selected_rows()
        self.word = QLineEdit(maxLength=MOST_WORD_LETTERS)
        self.word.setAccessibleName("Word")
        self.word.setPlaceholderText("such as “night drive” or “wistful”")
        self._known = QStringListModel(self)
        completer = QCompleter(self._known, self)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.word.setCompleter(completer)
        self.review = QCheckBox("Then show the tracks that QBD is least sure of")
        buttons = self.button_box(Button.Cancel)
        self.fits = buttons.addButton("It &Fits", QDialogButtonBox.ButtonRole.AcceptRole)
        self.misfits = buttons.addButton("It Does &Not Fit", QDialogButtonBox.ButtonRole.AcceptRole)
        self.fits.clicked.connect(lambda: self._teach(True))
        self.misfits.clicked.connect(lambda: self._teach(False))
        self.word.textChanged.connect(self._enable)
        self._enable()

        which = (
            f"“{catalog.tracks[rows[0]].title[:80]}”"
            if len(rows) == 1
            else f"these {count(len(rows), 'track')}"
        )
        prompt = Label(f"A word or phrase for {which}:", wrap=True)
        advice = MutedLabel("Five examples by different artists are a good start.", wrap=True)
        self.setLayout(vbox(prompt, self.word, advice, self.review, buttons, spacing=theme.SPACE_L))
        self.fits.setDefault(True)
        self._tasks.run(
            lambda _: vocabulary(workspace.library, catalog).texts[:_MOST_COMPLETIONS],
            self._known.setStringList,
            key="known words",
        )
        self.finished.connect(lambda: workspace.tasks.cancel("known words"))

    def _enable(self) -> None:
        for button in (self.fits, self.misfits):
            button.setEnabled(bool(key_of(self.word.text())))

    def _teach(self, fits: bool) -> None:
        word = " ".join(self.word.text().split())
        self._teaching.answer([word], fits, self._catalog, self._rows)
        if self.review.isChecked():
            self._context.review_word(word)
        self.accept()
