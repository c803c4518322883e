"""The chunks of WAV, AIFF and DSDIFF files, and the plain text tags that some of them hold."""

import io
import struct
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

SIZE_FORMATS = {b"RIFF": "<I", b"FORM": ">I", b"FRM8": ">Q"}
_MOST_TEXT_BYTES = 1_000_000


class Chunk(NamedTuple):
    name: bytes
    start: int
    body: int
    size: int

    @property
    def end(self) -> int:
        return self.body + self.size + self.size % 2


def walk(file: BinaryIO, size_format: str, start: int, end: int) -> Iterator[Chunk]:
    header_size = 4 + struct.calcsize(size_format)
    while start + header_size <= end:
        file.seek(start)
        header = file.read(header_size)
        if len(header) < header_size or not all(32 <= byte < 127 for byte in header[:4]):
            return
        chunk = Chunk(
            header[:4], start, start + header_size, *struct.unpack(size_format, header[4:])
        )
        yield chunk
        start = chunk.end


def top_chunks(file: BinaryIO) -> list[Chunk]:
    file.seek(0)
    size_format = SIZE_FORMATS.get(file.read(4))
    if size_format is None:
        return []
    return list(walk(file, size_format, 8 + struct.calcsize(size_format), file.seek(0, 2)))


def text_chunks(file: BinaryIO) -> Iterator[tuple[str, bytes]]:
    """WAV's INFO list and AIFF's name, author and annotation, which mutagen does not read."""
    for chunk in top_chunks(file):
        if chunk.name not in (b"LIST", b"NAME", b"AUTH", b"ANNO") or chunk.size > _MOST_TEXT_BYTES:
            continue
        file.seek(chunk.body)
        body = file.read(chunk.size)
        if chunk.name != b"LIST":
            yield chunk.name.decode(), body.partition(b"\0")[0]
        elif body.startswith(b"INFO"):
            for entry in walk(io.BytesIO(body), "<I", 4, len(body)):
                text = body[entry.body : entry.body + entry.size]
                yield entry.name.decode(), text.partition(b"\0")[0]
