"""Saves some tracks as a playlist or a cue sheet, wherever a person says."""

from qbd_desktop.features.playlists.exporting import export_list
from qbd_desktop.file_names import file_stem
from qbd_desktop.formatting import count
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.desktop import ask_where
from qbd_desktop.ui.workspace import Ids

_RELATIVE = "Playlist with relative paths (*.m3u8 *.m3u)"
PLAYLISTS = "Playlist with full paths (*.m3u8 *.m3u)", _RELATIVE
CUE_SHEETS = ("Cue sheet (*.csv)",)


def export_playlist(context: Context, name: str, track_ids: Ids, kinds: tuple[str, ...]) -> None:
    space = context.workspace
    if chosen := ask_where(context.window, "Export Playlist", file_stem(name), *kinds):
        path, kind = chosen
        space.tasks.run(
            lambda _: export_list(space.library, track_ids, path, kind == _RELATIVE),
            lambda number: space.said.emit(f"Saved {count(number, 'track')} in {path.name}."),
            pool="writes",
        )


def export_listed(context: Context) -> None:
    """The selection if it holds several tracks, and otherwise the whole list."""
    space = context.workspace
    if len(space.selected_ids) > 1:
        export_playlist(context, "playlist", space.selected_ids, PLAYLISTS)
    elif not space.refuses_closest():
        export_playlist(context, "playlist", space.shown_ids, PLAYLISTS)
