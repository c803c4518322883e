"""The dialog that saves a part of one track as audio."""

import threading
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QWidget

from qbd_desktop.errors import QbdError
from qbd_desktop.features.structure.clips import FORMATS, Cut, save_clip, typed_cut
from qbd_desktop.features.structure.reader import Reader
from qbd_desktop.features.structure.source import Source
from qbd_desktop.file_names import file_stem
from qbd_desktop.formatting import moment
from qbd_desktop.ui.desktop import ask_where
from qbd_desktop.ui.widgets.dialogs import Button, Dialog
from qbd_desktop.ui.widgets.fade_box import fade_box
from qbd_desktop.ui.widgets.plain_text import Label, MutedLabel
from qbd_desktop.ui.widgets.progress_bar import ProgressBar
from qbd_desktop.ui.workspace import Workspace

_BEST = {f"The best {seconds} seconds": Cut(best=seconds) for seconds in (30, 15, 60)}
_TYPED = "As typed"
_FADES = "excerpts/in", "excerpts/out"


class ExcerptDialog(Dialog):
    """It stays open while it saves, so that Cancel stops that and a problem can be put right."""

    def __init__(
        self, parent: QWidget, workspace: Workspace, source: Source, parts: dict[str, Cut]
    ) -> None:
        super().__init__(parent, "Save Excerpt")
        self.setMinimumWidth(420)
        self._workspace, self._source, self._parts = workspace, source, parts | _BEST
        self._cancel = threading.Event()
        self.part, self.format = QComboBox(), QComboBox()
        self.part.addItems([*self._parts, _TYPED])
        self.start = QLineEdit(placeholderText="Where it is best")
        self.length = QLineEdit(placeholderText="To its end")
        for box in (self.start, self.length):
            box.textEdited.connect(lambda: self.part.setCurrentText(_TYPED))
        self.part.currentTextChanged.connect(self._show_times)
        self._show_times(self.part.currentText())
        self.format.addItems([kind.upper() for kind in FORMATS])
        self.format.setCurrentText(str(workspace.settings.value("excerpts/format", "FLAC")))
        self.fades = [fade_box(workspace.settings, key) for key in _FADES]
        self.problem, self._progress = Label(wrap=True), ProgressBar()
        buttons = self.button_box(Button.Save | Button.Cancel)
        self._save = buttons.button(Button.Save)
        self._save.setText("Save…")
        buttons.accepted.connect(self._choose_place)
        self.finished.connect(lambda: self._cancel.set())
        form = QFormLayout(self)
        form.addRow(MutedLabel(source.name, wrap=True))
        form.addRow("&Part:", self.part)
        form.addRow("S&tart:", self.start)
        form.addRow("&Length:", self.length)
        form.addRow("&Format:", self.format)
        form.addRow("Fade &in:", self.fades[0])
        form.addRow("Fade &out:", self.fades[1])
        for widget in (self.problem, self._progress, buttons):
            form.addRow(widget)
        self._rest("")

    def save(self, place: Path) -> None:
        space, fades = self._workspace, (self.fades[0].value(), self.fades[1].value())
        cut = replace(self._cut(), fades=fades)
        space.settings.setValue("excerpts/format", self.format.currentText())
        for key, seconds in zip(_FADES, fades, strict=True):
            space.settings.setValue(key, seconds)

        def work(cancel: threading.Event) -> tuple[float, float]:
            with closing(Reader()) as reader:
                return save_clip(space.library, reader, self._source, cut, place, cancel)

        def finish(span: tuple[float, float]) -> None:
            space.said.emit(f"Saved {moment(span[0])} to {moment(span[1])} as {place.name}.")
            self.accept()

        self._save.setEnabled(False)
        self.problem.hide()
        self._progress.show()
        self._cancel = space.tasks.run(work, finish, failed=self._rest, pool="bulk")

    def _cut(self) -> Cut:
        chosen = self._parts.get(self.part.currentText())
        return chosen or typed_cut(self.start.text(), self.length.text())

    def _show_times(self, part: str) -> None:
        if cut := self._parts.get(part):
            length = cut.best if cut.end is None else cut.end - cut.start
            self.start.setText("" if cut.end is None else moment(cut.start, 2))
            self.length.setText(moment(length, 2) if length else "")

    def _choose_place(self) -> None:
        try:
            self._cut()
        except QbdError as error:
            self._rest(str(error))
            return
        kind, stem = self.format.currentText(), f"{file_stem(self._source.name)} (excerpt)"
        if chosen := ask_where(self, "Save Excerpt", stem, f"{kind} (*.{kind.lower()})"):
            self.save(chosen[0])

    def _rest(self, problem: str) -> None:
        self.problem.setText(problem)
        self.problem.setVisible(bool(problem))
        self._progress.hide()
        self._save.setEnabled(True)
