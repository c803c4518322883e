"""Where the audio lies in a file, and where the tags do. Judged by content, never by name."""

import io
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO, Literal, NamedTuple
from uuid import UUID

ASF_HEADER = UUID("75B22630-668E-11CF-A6D9-00AA0062CE6C").bytes_le
_ASF_ENCRYPTION = {
    UUID("2211B3FB-BD23-11D2-B4B7-00A0C955FC6E").bytes_le,
    UUID("298AE614-2622-4C17-B935-DAE07EE9289C").bytes_le,
}
_MP4_PROTECTED = {b"drms", b"enca", b"aavd"}
_LARGEST_PAGE = 1 << 16
_MOST_PARTS = 4096  # ends a walk over a damaged file


@dataclass(frozen=True)
class Span:
    """A range of a file's bytes."""

    start: int
    end: int

    @property
    def size(self) -> int:
        return max(0, self.end - self.start)


@dataclass(frozen=True)
class Layout:
    stream: Span  # the file without the tags stuck to its front and back
    audio: Span | None  # the encoded sound alone; None where it is woven in with the rest
    protected: bool = False
    chained: bool = False  # several Ogg streams end to end, each with its own clock


def read_at(file: BinaryIO, position: int, size: int) -> bytes:
    file.seek(max(0, position))
    return file.read(size)


def find_layout(file: BinaryIO) -> Layout:
    size = file.seek(0, os.SEEK_END)
    start = _after_leading_tags(file, size)
    head = read_at(file, start, 64)
    whole = Span(start, size)
    if head[4:8] == b"ftyp":
        return _mp4(file, whole)
    if head.startswith(ASF_HEADER):
        return _asf(file, whole)
    if head.startswith((b"RIFF", b"RF64")):
        return Layout(whole, _chunk(file, Span(start + 12, size), {b"data"}, 4, "little"))
    if head.startswith(b"FORM"):
        return Layout(whole, _chunk(file, Span(start + 12, size), {b"SSND"}, 4, "big"))
    if head.startswith(b"FRM8"):
        return Layout(whole, _chunk(file, Span(start + 16, size), {b"DSD ", b"DST "}, 8, "big"))
    if head.startswith(b"DSD "):
        tags = int.from_bytes(head[20:28], "little")
        return Layout(whole, Span(start + 28, min(start + tags, size) if tags else size))
    stream = Span(start, _before_trailing_tags(file, whole))
    if head.startswith(b"OggS"):
        return Layout(stream, None, chained=_is_chained(file, stream))
    if head.startswith((b"\x1aE\xdf\xa3", b"caff")):
        return Layout(stream, None)
    if head.startswith(b"fLaC"):
        return Layout(stream, Span(_after_flac_metadata(file, stream), stream.end))
    return Layout(stream, Span(start + _summary_frame_size(head), stream.end))


def _syncsafe(raw: bytes) -> int:
    return sum((byte & 0x7F) << 7 * place for place, byte in enumerate(reversed(raw)))


def _after_leading_tags(file: BinaryIO, size: int) -> int:
    position = 0
    for _ in range(_MOST_PARTS):
        head = read_at(file, position, 4096)
        if head.startswith(b"ID3") and len(head) > 10:
            footer = 10 if head[3] == 4 and head[5] & 0x10 else 0
            step = 10 + _syncsafe(head[6:10]) + footer
        elif head.startswith(b"APETAGEX"):
            step = 32 + int.from_bytes(head[12:16], "little")
        elif head.startswith(b"\0") and head[4:8] != b"ftyp":
            step = len(head) - len(head.lstrip(b"\0"))  # padding that no tag owns up to
        else:
            break
        if position + step > size:
            break
        position += step
    return position


def _before_trailing_tags(file: BinaryIO, span: Span) -> int:
    end = span.end
    for _ in range(_MOST_PARTS):
        tail = read_at(file, end - 227, min(end, 227))
        if tail[-32:-24] == b"APETAGEX":
            step = int.from_bytes(tail[-20:-16], "little")
            if read_at(file, end - step - 32, 8) == b"APETAGEX":
                step += 32
        elif tail[-9:] == b"LYRICS200" and tail[-15:-9].isdigit():
            step = int(tail[-15:-9]) + 15
        elif tail[-10:-7] == b"3DI":
            step = _syncsafe(tail[-4:]) + 20
        elif tail[-128:-125] == b"TAG":
            step = 128
        elif end < span.end and tail.startswith(b"TAG+"):
            step = 227
        else:
            break
        if not 0 < step <= end - span.start:
            break
        end -= step
    return end


class Page(NamedTuple):
    start: int
    time: int
    body: Span


def ogg_pages(file: BinaryIO, span: Span) -> Iterator[Page]:
    """Up to the first that is damaged or cut short."""
    start = span.start
    while len(header := read_at(file, start, 27 + 255)) >= 27 and header.startswith(b"OggS"):
        body = start + 27 + header[26]
        end = body + sum(header[27 : 27 + header[26]])
        if end > span.end:
            return
        yield Page(start, int.from_bytes(header[6:14], "little", signed=True), Span(body, end))
        start = end


