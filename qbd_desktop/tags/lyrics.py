"""A song's words as lines, from its tags or from LRC text."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from qbd_desktop.errors import QbdError

MOST_LYRICS_BYTES = 500_000
_MOST_LINES = 10_000
_TOO_LONG = (
    f"The lyrics are over the limit of {_MOST_LINES:,} lines or {MOST_LYRICS_BYTES // 1000} kB."
)
_TAG_NAMES = {"lyrics", "unsyncedlyrics", "unsynced lyrics", "syncedlyrics", "©lyr", "wm/lyrics"}
_TIME = r"(?:(\d{1,2}):(?=\d\d:\d\d[.,]))?(\d{1,4}):([0-5]?\d)(?:([.:,])(\d{1,3}))?"
_STAMP = re.compile(rf"\[{_TIME}\]", re.ASCII)
_WORD_STAMP = re.compile(rf"<{_TIME}>", re.ASCII)
_SPEAKER = re.compile(r"\A(?:[MFD]|[vV]\d{1,4}|[男女合])[:：] ?")  # who sings, in a duet
_SHORTEST_LINE = 2  # seconds. A sung word takes less
_HEADER = re.compile(r"\s*\[(?:[a-z_]{2,10}|#):.*\]\s*$|\s*\[(?:AR|TI|AL|BY|OFFSET):.*\]\s*$")
_OFFSET = re.compile(r"^ *\[offset: *([-+]?\d{1,7}) *\]", re.IGNORECASE | re.MULTILINE)
_BROKEN_STAMP = re.compile(r"\s*\[-?\w{1,9}:\w")
_CONTROLS = re.compile("[\x00-\x08\x0e-\x1f\x7f\ufeff\ud800-\udfff]")
_NO_WORDS = re.compile(r"\W*+(?:instrumental|no lyrics(?: found)?|n/a)?\W*+", re.IGNORECASE)
_PERSONAL = re.compile(r"\b(?:i|me|my|you|your|we)\b")
_MILLISECONDS, _KINDS_OF_WORDS = 2, (0, 1, 2)  # of SYLT: other, lyrics and transcription


class Line(NamedTuple):
    text: str  # empty between verses
    start: float | None = None  # seconds


class Lyrics(NamedTuple):
    lines: list[Line]
    source: str  # "tags", "lrc" or "transcribed"
    language: str | None = None  # until it has been told

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)

    @property
    def is_timed(self) -> bool:
        return bool(self.lines) and self.lines[0].start is not None


def parse_lines(text: str) -> list[Line]:
    """Plain text or LRC. Either every line has a start, and they are in order, or none has."""
    rows = _CONTROLS.sub("", text).splitlines()
    if len(text) > MOST_LYRICS_BYTES or len(rows) > _MOST_LINES:
        raise QbdError(_TOO_LONG)
    early = int(found[1]) / 1000 if (found := _OFFSET.search(text)) else 0.0
    has_hours = _counts_hours([*_STAMP.finditer(text)])
    lines: list[Line] = []
    latest: float | None = None
    letters = 0
    for row in (row.strip() for row in rows if not _HEADER.match(row)):
        for words, start in _lines_in(row, has_hours):
            if start is not None:
                latest = round(max(start - early, 0.0), 3)
            letters += len(words)
            if len(lines) == _MOST_LINES or letters > MOST_LYRICS_BYTES:
                raise QbdError(_TOO_LONG)
            words = " ".join(_WORD_STAMP.sub("", words).split())
            lines.append(Line(words if latest is None else _SPEAKER.sub("", words), latest))
    if latest is not None:
        lines = [Line(words, start or 0.0) for words, start in lines]
        lines.sort(key=lambda line: line.start or 0.0)
    return _tidied(lines)


def _seconds(stamp: re.Match[str], has_hours: bool = False) -> float:
    hours, minutes, seconds, mark, rest = stamp.groups("0")
    if has_hours and mark == ":":
        return int(minutes) * 3600 + int(seconds) * 60 + int(rest)
    return int(hours) * 3600 + int(minutes) * 60 + float(f"{seconds}.{rest}")


def _counts_hours(stamps: list[re.Match[str]]) -> bool:
    """[00:01:20] ends in hundredths, unless the lines would then come too fast to be sung."""
    if not all(stamp[4] == ":" and int(stamp[5]) < 60 for stamp in stamps):
        return False
    times = set(map(_seconds, stamps))
    return len(times) > 1 and (max(times) - min(times)) / (len(times) - 1) < 0.5


def _lines_in(row: str, has_hours: bool) -> list[Line]:
    """Times that stand together repeat a line. Those among the words start new lines, unless they
    time each word."""
    if not _STAMP.match(row):
        return [Line(_STAMP.sub("", row))]
    parts: list[tuple[list[float], str]] = []
    starts: list[float] = []
    stamps = [*_STAMP.finditer(row)]
    for stamp, end in zip(stamps, [*map(re.Match.start, stamps[1:]), None], strict=True):
        starts.append(_seconds(stamp, has_hours))
        if (words := row[stamp.end() : end]).strip() or (end is None and not parts):
            parts.append((starts, words))
            starts = []
    like_lines = sum(
        " " in words.strip() or later[0] - times[-1] >= _SHORTEST_LINE
        for (times, words), (later, _) in pairwise(parts)
    )
    if like_lines <= (len(parts) - 1) / 2:
        parts = [(parts[0][0], _STAMP.sub("", row))]
    return [Line(words, start) for times, words in parts for start in times]


def parse_lrc(text: str) -> list[Line]:
    """As `parse_lines`, but it refuses what cannot be a file of lyrics."""
    if len(_CONTROLS.findall(text)) > len(text) / 50 + 1:
        raise QbdError("The lyrics file is not text.")
    lines = parse_lines(text)
    broken = [line.text for line in lines if _BROKEN_STAMP.match(line.text)]
    if len(broken) > sum(bool(line.text) for line in lines) / 2:
        raise QbdError(f"The lyrics' times are not written like [01:23.45]: “{broken[0][:30]}”.")
    return lines


def _tidied(lines: list[Line]) -> list[Line]:
    """With one empty line between verses, and none at either end."""
    if _NO_WORDS.fullmatch(" ".join(line.text for line in lines)):
        return []
    kept: list[Line] = []
    for line in lines:
        if line.text or (kept and kept[-1].text):
            kept.append(line)
    return kept if kept[-1].text else kept[:-1]


def best_lines(texts: Iterable[str]) -> list[Line]:
    """Of several versions, one with times, and then the longest."""
    versions = filter(None, map(parse_lines, texts))
    return max(versions, key=lambda lines: (lines[0].start is not None, len(lines)), default=[])


def is_lyrics_tag(name: str) -> bool:
    """FFmpeg writes "lyrics-eng" for what was a USLT frame."""
    plain = name.lower().removeprefix("----:com.apple.itunes:").removeprefix("txxx:")
    return re.split("[-:]", plain)[0] in _TAG_NAMES or plain == "uslt"


def lyrics_in(tags: Any) -> Iterator[str]:
    """The texts that any of mutagen's kinds of tag holds as lyrics."""
    for name in tags.keys() if tags else ():  # items() would search a Vorbis tag for each name
        if name.startswith("USLT:"):
            yield tags[name].text
        elif name.startswith("SYLT:"):
            yield _synchronised(tags[name]) if tags[name].type in _KINDS_OF_WORDS else ""
        elif is_lyrics_tag(name):
            values = getattr(tags[name], "text", tags[name])
            each = values if isinstance(values, list) else str(values).split("\0")
            texts = [v.decode(errors="replace") if isinstance(v, bytes) else str(v) for v in each]
            # Some taggers give each line a value of its own.
            yield from texts if any("\n" in text for text in texts) else ["\n".join(texts)]


