"""A file's tracks, from its tags and any CUE sheet. Runs in a child process."""

import json
import os
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from qbd_desktop.errors import QbdError
from qbd_desktop.features.scan.walk import is_hidden
from qbd_desktop.library.names import displayable, fold
from qbd_desktop.tags.cue import MOST_CUE_BYTES, CueTrack, parse_cue
from qbd_desktop.tags.fields import Fields, number_of, year_of
from qbd_desktop.textfiles import read_text

MOST_NAME_LETTERS = 2000
_FIRST_BATCH, _BATCH = 25, 500


class TrackEntry(NamedTuple):
    start: float
    end: float | None
    names: tuple[str, ...]  # title, artist, album, album artist, genre
    numbers: tuple[int | None, ...]  # year, disc, track
    duration: float | None
    folded: tuple[str, ...]  # for the text index
    fields: str


class FileEntries(NamedTuple):
    path: bytes
    entries: list[TrackEntry]
    unreadable: dict[bytes, str]


def read_files(files: list[tuple[bytes, bool]]) -> Iterator[list[FileEntries]]:
    """Batches of entries, for paths that each say whether CUE sheets lie beside them."""
    _sheets_in.cache_clear()
    first, size = 0, _FIRST_BATCH
    while batch := files[first : first + size]:
        yield [_read_file(path, has_sheets) for path, has_sheets in batch]
        first, size = first + size, min(2 * size, _BATCH)


def _read_file(raw_path: bytes, has_sheets: bool) -> FileEntries:
    from qbd_desktop.tags.reading import FileTags, read_tags

    path = Path(os.fsdecode(raw_path))
    try:
        tags = read_tags(path)
    except Exception:  # listening will say what is wrong with the file, if anything is
        tags = FileTags({}, None)
    fields = dict(tags.fields)
    embedded = fields.pop("cuesheet", None)
    sheets, unreadable = _sheets_in(path.parent) if has_sheets else ({}, {})
    spans = _spans_of(path, sheets)
    if not spans and embedded:
        try:
            spans = parse_cue(embedded[0])
        except QbdError as error:
            unreadable = unreadable | {raw_path: str(error)}
    if len(spans) < 2:
        if tags.repeated:  # for previews, which show all that a write adds
            fields["repeated"] = [f"{name}={'; '.join(old)}" for name, old in tags.repeated.items()]
        return FileEntries(
            raw_path, [entry_for(path.stem, fields, 0, None, tags.duration)], unreadable
        )
    album = {name: values for name, values in fields.items() if name not in ("title", "bpm", "key")}
    entries = [
        entry_for(
            f"{path.stem} {number}",
            album | span.fields,
            span.start,
            span.end,
            max((span.end or tags.duration or 0) - span.start, 0) or None,
        )
        for number, span in enumerate(spans, 1)
    ]
    return FileEntries(raw_path, entries, unreadable)


def entry_for(
    stand_in: str, fields: Fields, start: float, end: float | None, duration: float | None
) -> TrackEntry:
    title, artist, album, album_artist, genre = (
        displayable("; ".join(fields.get(name, ()))[:MOST_NAME_LETTERS])
        for name in ("title", "artist", "album", "albumartist", "genre")
    )
    title = title or displayable(stand_in)
    artists = artist if album_artist == artist else f"{artist}; {album_artist}"
    return TrackEntry(
        start,
        end,
        (title, artist or album_artist, album, album_artist, genre),
        (year_of(fields), number_of(fields, "discnumber"), number_of(fields, "tracknumber")),
        duration,
        (fold(title), fold(artists), fold(album), fold(genre)),
        json.dumps(fields),
    )


@lru_cache(maxsize=4)
def _sheets_in(folder: Path) -> tuple[dict[Path, list[CueTrack]], dict[bytes, str]]:
    sheets, unreadable = {}, {}
    for sheet in sorted(folder.glob("*.[cC][uU][eE]")):
        if not is_hidden(sheet.name) and sheet.is_file():
            try:
                sheets[sheet] = parse_cue(read_text(sheet, MOST_CUE_BYTES))
            except QbdError as error:
                unreadable[bytes(sheet)] = str(error)
    return sheets, unreadable


def _spans_of(path: Path, sheets: dict[Path, list[CueTrack]]) -> list[CueTrack]:
    """Sheets go on naming the WAV that was ripped after it is compressed or renamed."""
    name, stem = fold(path.name), fold(path.stem)
    best: tuple[int, list[CueTrack]] = (0, [])
    for sheet, tracks in sheets.items():
        named = {track.file: PurePosixPath(fold(track.file)) for track in tracks}
        for file, folded in named.items():
            beside = len(named) == 1 and fold(sheet.stem) in (name, stem)
            likeness = 3 if folded.name == name else 2 if folded.stem == stem else int(beside)
            if likeness > best[0]:
                best = likeness, [track for track in tracks if track.file == file]
    return best[1]
