"""Reading playlists and tables of captions."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

from qbd_desktop.errors import QbdError
from qbd_desktop.features.teach.xml_reader import XmlReader
from qbd_desktop.meaning.spelling import key_of

MOST_BYTES = 100_000_000
MOST_ROWS = 500_000
MOST_CAPTION_LETTERS = 100_000
MOST_ROW_LETTERS = 1_000_000
MOST_COLUMNS = 1000
_ROWS_ABOVE_HEADER = 30
_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]+")
_PLS_ENTRY = re.compile(r"file\s*(\d{1,9})\s*=(.*)", re.IGNORECASE)
_START = re.compile(r"(?:#EXTVLCOPT:)?start-time=(\d{1,9}(?:\.\d+)?)", re.IGNORECASE)
_STOP = re.compile(r"#EXTVLCOPT:stop-time=", re.IGNORECASE)
_FILE_ADDRESS = re.compile(r"file:(?://localhost|//(?=/))?", re.IGNORECASE)
_STREAM_ADDRESS = re.compile(r"[a-z]{3,8}://", re.IGNORECASE)
_DRIVE = re.compile(r"(?://\?)?/*([a-z]:/.*)", re.IGNORECASE)
_COLUMNS = {
    "path": "path,file,filename,filepath,fullpath,location",
    "artist": "artist,artistname,albumartist,performer,band",
    "album": "album,albumtitle,albumname,release",
    "title": "title,track,tracktitle,trackname,song,songtitle,name",
    "text": "caption,description,text,word,tag,keyword,note,comment,review,mood,genre,style,label",
}
_COLUMN_OF = {
    spelling: (column, rank)
    for column, names in _COLUMNS.items()
    for rank, name in enumerate(names.split(","))
    for spelling in (name, f"{name}s")
}


class Mention(NamedTuple):
    """One row of a list: where it is, the tracks that it means, and what it says of them."""

    line: int
    path: str = ""
    start: float | None = None  # for one track of a CUE sheet
    artist: str = ""
    album: str = ""
    title: str = ""
    text: str = ""
    fault: str = ""

    @property
    def name(self) -> str:
        return self.path or " – ".join(filter(None, (self.artist, self.album, self.title)))


def path_in(location: str) -> str | None:
    """A path or a `file:` address as a path with forward slashes. None for a stream."""
    if address := _FILE_ADDRESS.match(location):
        location = unquote(location[address.end() :], errors="surrogateescape")
    elif _STREAM_ADDRESS.match(location):
        return None
    path = location.replace("\\", "/")
    on_drive = _DRIVE.fullmatch(path)
    return on_drive[1] if on_drive else path


def parse_playlist(text: str) -> list[Mention]:
    """M3U, PLS, XSPF or WPL, whichever the text is."""
    if (bare := text.lstrip("\ufeff \t\r\n")).startswith(("<?", "<!", "<playlist", "<smil")):
        return _XmlPlaylist(bare.rstrip("\0\x1a")).mentions
    lines = [line.strip(" \t\r\n\ufeff\x1a") for line in _lines(text)]
    is_pls = any(line.lower() == "[playlist]" or _PLS_ENTRY.match(line) for line in lines[:50])
    mentions = _parse_pls(lines) if is_pls else _parse_m3u(lines)
    check_length(len(mentions))
    return mentions


def _parse_m3u(lines: list[str]) -> list[Mention]:
    mentions, start = [], None
    for number, line in enumerate(lines, 1):
        if line and not line.startswith("#"):
            mentions.append(Mention(number, line.strip('"'), start))
            start = None
        elif found := _START.match(line):
            start = float(found[1])
        elif _STOP.match(line):
            start = start or 0.0
    return mentions


def _parse_pls(lines: list[str]) -> list[Mention]:
    """In the order of the entries' numbers, which need not be that of the lines."""
    entries = sorted(
        (int(found[1]), number, found[2].strip(' \t"'))
        for number, line in enumerate(lines, 1)
        if (found := _PLS_ENTRY.match(line))
    )
    return [Mention(number, path) for _, number, path in entries if path]


