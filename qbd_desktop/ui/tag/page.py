"""Upkeep ▸ Tag Proposals: choose, preview, review, write."""

import threading
from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QPushButton, QStackedWidget, QWidget

from qbd_desktop.errors import QbdError
from qbd_desktop.features.tag.preview import Lines, Preview
from qbd_desktop.features.tag.proposals import propose
from qbd_desktop.formatting import count
from qbd_desktop.library.catalog.albums import album_index
from qbd_desktop.ui import theme
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.tag.changes import may_write
from qbd_desktop.ui.tag.jobs import TagWriteRunner
from qbd_desktop.ui.tag.options import OptionsForm
from qbd_desktop.ui.tag.review import ProposalTable
from qbd_desktop.ui.widgets.buttons import push_button
from qbd_desktop.ui.widgets.flat_tabs import FlatTabs
from qbd_desktop.ui.widgets.layouts import BAR_MARGINS, NO_MARGINS, ScrollingColumn, hbox, vbox
from qbd_desktop.ui.widgets.plain_text import Label, MutedLabel, confirm
from qbd_desktop.ui.widgets.progress_bar import ProgressBar

_INVITATION = (
    "Press Propose Tags to see the genres, moods, tempos and keys that QBD would write.\n\n"
    "No file changes until you press Write, and every write can be undone."
)
_NOTHING = (
    "Nothing to write: the fields are filled already, or QBD is not sure enough.\n\n"
    "Try Append or Replace, or a lower confidence."
)


