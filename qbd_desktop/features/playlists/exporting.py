"""Handing a playlist on: as M3U8, as a cue sheet in CSV, or as numbered copies."""

import csv
import io
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from numpy.typing import ArrayLike

from qbd_desktop.disk import local, saving, write_text
from qbd_desktop.errors import QbdError
from qbd_desktop.features.playlists.m3u import write_playlist
from qbd_desktop.library.fields import records_of
from qbd_desktop.library.library import Library
from qbd_desktop.library.names import displayable
from qbd_desktop.library.track import Track
from qbd_desktop.library.wording import clock
from qbd_desktop.textfiles import spreadsheet_cell

_CREDITS = ("Title", "Artist", "Composer", "Label", "ISRC")
_NOT_IN_NAMES = re.compile(r'[\0-\x1f<>:"/\\|?*]')  # what Windows and FAT drives refuse
_MOST_NAME_BYTES = 150


class Copied(NamedTuple):
    number: int
    track: Track
    path: Path
    problem: str = ""

    def complaint(self) -> str:
        return f"Number {self.number}, “{self.track.title}”, was not copied. {self.problem}"


def export_list(library: Library, track_ids: ArrayLike, path: Path, relative: bool = False) -> int:
    """The ending of `path` gives the format. Returns the number of tracks."""
    rows = (catalog := library.catalog()).rows_of(track_ids)
    if path.suffix.lower() in (".m3u8", ".m3u"):
        write_playlist(path, (catalog.tracks[row] for row in rows), relative)
    elif path.suffix.lower() == ".csv":
        table = csv.writer(text := io.StringIO(), quoting=csv.QUOTE_ALL)
        table.writerow((*_CREDITS, "Length", "Starts at", "Album", "Number"))
        elapsed = 0.0
        for number, record in enumerate(records_of(library.store, catalog, rows), 1):
            cells = [record[credit.lower()] for credit in _CREDITS]
            cells += [_time(record["duration"]), _time(elapsed), record["album"], str(number)]
            table.writerow(spreadsheet_cell(displayable(cell)) for cell in cells)
            elapsed += record["duration"] or 0
        write_text(path, text.getvalue(), "utf-8-sig")
    else:
        raise QbdError(f"Cannot tell the format of {path.name}. End it in .m3u8 or .csv.")
    return len(rows)


def copy_tracks(library: Library, track_ids: ArrayLike, folder: Path) -> Iterator[Copied]:
    """Copies nothing if a name is taken. A track that cannot be read leaves its number free."""
    catalog = library.catalog()
    tracks = [catalog.tracks[row] for row in catalog.rows_of(track_ids)]
    digits = max(2, len(str(len(tracks))))
    copies = [
        Copied(number, track, folder / f"{number:0{digits}} {_file_name(track)}")
        for number, track in enumerate(tracks, 1)
    ]
    if taken := next((copy.path for copy in copies if os.path.lexists(copy.path)), None):
        raise QbdError(f"{taken} already exists, so nothing was copied. Choose another folder.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise QbdError(f"Cannot make the folder {folder}: {error.strerror}.") from error
    for copy in copies:
        try:
            _copy(library, copy.track, copy.path)
        except QbdError as error:
            yield copy._replace(problem=str(error))
        else:
            yield copy


def file_stem(text: str) -> str:
    name = _NOT_IN_NAMES.sub("_", " ".join(text.split()))
    return name.encode()[:_MOST_NAME_BYTES].decode(errors="ignore").strip(" .") or "_"


def _time(seconds: float | None) -> str:
    """With hours, since a spreadsheet takes "3:20" for three hours."""
    return "" if seconds is None else f"{round(seconds) // 3600}:{clock(round(seconds) % 3600):0>5}"


def _file_name(track: Track) -> str:
    name = file_stem(" - ".join(filter(None, (track.artist, track.title))))
    return name + (".flac" if track.is_span else Path(track.path).suffix)


def _copy(library: Library, track: Track, path: Path) -> None:
    if not os.access(track.path, os.R_OK):
        raise QbdError(track.reason or f"{track.path} is missing or cannot be read.")
    if track.is_span:
        raise QbdError("It is part of a CUE image.")
    with saving(path, is_music=True) as draft:
        shutil.copyfile(local(track.path), draft)