class _XmlPlaylist(XmlReader):
    """XSPF's `track` and WPL's `media` elements."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self.mentions: list[Mention] = []
        self._open: list[str] = []
        self.read([text])

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._open.append(tag.rpartition(":")[2].lower())
        self.check_depth(len(self._open))
        self.take_text()
        if self._open[-1] == "media" or self._open[-2:] == ["tracklist", "track"]:
            self.mentions.append(Mention(self.line, attributes.get("src", "")))
            check_length(len(self.mentions))

    def end(self, tag: str) -> None:
        name, text = self._open.pop(), self.take_text()
        if self._open[1:3] != ["tracklist", "track"] or not text:
            return
        track = self.mentions[-1]
        if name == "option" and (found := _START.match(text)):  # VLC's, for a part of a file
            self.mentions[-1] = track._replace(start=float(found[1]))
        elif len(self._open) > 3:
            return
        elif name == "location" and not _FILE_ADDRESS.match(track.path):  # of several, a file
            is_relative = not (_FILE_ADDRESS.match(text) or _STREAM_ADDRESS.match(text))
            self.mentions[-1] = track._replace(path=f"file:{text}" if is_relative else text)
        elif name == "creator":
            self.mentions[-1] = track._replace(artist=text)
        elif name == "album":
            self.mentions[-1] = track._replace(album=text)
        elif name == "title":
            self.mentions[-1] = track._replace(title=text)


def parse_table(text: str) -> list[Mention]:
    """Finds the header under any title rows, and with it the separator."""
    text = text.replace("\0", "").lstrip("\ufeff")
    separator, header_line, header = _find_header(text)
    if len(header) > MOST_COLUMNS:
        raise QbdError(f"it has more than the limit of {MOST_COLUMNS:,} columns")
    columns = _columns(header)
    width = max(place for place, name in enumerate(header) if name.strip()) + 1
    mentions: list[Mention] = []
    for line, cells in _rows(text, separator, header_line):
        if not "".join(cells).strip() or cells == header:
            continue
        fault = ""
        if "".join(cells[width:]).strip():
            if columns["text"][-1] == width - 1:  # a last caption, typed without quotes
                cells[width - 1 :] = [f"{separator} ".join(filter(None, cells[width - 1 :]))]
            else:
                fault = "it has more cells than the header. Put quotes around its caption"
        cells += [""] * (width - len(cells))
        values = {
            column: [cells[place].strip() for place in places if cells[place].strip()]
            for column, places in columns.items()
        }
        caption = ";\n".join(values.pop("text"))
        if len(caption) > MOST_CAPTION_LETTERS:
            fault = f"its caption is longer than {MOST_CAPTION_LETTERS:,} characters"
        path, artist, album, title = ([*values.get(name, ()), ""][0] for name in list(_COLUMNS)[:4])
        mentions.append(Mention(line, path, None, artist, album, title, caption, fault))
        check_length(len(mentions))
    return mentions


def _find_header(text: str) -> tuple[str, int, list[str]]:
    top = list(islice(_lines(text), _ROWS_ABOVE_HEADER))
    for number, line in enumerate(top, 1):
        for separator in ",;\t|":
            cells = next(
                csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True), []
            )
            if "text" in (columns := _columns(cells)) and len(columns) > 1:
                return separator, number, cells
    first = next((line.strip() for line in top if line.strip()), "")
    raise QbdError(
        "no header was found. One of the first rows must name a “caption” column, and either a "
        f"“path” column or “artist” and “album”. It starts with “{first[:80]}”"
        if first
        else "it is empty"
    )


def _columns(header: list[str]) -> dict[str, list[int]]:
    """The places of the columns with each meaning, the plainest name first."""
    names = (key_of(re.sub(r"\([^()]*\)", "", cell)).replace(" ", "") for cell in header)
    found = sorted(
        (*_COLUMN_OF[name], place) for place, name in enumerate(names) if name in _COLUMN_OF
    )
    columns: dict[str, list[int]] = {}
    for column, _, place in found:
        columns.setdefault(column, []).append(place)
    if texts := columns.get("text"):
        # Beside a proper caption, "label" is likely to be the record company.
        columns["text"] = sorted(
            p for p in texts if p == texts[0] or "label" not in header[p].lower()
        )
    return columns


def _lines(text: str) -> Iterator[str]:
    for number, line in enumerate(_LINE.finditer(text), 1):
        check_length(number // 4)  # empty lines and comments cost time too
        _check_width(line.end() - line.start(), number)
        yield line[0]


def _rows(text: str, separator: str, skipped: int) -> Iterator[tuple[int, list[str]]]:
    line, letters = skipped + 1, 0

    def measured(part: str) -> str:
        nonlocal letters  # quotes can make one row of many lines
        _check_width(letters := letters + len(part), line)
        return part

    lines = map(measured, islice(_lines(text), skipped, None))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            yield line, cells
            line, letters = skipped + reader.line_num + 1, 0
    except csv.Error as error:
        raise QbdError(
            f"line {line} has a quotation mark that is misplaced or never closed, or a cell that "
            f"is too long ({error})"
        ) from error


def check_length(rows: int) -> None:
    if rows > MOST_ROWS:
        raise QbdError(f"it has more than the limit of {MOST_ROWS:,} rows")


def _check_width(letters: int, line: int) -> None:
    if letters > MOST_ROW_LETTERS:
        raise QbdError(f"line {line} is longer than the limit of {MOST_ROW_LETTERS:,} characters")