class TagPage(QWidget):
    def __init__(
        self, context: Context, jobs: TagWriteRunner, show_history: Callable[[], None]
    ) -> None:
        super().__init__()
        self._workspace, self._jobs = context.workspace, jobs
        self.options, self.review = OptionsForm(context.workspace.settings), ProposalTable(context)
        self.message = MutedLabel(_INVITATION, wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.summary = Label(wrap=True)
        self._progress = ProgressBar()
        self._progress.setMaximumWidth(200)
        self._progress.setVisible(False)
        self.preview_button = push_button("Propose Tags", self.preview)
        self.write_button = push_button("Write…", self._write)
        self._lay_out(push_button("Tag History…", show_history))
        self.options.changed.connect(self._follow_options)
        context.workspace.notation_changed.connect(self._follow_options)
        self.review.changed.connect(self._sum_up)
        jobs.began.connect(self._drop_preview)
        jobs.ended.connect(lambda: self._say(_INVITATION))
        jobs.reported.connect(self._echo_outcome)
        self._is_previewing = False
        self._follow_search()
        self._sum_up()
        if jobs.busy:
            self._drop_preview()

    def _lay_out(self, history: QPushButton) -> None:
        panel = ScrollingColumn("Options")
        panel.column.setContentsMargins(*NO_MARGINS)
        panel.column.addWidget(self.options)
        bar = panel.verticalScrollBar().sizeHint().width()
        self._sides = FlatTabs("Options and summary", theme.SPACE_L)
        self._sides.addTab(panel, "Options")
        self._sides.addTab(self.review.summary, "Summary")
        self._sides.setFixedWidth(self.options.sizeHint().width() + bar)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.message)
        self._pages.addWidget(self.review)
        self.preview_button.setFixedWidth(self._sides.width() - 20)
        middle = hbox(self._sides, (self._pages, 1), spacing=0)
        parts = self.preview_button, self._progress, (self.summary, 1), history, self.write_button
        bottom = hbox(*parts, margins=BAR_MARGINS, spacing=theme.SPACE_L)
        self.setLayout(vbox((middle, 1), bottom, margins=NO_MARGINS, spacing=0))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow_search()

    def _follow_search(self) -> None:
        combo = self.options.scope
        if self._workspace.is_narrowed and combo.currentData() == "all":
            combo.setCurrentIndex(combo.findData("listed"))

    def preview(self, scope: str | None = None, sum_up: bool = True) -> None:
        """`sum_up`: put the summary in front of the options, once it is ready."""
        space, combo = self._workspace, self.options.scope
        if scope:
            combo.setCurrentIndex(combo.findData(scope))
        if self._jobs.busy or not self._may_discard():
            return
        if combo.currentData() == "all" and space.is_narrowed:
            space.show_everything()
        if combo.currentData() == "listed" and space.refuses_closest():
            return
        track_ids = {"listed": space.shown_ids, "selected": space.selected_ids}.get(
            combo.currentData()
        )
        try:
            choices = self.options.chosen(space.uses_camelot)
        except QbdError as error:
            self._say(str(error))
            return
        if track_ids is not None and not len(track_ids):
            self._say("There are no such tracks. Search for some, or select some, under Tracks.")
            return

        def work(cancel: threading.Event) -> Preview:
            report = partial(space.tasks.post, self._progress.set_progress)
            catalog = space.library.catalog()
            rows = None if track_ids is None else catalog.rows_of(track_ids)
            album_index(catalog)  # so that painting an album's heading need not wait
            return propose(space.library, catalog, rows, choices, report, cancel)

        self._say("Choosing tags…", previewing=True)
        space.tasks.run(work, partial(self._show, sum_up), failed=self._say, key=self)

    def _may_discard(self) -> bool:
        preview = self.review.model.preview
        if preview is None or not (preview.typed or not preview.ticked.all()):
            return True
        question = "New proposals drop the values that you edited and the rows that you skipped."
        return confirm(self, question, "Propose Again")

    def _follow_options(self) -> None:
        if self.review.model.preview is not None or self._is_previewing:
            self.preview(sum_up=False)

    def _say(self, text: str, previewing: bool = False) -> None:
        self._workspace.tasks.cancel(self)
        self._is_previewing = previewing
        self._progress.setValue(0)
        self._progress.setVisible(previewing)
        self.message.setText(text)
        self._pages.setCurrentWidget(self.message)
        self.review.show_preview(None)

    def _show(self, sum_up: bool, preview: Preview) -> None:
        self._say("\n\n".join([_NOTHING, *preview.notices]))
        self.review.show_preview(preview)
        if len(preview):
            self._pages.setCurrentWidget(self.review)
        if sum_up:
            self._sides.setCurrentIndex(int(len(preview) > 0))

    def _drop_preview(self) -> None:
        """Once files change, it no longer shows them as they are."""
        self._say("Working on your files. You can go on using QBD meanwhile.")

    def _echo_outcome(self, text: str) -> None:
        self.message.setText(f"{text}\n\nTag History lists every change.")

    def _to_write(self, preview: Preview) -> tuple[Lines, int]:
        """The lines that are both ticked and shown, and the number of their files."""
        wanted = preview.wanted()
        lines = wanted[np.isin(wanted, self.review.model.lines, kind="table")]
        return lines, int(np.count_nonzero(np.diff(preview.rows[lines], prepend=-1)))

    def _sum_up(self) -> None:
        preview = self.review.model.preview
        lines, files = self._to_write(preview) if preview else ((), 0)
        self.write_button.setText(f"Write {count(files, 'File')}…" if files else "Write…")
        self.write_button.setEnabled(files > 0 and not self._jobs.busy)
        self.preview_button.setEnabled(not self._jobs.busy)
        if not preview:
            self.summary.clear()
            return
        parts = [f"{count(len(lines), 'change')} in {count(files, 'file')}."]
        if hidden := len(preview.wanted()) - len(lines):
            parts.append(f"The filter hides {hidden:,} more, which will not be written.")
        self.summary.setText(" ".join(parts + preview.notices))

    def _write(self) -> None:
        if not (preview := self.review.model.preview):
            return
        lines, files = self._to_write(preview)
        if may_write(self, f"Write {count(len(lines), 'change')} to {count(files, 'file')}?"):
            self._jobs.write(files, partial(preview.file_writes, lines))