def _synchronised(frame: Any) -> str:
    """A SYLT frame as LRC. Its entries are lines, or syllables if line ends mark the lines."""
    breaks = ("\n", "\r")
    in_parts = any(text.startswith(breaks) or text.endswith(breaks) for text, _ in frame.text[1:-1])
    rows, is_open = [""], False
    for text, time in frame.text:
        if not (in_parts and is_open) or text.startswith(breaks):
            stamp = f"[{time // 60000}:{time % 60000 / 1000:06.3f}]"
            rows.append(stamp if frame.format == _MILLISECONDS else "")
        rows[-1] += text.strip("\r\n")
        is_open = not text.endswith(breaks)
    return "\n".join(rows)


def is_verse(text: str) -> bool:
    """Whether a comment or a note is a song's words, and so says nothing about its sound."""
    if text.count("\n") < 7:
        return False
    rows = [row for row in map(str.strip, text.lower().splitlines()) if row]
    if sum(bool(_STAMP.match(row)) for row in rows) > len(rows) / 2:
        return True
    repeats = sum(times - 1 for row, times in Counter(rows).items() if len(row.split()) > 3)
    personal = sum(bool(_PERSONAL.search(row)) for row in rows)
    is_short = sum(len(row) < 55 for row in rows) > 0.8 * len(rows)
    return is_short and (repeats > len(rows) / 8 or personal > len(rows) / 3)


def origin_of(lyrics: Lyrics | None, language: str) -> str:
    """A remark on where they came from."""
    if not (lyrics and lyrics.lines):
        return "Transcribed, and no words were heard." if lyrics else "No lyrics yet."
    origin = {
        "tags": "From the file's tags.",
        "lrc": "From the .lrc file beside it.",
        "transcribed": "Transcribed by machine: expect misheard words.",
    }
    return f"{language.title()}. {origin[lyrics.source]}" if language else origin[lyrics.source]
