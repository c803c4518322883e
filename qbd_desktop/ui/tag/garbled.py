"""Upkeep ▸ Garbled Names: text in a wrong encoding, beside its likely repair."""

import threading

from qbd_desktop.features.tag.garbled import garbled_files
from qbd_desktop.formatting import count
from qbd_desktop.library.catalog.albums import AlbumIndex, album_index
from qbd_desktop.runtime.children import in_child
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.tag.changes import ChangeLine, ChangeList, change_lines
from qbd_desktop.ui.tag.jobs import TagWriteRunner
from qbd_desktop.ui.widgets.buttons import push_button
from qbd_desktop.ui.widgets.view_updater import ViewUpdater

_Found = tuple[AlbumIndex, list[ChangeLine]]


class GarbledPage(ChangeList):
    id_field = "file_id"

    def __init__(self, context: Context, jobs: TagWriteRunner, title: str) -> None:
        super().__init__(context.workspace, jobs, "Repair")
        self._shell, self._title = context.shell, title
        self._read: AlbumIndex | None = None  # a new index means that tags have changed
        self.some_button = push_button("Repair Selected", self._repair_selected)
        self.buttons.insertWidget(1, self.some_button)
        self.started.connect(lambda: self._show_none("Repairing…"))
        jobs.ended.connect(self._start_over)
        self._updater = ViewUpdater(self, context.workspace, self._load)
        self._show_none("Looking for garbled names…")

    def ids_of(self, item: ChangeLine) -> list[int]:
        return [item.write.file_id]

    def update_controls(self) -> None:
        super().update_controls()
        is_chosen = self.table.selectionModel().hasSelection()
        self.some_button.setEnabled(is_chosen and self.write_button.isEnabled())
        if self._read is not None:
            self.say(
                f"Names in {count(len(self._writes), 'file')} look as if they were read in the "
                "wrong encoding. Each repair is a guess, so read it first. You can undo it later."
                if self.items
                else "No name looks garbled."
            )

    def _repair_selected(self) -> None:
        self.write(list({line.write.file_id: line.write for line in self.selected()}.values()))

    def _show_none(self, note: str) -> None:
        self._read = None
        self.show_changes(note)

    def _start_over(self) -> None:
        self._read = None
        self._updater.now()

    def _load(self) -> None:
        library, catalog, read = self._workspace.library, self._workspace.catalog, self._read

        def work(cancel: threading.Event) -> _Found | None:
            if (albums := album_index(catalog)) is read:
                return None
            return albums, change_lines(in_child(garbled_files, library, cancel=cancel))

        self._workspace.tasks.run(work, self._show, failed=self._show_none, key=self, pool="bulk")

    def _show(self, found: _Found | None) -> None:
        if found:
            self._read, lines = found
            self.show_items(lines)
            self._shell.set_count(self._title, sum(line.is_first for line in lines))
