"""A list of tracks as one file: M3U8, Rekordbox XML, or a cue sheet in CSV."""

from pathlib import Path

from numpy.typing import ArrayLike

from qbd_desktop.errors import QbdError
from qbd_desktop.features.playlists.cue_sheet import Cue, write_cue_sheet
from qbd_desktop.features.playlists.m3u import write_playlist
from qbd_desktop.features.playlists.rekordbox import write_rekordbox
from qbd_desktop.library.library import Library


def export_list(
    library: Library, name: str, track_ids: ArrayLike, path: Path, relative: bool = False
) -> int:
    """The ending of `path` gives the format. Returns the number of tracks."""
    rows = (catalog := library.catalog()).rows_of(track_ids)
    match path.suffix.lower():
        case ".m3u8" | ".m3u":
            write_playlist(path, catalog.tracks.take(rows), relative)
        case ".xml":
            write_rekordbox(path, library.store, catalog, name, rows)
        case ".csv":
            cues = [Cue(number, row) for number, row in enumerate(rows.tolist(), 1)]
            write_cue_sheet(path, library.store, catalog, cues)
        case _:
            raise QbdError(f"Cannot tell the format of {path.name}. End it in .m3u8, .xml or .csv.")
    return len(rows)