def _is_chained(file: BinaryIO, span: Span) -> bool:
    serial = rb"(?s)OggS\0%s.{8}(.{4})"
    first = re.findall(serial % b"\2", read_at(file, span.start, 8192))
    last = re.findall(serial % b".", read_at(file, span.end - _LARGEST_PAGE, _LARGEST_PAGE))
    return bool(first and last) and last[-1] not in first


def _summary_frame_size(head: bytes) -> int:
    """The size of an MP3's Xing frame, which holds no sound and which some taggers rewrite."""
    is_summary = head[:1] == b"\xff" and re.search(b"Xing|Info|VBRI", head)
    return mp3_frame_size(head) if is_summary else 0


def mp3_frame_size(head: bytes) -> int:
    """From the header of a layer III frame; under 2 if it is not a valid one."""
    version, bitrate, rate = head[1] >> 3 & 3, head[2] >> 4, head[2] >> 2 & 3
    if bitrate == 15 or rate == 3:
        return 0
    if version == 3:
        kilobits = (0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320)[bitrate]
    else:
        kilobits = (0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160)[bitrate]
    scale = 288_000 if version == 0 else 144_000
    return scale * kilobits // (44100, 48000, 32000)[rate] + (head[2] >> 1 & 1)


def _after_flac_metadata(file: BinaryIO, span: Span) -> int:
    position = span.start + 4
    for _ in range(_MOST_PARTS):
        header = read_at(file, position, 4)
        position += 4 + int.from_bytes(header[1:], "big")
        if position >= span.end:
            break
        if header[0] & 0x80:
            return position
    return span.start


def _chunk(
    file: BinaryIO, span: Span, names: set[bytes], width: int, order: Literal["little", "big"]
) -> Span:
    """The body of a named chunk in a WAV, AIFF or DSDIFF file."""
    position = span.start
    for _ in range(_MOST_PARTS):
        if position >= span.end:
            break
        header = read_at(file, position, 4 + width)
        size = int.from_bytes(header[4:], order)
        position += 4 + width
        if header[:4] in names:
            # A recorder that was cut off leaves the size at zero.
            return Span(position, min(position + size, span.end) if size else span.end)
        position += size + size % 2
    return span


def mp4_boxes(file: BinaryIO, span: Span, *path: bytes) -> Iterator[Span]:
    """The bodies of the MP4 boxes at a path."""
    position = span.start
    for _ in range(_MOST_PARTS):
        if position + 8 > span.end:
            return
        header = read_at(file, position, 16)
        size, skip = int.from_bytes(header[:4], "big") or span.end - position, 8
        if size == 1:
            size, skip = int.from_bytes(header[8:], "big"), 16
        if size < skip:
            return
        if header[4:8] == path[0]:
            body = Span(position + skip, min(position + size, span.end))
            yield from mp4_boxes(file, body, *path[1:]) if path[1:] else [body]
        position += size


def _mp4(file: BinaryIO, span: Span) -> Layout:
    descriptions = mp4_boxes(file, span, b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd")
    protected = any(read_at(file, box.start + 12, 4) in _MP4_PROTECTED for box in descriptions)
    media = list(mp4_boxes(file, span, b"mdat"))
    return Layout(span, media[0] if len(media) == 1 else None, protected)


def _asf(file: BinaryIO, span: Span) -> Layout:
    data = min(span.end, span.start + int.from_bytes(read_at(file, span.start + 16, 8), "little"))
    position, protected = span.start + 30, False
    for _ in range(_MOST_PARTS):
        if position >= data:
            break
        header = read_at(file, position, 24)
        protected |= header[:16] in _ASF_ENCRYPTION
        position += max(24, int.from_bytes(header[16:], "little"))
    size = int.from_bytes(read_at(file, data + 16, 8), "little")
    end = min(data + size, span.end) if size > 50 else span.end
    return Layout(span, Span(data + 50, end), protected)


class FileWindow:
    """Spans of a file, and stand-ins for damaged ones, joined into a file of their own.

    FFmpeg reads through this and never learns the path, so it cannot take a name for a protocol
    or be misled by an extension.
    """

    def __init__(self, file: BinaryIO, parts: tuple[Span | bytes, ...]) -> None:
        self._parts = [
            (file, part) if isinstance(part, Span) else (io.BytesIO(part), Span(0, len(part)))
            for part in parts
        ]
        self._size = sum(span.size for _, span in self._parts)
        self._position = 0

    def read(self, size: int) -> bytes:
        offset = self._position
        for source, span in self._parts:
            if offset < span.size:
                data = read_at(source, span.start + offset, min(size, span.size - offset))
                self._position += len(data)
                return data
            offset -= span.size
        return b""

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        target = offset + (0, self._position, self._size)[whence]
        if target < 0:
            return -1
        self._position = target
        return target

    def tell(self) -> int:
        return self._position
