"""The page of Preferences that starts, lists and stops mirrors."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from qbd_desktop.library.names import displayable
from qbd_desktop.library.store.mirrors import (
    Mirror,
    add_mirror,
    keep_mirror,
    list_mirrors,
    remove_mirror,
)
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.desktop import choose_folder
from qbd_desktop.ui.widgets.buttons import push_button
from qbd_desktop.ui.widgets.layouts import hbox, vbox
from qbd_desktop.ui.widgets.plain_text import Label
from qbd_desktop.ui.widgets.tables import RowModel, selected_positions

_ABOUT = (
    "QBD keeps every playlist and saved search in these folders as M3U8, for Navidrome, a phone or "
    "a car. The music is not copied, so choose a folder in or beside it. Your own files there are "
    "left alone."
)


class MirrorPreferences(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._undo, self._tasks = context.undo, context.workspace.tasks
        self._store = context.workspace.library.store
        self.mirrors = RowModel({"Folder": "", "State": ""})
        self.table = self.mirrors.table("Mirrors", {1: "Not connected"})
        add = push_button("&Add Folder…", self._choose)
        self.stop = push_button("&Stop Mirroring", self._stop, hint="Its files stay as they are.")
        self.setLayout(vbox(Label(_ABOUT, wrap=True), self.table, hbox(add, self.stop, None)))
        self._reload()

    def add(self, folder: Path) -> None:
        start, stop = (partial(each, self._store, folder) for each in (add_mirror, remove_mirror))
        self._undo.perform("starting a mirror", start, stop, self._reload)

    def _choose(self) -> None:
        if folder := choose_folder(self, "Choose a Folder for the Playlists"):
            self.add(folder)

    def _stop(self) -> None:
        for place in selected_positions(self.table):
            mirror, store = self.mirrors.items[place][0], self._store
            stop = partial(remove_mirror, store, mirror.folder)
            self._undo.perform(
                "stopping a mirror", stop, partial(keep_mirror, store, mirror), self._reload
            )

    def _reload(self) -> None:
        def work(_: object) -> list[tuple[Mirror, bool]]:
            return [(mirror, mirror.is_reachable) for mirror in list_mirrors(self._store)]

        def show(found: list[tuple[Mirror, bool]]) -> None:
            if isValid(self):
                self.mirrors.show(found, _cells)
                self.table.selectRow(0)
                self.stop.setEnabled(bool(found))

        self._tasks.run(work, show, pool="writes")


def _cells(item: tuple[Mirror, bool]) -> tuple[str, str]:
    return displayable(str(item[0].folder)), "Mirroring" if item[1] else "Not connected"
