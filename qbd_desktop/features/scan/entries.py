"""A file's tracks, from its tags and any CUE sheet. Runs in a child process."""

import json
import os
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from qbd_desktop.errors import QbdError, Unreadable
from qbd_desktop.features.scan.own_lyrics import lyrics_for, read_lyrics
from qbd_desktop.features.scan.walk import SHEET_BITS, is_hidden
from qbd_desktop.library.names import displayable, fold, indexed, indexed_file_name
from qbd_desktop.library.store.tracks import TrackEntry
from qbd_desktop.tags.cue import (
    FROM_SHEET,
    MOST_CUE_BYTES,
    OF_FILE,
    OF_ONE_TRACK,
    CueTrack,
    lead_in,
    parse_cue,
)
from qbd_desktop.tags.discs import disc_and_track
from qbd_desktop.tags.fields import Fields, fields_for, number_of, side_of, year_of
from qbd_desktop.tags.lyrics import Lyrics
from qbd_desktop.textfiles import UnsureEncoding, read_text

MOST_NAME_LETTERS = 2000
_FIRST_BATCH, _BATCH = 25, 500
# The text index has a column for each field that the catalog holds, and one for the rest.
_CREDITS = [field.name for field in fields_for("searched") if not field.source]
_ROLE = re.compile(r" \([^()]*\)$")  # "Glenn Gould (piano)" must not make a name of "piano"


class FileEntries(NamedTuple):
    path: bytes
    entries: list[TrackEntry]
    unreadable: dict[bytes, str]
    awaits_sheet: bool = False  # a sheet beside it is only in the cloud, or in an unsure encoding
    is_blank: bool = False  # neither tags nor a header could be read


class _Sheets(NamedTuple):
    """A folder's CUE sheets. Their tracks are kept under each folded name that may mean a file."""

    spans: dict[tuple[str, str], list[CueTrack]]
    unreadable: dict[bytes, str]
    awaited: bool = False

    def spans_of(self, path: Path) -> list[CueTrack]:
        """Sheets go on naming the WAV that was ripped after it is compressed or renamed."""
        name, stem = fold(path.name), fold(path.stem)
        keys = ("name", name), ("stem", stem), ("sheet", name), ("sheet", stem)
        return next(filter(None, map(self.spans.get, keys)), [])


def read_files(files: list[tuple[bytes, int]]) -> Iterator[list[FileEntries]]:
    """Batches of entries, for paths that each come with the checksum of the sheets beside them."""
    first, size = 0, _FIRST_BATCH
    told: set[bytes] = set()
    while batch := files[first : first + size]:
        read = []
        for raw_path, checksums in batch:
            lrc, checksum = divmod(checksums, 1 << SHEET_BITS)
            folder = os.path.dirname(raw_path)
            sheets = _sheets_in(folder, checksum) if checksum else _Sheets({}, {})
            untold = {} if folder in told else sheets.unreadable
            read.append(_read_file(raw_path, sheets, untold, lrc > 0))
            told.add(folder)
        yield read
        first, size = first + size, min(2 * size, _BATCH)


def _read_file(
    raw_path: bytes, sheets: _Sheets, unreadable: dict[bytes, str], has_lrc: bool
) -> FileEntries:
    from qbd_desktop.tags.reading import FileTags, read_tags

    path = Path(os.fsdecode(raw_path))
    try:
        tags = read_tags(path)
    except Exception:  # listening will say what is wrong with the file, if anything is
        tags = FileTags({}, None)
    fields = tags.fields | (tags.stream or {"format": [path.suffix[1:].upper()]})
    is_blank = not (tags.fields or tags.stream)
    lyrics, complaints = read_lyrics(path, tags.lyrics, has_lrc)
    unreadable = unreadable | complaints
    embedded = fields.pop("cuesheet", None)
    spans = sheets.spans_of(path) if sheets.spans else []
    if not spans and embedded:
        try:
            spans = parse_cue(embedded[0])
        except QbdError as error:
            unreadable = unreadable | {raw_path: str(error)}
    if has_chapters := len(spans) < 2 <= len(tags.marked):
        spans = [*tags.marked]
    if len(spans) < 2:
        if spans and (named := _named_by_sheet(fields, spans[0].fields)):
            fields |= named | {FROM_SHEET: [*named]}
        if tags.repeated:  # for previews, which show all that a write adds
            fields["repeated"] = [f"{name}={'; '.join(old)}" for name, old in tags.repeated.items()]
        whole = entry_for(path.stem, fields, 0, None, tags.duration, lyrics)
        return FileEntries(raw_path, [whole], unreadable, sheets.awaited, is_blank)
    shared = _shared_by_tracks(fields)
    # One file among an album's keeps its place there.
    is_part = has_chapters and (number_of(fields, "tracknumber") or 1) > 1
    place = {"tracknumber": fields["tracknumber"]} if is_part else {}
    entries = []
    for number, span in enumerate([lead_in(spans), *spans]):
        if span:
            own = shared | span.fields | place
            if has_chapters:
                differing = {n: fields.get(n) for n in own | fields if own.get(n) != fields.get(n)}
                own[OF_FILE] = [json.dumps(differing)]
            length = max((span.end or tags.duration or 0) - span.start, 0) or None
            name = f"{path.stem} {number}"
            entries.append(entry_for(name, own, span.start, span.end, length, lyrics))
    awaited = sheets.awaited and bool(tags.marked)  # the block has no names, and the sheet had
    return FileEntries(raw_path, entries, unreadable, awaited, is_blank)


