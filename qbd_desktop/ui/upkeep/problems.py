"""The Problems page: failed and offline files, and folders that could not be read."""

import os
from collections.abc import Sequence

from qbd_desktop.features.upkeep.problems import Problem, retry
from qbd_desktop.formatting import count
from qbd_desktop.library.names import displayable
from qbd_desktop.library.store import folders
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.desktop import show_in_folder
from qbd_desktop.ui.upkeep.monitor import UpkeepMonitor
from qbd_desktop.ui.widgets.buttons import add_button
from qbd_desktop.ui.widgets.plain_text import confirm
from qbd_desktop.ui.widgets.table_page import TablePage
from qbd_desktop.ui.widgets.tables import RowModel

_HEADINGS = dict.fromkeys(("State", "Name", "Reason", "Folder"), "")
_WIDTHS = {0: "Unreadable", 2: "The file cannot be opened, since its drive or its folder has gone."}


class ProblemsPage(TablePage[Problem]):
    def __init__(self, context: Context, monitor: UpkeepMonitor) -> None:
        super().__init__(context.workspace, "Problems", RowModel(_HEADINGS), _WIDTHS)
        self._scanner, self._monitor = context.scanner, monitor
        self.buttons.addStretch()
        self.retry = add_button(self.buttons, "Try Again", self._retry)
        self.reveal = add_button(self.buttons, "Show in Folder", self._reveal)
        self.forget = add_button(self.buttons, "Remove Missing Tracks…", self._forget)
        self.table.doubleClicked.connect(self._reveal)
        monitor.problems_changed.connect(self._load)
        self._load()

    def cells(self, item: Problem) -> tuple[str, ...]:
        folder, name = os.path.split(displayable(item.path))
        return item.state.capitalize(), name, item.reason, folder

    def ids_of(self, item: Problem) -> list[int | None]:
        return [item.track_id]

    def update_controls(self) -> None:
        chosen = self._chosen()
        self.retry.setEnabled(bool(chosen))
        self.reveal.setEnabled(self.table.selectionModel().hasSelection())
        self.forget.setEnabled(any(problem.state == "offline" for problem in chosen))
        advice = "Offline tracks stay searchable, and come back with their drive."
        self.say(advice if chosen else "No problems: every file could be read.")

    def _load(self) -> None:
        self.show_items(self._monitor.problems)

    def _chosen(self) -> Sequence[Problem]:
        return self.selected() or self.items

    def _retry(self) -> None:
        track_ids = [problem.track_id for problem in self._chosen() if problem.track_id]
        self._scanner.change_folders(lambda store: retry(store, track_ids))

    def _reveal(self) -> None:
        show_in_folder(self._workspace, self._chosen()[0].path)

    def _forget(self) -> None:
        offline = (problem for problem in self._chosen() if problem.state == "offline")
        ids = [problem.track_id for problem in offline if problem.track_id]
        question = (
            f"Take {count(len(ids), 'missing track')} off the list?\n\n"
            "If their files turn up again, they return with everything that you taught."
        )
        if confirm(self, question, "Remove"):
            self._scanner.change_folders(lambda store: folders.forget_missing(store, ids))
