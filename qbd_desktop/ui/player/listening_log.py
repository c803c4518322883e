"""Keeps what the player plays in the library's log, and lets people export and clear that."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from qbd_desktop.formatting import count
from qbd_desktop.library.store.history import Edit, clear_log, take_back
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.desktop import ask_where
from qbd_desktop.ui.lazy import lazy_import
from qbd_desktop.ui.widgets.plain_text import confirm

if TYPE_CHECKING:
    from qbd_desktop.features.history import listening
else:
    listening = lazy_import("qbd_desktop.features.history.listening")

_CLEAR = "Forget every play and skip that QBD has logged? Stars and imported counts stay."


def change_history(context: Context, change: Callable[[], Edit], name: str, news: str) -> None:
    """Makes it on the thread for writes, so that it can be undone."""
    space, edits = context.workspace, list[Edit]()

    def turn() -> None:
        edits[0] = take_back(space.library.store, edits[0])

    context.undo.perform(
        name, lambda: edits.append(change()), turn, space.history_changed.emit, news, redo=turn
    )


class ListeningLog(QObject):
    def __init__(self, context: Context) -> None:
        super().__init__(context.player)
        self._context, self._workspace = context, context.workspace
        self._listen: listening.Listen | None = None
        context.player.heard.connect(self._hear)
        context.player.left.connect(self._keep)
        context.shell.add_action("Export Listening Log…", self._export)
        context.shell.add_action("Clear Listening Log…", self._clear)

    def _hear(self, track_id: int, start: float, end: float) -> None:
        catalog = self._workspace.catalog
        if not self._listen and len(rows := catalog.rows_of([track_id])):
            self._listen = listening.Listen(catalog.tracks[rows[0]])
        if self._listen:
            self._listen.hear(start, end)

    def _keep(self, was_skipped: bool) -> None:
        space, catalog = self._workspace, self._workspace.catalog
        listen, self._listen = self._listen, None
        if listen and listen.counts(was_skipped):
            space.tasks.run(
                lambda _: listening.keep_listen(space.library.store, catalog, listen),
                lambda _: space.history_changed.emit(),
                pool="writes",
            )

    def _export(self) -> None:
        space, catalog, window = self._workspace, self._workspace.catalog, self._context.window
        if chosen := ask_where(window, "Export the Listening Log", "log", "Spreadsheet (*.csv)"):
            space.tasks.run(
                lambda _: listening.export_log(chosen[0], space.library.store, catalog),
                lambda lines: space.said.emit(f"{count(lines, 'line')} exported to {chosen[0]}."),
                pool="writes",
            )

    def _clear(self) -> None:
        if confirm(self._context.window, _CLEAR, "Clear"):
            store, news = self._workspace.library.store, "The listening log is empty."
            change_history(
                self._context, lambda: clear_log(store), "clearing the listening log", news
            )
