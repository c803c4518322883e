"""Vorbis comments: in a block of FLAC, and in the second packet of an Ogg stream."""

import struct
from collections.abc import Iterator
from itertools import count, pairwise
from typing import BinaryIO

from mutagen.ogg import OggPage

from qbd_desktop.errors import QbdError
from qbd_desktop.tags.containers.base import Container, Item, Patch, damaged
from qbd_desktop.tags.formats import id3_length

_COMMENT_BLOCK, _LAST_BLOCK = 4, 0x80
_SEGMENT = _SEGMENTS_A_PAGE = 255
_OUR_VENDOR = b"QBD"
# A stream's first bytes, and the length of what precedes the comments in its second packet.
_OGG_PREFIXES = {b"\x80theora": 7, b"\x01vorbis": 7, b"OpusHead": 8, b"Speex   ": 0, b"\x7fFLAC": 4}


class _Comments(Container):
    scheme = "vorbis"

    def _parse(self, data: bytes) -> None:
        self.vendor, position = _string_at(data, 0)
        (number,) = struct.unpack_from("<I", data, position)
        position += 4
        self.items = []
        for _ in range(number):
            comment, position = _string_at(data, position)
            name, equals, _ = comment.partition(b"=")
            self.items.append(Item(name.decode("latin-1") if equals else "", comment))
        self.trailer = data[position:]  # the framing bit, padding, or Opus's binary data

    def _comments(self, items: list[Item]) -> bytes:
        strings = b"".join(_string(item.data) for item in items)
        return _string(self.vendor) + struct.pack("<I", len(items)) + strings + self.trailer

    def render(self, name: str, values: list[str]) -> list[Item]:
        return [Item(name, f"{name}={value}".encode()) for value in values]


class FlacContainer(_Comments):
    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file)
        self.start = self.end = id3_length(self.read(0, 10)) + 4
        self.others: list[tuple[int, bytes]] = []
        self.vendor, self.items, self.trailer = _OUR_VENDOR, [], b""
        found = None
        for index in count():
            header = self.read(self.end, 4)
            kind, body = header[0] & 0x7F, self.read(self.end + 4, int.from_bytes(header[1:]))
            self.end += 4 + len(body)
            if kind == _COMMENT_BLOCK and found is None:
                found = index
                self._parse(body)
            else:
                self.others.append((kind, body))
            if header[0] & _LAST_BLOCK:
                break
        self.index = 1 if found is None else found

    def save_as(self, target: BinaryIO, items: list[Item]) -> None:
        blocks = list(self.others)
        if items or self.vendor != _OUR_VENDOR:
            blocks.insert(self.index, (_COMMENT_BLOCK, self._comments(items)))
        data = b"".join(
            _flac_block(kind | (_LAST_BLOCK if number == len(blocks) else 0), body)
            for number, (kind, body) in enumerate(blocks, 1)
        )
        self.copy_patched(target, Patch(self.start, self.end, data))

    def rest(self) -> Iterator[bytes]:
        yield from self.blocks(0, self.start)
        yield self.vendor + self.trailer
        yield from (_flac_block(kind, body) for kind, body in self.others)
        yield from self.blocks(self.end, self.size)


class OggContainer(_Comments):
    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file)
        file.seek(0)
        streams = []
        while (page := OggPage(file)).first:
            streams.append(page)
        self.codec, serial = next(
            (codec, stream.serial)
            for codec in _OGG_PREFIXES
            for stream in streams
            if stream.packets[0].startswith(codec)
        )
        self.pages: list[OggPage] = []
        while True:
            if page.serial == serial:
                self.pages.append(page)
                if page.complete or len(page.packets) > 1:
                    break
            page = OggPage(file)
        packet, *self.neighbours = OggPage.to_packets(self.pages)
        self.prefix = packet[: _OGG_PREFIXES[self.codec]]
        self._parse(packet[len(self.prefix) :])

    def save_as(self, target: BinaryIO, items: list[Item]) -> None:
        comments = self._comments(items)
        is_flac = self.codec == b"\x7fFLAC"
        packet = _flac_block(self.prefix[0], comments) if is_flac else self.prefix + comments
        self.copy_patched(target)
        OggPage.replace(target, self.pages, self._paged(packet))

    def _paged(self, packet: bytes) -> list[OggPage]:
        """The last page keeps the packets that it had. What does not fit goes on pages ahead."""
        last = self.pages[-1]
        taken = sum(len(other) // _SEGMENT + 1 for other in self.neighbours) - (not last.complete)
        ahead = max(0, len(packet) // _SEGMENT + 1 + taken - _SEGMENTS_A_PAGE) * _SEGMENT
        starts = [*range(0, ahead, _SEGMENT * _SEGMENTS_A_PAGE), ahead]
        pages = []
        for start, end in pairwise([*starts, len(packet)]):
            pages.append(page := OggPage())
            page.packets, page.continued = [packet[start:end]], start > 0
            page.complete, page.position = False, -1
        page.packets += self.neighbours
        page.complete, page.position = last.complete, last.position
        return pages

    def rest(self) -> Iterator[bytes]:
        yield self.vendor + self.trailer + b"".join(self.neighbours)
        ours = {page.offset for page in self.pages}
        position = 0
        while position + 27 <= self.size and (header := self.read(position, 27))[:4] == b"OggS":
            lacing = self.read(position + 27, header[26])
            length = 27 + len(lacing) + sum(lacing)
            if position + length > self.size:
                break
            if position not in ours:
                # Leave out the page's number and checksum, which follow the comments' length.
                yield header[:18] + self.read(position + 27, length - 27)
            position += length
        yield from self.blocks(position, self.size)


def _string_at(data: bytes, position: int) -> tuple[bytes, int]:
    end = position + 4 + struct.unpack_from("<I", data, position)[0]
    if end > len(data):
        raise damaged("a comment is cut short")
    return data[position + 4 : end], end


def _string(data: bytes) -> bytes:
    return struct.pack("<I", len(data)) + data


def _flac_block(kind: int, body: bytes) -> bytes:
    if len(body) >> 24:
        raise QbdError("Its comments would be larger than FLAC allows.")
    return bytes([kind]) + len(body).to_bytes(3) + body
