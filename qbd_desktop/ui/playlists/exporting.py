"""The ways in to exporting a list as one file, and to delivering its audio."""

from typing import TYPE_CHECKING

from qbd_desktop.file_names import file_stem
from qbd_desktop.formatting import count
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.desktop import ask_where
from qbd_desktop.ui.lazy import lazy_import
from qbd_desktop.ui.places import Place
from qbd_desktop.ui.workspace import Ids, Workspace

if TYPE_CHECKING:
    from qbd_desktop.features.playlists import exporting
    from qbd_desktop.ui.playlists import delivery
else:
    exporting = lazy_import("qbd_desktop.features.playlists.exporting")
    delivery = lazy_import("qbd_desktop.ui.playlists.delivery")

DELIVER_ICON = "mdi6.package-variant-closed"
_RELATIVE = "Playlist with relative paths (*.m3u8 *.m3u)"
_KINDS = (
    "Playlist with full paths (*.m3u8 *.m3u)",
    _RELATIVE,
    "Rekordbox XML (*.xml)",
    "Cue sheet (*.csv)",
)
_MOST_NAME_LETTERS = 60


def export_playlist(context: Context, name: str, track_ids: Ids) -> None:
    space = context.workspace
    if chosen := ask_where(context.window, "Export Playlist", file_stem(name), *_KINDS):
        path, is_relative = chosen[0], chosen[1] == _RELATIVE
        space.tasks.run(
            lambda _: exporting.export_list(space.library, name, track_ids, path, is_relative),
            lambda number: space.said.emit(f"Saved {count(number, 'track')} in {path.name}."),
            pool="writes",
        )


def export_listed(context: Context) -> None:
    """The selection if it holds several tracks, and otherwise the whole list."""
    space = context.workspace
    if len(space.selected_ids) > 1:
        export_playlist(context, _list_name(space), space.selected_ids)
    elif not space.refuses_closest():
        export_playlist(context, _list_name(space), space.shown_ids)


def ask_to_deliver(context: Context, name: str, track_ids: Ids, place: Place | None = None) -> None:
    """The tracks are from `place`, or else from the one that is open."""
    if len(track_ids):
        briefs = (place or context.workspace.place).briefs
        delivery.DeliveryDialog(context, name, track_ids, briefs).show()
    else:
        context.workspace.said.emit("There are no tracks to deliver.")


def deliver_selected(context: Context) -> None:
    ask_to_deliver(context, _list_name(context.workspace), context.workspace.selected_ids)


def deliver_listed(context: Context) -> None:
    if not (space := context.workspace).refuses_closest():
        ask_to_deliver(context, _list_name(space), space.shown_ids)


def _list_name(space: Workspace) -> str:
    """That of the playlist, album or saved search that is open, or else what was asked."""
    asked = space.question.text.strip() or space.question.within_label
    is_named = space.place.rows or space.place.search
    return space.place.title if is_named or not asked else asked[:_MOST_NAME_LETTERS]
