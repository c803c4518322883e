"""The dialog that saves a part of one track, or of several, as audio."""

import threading
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import (
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QLineEdit,
    QWidget,
)

from qbd_desktop.errors import QbdError
from qbd_desktop.features.structure.clip_lists import save_clips
from qbd_desktop.features.structure.clips import FORMATS, LONGEST_FADE, Cut, save_clip, typed_cut
from qbd_desktop.features.structure.reader import Reader
from qbd_desktop.features.structure.source import Source
from qbd_desktop.file_names import file_stem
from qbd_desktop.formatting import count, moment
from qbd_desktop.runtime.progress import Progress
from qbd_desktop.ui.desktop import ask_where, choose_folder
from qbd_desktop.ui.widgets.dialogs import Button, Dialog
from qbd_desktop.ui.widgets.plain_text import Label, MutedLabel
from qbd_desktop.ui.widgets.progress_bar import ProgressBar
from qbd_desktop.ui.workspace import Workspace

_BEST = {f"The best {seconds} seconds": Cut(best=seconds) for seconds in (30, 15, 60)}
_FOR_ANY = _BEST | {"The chorus, where it is clear": Cut(section="chorus")}
_TYPED = "As typed"


def fitting_parts(passages: Iterable[tuple[float, float]]) -> dict[str, Cut]:
    """What to offer for a result of a search, or nothing if it has no passage."""
    fitting = {f"What fits, {moment(a)} to {moment(b)}": Cut(a, b) for a, b in passages}
    return fitting and fitting | _FOR_ANY


class ExcerptDialog(Dialog):
    """It stays open while it saves, so that Cancel stops that and a problem can be put right."""

    def __init__(
        self, parent: QWidget, workspace: Workspace, sources: list[Source], parts: dict[str, Cut]
    ) -> None:
        super().__init__(parent, "Save Excerpt" if len(sources) == 1 else "Save Excerpts")
        self.setMinimumWidth(420)
        self._workspace, self._sources = workspace, sources
        self._parts = parts | _BEST if parts else _FOR_ANY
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
        self.fades = [self._fade_box(name) for name in ("in", "out")]
        self.problem, self._progress = Label(wrap=True), ProgressBar()
        buttons = self.button_box(Button.Save | Button.Cancel)
        self._save = buttons.button(Button.Save)
        self._save.setText("Save…")
        buttons.accepted.connect(self._choose_place)
        self.finished.connect(lambda: self._cancel.set())
        many = f"{count(len(sources), 'track')}, as numbered files in a folder"
        form = QFormLayout(self)
        form.addRow(MutedLabel(sources[0].name if len(sources) == 1 else many, wrap=True))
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
        """To a file for one track, and to a folder for several."""
        space, sources, kind = self._workspace, self._sources, self.format.currentText().lower()
        fades = self.fades[0].value(), self.fades[1].value()
        cut = replace(self._cut(), fades=fades)
        for name, value in zip(("format", "in", "out"), (kind.upper(), *fades), strict=True):
            space.settings.setValue(f"excerpts/{name}", value)

        def one(cancel: threading.Event) -> tuple[str, list[str]]:
            with closing(Reader()) as reader:
                start, end = save_clip(space.library, reader, sources[0], cut, place, cancel)
            return f"Saved {moment(start)} to {moment(end)} as {place.name}.", []

        def many(cancel: threading.Event) -> tuple[str, list[str]]:
            complaints = []
            clips = save_clips(space.library, sources, cut, place, kind, cancel)
            for number, clip in enumerate(clips, 1):
                complaints += [] if clip.span else [clip.complaint]
                space.tasks.post(
                    self._show_progress, cancel, Progress("Saving", number, len(sources))
                )
            saved = count(len(sources) - len(complaints), "excerpt")
            return f"Saved {saved} in {place.name}.", complaints

        self._save.setEnabled(False)
        self.problem.hide()
        self._progress.set_progress(Progress("Saving"))
        self._progress.show()
        work = one if len(sources) == 1 else many
        self._cancel = space.tasks.run(work, self._finish, failed=self._rest, pool="bulk")

    def _cut(self) -> Cut:
        chosen = self._parts.get(self.part.currentText())
        return chosen or typed_cut(self.start.text(), self.length.text())

    def _show_times(self, part: str) -> None:
        if cut := self._parts.get(part):
            length = cut.best if cut.end is None else cut.end - cut.start
            self.start.setText("" if cut.end is None else moment(cut.start, 2))
            self.length.setText(moment(length, 2) if length else "")

    def _fade_box(self, name: str) -> QDoubleSpinBox:
        box = QDoubleSpinBox(decimals=1, singleStep=0.5, maximum=LONGEST_FADE, suffix=" s")
        box.setSpecialValueText("None")
        kept = str(self._workspace.settings.value(f"excerpts/{name}"))
        box.setValue(float(kept) if kept.replace(".", "", 1).isdecimal() else 0)
        return box

    def _choose_place(self) -> None:
        try:
            self._cut()
        except QbdError as error:
            self._rest(str(error))
            return
        kind = self.format.currentText()
        if len(self._sources) > 1:
            place = choose_folder(self, "Choose a Folder for the Excerpts")
        else:
            stem = f"{file_stem(self._sources[0].name)} (excerpt)"
            chosen = ask_where(self, "Save Excerpt", stem, f"{kind} (*.{kind.lower()})")
            place = chosen[0] if chosen else None
        if place:
            self.save(place)

    def _show_progress(self, cancel: threading.Event, progress: Progress) -> None:
        if not cancel.is_set():  # else the dialog has gone
            self._progress.set_progress(progress)

    def _finish(self, outcome: tuple[str, list[str]]) -> None:
        summary, complaints = outcome
        self._workspace.said.emit(summary)
        if complaints:
            more = f" {len(complaints) - 3:,} more have none." if len(complaints) > 3 else ""
            self._workspace.warned.emit(f"{summary} {' '.join(complaints[:3])}{more}")
        self.accept()

    def _rest(self, problem: str) -> None:
        self.problem.setText(problem)
        self.problem.setVisible(bool(problem))
        self._progress.hide()
        self._save.setEnabled(True)
