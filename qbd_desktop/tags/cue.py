"""CUE sheets: the tracks inside an album image."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from qbd_desktop.errors import QbdError
from qbd_desktop.tags.fields import Fields, split_list

MOST_CUE_BYTES = 2_000_000
# Among a track's stored fields: the names of those that a sheet gave, and the file lacks.
FROM_SHEET = "from_sheet"
OF_FILE = "of_file"  # among a chapter's fields: the file's own values where they differ, as JSON
# What a file's tags say here, they do not say of each track in it.
OF_ONE_TRACK = ("title", "titlesort", "movement", "bpm", "key", "isrc")
_FRAMES_A_SECOND = 75
_SHORTEST_TRACK = 4  # seconds, on a CD. Less than that before the first is only a gap
_LINE_BREAK = re.compile(r"\r\n|\r|\n")
_TIME = re.compile(r"([0-9]{1,5}):([0-9]{1,2})[:.]([0-9]{1,2})")
_NUMBER = re.compile(r"[0-9]{1,4}")
_FILE_TYPES = {"WAVE", "MP3", "AIFF", "FLAC", "APE", "WV", "BINARY", "MOTOROLA"}
_FIELDS = {
    "TITLE": "title",
    "PERFORMER": "artist",
    "SONGWRITER": "composer",
    "COMPOSER": "composer",
    "GENRE": "genre",
    "DATE": "date",
    "DISCNUMBER": "discnumber",
    "COMMENT": "comment",
}


@dataclass(frozen=True)
class CueTrack:
    file: str  # as the sheet spells it, with forward slashes; "" if it names none
    start: float
    end: float | None  # None: to the end of the file
    fields: Fields


@dataclass
class _Entry:
    line: int
    is_audio: bool
    fields: Fields
    # For each INDEX: its file and time. A gap (index 0) may lie in the file before the track's.
    indexes: dict[int, tuple[str, float]] = field(default_factory=dict)

    @property
    def place(self) -> tuple[str, float]:
        if not self.indexes:
            raise QbdError(f"The track on line {self.line} of the CUE sheet has no INDEX.")
        return self.indexes.get(1) or self.indexes[min(self.indexes)]


def parse_cue(text: str) -> list[CueTrack]:
    """The audio tracks of a sheet. Raises QbdError, naming the line, if their times are unsound."""
    if len(text) > MOST_CUE_BYTES:
        raise QbdError(f"The CUE sheet is larger than the limit of {MOST_CUE_BYTES / 1e6:g} MB.")
    album, entries = _read_lines(text)
    if "title" in album:
        album["album"] = album.pop("title")
    if "artist" in album:
        album["albumartist"] = album["artist"]
    audio = [entry for entry in entries if entry.is_audio]
    if not audio:
        raise QbdError("The CUE sheet lists no audio tracks.")
    tracks = []
    for entry, following in zip(audio, [*audio[1:], None], strict=True):
        file, start = entry.place
        end = following.place[1] if following and following.place[0] == file else None
        if following and end is not None and end <= start:
            raise QbdError(
                f"The track on line {following.line} of the CUE sheet does not start after the "
                "one before it."
            )
        tracks.append(CueTrack(file, start, end, album | entry.fields))
    return tracks


def lead_in(tracks: Sequence[CueTrack]) -> CueTrack | None:
    """What an album image holds before its first track."""
    first = tracks[0]
    if first.start < _SHORTEST_TRACK:
        return None
    number = int(first.fields["tracknumber"][0])
    own = {"title": [f"Before track {number}"], "tracknumber": [str(max(0, number - 1))]}
    album = {name: first.fields[name] for name in first.fields if name != "composer"}
    artist = {"artist": album["albumartist"]} if "albumartist" in album else {}
    return CueTrack(first.file, 0, first.start, album | artist | own)


def _read_lines(text: str) -> tuple[Fields, list[_Entry]]:
    album: Fields = {}
    entries: list[_Entry] = []
    file = ""
    for number, line in enumerate(_LINE_BREAK.split(text), 1):
        command, rest = _first_word(line.strip("\ufeff\x1a\0"))
        if command == "REM":
            command, rest = _first_word(rest)
            if command not in _FIELDS:
                continue
        if command == "FILE":
            file = _file_name(rest)
        elif command == "TRACK":
            position, mode = _first_word(rest)
            if not _NUMBER.fullmatch(position):
                raise QbdError(f"Line {number} of the CUE sheet has no track number.")
            is_audio = not mode.upper().startswith(("MODE", "CDI"))
            entries.append(_Entry(number, is_audio, {"tracknumber": [str(int(position))]}))
        elif command == "INDEX" and entries:
            index, time = _first_word(rest)
            match = _TIME.fullmatch(_first_word(time)[0])
            if not (match and _NUMBER.fullmatch(index)):
                raise QbdError(f"Line {number} of the CUE sheet should read INDEX 01 mm:ss:ff.")
            minutes, seconds, frames = map(int, match.groups())
            start = minutes * 60 + seconds + frames / _FRAMES_A_SECOND
            entries[-1].indexes[int(index)] = (file, start)
        elif command in _FIELDS and (value := _unquote(rest)):
            values = split_list(value) if command == "GENRE" else [value]
            if values:
                (entries[-1].fields if entries else album)[_FIELDS[command]] = values
    return album, entries


def _first_word(text: str) -> tuple[str, str]:
    word, rest = [*text.split(maxsplit=1), "", ""][:2]
    return word.upper(), rest.strip()


def _unquote(text: str) -> str:
    # Rippers do not escape the quotes in a title, so only the outer pair is syntax.
    if text.startswith(('"', "“")):
        text = text[1:-1] if text.endswith(('"', "”")) else text[1:]
    return text.replace("\0", "").strip()


def _file_name(text: str) -> str:
    words = text.rsplit(maxsplit=1)
    if len(words) == 2 and (words[1].upper() in _FILE_TYPES or words[0].endswith('"')):
        text = words[0]
    return _unquote(text).replace("\\", "/")
