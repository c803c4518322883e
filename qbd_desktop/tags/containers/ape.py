"""APE tags: at the end of the file, ahead of any Lyrics3 and ID3v1 tags."""

import struct
from collections.abc import Iterator
from typing import BinaryIO

from qbd_desktop.tags.containers.base import Container, Item, Patch, damaged

_MAGIC = b"APETAGEX"
_BOUNDARY = struct.Struct("<8sIIII8x")  # magic, version, size, number of items, flags
_HAS_HEADER, _IS_HEADER = 1 << 31, 1 << 29
_ID3V1_SIZE = 128


class ApeContainer(Container):
    scheme = "ape"

    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file)
        self.start = self.end = self._end_of_tag()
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

    def _end_of_tag(self) -> int:
        end = self.size
        if not self._has(end - _BOUNDARY.size, _MAGIC) and self._has(end - _ID3V1_SIZE, b"TAG"):
            end -= _ID3V1_SIZE
            if self._has(end - 9, b"LYRICS200"):
                end -= 15 + int(self.read(end - 15, 6))
        return end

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
