"""APE tags, and the others that programs stick to the front and back of any file."""

import struct
from collections.abc import Iterator
from typing import BinaryIO

from qbd_desktop.containers.base import (
    MOST_PARTS,
    Container,
    Item,
    Patch,
    Span,
    damaged,
    read_at,
)
from qbd_desktop.containers.id3 import from_syncsafe, id3_length

_MAGIC = b"APETAGEX"
_BOUNDARY = struct.Struct("<8sIIII8x")  # magic, version, size, number of items, flags
_HAS_HEADER, _IS_HEADER = 1 << 31, 1 << 29


def after_leading_tags(file: BinaryIO, size: int) -> int:
    position = 0
    for _ in range(MOST_PARTS):
        head = read_at(file, position, 4096)
        if head.startswith(_MAGIC):
            step = _BOUNDARY.size + int.from_bytes(head[12:16], "little")
        elif head.startswith(b"\0") and head[4:8] != b"ftyp":
            step = len(head) - len(head.lstrip(b"\0"))  # padding that no tag owns up to
        else:
            step = id3_length(head)
        if not 0 < step <= size - position:
            break
        position += step
    return position


def _trailing_tags(file: BinaryIO, span: Span) -> Iterator[tuple[str, int]]:
    """The kind and start of each, from the last one back."""
    end = span.end
    for _ in range(MOST_PARTS):
        tail = read_at(file, end - 227, min(end, 227))
        if tail[-32:-24] == _MAGIC:
            kind, step = "APE", int.from_bytes(tail[-20:-16], "little")
            step += 32 * (read_at(file, end - step - 32, 8) == _MAGIC)
        elif tail[-9:] == b"LYRICS200" and tail[-15:-9].isdigit():
            kind, step = "Lyrics3", int(tail[-15:-9]) + 15
        elif tail[-10:-7] == b"3DI":
            kind, step = "ID3v2", from_syncsafe(tail[-4:]) + 20
        elif tail[-128:-125] == b"TAG":
            kind, step = "ID3v1", 128
        elif end < span.end and tail.startswith(b"TAG+"):
            kind, step = "TAG+", 227
        else:
            return
        if not 0 < step <= end - span.start:
            return
        end -= step
        yield kind, end


def without_trailing_tags(file: BinaryIO, span: Span) -> Span:
    starts = (start for _, start in _trailing_tags(file, span))
    return Span(span.start, min(starts, default=span.end))


class ApeContainer(Container):
    scheme = "ape"

    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file)
        self.start = self.end = self.size
        trailers = _trailing_tags(file, Span(0, self.size))
        for (kind, start), follower in zip(trailers, ("ID3v1", "Lyrics3"), strict=False):
            if kind != follower:
                break
            self.start = self.end = start
        self.version, self.flags, self.items = 2000, _HAS_HEADER, []
        if not self._has(self.end - _BOUNDARY.size, _MAGIC):
            return
        footer = self.read(self.end - _BOUNDARY.size, _BOUNDARY.size)
        _, self.version, size, number, self.flags = _BOUNDARY.unpack(footer)
        self.start -= size
        data = self.read(self.start, size - _BOUNDARY.size)
        if self.flags & _HAS_HEADER:
            self.start -= _BOUNDARY.size
            if not self._has(self.start, _MAGIC):
                raise damaged("its APE tag has no header")
        position = 0
        while position < len(data) and len(self.items) < number:
            name_end = data.index(b"\0", position + 8)
            end = name_end + 1 + struct.unpack_from("<I", data, position)[0]
            self.items.append(Item(data[position + 8 : name_end].decode(), data[position:end]))
            position = end
        if position > len(data) or any(data[position:]):
            raise damaged("its APE tag is not the size that it says")

    def _has(self, position: int, marker: bytes) -> bool:
        return position >= 0 and self.read(position, len(marker)) == marker

    def render(self, name: str, values: list[str]) -> list[Item]:
        text = "\0".join(values).encode()
        return [Item(name, struct.pack("<II", len(text), 0) + name.encode() + b"\0" + text)]

    def save_as(self, target: BinaryIO, items: list[Item]) -> None:
        if tag := b"".join(item.data for item in items):
            shared = (_MAGIC, self.version, len(tag) + _BOUNDARY.size, len(items))
            tag += _BOUNDARY.pack(*shared, self.flags)
            if self.flags & _HAS_HEADER:
                tag = _BOUNDARY.pack(*shared, self.flags | _IS_HEADER) + tag
        self.copy_patched(target, Patch(self.start, self.end, tag))

    def rest(self) -> Iterator[bytes]:
        yield from self.blocks(0, self.start)
        yield from self.blocks(self.end, self.size)
