"""The bar that shows a `Progress`, and the status bar's line for long work."""

from PySide6.QtWidgets import QProgressBar, QSizePolicy, QWidget

from qbd_desktop.runtime.progress import Progress
from qbd_desktop.ui import theme
from qbd_desktop.ui.widgets.buttons import Action, tool_button
from qbd_desktop.ui.widgets.layouts import NO_MARGINS, hbox
from qbd_desktop.ui.widgets.plain_text import Label


class ProgressBar(QProgressBar):
    """It is a busy indicator until a total is known."""

    def __init__(self, with_text: bool = False) -> None:
        super().__init__(maximum=0, textVisible=with_text)
        self.setAccessibleName("Progress")

    def set_progress(self, progress: Progress) -> None:
        self.setFormat(str(progress))
        self.setMaximum(progress.total)
        self.setValue(progress.done)


class Activity(QWidget):
    """Its button reads `verb` and `what`, as in "Pause listening"."""

    def __init__(self, verb: str, what: str, press: Action) -> None:
        super().__init__()
        self._verb, self._what = verb, what
        self.label, self._bar = Label(), ProgressBar()
        self._bar.setFixedSize(120, 10)
        self.button = tool_button("mdi6.pause-circle-outline", verb, press)
        self.setLayout(hbox(self.label, self._bar, self.button, margins=NO_MARGINS))
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)
        self.hide()

    def show_progress(self, progress: Progress | None, is_paused: bool = False) -> None:
        self.label.setText(str(progress or f"{self._what.capitalize()} is paused"))
        self._bar.setVisible(progress is not None)
        if progress:
            self._bar.set_progress(progress)
        verb, icon = ("Resume", "play") if is_paused else (self._verb, self._verb.lower())
        self.button.setIcon(theme.icon(f"mdi6.{icon}-circle-outline"))
        self.button.setToolTip(f"{verb} {self._what}")
        self.button.setAccessibleName(f"{verb} {self._what}")
        self.setVisible(is_paused or progress is not None)
