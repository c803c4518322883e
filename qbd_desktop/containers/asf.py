"""Windows Media, whose attributes are spread over four objects in the file's header."""

import io
import struct
from collections.abc import Iterator
from itertools import islice
from typing import BinaryIO
from uuid import UUID

from qbd_desktop.containers.base import (
    MOST_PARTS,
    Container,
    Item,
    Layout,
    Patch,
    Span,
    damaged,
    read_at,
)

HEADER = UUID("75B22630-668E-11CF-A6D9-00AA0062CE6C").bytes_le
DATA = UUID("75B22636-668E-11CF-A6D9-00AA0062CE6C").bytes_le
STREAM_PROPERTIES = UUID("B7DC0791-A9B7-11CF-8EE6-00C00C205365").bytes_le
FILE_PROPERTIES = UUID("8CABDCA1-A947-11CF-8EE4-00C00C205365").bytes_le
_EXTENSION = UUID("5FBF03B5-A92E-11CF-8EE3-00C00C205365").bytes_le
_EXTENSION_START = UUID("ABD3D211-A9BA-11CF-8EE6-00C00C205365").bytes_le + b"\x06\0"
_DESCRIPTION = UUID("D2D0A440-E307-11D2-97F0-00A0C95EA850").bytes_le
_METADATA = UUID("C5F8CBEA-5BAF-4877-8467-AA8C44FA4CCA").bytes_le
_LIBRARY = UUID("44231C94-9498-49D1-A141-1D134E457054").bytes_le
_CONTENT = UUID("75B22633-668E-11CF-A6D9-00AA0062CE6C").bytes_le
_CONTENT_NAMES = ("Title", "Author", "Copyright", "Description", "Rating")
_ATTRIBUTE_HOLDERS = (_DESCRIPTION, _METADATA, _LIBRARY)
_ENCRYPTION = {
    UUID("2211B3FB-BD23-11D2-B4B7-00A0C955FC6E").bytes_le,
    UUID("298AE614-2622-4C17-B935-DAE07EE9289C").bytes_le,
}
_HEADER_SIZE = 30
_TEXT, _DWORD = 0, 3
_FILE_SIZE = slice(16, 24)

Objects = list[tuple[bytes, bytes]]


def _objects(file: BinaryIO, start: int, end: int) -> Iterator[tuple[bytes, Span]]:
    """The identifier of each, and its body as it claims it to be."""
    while start < end:
        header = read_at(file, start, 24)
        body = Span(start + 24, start + int.from_bytes(header[16:], "little"))
        yield header[:16], body
        start = max(body.start, body.end)


def layout(file: BinaryIO, span: Span) -> Layout:
    data = min(span.end, next(_objects(file, span.start, span.end))[1].end)
    header = islice(_objects(file, span.start + _HEADER_SIZE, data), MOST_PARTS)
    protected = any(guid in _ENCRYPTION for guid, _ in header)
    end = next(_objects(file, data, data + 1))[1].end
    end = min(end, span.end) if end > data + 50 else span.end
    return Layout(span, Span(data + 50, end), protected)


def packet_size(file: BinaryIO, span: Span) -> int:
    """The most that a packet of data takes, with its padding, or 0 if that is not stated."""
    header = islice(_objects(file, span.start + _HEADER_SIZE, span.end), MOST_PARTS)
    body = next((body for guid, body in header if guid == FILE_PROPERTIES), None)
    return int.from_bytes(read_at(file, body.start + 72, 4), "little") if body else 0


