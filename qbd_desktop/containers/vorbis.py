"""FLAC and Ogg, which hold Vorbis comments in a block and in the second packet."""

import re
import struct
from collections.abc import Iterator
from itertools import pairwise
from typing import BinaryIO, NamedTuple

from mutagen.ogg import OggPage

from qbd_desktop.containers.ape import without_trailing_tags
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
from qbd_desktop.containers.id3 import id3_length
from qbd_desktop.errors import QbdError

_COMMENT_BLOCK, _LAST_BLOCK = 4, 0x80
_SEGMENT = _SEGMENTS_A_PAGE = 255
_LARGEST_PAGE = 1 << 16
_OUR_VENDOR = b"QBD"
# A stream's first bytes, and the length of what precedes the comments in its second packet.
_OGG_PREFIXES = {b"\x80theora": 7, b"\x01vorbis": 7, b"OpusHead": 8, b"Speex   ": 0, b"\x7fFLAC": 4}


def flac_blocks(file: BinaryIO, start: int) -> Iterator[tuple[int, Span]]:
    """The kind and body of each. Unless one says that it is the last, the caller must stop."""
    flags = 0
    while not flags & _LAST_BLOCK:
        flags, size = struct.unpack("B3s", read_at(file, start, 4).ljust(4, b"\0"))
        body = Span(start + 4, start + 4 + int.from_bytes(size))
        yield flags & ~_LAST_BLOCK, body
        start = body.end


def flac_layout(file: BinaryIO, span: Span) -> Layout:
    span = without_trailing_tags(file, span)
    for number, (_, body) in enumerate(flac_blocks(file, span.start + 4)):
        if body.end >= span.end or number == MOST_PARTS:
            return Layout(span, span)
    return Layout(span, Span(body.end, span.end))


class _Page(NamedTuple):
    start: int
    serial: bytes
    lacing: bytes  # the size of each segment; one under 255 ends a packet
    body: Span


def _pages(file: BinaryIO, span: Span) -> Iterator[_Page]:
    """Up to the first that is damaged or cut short."""
    start = span.start
    while len(header := read_at(file, start, 27 + 255)) >= 27 and header.startswith(b"OggS"):
        body, lacing = start + 27 + header[26], header[27 : 27 + header[26]]
        if (end := body + sum(lacing)) > span.end:
            return
        yield _Page(start, header[14:18], lacing, Span(body, end))
        start = end


def ogg_sound(file: BinaryIO, span: Span) -> list[Span] | None:
    """What follows the comments, if the span is one unbroken stream of Vorbis or Opus."""
    pages = list(_pages(file, span))
    if len({page.serial for page in pages}) != 1 or pages[-1].body.end != span.end:
        return None
    if read_at(file, pages[0].body.start, 7) not in (b"\x01vorbis", b"OpusHea"):
        return None
    # Counted in packets, since old encoders start the sound on the last page of the headers.
    spans, unwanted = [], 2
    for page in pages:
        start = page.body.start
        for size in page.lacing if unwanted else ():
            if unwanted:
                start, unwanted = start + size, unwanted - (size < _SEGMENT)
        spans.append(Span(start, page.body.end))
    return spans


def ogg_layout(file: BinaryIO, span: Span) -> Layout:
    span, serial = without_trailing_tags(file, span), rb"(?s)OggS\0%s.{8}(.{4})"
    first = re.findall(serial % b"\2", read_at(file, span.start, 8192))
    last = re.findall(serial % b".", read_at(file, span.end - _LARGEST_PAGE, _LARGEST_PAGE))
    return Layout(span, None, chained=bool(first and last) and last[-1] not in first)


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
        for index, (kind, span) in enumerate(flac_blocks(file, self.start)):
            body, self.end = self.read(span.start, span.size), span.end
            if kind == _COMMENT_BLOCK and found is None:
                found = index
                self._parse(body)
            else:
                self.others.append((kind, body))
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
        for start, _, _, body in _pages(self.file, Span(0, self.size)):
            if start not in ours:
                # Leave out the page's number and checksum, which follow the comments' length.
                page = self.read(start, body.end - start)
                yield page[:18] + page[26:]
            position = body.end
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
