"""The tags of Matroska and WebM. FFmpeg merges their levels, so one title hides the other."""

from collections.abc import Iterator
from itertools import islice
from typing import BinaryIO, NamedTuple

from qbd_desktop.containers.base import MOST_PARTS, Span, read_at

_HEADER, _SEGMENT, _TAGS, _TAG = 0x1A45DFA3, 0x18538067, 0x1254C367, 0x7373
_TARGETS, _LEVEL, _LEVEL_NAME, _CHAPTER, _ATTACHMENT = 0x63C0, 0x68CA, 0x63CA, 0x63C4, 0x63C6
_SIMPLE_TAG, _NAME, _STRING = 0x67C8, 0x45A3, 0x4487
_CLUSTER = 0x1F43B675
# All that may stand in a segment, and in a cluster.
_IN_SEGMENT = (0x114D9B74, 0x1549A966, 0x1654AE6B, 0x1C53BB6B, 0x1941A469, 0x1043A770, _TAGS)
_IN_CLUSTER = (0xE7, 0x5854, 0xA7, 0xAB, 0xA3, 0xA0, 0xAF, 0xEC, 0xBF)
_MOST_CLUSTERS, _MOST_TEXT_BYTES = 100_000, 100_000
TRACK_LEVEL, ALBUM_LEVEL = 30, 50


class LevelledTag(NamedTuple):
    level: int
    level_name: str
    name: str
    text: str


def matroska_tags(file: BinaryIO) -> Iterator[LevelledTag]:
    """Those about the whole file, and not about a chapter or an attachment."""
    if int.from_bytes(read_at(file, 0, 4)) != _HEADER:
        return
    for tag in _at(file, Span(0, file.seek(0, 2)), _SEGMENT, _TAGS, _TAG):
        about = {n: v for span in _at(file, tag, _TARGETS) for n, v in _values(file, span).items()}
        if any(about.get(_CHAPTER, b"") + about.get(_ATTACHMENT, b"")):
            continue
        level = int.from_bytes(about.get(_LEVEL, b"")) or ALBUM_LEVEL
        for simple in _at(file, tag, _SIMPLE_TAG):
            parts = about | _values(file, simple)
            texts = (parts.get(number, b"") for number in (_LEVEL_NAME, _NAME, _STRING))
            yield LevelledTag(level, *(t.rstrip(b"\0").decode(errors="replace") for t in texts))


def first_break(file: BinaryIO, span: Span) -> int | None:
    """Where the chain of elements breaks: at a hole, or at the span's end if the file was cut."""
    position, stated_end = span.start, None
    while position < min(stated_end or span.end, span.end):
        number, body, end = _element_at(file, position) or (0, 0, None)
        if number == _SEGMENT:
            position, stated_end = body, end
        elif number == _CLUSTER:
            position = body
        elif end and number in (_HEADER, *_IN_SEGMENT, *_IN_CLUSTER):
            if stated_end and end > stated_end:
                return position
            position = end
        else:
            return position
    return span.end if (stated_end or position) > span.end else None


def _element_at(file: BinaryIO, start: int) -> tuple[int, int, int | None] | None:
    """Its number, and the start and end of its body. A live recording states no end."""
    if len(head := read_at(file, start, 12)) < 2:
        return None
    id_size = 9 - head[0].bit_length()
    if id_size > min(4, len(head) - 1) or not head[id_size]:
        return None
    width = 9 - head[id_size].bit_length()
    unknown, body = (1 << 7 * width) - 1, start + id_size + width
    size = int.from_bytes(head[id_size : id_size + width]) & unknown
    return int.from_bytes(head[:id_size]), body, None if size == unknown else body + size


def _elements(file: BinaryIO, span: Span) -> Iterator[tuple[int, Span]]:
    start = span.start
    while start < span.end and (element := _element_at(file, start)):
        number, body, end = element
        start = min(end or span.end, span.end)
        yield number, Span(body, start)


def _at(file: BinaryIO, span: Span, *path: int) -> Iterator[Span]:
    for number, body in islice(_elements(file, span), _MOST_CLUSTERS):
        if number == path[0]:
            yield from _at(file, body, *path[1:]) if path[1:] else [body]


def _values(file: BinaryIO, span: Span) -> dict[int, bytes]:
    return {
        number: read_at(file, body.start, min(body.size, _MOST_TEXT_BYTES))
        for number, body in islice(_elements(file, span), MOST_PARTS)
    }
