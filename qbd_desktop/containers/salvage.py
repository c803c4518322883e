"""Other ways to read a file whose header or tags are damaged. The file itself is not changed."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import BinaryIO

from mutagen import MutagenError
from mutagen.ogg import OggPage

from qbd_desktop.containers import asf
from qbd_desktop.containers.base import Span, read_at
from qbd_desktop.containers.formats import mp3_frame_size
from qbd_desktop.containers.mp4 import atoms_at

_SEARCH_BYTES = 32 << 20  # tags with several large covers end before this
_TRIES = 4
_FRAMES_IN_A_ROW = 6  # chance does not line up this many


@dataclass(frozen=True)
class Reading:
    """What to show FFmpeg, to be taken as `format` or as whatever it finds."""

    parts: tuple[Span | bytes, ...]
    format: str | None = None


def salvaged_readings(file: BinaryIO, end: int) -> Iterator[Reading]:
    head = read_at(file, 0, min(end, _SEARCH_BYTES))
    yield from _mp4(file, end)
    for salvage in (_wav, _aiff, _asf, _ogg, _flac, _after_junk, _frames, _headless_flac):
        yield from islice(salvage(head, end), _TRIES)


def _mp4(file: BinaryIO, end: int) -> Iterator[Reading]:
    """With a plain first box, and the tags turned into padding. Nothing may move."""
    second = re.search(rb"(?s).{4}(moov|mdat|free|wide)", read_at(file, 8, 256))
    first = second.start() + 8 if second else int.from_bytes(read_at(file, 0, 4), "big")
    if not 8 <= first < 512 or not any(atoms_at(file, Span(first, end), "moov")):
        return
    parts: list[Span | bytes] = [first.to_bytes(4, "big") + b"free"]
    position = 8
    for tags in atoms_at(file, Span(first, end), "moov", "udta"):
        parts += [Span(position, tags.start - 4), b"free"]
        position = tags.start
    yield Reading((*parts, Span(position, end)), "mov")


def _wav(head: bytes, end: int) -> Iterator[Reading]:
    for found in re.finditer(rb"fmt ([\x10-\x40])\0\0\0", head):
        description = head[found.start() : found.end() + found[1][0]]
        if (data := head.find(b"data", found.end())) > 0:
            yield Reading((b"RIFF\xff\xff\xff\xffWAVE" + description, Span(data, end)), "wav")


def _aiff(head: bytes, end: int) -> Iterator[Reading]:
    for found in re.finditer(rb"COMM\0\0\0([\x12-\x60])", head):
        description = head[found.start() : found.end() + found[1][0]]
        kind = b"AIFF" if found[1] == b"\x12" else b"AIFC"
        if (data := head.find(b"SSND", found.end())) > 0:
            yield Reading((b"FORM\x7f\xff\xff\xff" + kind + description, Span(data, end)), "aiff")


def _asf(head: bytes, end: int) -> Iterator[Reading]:
    *needed, data = (
        head.find(name) for name in (asf.FILE_PROPERTIES, asf.STREAM_PROPERTIES, asf.DATA)
    )
    if min(*needed, data) < 0:
        return
    objects = b"".join(
        head[at : at + int.from_bytes(head[at + 16 : at + 24], "little")] for at in needed
    )
    header = asf.HEADER + (30 + len(objects)).to_bytes(8, "little") + b"\2\0\0\0\1\2"
    yield Reading((header + objects, Span(data, end)), "asf")


def _ogg(head: bytes, end: int) -> Iterator[Reading]:
    """With the header pages written anew, around an empty comment."""
    pages: list[OggPage] = []
    source = io.BytesIO(head)
    for found in re.finditer(rb"OggS\0", head):
        source.seek(found.start())
        with suppress(MutagenError, EOFError):
            pages.append(OggPage(source))
            if len(pages) > 1 and pages[-1].position > 0:
                break
    if not pages or pages[-1].position <= 0:
        return
    *headers, audio = pages
    # The first packet is short enough to find even where its page's own header is damaged.
    if opus := re.search(rb"(?s)OpusHead.{11}", head[: audio.offset]):
        packets = [opus[0], b"OpusTags" + bytes(8)]
    elif vorbis := re.search(rb"(?s)\x01vorbis.{23}", head[: audio.offset]):
        packets = [vorbis[0], b"\x03vorbis" + bytes(8) + b"\x01", _vorbis_setup(headers)]
    else:
        return
    fresh = [OggPage.from_packets([packet], default_size=1 << 15) for packet in packets]
    fresh[0][0].first = True
    written = b""
    for sequence, page in enumerate(page for group in fresh for page in group):
        page.serial, page.sequence = audio.serial, sequence
        written += page.write()
    yield Reading((written, Span(audio.offset, end)), "ogg")


def _vorbis_setup(pages: list[OggPage]) -> bytes:
    setup = b""
    for page in pages:
        for packet in page.packets:
            if setup or packet.startswith(b"\x05vorbis"):
                setup += packet
                if page.complete or packet is not page.packets[-1]:
                    return setup
    return b"\x05vorbis"


def _flac(head: bytes, end: int) -> Iterator[Reading]:
    """With the description of the stream as the only metadata."""
    if found := re.search(rb"(?s)(?:fLaC.{4}|^.{4}[\0\x80]\0\0\x22)(.{34})", head):
        for frames in _flac_frames(head, end):
            yield Reading((b"fLaC\x80\0\0\x22" + found[1], frames), "flac")


def _headless_flac(head: bytes, end: int) -> Iterator[Reading]:
    return (Reading((frames,), "flac") for frames in _flac_frames(head, end))


def _flac_frames(head: bytes, end: int) -> Iterator[Span]:
    """From each place that looks like frame number 0."""
    starts = re.finditer(rb"(?s)\xff[\xf8\xf9][\x10-\xfe][\0-\xae]\0", head)
    return (Span(found.start(), end) for found in starts)


def _after_junk(head: bytes, end: int) -> Iterator[Reading]:
    for mark, lead in ((b"wvpk", 0), (b"MAC ", 0), (b"MPCK", 0), (b"TTA1", 0), (b"ftyp", 4)):
        if (at := head.find(mark, lead + 1)) > 0:
            yield Reading((Span(at - lead, end),))


def _frames(head: bytes, end: int) -> Iterator[Reading]:
    """From the first unbroken run of MP3 or AAC frames."""
    for found in islice(re.finditer(rb"\xff[\xe2-\xfd]", head), 100_000):
        is_aac = found[0][1] & 0xF6 == 0xF0
        position = found.start()
        for _ in range(_FRAMES_IN_A_ROW):
            header = head[position : position + 6].ljust(6, b"\0")
            size = int.from_bytes(header[3:]) >> 5 & 0x1FFF if is_aac else mp3_frame_size(header)
            if header[:2] != found[0] or size < 7:
                break
            position += size
        else:
            yield Reading((Span(found.start(), end),), "aac" if is_aac else "mp3")
            return
