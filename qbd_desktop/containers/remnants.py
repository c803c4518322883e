"""Where a file holds values outside the tag that QBD writes: ID3v1, text chunks and stray tags.

Such a value is changed or blanked where it lies, so nothing around it moves.
"""

import contextlib
import struct
from collections import Counter
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from mutagen.id3 import Frames, MakeID3v1

from qbd_desktop.containers.ape import ApeContainer
from qbd_desktop.containers.base import Container, Span, read_at
from qbd_desktop.containers.id3 import Id3Container
from qbd_desktop.containers.riff import text_spans
from qbd_desktop.errors import QbdError

_ID3V1 = {
    "TIT2": (3, 33),
    "TPE1": (33, 63),
    "TALB": (63, 93),
    "TYER": (93, 97),
    "COMM": (97, 126),
    "TRCK": (126, 127),
    "TCON": (127, 128),
}


class Remnant(NamedTuple):
    scheme: str
    name: str
    span: Span
    filler: bytes = b"\0"
    text: str = ""  # only in a stray tag, where a field may have several names
    is_id3v1: bool = False
    end: bytes = b""  # it stays as it is

    @property
    def blank(self) -> bytes:
        return self.end.rjust(self.span.size, self.filler)

    def holding(self, values: list[str]) -> bytes:
        """Blank unless they read the same in any encoding, and fit with a byte to end them.
        ID3v1 cuts text short, and numbers its genres."""
        text = "; ".join(values).encode()
        if self.is_id3v1 and text and text.isascii():
            frame = Frames[self.name](text=values if self.name == "TCON" else text.decode())
            first, last = _ID3V1[self.name]
            return bytes(MakeID3v1({self.name: frame})[first : last - len(self.end)]) + self.end
        fits = text.isascii() and 0 < len(text) < self.span.size
        return text.ljust(self.span.size, self.filler) if fits else self.blank


def remnants(file: BinaryIO, own: Container) -> dict[str, Remnant]:
    """Each under a key that lasts when `own`, the file's own tag, is written."""
    found = [*_in_id3v1(file), *(Remnant("chunks", *each) for each in text_spans(file))]
    with contextlib.suppress(QbdError, ValueError, struct.error):
        if own.scheme != "ape":
            found += _in_ape(ApeContainer(file))
        if not own.scheme.startswith("id3"):
            found += _in_id3v2(Id3Container(file))
    keyed, seen = {}, Counter[str]()
    for remnant in found:
        seen[key := f"{remnant.scheme} {remnant.name} {remnant.span.size}"] += 1
        keyed[f"{key} {seen[key]}"] = remnant
    return keyed


def _in_id3v1(file: BinaryIO) -> Iterator[Remnant]:
    start = file.seek(0, 2) - 128
    head = read_at(file, start - 3, 8)
    if head[3:6] == b"TAG" and head != b"APETAGEX":
        for name, (first, last) in _ID3V1.items():
            span = Span(start + first, start + last)
            filler = b"\xff" if name == "TCON" else b"\0"
            # A comment's last byte says whether the next one is a track's number.
            end = read_at(file, span.end - 1, 1) if name == "COMM" else b""
            yield Remnant("id3v2.3", name, span, filler, is_id3v1=True, end=end)


def _in_ape(tag: ApeContainer) -> Iterator[Remnant]:
    raw, end = tag.read(tag.start, tag.end - tag.start), 0
    for name, data in tag.items:
        end = raw.index(data, end) + len(data)
        size = int.from_bytes(data[:4], "little")
        span = Span(tag.start + end - size, tag.start + end)
        yield Remnant("ape", name, span, text=data[len(data) - size :].decode(errors="replace"))


def _in_id3v2(tag: Id3Container) -> Iterator[Remnant]:
    end = 10
    for name, data in tag.items:
        end += 8 + len(data)
        is_plain_text = name[0] == "T" and len(name) == 4 and not data[1]
        if is_plain_text and read_at(tag.file, end - len(data), len(data)) == data:
            yield Remnant(tag.scheme, name, Span(end - len(data) + 3, end), text=tag.text(data))