def _shared_by_tracks(fields: Fields) -> Fields:
    """What a file's tags say of each track in it. Its title names their album, or their work."""
    shared = {name: values for name, values in fields.items() if name not in OF_ONE_TRACK}
    if "title" in fields and fields["title"] != shared.setdefault("album", fields["title"]):
        shared.setdefault("work", fields["title"])
    return shared


def _named_by_sheet(own: Fields, sheet: Fields) -> Fields:
    """What a sheet adds to a file of one track. Its comment is the ripper's name."""
    left_out = {"comment", *own} | ({"albumartist"} if {"artist", "album"} <= own.keys() else set())
    return {name: values for name, values in sheet.items() if name not in left_out}


def entry_for(
    stand_in: str,
    fields: Fields,
    start: float,
    end: float | None,
    duration: float | None,
    lyrics: Lyrics | None = None,
) -> TrackEntry:
    title, artist, album, album_artist, genre, release = (
        displayable("; ".join(fields.get(name, ()))[:MOST_NAME_LETTERS])
        for name in ("title", "artist", "album", "albumartist", "genre", "release")
    )
    title = title or displayable(stand_in)
    artists = artist if album_artist == artist else f"{artist}; {album_artist}"
    credits = (_ROLE.sub("", value) for name in _CREDITS for value in fields.get(name, ()))
    place = *_disc_and_number(fields, stand_in), side_of(fields)
    return TrackEntry(
        start,
        end,
        (title, artist or album_artist, album, album_artist, genre, release),
        (year_of(fields), *place, "compilation" in fields),
        duration,
        (
            indexed(title, *fields.get("titlesort", ())),
            indexed(artists, *fields.get("artistsort", ()), *fields.get("albumartistsort", ())),
            indexed(album, *fields.get("albumsort", ())),
            indexed(genre),
            indexed("; ".join(credits)[:MOST_NAME_LETTERS]),
            indexed_file_name(stand_in),
        ),
        json.dumps(fields),
        lyrics_for(lyrics, start, end),
    )


def _disc_and_number(fields: Fields, stem: str) -> tuple[int | None, int | None]:
    """Without a tag for the disc, "2-01" tells it: as the track's number, or in the file's name."""
    disc, number = number_of(fields, "discnumber"), number_of(fields, "tracknumber")
    tagged = disc_and_track("".join(fields.get("tracknumber", ())[:1]))
    if tagged and disc in (None, tagged[0]):
        return tagged
    if not disc and (named := disc_and_track(stem)) and number == named[1]:
        return named
    return disc, number


@lru_cache(maxsize=4)
def _sheets_in(folder: bytes, checksum: int) -> _Sheets:
    """The checksum keeps the cache fresh."""
    spans: dict[tuple[str, str], list[CueTrack]] = {}
    unreadable, awaited = {}, False
    for sheet in sorted(Path(os.fsdecode(folder)).glob("*.[cC][uU][eE]")):
        by_file: dict[str, list[CueTrack]] = {}
        if not is_hidden(sheet.name) and sheet.is_file():
            try:
                for track in parse_cue(read_text(sheet, MOST_CUE_BYTES)):
                    by_file.setdefault(track.file, []).append(track)
            except QbdError as error:
                unreadable[bytes(sheet)] = str(error)
                awaited |= isinstance(error.__cause__, Unreadable | UnsureEncoding)
        for file, tracks in by_file.items():
            named = PurePosixPath(fold(file))
            spans.setdefault(("name", named.name), tracks)
            spans.setdefault(("stem", named.stem), tracks)
            if len(by_file) == 1:
                spans.setdefault(("sheet", fold(sheet.stem)), tracks)
    return _Sheets(spans, unreadable, awaited)