class AsfContainer(Container):
    """An item's data is the identifier of the object that holds it, then the attribute."""

    scheme = "asf"

    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file)
        self.end = int.from_bytes(self.read(16, 8), "little")
        self.outer = _split(self.read(_HEADER_SIZE, self.end - _HEADER_SIZE))
        self.inner = _split(dict(self.outer).get(_EXTENSION, b"")[22:])
        self.items = [
            item
            for guid, body in self.outer + self.inner
            if guid in _ATTRIBUTE_HOLDERS
            for item in _attributes(guid, body)
        ]
        content = io.BytesIO(dict(self.outer).get(_CONTENT, bytes(10)))
        sizes = zip(_CONTENT_NAMES, struct.unpack("<5H", content.read(10)), strict=True)
        self.items += [Item(name, _CONTENT + content.read(size)) for name, size in sizes if size]

    def render(self, name: str, values: list[str]) -> list[Item]:
        # A name may stand only once in the description; further values go in the library.
        label, first, *others = (f"{text}\0".encode("utf-16-le") for text in (name, *values))
        kind = _DWORD if name == "WM/SharedUserRating" else _TEXT
        if kind == _DWORD:
            first = struct.pack("<I", int(values[0]))
        entry = struct.pack("<H", len(label)) + label + struct.pack("<HH", kind, len(first)) + first
        return [
            Item(name, _CONTENT + first if name in _CONTENT_NAMES else _DESCRIPTION + entry)
        ] + [
            Item(name, _LIBRARY + struct.pack("<4HI", 0, 0, len(label), 0, len(v)) + label + v)
            for v in others
        ]

    def save_as(self, target: BinaryIO, items: list[Item]) -> None:
        outer = _with_attributes(self.outer, _DESCRIPTION, items)
        texts = {item.name: item.data[16:] for item in items if item.data.startswith(_CONTENT)}
        if texts or _CONTENT in dict(outer):
            parts = [texts.get(name, b"") for name in _CONTENT_NAMES]
            outer = _put(outer, _CONTENT, struct.pack("<5H", *map(len, parts)) + b"".join(parts))
        inner = _with_attributes(_with_attributes(self.inner, _METADATA, items), _LIBRARY, items)
        if inner != self.inner:
            data = _join(inner)
            outer = _put(outer, _EXTENSION, _EXTENSION_START + struct.pack("<I", len(data)) + data)
        end = _HEADER_SIZE + len(_join(outer))
        properties = bytearray(dict(outer)[FILE_PROPERTIES])
        if properties[_FILE_SIZE] == struct.pack("<Q", self.size):
            properties[_FILE_SIZE] = struct.pack("<Q", self.size - self.end + end)
        self.copy_patched(
            target,
            Patch(16, 28, struct.pack("<QI", end, len(outer))),
            Patch(_HEADER_SIZE, self.end, _join(_put(outer, FILE_PROPERTIES, bytes(properties)))),
        )

    def rest(self) -> Iterator[bytes]:
        for guid, body in self.outer + self.inner:
            if guid == FILE_PROPERTIES:
                yield body[: _FILE_SIZE.start] + body[_FILE_SIZE.stop :]
            elif guid not in (*_ATTRIBUTE_HOLDERS, _CONTENT, _EXTENSION):
                yield guid + body
        yield from self.blocks(self.end, self.size)


def _split(data: bytes) -> Objects:
    objects = []
    for guid, body in _objects(io.BytesIO(data), 0, len(data)):
        if not body.start <= body.end <= len(data):
            raise damaged("a part of its header is not the size that it says")
        objects.append((guid, data[body.start : body.end]))
    return objects


def _join(objects: Objects) -> bytes:
    return b"".join(guid + struct.pack("<Q", len(body) + 24) + body for guid, body in objects)


def _put(objects: Objects, guid: bytes, body: bytes) -> Objects:
    if guid not in dict(objects):
        return [*objects, (guid, body)]
    return [(other, body if other == guid else old) for other, old in objects]


def _attributes(guid: bytes, body: bytes) -> Iterator[Item]:
    start = 2
    for _ in range(int.from_bytes(body[:2], "little")):
        if guid == _DESCRIPTION:
            name_start, (name_size,) = start + 2, struct.unpack_from("<H", body, start)
            value_size = 4 + struct.unpack_from("<2xH", body, name_start + name_size)[0]
        else:
            name_start = start + 12
            name_size, value_size = struct.unpack_from("<4xH2xI", body, start)
        name = body[name_start : name_start + name_size].decode("utf-16-le", "replace")
        end = name_start + name_size + value_size
        yield Item(name.strip("\0"), guid + body[start:end])
        start = end


def _with_attributes(objects: Objects, guid: bytes, items: list[Item]) -> Objects:
    entries = [item.data[16:] for item in items if item.data.startswith(guid)]
    if not entries and guid not in dict(objects):
        return objects
    return _put(objects, guid, struct.pack("<H", len(entries)) + b"".join(entries))
