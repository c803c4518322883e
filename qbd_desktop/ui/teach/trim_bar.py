"""Under a text editor: highlights the sentences about the sound, and cuts the others."""

import numpy as np
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import (
    QApplication,
    QGridLayout,
    QPlainTextEdit,
    QPushButton,
    QSlider,
    QTextEdit,
    QWidget,
)
from superqt.utils import qdebounced

from qbd_desktop.features.explore.reviews import sentences_of
from qbd_desktop.formatting import count
from qbd_desktop.meaning.explore.trimming import (
    HIGHEST_THRESHOLD,
    USUAL_THRESHOLD,
    Sentence,
    trimmed,
)
from qbd_desktop.ui import theme
from qbd_desktop.ui.widgets.plain_text import MutedLabel
from qbd_desktop.ui.workspace import Workspace

_SETTING = "notes/threshold"
_TYPING_PAUSE = 200  # ms
_MOST_HIGHLIGHTS = 1000


class TrimBar(QWidget):
    def __init__(self, workspace: Workspace, editor: QPlainTextEdit) -> None:
        super().__init__()
        self._workspace, self._editor = workspace, editor
        self._text, self._sentences = "", list[Sentence]()
        self.note, self.button = MutedLabel(wrap=True), QPushButton("Trim", autoDefault=False)
        self.button.setToolTip("Cut the sentences that are not highlighted. Undo brings them back.")
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(round(100 * HIGHEST_THRESHOLD))
        self.slider.setAccessibleName("Threshold")
        self.slider.setToolTip("How much of a sentence must be about the sound")
        self.slider.setValue(
            int(str(workspace.settings.value(_SETTING, round(100 * USUAL_THRESHOLD))))
        )
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.addWidget(self.slider, 0, 0)
        grid.addWidget(self.button, 0, 1)
        grid.addWidget(self.note, 1, 0, 1, 2)
        self._score_soon = qdebounced(self._score, _TYPING_PAUSE, parent=self)
        self.slider.valueChanged.connect(self._set_threshold)
        self.button.clicked.connect(self._trim)
        editor.textChanged.connect(self._wait)
        workspace.words_changed.connect(self._wait)
        self._wait()

    @property
    def threshold(self) -> float:
        return self.slider.value() / 100

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._highlight()
        super().changeEvent(event)

    def _wait(self) -> None:
        self.button.setEnabled(False)
        self._score_soon()

    def _score(self) -> None:
        space, catalog, text = self._workspace, self._workspace.catalog, self._editor.toPlainText()

        def take(sentences: list[Sentence]) -> None:
            self._text, self._sentences = text, sentences
            self._highlight()

        space.tasks.run(
            lambda _: sentences_of(space.library, catalog, text),
            take,
            failed=self.note.setText,
            key=("trim", id(self)),
        )

    def _set_threshold(self, value: int) -> None:
        self._workspace.settings.setValue(_SETTING, value)
        self._highlight()

    def _highlight(self) -> None:
        if self._text != self._editor.toPlainText():
            return
        kept = [each for each in self._sentences if each.grounding >= self.threshold]
        tint, selections = theme.colour("selected"), []
        # Qt counts an emoji as two characters.
        codes = np.frombuffer(self._text.encode("utf-32-le", "surrogatepass"), "<u4")
        positions = np.concatenate([[0], np.cumsum(1 + (codes > 0xFFFF))])
        for start, end, _ in kept[:_MOST_HIGHLIGHTS]:
            cursor = QTextCursor(self._editor.document())
            cursor.setPosition(int(positions[start]))
            cursor.setPosition(int(positions[end]), QTextCursor.MoveMode.KeepAnchor)
            selections.append(selection := QTextEdit.ExtraSelection())
            selection.cursor = cursor
            selection.format.setBackground(tint)
        self._editor.setExtraSelections(selections)
        share = f"{len(kept):,} of {count(len(self._sentences), 'sentence')}"
        self.note.setText(
            f"About the sound, at {self.threshold:.2f}: {share}."
            if self._sentences
            else "Sentences about the sound get highlighted."
        )
        self.button.setText("Copy Trimmed" if self._editor.isReadOnly() else "Trim")
        self.button.setEnabled(0 < len(kept) < len(self._sentences))

    def _trim(self) -> None:
        text = trimmed(self._text, self._sentences, self.threshold)
        if self._editor.isReadOnly():
            QApplication.clipboard().setText(text)
            self._workspace.said.emit("The trimmed text is on the clipboard.")
        else:
            cursor = QTextCursor(self._editor.document())
            cursor.select(QTextCursor.SelectionType.Document)
            cursor.insertText(text)
