"""The File menu's export, backup and restore."""

import threading
import time
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog, QWidget

from qbd_desktop.library.wording import count
from qbd_desktop.ui.desktop import ask_where, home
from qbd_desktop.ui.plain import confirm
from qbd_desktop.ui.workspace import Workspace

_EXPORTS = "Spreadsheet (*.csv)", "JSON (*.json)"
_BACKUPS = "QBD backup (*.qbdbackup)"


class Saving(QObject):
    def __init__(self, window: QWidget, workspace: Workspace) -> None:
        super().__init__(window)
        self._window, self._workspace = window, workspace

    def export(self) -> None:
        space = self._workspace
        library, track_ids = space.library, space.shown_ids
        title = f"Export the {count(len(track_ids), 'Listed Track')}"
        if not (chosen := ask_where(self._window, title, "tracks", *_EXPORTS)):
            return
        path = chosen[0]

        def work(cancel: threading.Event) -> int:
            from qbd_desktop.features.export import export_tracks
            from qbd_desktop.library.children import in_child

            return in_child(export_tracks, path, library, track_ids, cancel=cancel)

        space.said.emit(f"Exporting to {path.name}…")
        space.tasks.run(
            work, lambda n: space.said.emit(f"{count(n, 'track')} exported to {path}."), pool="bulk"
        )

    def back_up(self) -> None:
        space, name = self._workspace, time.strftime("qbd-%Y-%m-%d")
        if not (chosen := ask_where(self._window, "Back Up the Library", name, _BACKUPS)):
            return
        path = chosen[0]

        def work(_: threading.Event) -> None:
            from qbd_desktop.library.backup import back_up

            back_up(space.library.store, path)

        space.said.emit("Backing up…")
        done = f"The library is backed up in {path}."
        space.tasks.run(work, lambda _: space.said.emit(done), pool="writes")

    def restore(self) -> None:
        space = self._workspace
        kinds = ";;".join([_BACKUPS, "All files (*)"])
        name, _ = QFileDialog.getOpenFileName(self._window, "Restore the Library", home(), kinds)
        question = (
            f"Replace this library with {Path(name).name}?\n\nNo music file changes, the tag "
            "history stays, and a copy of the library as it is now is kept."
        )
        if not name or not confirm(self._window, question, "Restore"):
            return

        def work(_: threading.Event) -> Path | None:
            from qbd_desktop.library.backup import restore

            kept = restore(space.library.folder, Path(name), space.library.store)
            space.library.forget_catalog()
            return kept

        space.said.emit("Restoring…")
        space.tasks.run(work, self._restored, pool="writes")

    def _restored(self, kept: Path | None) -> None:
        space = self._workspace
        for signal in (space.refresh_wanted, space.words_changed, space.scan_wanted):
            signal.emit()
        space.said.emit(f"Restored. The library as it was is in {kept}.")
