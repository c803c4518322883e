"""The File menu's export of tracks and words."""

import threading
from typing import TYPE_CHECKING

from qbd_desktop.formatting import count
from qbd_desktop.runtime.children import in_child
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.desktop import ask_where
from qbd_desktop.ui.lazy import lazy_import

if TYPE_CHECKING:
    from qbd_desktop.features import export
else:
    export = lazy_import("qbd_desktop.features.export")


def install(context: Context) -> None:
    context.shell.add_action("Export Tracks and Words…", lambda: _export(context))


def _export(context: Context) -> None:
    space = context.workspace
    if space.refuses_closest():
        return
    library, track_ids = space.library, space.shown_ids
    title = f"Export the {count(len(track_ids), 'Listed Track')}"
    chosen = ask_where(context.window, title, "tracks", "Spreadsheet (*.csv)", "JSON (*.json)")
    if not chosen:
        return
    path = chosen[0]

    def work(cancel: threading.Event) -> int:
        return in_child(export.export_tracks, path, library, track_ids, cancel=cancel)

    space.said.emit(f"Exporting to {path.name}…")
    space.tasks.run(
        work, lambda n: space.said.emit(f"{count(n, 'track')} exported to {path}."), pool="bulk"
    )
