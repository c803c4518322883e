"""Upkeep ▸ Garbled Names: text in a wrong encoding, beside its likely repair."""

import threading

from PySide6.QtWidgets import QPushButton

from qbd_desktop.features.tag.edits import FileWrite
from qbd_desktop.features.tag.garbled import garbled_files
from qbd_desktop.formatting import count
from qbd_desktop.library.catalog.albums import AlbumIndex, album_index
from qbd_desktop.runtime.children import in_child
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.tag.changes import ChangeLine, ChangeList, change_lines
from qbd_desktop.ui.tag.jobs import TagWriteRunner
from qbd_desktop.ui.widgets.view_updater import ViewUpdater


class GarbledPage(ChangeList):
    def __init__(self, context: Context, jobs: TagWriteRunner, title: str) -> None:
        super().__init__(jobs, "Repair")
        self._context, self._workspace, self._title = context, context.workspace, title
        self._read: AlbumIndex | None = None  # a new index means that tags have changed
        self.some_button = QPushButton("Repair Selected")
        self.some_button.clicked.connect(lambda: self.write(self.selected_writes()))
        self.buttons.insertWidget(1, self.some_button)
        self.table.selectionModel().selectionChanged.connect(self._follow)
        self.started.connect(lambda: self.show_changes("Repairing…"))
        jobs.ended.connect(self._start_over)
        self._updater = ViewUpdater(self, context.workspace, self._load)
        self.show_changes("Looking for garbled names…")

    def _start_over(self) -> None:
        self._read = None
        self._updater.now()

    def _load(self) -> None:
        library, catalog, read = self._workspace.library, self._workspace.catalog, self._read

        def work(
            cancel: threading.Event,
        ) -> tuple[AlbumIndex, list[FileWrite], list[ChangeLine]] | None:
            if (album_order := album_index(catalog)) is read:
                return None
            writes = in_child(garbled_files, library, cancel=cancel)
            return album_order, writes, change_lines(writes)

        self._workspace.tasks.run(work, self._show, failed=self.show_changes, key=self, pool="bulk")

    def _show(self, found: tuple[AlbumIndex, list[FileWrite], list[ChangeLine]] | None) -> None:
        if found:
            self._read, writes, lines = found
            note = (
                f"Names in {count(len(writes), 'file')} look as if they were read in the wrong "
                "encoding. Each repair is a guess, so read it first. You can undo it later."
            )
            self.show_changes(note if writes else "No name looks garbled.", writes, lines)
            self._context.shell.set_count(self._title, len(writes))

    def _follow(self) -> None:
        super()._follow()
        is_chosen = self.table.selectionModel().hasSelection()
        self.some_button.setEnabled(is_chosen and self.write_button.isEnabled())
