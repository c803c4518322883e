"""The status bar: what is listed, and how far the scan has got."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QStatusBar, QToolButton

from qbd_desktop.formatting import count, total_time
from qbd_desktop.ui import theme
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.widgets.plain_text import Label, MutedLabel
from qbd_desktop.ui.widgets.progress_bar import Activity
from qbd_desktop.ui.workspace import Ids

_MESSAGE_MILLISECONDS = 8000


class StatusBar(QStatusBar):
    def __init__(self, context: Context) -> None:
        super().__init__(sizeGripEnabled=False)
        workspace, scanner = context.workspace, context.scanner
        self._workspace, self._scanner = workspace, scanner
        self.summary, self.news = MutedLabel(), Label()
        self.news.setMinimumWidth(1)  # or a long message would widen the window
        self.activity = Activity(
            "Pause", "listening", lambda: scanner.set_paused(not scanner.paused)
        )
        self.setContentsMargins(theme.SPACE_M, 0, theme.SPACE_M, 0)
        self.undo = QToolButton()
        self.undo.setText("Undo")
        self.undo.clicked.connect(context.undo.undo)
        self.undo.hide()
        self._calm = QTimer(self, singleShot=True, interval=_MESSAGE_MILLISECONDS)
        self._calm.timeout.connect(lambda: self._say(""))
        for part in (self.summary, self.news, self.undo):
            self.addWidget(part)
        self.addPermanentWidget(self.activity)
        workspace.said.connect(self._say)
        context.undo.recorded.connect(lambda news: self._say(news, with_undo=True))
        workspace.warned.connect(self._drop_unfinished)
        workspace.shown_changed.connect(self._summarise)
        workspace.selection_changed.connect(self._summarise)
        scanner.progressed.connect(self._show_progress)
        self._show_progress()

    def _say(self, news: str, with_undo: bool = False) -> None:
        """Not as QStatusBar's own message, which has no room for a button beside it."""
        self.news.setText(" ".join(news.split()))
        self.summary.setVisible(not news)
        self.undo.setVisible(with_undo and bool(news))
        self._calm.start()

    def _summarise(self) -> None:
        space = self._workspace
        shown, selected, total = len(space.shown_ids), len(space.selected_ids), len(space.catalog)
        text = count(total, "track") if shown == total else f"{shown:,} of {count(total, 'track')}"
        text += self._length(space.shown_ids)
        if selected > 1:
            text += f"   ·   {selected:,} selected{self._length(space.selected_ids)}"
        self.summary.setText(text)

    def _length(self, track_ids: Ids) -> str:
        seconds = self._workspace.seconds_of(track_ids)
        return f", {total_time(seconds)}" if seconds else ""

    def _show_progress(self) -> None:
        self.activity.show_progress(self._scanner.progress, self._scanner.paused)

    def _drop_unfinished(self) -> None:
        """A message such as "Exporting…" is no longer true once something has failed."""
        if self.news.text().endswith("…"):
            self._say("")
