"""The dialog that delivers tracks to a folder."""

import os
import threading
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QPlainTextEdit

from qbd_desktop.errors import QbdError
from qbd_desktop.features.playlists.delivery import Delivered, Delivery, deliver
from qbd_desktop.features.structure.clips import FORMATS, typed_cut
from qbd_desktop.file_names import file_stem
from qbd_desktop.formatting import count, total_time
from qbd_desktop.runtime.progress import Progress
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.desktop import choose_folder, home, open_path
from qbd_desktop.ui.widgets.buttons import push_button
from qbd_desktop.ui.widgets.dialogs import Button, Dialog
from qbd_desktop.ui.widgets.fade_box import fade_box
from qbd_desktop.ui.widgets.layouts import NO_MARGINS, hbox, holder, vbox
from qbd_desktop.ui.widgets.plain_text import Label, MutedLabel
from qbd_desktop.ui.widgets.progress_bar import ProgressBar
from qbd_desktop.ui.workspace import Ids

_WHOLE, _EXCERPTS, _AS_THEY_ARE = "Whole tracks", "Excerpts", "As they are if possible, else FLAC"
_TYPICAL = "Each is the track's most typical stretch."
_FITTING = "Each starts where the track fits {}, or else is its most typical stretch."


class DeliveryDialog(Dialog):
    """It is not modal, so the window can be used while it works."""

    def __init__(
        self, context: Context, name: str, track_ids: Ids, briefs: tuple[str, ...] = ()
    ) -> None:
        super().__init__(context.window, "Deliver")
        self._workspace = space = context.workspace
        self._name, self._track_ids, self._cancel = name, track_ids, threading.Event()
        results = context.search.latest.results
        self._results = results if results and results.ranked else None
        self._briefs = briefs
        self.part, self.format = QComboBox(), QComboBox()
        self.part.addItems([_WHOLE, _EXCERPTS])
        self.part.setCurrentText(self._kept("part", _WHOLE))
        self.format.addItems([_AS_THEY_ARE, *map(str.upper, FORMATS)])
        self.format.setCurrentText(self._kept("format", _AS_THEY_ARE))
        self.length = QLineEdit(self._kept("length", "0:30"))
        self.fades = [fade_box(space.settings, f"delivery/{end}") for end in ("in", "out")]
        self.folder = QLineEdit(str(Path(self._kept("folder", home()), file_stem(name))))
        self.folder.setAccessibleName("Folder")
        self.news, self._progress = Label(wrap=True), ProgressBar(with_text=True)
        self.failures = QPlainTextEdit(readOnly=True)
        self.failures.setAccessibleName("Tracks that were not saved")
        buttons = self.button_box(Button.Ok | Button.Close)
        self.start, self._close = buttons.button(Button.Ok), buttons.button(Button.Close)
        self.start.setText("&Deliver")
        self.stop = push_button("&Stop", self._stop)
        self._show = push_button("Show &Folder", lambda: open_path(self._folder))
        for button in (self.stop, self._show):
            buttons.addButton(button, buttons.ButtonRole.ActionRole)
        self._choices = holder(self._form())
        outcome = self._progress, self.news, self.failures
        self.setLayout(vbox(self._choices, *outcome, None, buttons))
        buttons.accepted.connect(self._start)
        self.finished.connect(lambda: self._cancel.set())
        self._rest("")
        self.resize(560, self.heightForWidth(560))
        self.part.currentTextChanged.connect(self._fit)

    def _fit(self) -> None:
        """Qt makes room for rows that appear, but not for their wrapped lines."""
        self._choices.updateGeometry()
        self.resize(self.width(), self.heightForWidth(self.width()))

    @property
    def _folder(self) -> Path:
        return Path(home(), os.path.expanduser(self.folder.text().strip()))

    def _kept(self, key: str, usual: str) -> str:
        return str(self._workspace.settings.value(f"delivery/{key}", usual))

    def _form(self) -> QFormLayout:
        form, seconds = QFormLayout(), self._workspace.seconds_of(self._track_ids)
        size = f"{count(len(self._track_ids), 'track')}, {total_time(seconds)}"
        form.setContentsMargins(*NO_MARGINS)
        form.addRow(Label(f"{size}. They are numbered, and go with a cue sheet and an M3U8.", True))
        form.addRow("&Part:", self.part)
        briefs = [f"“{brief[:60]}”" for brief in self._briefs]
        asked = " or ".join(["the search", *briefs] if self._results else briefs)
        where = MutedLabel(_FITTING.format(asked) if asked else _TYPICAL, wrap=True)
        form.addRow("", where)
        form.addRow("&Length:", self.length)
        form.addRow("Fade &in:", self.fades[0])
        form.addRow("Fade &out:", self.fades[1])
        form.addRow("Fo&rmat:", self.format)
        choose = push_button("C&hoose…", self._choose)
        choose.setAutoDefault(False)
        form.addRow("Folder:", hbox((self.folder, 1), choose))

        def follow(part: str) -> None:
            for widget in (where, self.length, *self.fades):
                form.setRowVisible(widget, part == _EXCERPTS)

        self.part.currentTextChanged.connect(follow)
        follow(self.part.currentText())
        return form

    def _choose(self) -> None:
        if chosen := choose_folder(self, "Choose Where to Make the Folder", self._folder.parent):
            self.folder.setText(str(chosen / file_stem(self._name)))

    def _delivery(self) -> Delivery:
        if not self.folder.text().strip():
            raise QbdError("Say which folder they go to.")
        cut, fades = None, (self.fades[0].value(), self.fades[1].value())
        if self.part.currentText() == _EXCERPTS:
            cut = replace(typed_cut("", self.length.text()), fades=fades)
        kind = self.format.currentText().lower() if self.format.currentIndex() else ""
        return Delivery(self._folder, self._name, kind, cut, self._results, self._briefs)

    def _remember(self) -> None:
        choices = {"part": self.part.currentText(), "format": self.format.currentText()}
        choices |= {"length": self.length.text(), "folder": str(self._folder.parent)}
        choices |= {"in": str(self.fades[0].value()), "out": str(self.fades[1].value())}
        for key, value in choices.items():
            self._workspace.settings.setValue(f"delivery/{key}", value)

    def _start(self) -> None:
        try:
            delivery = self._delivery()
        except QbdError as error:
            self._rest(str(error))
            return
        space, track_ids = self._workspace, self._track_ids

        def work(cancel: threading.Event) -> Delivered:
            report = partial(space.tasks.post, self._note, cancel)
            return deliver(space.library, track_ids, delivery, report, cancel)

        self._remember()
        self._rest("", is_busy=True)
        self._progress.set_progress(Progress("Saving", 0, len(track_ids)))
        self._cancel = space.tasks.run(work, self._finish, failed=self._rest, pool="bulk")

    def _note(self, cancel: threading.Event, progress: Progress) -> None:
        if not cancel.is_set():  # else the dialog may have gone
            self._progress.set_progress(progress)

    def _stop(self) -> None:
        self._cancel.set()
        self._rest("Stopped. What was finished is in the folder.")

    def _finish(self, done: Delivered) -> None:
        self._rest(done.summary())
        self.failures.setPlainText("\n".join(done.complaints))
        self.failures.setVisible(bool(done.complaints))
        self._show.setVisible(bool(done.files))
        self._close.setFocus()

    def _rest(self, news: str, is_busy: bool = False) -> None:
        self.news.setText(news)
        self.news.setVisible(bool(news))
        self._choices.setEnabled(not is_busy)
        for widget in (self.failures, self._show):
            widget.hide()
        for each in (self._progress, self.stop):
            each.setVisible(is_busy)
        for button in (self.start, self._close):
            button.setVisible(not is_busy)
