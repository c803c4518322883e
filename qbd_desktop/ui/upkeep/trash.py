"""The preview of the copies that would go to the trash, and moving them there and back."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QProgressDialog, QWidget

from qbd_desktop.errors import Cancelled, QbdError
from qbd_desktop.features.upkeep.groups import Group
from qbd_desktop.features.upkeep.spares import Spare, count_in_doubt, preview
from qbd_desktop.features.upkeep.trash import Outcome, put_back, trash
from qbd_desktop.formatting import count
from qbd_desktop.library.names import displayable
from qbd_desktop.runtime.progress import Progress, Report
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.tag.jobs import show_remarks
from qbd_desktop.ui.undo import Change, Finish
from qbd_desktop.ui.upkeep.monitor import UpkeepMonitor
from qbd_desktop.ui.widgets.dialogs import Button, Dialog
from qbd_desktop.ui.widgets.layouts import hbox, vbox
from qbd_desktop.ui.widgets.plain_text import Label
from qbd_desktop.ui.widgets.tables import RowModel, selected_positions
from qbd_desktop.ui.workspace import Workspace

_Steps = Callable[[Report, threading.Event], Iterator[Outcome]]
_NOTE = (
    "The copies' playlist places, notes, thumbs, stars and plays go to the keepers. You can "
    "undo this until the trash is emptied. Select rows to move only those."
)


class TrashDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        workspace: Workspace,
        groups: Sequence[Group],
        move: Callable[[list[Spare]], object],
    ) -> None:
        super().__init__(parent, "Move Spare Copies to Trash")
        self._spares: list[Spare] = []
        self.model = RowModel(dict.fromkeys(("Goes to", "Copy", "Why", "Keeper"), ""))
        widths = {0: "Goes to", 2: "It and the keeper are one file under two names."}
        self.table = self.model.table("Spare copies", widths)
        self.table.setTextElideMode(Qt.TextElideMode.ElideLeft)
        self.note, self.tied = Label("Looking at the files…", wrap=True), QCheckBox()
        self.tied.setToolTip("Keep This One, on the Duplicates page, chooses another keeper")
        self.tied.hide()
        buttons = self.button_box(Button.Cancel)
        self.move_button = buttons.addButton("Move to Trash", QDialogButtonBox.ButtonRole.YesRole)
        self.move_button.setEnabled(False)
        self.move_button.setAutoDefault(False)
        buttons.accepted.connect(lambda: move(self._chosen()))
        buttons.accepted.connect(self.accept)
        self.setLayout(vbox(self.note, self.table, hbox(self.tied, None, buttons)))
        self.resize(self.fontMetrics().averageCharWidth() * 150, self.fontMetrics().height() * 28)
        self.tied.toggled.connect(self._show)
        self.table.selectionModel().selectionChanged.connect(self._count)
        store = workspace.library.store
        looking = workspace.tasks.run(partial(preview, store, groups), self._take)
        self.finished.connect(lambda: looking.set())

    def _take(self, spares: list[Spare]) -> None:
        self._spares, tied = spares, count_in_doubt(spares)
        self.tied.setText(f"&Include {count(tied, 'file')} that may be as good, or have more tags")
        self.tied.setVisible(tied > 0)
        self._show()

    def _show(self) -> None:
        shown = [each for each in self._spares if self.tied.isChecked() or not each.is_in_doubt]
        self.model.show(shown, _cells)
        self.note.setText(_NOTE if shown else "No copy is surely spare.")
        self._count()

    def _chosen(self) -> list[Spare]:
        shown = self.model.items
        selected = [shown[row] for row in selected_positions(self.table)]
        return [spare for spare in selected or shown if not spare.refusal]

    def _count(self) -> None:
        files = len(self._chosen())
        self.move_button.setText(f"Move {count(files, 'File')} to Trash")
        self.move_button.setEnabled(files > 0)


def _cells(spare: Spare) -> tuple[str, ...]:
    own, keeper = displayable(spare.path), displayable(spare.keeper.track.path)
    return "Stays" if spare.refusal else "Trash", own, spare.refusal or spare.reason, keeper


class TrashRunner:
    """Runs one batch at a time, with its progress and Stop in a window of their own."""

    def __init__(self, context: Context, monitor: UpkeepMonitor) -> None:
        self._context, self._workspace, self._monitor = context, context.workspace, monitor
        self._running = 0

    def trash(self, spares: list[Spare]) -> None:
        for spare in spares:
            self._context.player.release(spare.path)
        self._run("moved to the trash", partial(trash, self._workspace.library, spares))

    def put_back(self, batch: int | None = None, finish: Finish = lambda _: None) -> None:
        if not self._running:  # or a double click would put back two batches
            self._run("put back", partial(put_back, self._workspace.library.store, batch), finish)

    def _run(self, did: str, steps: _Steps, finish: Finish = lambda _: None) -> None:
        tasks, outcomes = self._workspace.tasks, list[Outcome]()
        box = QProgressDialog("Starting…", "Stop", 0, 0, self._context.window)
        box.setWindowTitle("Trash")

        def show(progress: Progress) -> None:
            box.setLabelText(str(progress))
            box.setMaximum(progress.total or 0)
            box.setValue(progress.done)

        def work(cancel: threading.Event) -> None:
            is_whole = False
            try:
                with suppress(Cancelled):
                    for outcome in steps(partial(tasks.post, show), cancel):
                        outcomes.append(outcome)
                    is_whole = bool(outcomes) and not any(each.refusal for each in outcomes)
            except QbdError as error:
                tasks.post(self._workspace.warned.emit, str(error))
            finally:
                tasks.post(box.deleteLater)
                tasks.post(free_undo)
                tasks.post(self._report, did, outcomes)
                if is_whole:  # otherwise the report stands
                    tasks.post(finish, True)

        self._running += 1
        free_undo = self._context.undo.hold()
        stop = tasks.run(work, pool="bulk")
        box.canceled.connect(lambda: stop.set())

    def _report(self, did: str, outcomes: list[Outcome]) -> None:
        self._running -= 1
        self._monitor.regroup()
        self._monitor.list_faults()
        self._workspace.words_changed.emit()
        moved = [outcome for outcome in outcomes if not outcome.refusal]
        news = f"{count(len(moved), 'file')} {did}." if moved else f"Nothing was {did}."
        if moved and moved[0].batch:
            name = f"moving {count(len(moved), 'file')} to the trash"
            undo = partial(self.put_back, moved[0].batch)
            self._context.undo.record(Change(name, undo), news)
        else:
            self._workspace.said.emit(news)
        remarks = [(each.path, each.refusal) for each in outcomes if each.refusal]
        show_remarks(self._context.window, news, remarks)
