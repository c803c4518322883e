"""Handing a playlist on: as M3U8, as a cue sheet in CSV, or as numbered copies."""

import os
import shutil
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from numpy.typing import ArrayLike

from qbd_desktop.disk import Kind, local, saving
from qbd_desktop.errors import QbdError
from qbd_desktop.features.playlists.m3u import write_playlist
from qbd_desktop.features.structure.clips import Cut, save_clip
from qbd_desktop.features.structure.markers import NAMES
from qbd_desktop.features.structure.reader import Cancel, Reader
from qbd_desktop.features.structure.source import Source
from qbd_desktop.file_names import file_stem, numbered_paths
from qbd_desktop.formatting import clock
from qbd_desktop.library.catalog.fields import records_of
from qbd_desktop.library.library import Library
from qbd_desktop.library.track import Track
from qbd_desktop.runtime.pools import check
from qbd_desktop.textfiles import save_csv

_CREDITS = ("Title", "Artist", "Composer", "Label", "ISRC")
_MARKERS = ("sound_start", "voice_start", "fade_start", "sound_end")


class Copied(NamedTuple):
    number: int
    track: Track
    problem: str = ""

    def complaint(self) -> str:
        return f"Number {self.number}, “{self.track.title}”, was not copied. {self.problem}"


def export_list(library: Library, track_ids: ArrayLike, path: Path, relative: bool = False) -> int:
    """The ending of `path` gives the format. Returns the number of tracks."""
    rows = (catalog := library.catalog()).rows_of(track_ids)
    if path.suffix.lower() in (".m3u8", ".m3u"):
        write_playlist(path, catalog.tracks.take(rows), relative)
    elif path.suffix.lower() == ".csv":
        lines, elapsed = [], 0.0
        for number, record in enumerate(records_of(library.store, catalog, rows), 1):
            credits = [record[credit.lower()] for credit in _CREDITS]
            times = _time(record["duration"]), _time(elapsed)
            markers = [_time(record[name]) for name in _MARKERS]
            accuracy = "exact" if record["markers_exact"] else "rough"
            shape = *markers, record["ending"], accuracy if any(markers) else ""
            lines.append((*credits, *times, record["album"], number, *shape))
            elapsed += record["duration"] or 0
        headings = *_CREDITS, "Length", "Starts at", "Album", "Number", *NAMES.values()
        save_csv(path, (*headings, "Ending", "Markers"), lines)
    else:
        raise QbdError(f"Cannot tell the format of {path.name}. End it in .m3u8 or .csv.")
    return len(rows)


def copy_tracks(
    library: Library, track_ids: ArrayLike, folder: Path, cancel: Cancel = None
) -> Iterator[Copied]:
    """Copies nothing if a name is taken. A track that cannot be read leaves its number free."""
    catalog = library.catalog()
    tracks = catalog.tracks.take(catalog.rows_of(track_ids))
    paths = numbered_paths(folder, list(map(_file_name, tracks)))
    with closing(Reader()) as reader:
        for number, (track, path) in enumerate(zip(tracks, paths, strict=True), 1):
            check(cancel)
            try:
                if not os.access(track.path, os.R_OK):
                    raise QbdError(track.reason or f"{track.path} is missing or cannot be read.")
                if track.is_span:
                    save_clip(library, reader, Source.of_track(track), Cut(), path, cancel)
                else:
                    with saving(path, Kind.MUSIC) as draft:
                        shutil.copyfile(local(track.path), draft)
            except QbdError as error:
                yield Copied(number, track, str(error))
            else:
                yield Copied(number, track)


def _time(seconds: float | None) -> str:
    """With hours, since a spreadsheet takes "3:20" for three hours."""
    return "" if seconds is None else f"{round(seconds) // 3600}:{clock(round(seconds) % 3600):0>5}"


def _file_name(track: Track) -> str:
    name = file_stem(" - ".join(filter(None, (track.artist, track.title))))
    return name + (".flac" if track.is_span else Path(track.path).suffix)
