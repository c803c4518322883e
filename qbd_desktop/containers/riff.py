"""The chunks of WAV, AIFF and DSDIFF files, and the plain text tags that some of them hold."""

import re
import struct
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import BinaryIO, NamedTuple

from qbd_desktop.containers.base import (
    MOST_PARTS,
    Item,
    Layout,
    Patch,
    Span,
    damaged,
    read_at,
)
from qbd_desktop.containers.id3 import Id3Container, id3_length

_SIZE_FORMATS = {b"RIFF": "<I", b"RF64": "<I", b"FORM": ">I", b"FRM8": ">Q"}
_SOUND_CHUNKS = {"<I": [b"data"], ">I": [b"SSND"], ">Q": [b"DSD ", b"DST "]}
_MOST_TEXT_BYTES = 1_000_000
_DESCRIPTION_BYTES = 256
_NAME = re.compile(b"[ -~]{4}")


class _Chunk(NamedTuple):
    name: bytes
    start: int
    body: int
    size: int

    @property
    def end(self) -> int:
        return self.body + self.size + self.size % 2


def _chunks(file: BinaryIO, size_format: str, start: int, end: int) -> Iterator[_Chunk]:
    length = 4 + struct.calcsize(size_format)
    while start + length <= end and len(header := read_at(file, start, length)) == length:
        chunk = _Chunk(header[:4], start, start + length, *struct.unpack(size_format, header[4:]))
        yield chunk
        start = chunk.end


def _named_chunks(file: BinaryIO, size_format: str, start: int, end: int) -> list[_Chunk]:
    """Up to the first whose name is rubbish."""
    chunks = _chunks(file, size_format, start, end)
    return list(takewhile(lambda chunk: _NAME.match(chunk.name), chunks))


def layout(file: BinaryIO, span: Span) -> Layout:
    size_format = _SIZE_FORMATS[read_at(file, span.start, 4)]
    start = span.start + 8 + struct.calcsize(size_format)
    for chunk in islice(_chunks(file, size_format, start, span.end), MOST_PARTS):
        if chunk.name in _SOUND_CHUNKS[size_format]:
            # A recorder that was cut off leaves the size at zero.
            end = chunk.body + chunk.size if chunk.size else span.end
            return Layout(span, Span(chunk.body, min(end, span.end)))
    return Layout(span, Span(start, span.end))


def text_chunks(file: BinaryIO) -> Iterator[tuple[str, bytes]]:
    for name, span in text_spans(file):
        yield name, read_at(file, span.start, span.size).partition(b"\0")[0]


def text_spans(file: BinaryIO) -> Iterator[tuple[str, Span]]:
    """WAV's INFO list and broadcast description, and AIFF's name, author and annotation."""
    if not (sizes := _SIZE_FORMATS.get(read_at(file, 0, 4))):
        return
    for chunk in _named_chunks(file, sizes, 8 + struct.calcsize(sizes), file.seek(0, 2)):
        if chunk.name == b"bext":
            yield "bext", Span(chunk.body, chunk.body + min(chunk.size, _DESCRIPTION_BYTES))
        if chunk.name not in (b"LIST", b"NAME", b"AUTH", b"ANNO") or chunk.size > _MOST_TEXT_BYTES:
            continue
        end = chunk.body + chunk.size
        if chunk.name != b"LIST":
            yield chunk.name.decode(), Span(chunk.body, end)
        elif read_at(file, chunk.body, 4) == b"INFO":
            for entry in _named_chunks(file, "<I", chunk.body + 4, end):
                yield entry.name.decode(), Span(entry.body, min(end, entry.body + entry.size))


class ChunkContainer(Id3Container):
    def _locate(self) -> bytes:
        magic = self.read(0, 4)
        if magic not in _SIZE_FORMATS:
            raise damaged("something precedes its header")
        self.sizes = struct.Struct(_SIZE_FORMATS[magic])
        self.header_size = 4 + self.sizes.size
        (self.root_size,) = self.sizes.unpack(self.read(4, self.sizes.size))
        root_end = min(self.size, self.header_size + self.root_size)
        self.chunks = _named_chunks(self.file, self.sizes.format, self.header_size + 4, root_end)
        # A tag after a chunk that claims more than there is would be played as audio.
        if not self.chunks or self.chunks[-1].body + self.chunks[-1].size > self.size:
            raise damaged("it is shorter than its headers say")
        self.chunk = next((c for c in self.chunks if c.name.lower() == b"id3 "), None)
        if self.chunk is None:
            self.name = b"id3 " if magic == b"RIFF" else b"ID3 "
            self.start = self.end = min(self.chunks[-1].end, self.size)
            return b""
        self.name, self.start = self.chunk.name, self.chunk.start
        self.end = min(self.chunk.end, self.size)
        tag = self.read(self.chunk.body, self.chunk.size)
        if any(tag) and not 0 < id3_length(tag) <= len(tag):
            raise damaged("its ID3 chunk cannot be read")
        return tag if any(tag) else b""

    def save_as(self, target: BinaryIO, items: list[Item]) -> None:
        if tag := self._tag(items):
            # Chunks start on even offsets, though many files lack their last pad byte.
            header = bytes(self.start % 2) + self.name + self.sizes.pack(len(tag))
            tag = header + tag + bytes(len(tag) % 2)
        root_size = self.sizes.pack(self.root_size + len(tag) - (self.end - self.start))
        self.copy_patched(
            target, Patch(4, self.header_size, root_size), Patch(self.start, self.end, tag)
        )

    def rest(self) -> Iterator[bytes]:
        for chunk in self.chunks:
            if chunk is not self.chunk:
                yield from self.blocks(chunk.start, chunk.body + chunk.size)
        yield from self.blocks(self.chunks[-1].end, self.size)
