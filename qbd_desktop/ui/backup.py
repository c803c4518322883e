"""The File menu's backup and restore."""

import time
from pathlib import Path

from PySide6.QtWidgets import QFileDialog

from qbd_desktop.library.store.backup import SUFFIX, back_up, restore
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.desktop import ask_where, home
from qbd_desktop.ui.widgets.plain_text import confirm

_BACKUPS = f"QBD backup (*{SUFFIX})"


def install(context: Context) -> None:
    context.shell.add_action("Back Up Library…", lambda: _back_up(context))
    context.shell.add_action("Restore Library…", lambda: _restore(context))


def _back_up(context: Context) -> None:
    space = context.workspace
    name = time.strftime("qbd-%Y-%m-%d")
    if chosen := ask_where(context.window, "Back Up the Library", name, _BACKUPS):
        space.said.emit("Backing up…")
        space.tasks.run(
            lambda _: back_up(space.library.store, chosen[0]),
            lambda _: space.said.emit(f"The library is backed up in {chosen[0]}."),
            pool="writes",
        )


def _restore(context: Context) -> None:
    space = context.workspace
    kinds = f"{_BACKUPS};;All files (*)"
    name, _ = QFileDialog.getOpenFileName(context.window, "Restore the Library", home(), kinds)
    question = (
        f"Replace this library with {Path(name).name}?\n\nNo music file changes, the tag "
        "history stays, and a copy of the library as it is now is kept."
    )

    def work(_: object) -> Path | None:
        kept = restore(space.library.folder, Path(name), space.library.store)
        space.library.forget_catalog()
        return kept

    def restored(kept: Path | None) -> None:
        context.undo.clear()  # its changes were to another library
        context.refresher.refresh()
        space.words_changed.emit()
        context.scanner.scan()
        space.said.emit(f"Restored. The library as it was is in {kept}.")

    if name and confirm(context.window, question, "Restore"):
        space.said.emit("Restoring…")
        space.tasks.run(work, restored, pool="writes")
