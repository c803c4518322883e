"""ID3v2, at the start of MP3 and the end of DSF, and ID3v1."""

import re
import struct
from collections.abc import Iterator
from typing import BinaryIO

from mutagen.id3 import Frames_2_2, ParseID3v1

from qbd_desktop.containers.base import (
    Container,
    Item,
    Layout,
    Patch,
    Span,
    damaged,
    read_at,
)
from qbd_desktop.errors import QbdError

_UNSYNCHRONISED, _EXTENDED = 0x80, 0x40
_FRAME_UNSYNCHRONISED, _FRAME_HAS_LENGTH = 0x02, 0x01
_FRAME_ID = re.compile(rb"[A-Z0-9]{3}[A-Z0-9 \0]?")
_ENCODINGS = ("latin-1", "utf-16", "utf-16-be", "utf-8")
_NEW_PADDING = bytes(1024)
_WINDOWS = b"Windows Media Player 9 Series"
_NO_ROLE = "performer"  # as Picard writes it
_DATE = re.compile(r"\d{4}(-\d\d){1,2}$")


def comment_name(description: str) -> str:
    """Players keep their own data in described comments: iTunNORM, iTunSMPB, Songs-DB_Custom1."""
    if description.lower() in ("", "comment", "description"):
        return "COMM"
    return "COMM:ID3v1" if description == "ID3v1 Comment" else f"COMM:{description}"


def credit_text(role: str, who: str) -> str:
    """A musician of TMCL, as Vorbis comments put it."""
    return who if role in ("", _NO_ROLE) else f"{who} ({role})"


def _credit_parts(text: str) -> tuple[str, str]:
    found = re.fullmatch(r"(.+) \(([^()]+)\)", text)
    return (found[2], found[1]) if found else (_NO_ROLE, text)


def id3_length(header: bytes) -> int:
    """The whole length of the ID3v2 tag that starts with these bytes, or 0 if none does."""
    if len(header) < 10 or not header.startswith(b"ID3"):
        return 0
    has_footer = header[3] == 4 and header[5] & 0x10
    return from_syncsafe(header[6:10]) + (20 if has_footer else 10)


def from_syncsafe(size: bytes) -> int:
    return sum((byte & 0x7F) << 7 * place for place, byte in enumerate(reversed(size)))


def id3v1_texts(file: BinaryIO) -> list[tuple[str, bytes]]:
    """Each value, under the name of its ID3v2.3 frame."""
    file.seek(max(0, file.seek(0, 2) - 131))
    tail = file.read()
    frames = None if tail.startswith(b"APETAGEX") else ParseID3v1(tail[3:], v2_version=3)
    return [
        (frame.FrameID, "\0".join(getattr(frame, "genres", frame.text)).encode("latin-1"))
        for frame in (frames or {}).values()
    ]


def dsf_layout(file: BinaryIO, span: Span) -> Layout:
    tags = int.from_bytes(read_at(file, span.start + 20, 8), "little") or span.size
    return Layout(span, Span(span.start + 28, min(span.start + tags, span.end)))


class Id3Container(Container):
    """A tag at the start of the file. An item's data is the frame's two flag bytes and its body."""

    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file)
        self.version, self.items, self.padding = 4, [], _NEW_PADDING
        self.may_go = True  # once it is empty, if it is such as QBD begins
        if tag := self._locate():
            self._parse(tag)
        self.scheme = "id3v2.4" if self.version == 4 else "id3v2.3"

    def _tag_at(self, start: int) -> bytes:
        return self.read(start, id3_length(self.read(start, min(10, self.size - start))))

    def _locate(self) -> bytes:
        tag = self._tag_at(0)
        self.start, self.end = 0, len(tag)
        return tag

    def _parse(self, tag: bytes) -> None:
        self.version, flags = tag[3], tag[5]
        if self.version not in (2, 3, 4) or (self.version == 2 and flags & _EXTENDED):
            raise damaged("its ID3 tag is of an unknown kind")
        body = tag[10 : 10 + from_syncsafe(tag[6:10])]
        if flags & _UNSYNCHRONISED and self.version < 4:
            body = body.replace(b"\xff\0", b"\xff")
        # An extended header holds a checksum and sizes, which an edit would make false.
        if flags & _EXTENDED and not _FRAME_ID.fullmatch(body[:4]):
            size = from_syncsafe(body[:4]) if self.version == 4 else int.from_bytes(body[:4]) + 4
            body = body[size:]
        splits = [_split_frames(body, self.version, syncsafe=self.version == 4)]
        if self.version == 4:  # old iTunes wrote plain sizes here too
            splits.append(_split_frames(body, self.version, syncsafe=False))
        frames, self.padding = min(splits, key=lambda s: (any(s[1]), -len(s[0])))
        for name, data in frames:
            if self.version == 2:
                name, data = _from_v22(name, data)
            elif self.version == 4 and flags & _UNSYNCHRONISED:
                data = bytes([data[0], data[1] | _FRAME_UNSYNCHRONISED]) + data[2:]
            if name == "TXXX":
                name = f"TXXX:{self._description(data, 1)}"
            elif name == "COMM":
                name = comment_name(self._description(data, 4))
            self.items.append(Item(name, data))

    def body(self, data: bytes) -> bytes:
        flags, body = data[1] if self.version == 4 else 0, data[2:]
        if flags & _FRAME_HAS_LENGTH:
            body = body[4:]
        if flags & _FRAME_UNSYNCHRONISED:
            body = body.replace(b"\xff\0", b"\xff")
        return body

    def text(self, data: bytes, start: int = 1, end: int | None = None) -> str:
        body = self.body(data)
        if not body or body[0] >= len(_ENCODINGS):
            return ""
        return body[start:end].decode(_ENCODINGS[body[0]], "replace")

    def _description(self, data: bytes, start: int) -> str:
        return self.text(data, start, 200).partition("\0")[0]

    def key(self, item: Item) -> str:
        if item.name == "POPM":
            owner = self.body(item.data).partition(b"\0")[0]
            return f"popm:{owner.decode('latin-1').lower()}"
        return "tyer" if item.name == "TDAT" else item.name.lower()  # the year's day and month

    def render(self, name: str, values: list[str]) -> list[Item]:
        if self.version < 4 and name in ("TYER", "TORY") and _DATE.match(values[0]):
            year, month, *day = values[0].split("-")
            if name == "TORY" or not day:
                held = "only a year" if name == "TORY" else "a year or a whole date"
                raise QbdError(f"Its ID3v2.3 tag can hold {held} there, and not {values[0]}.")
            return self.render(name, [year]) + self.render("TDAT", [day[0] + month])
        if name == "POPM":
            return [Item(name, b"\0\0" + _WINDOWS + bytes([0, int(values[0])]))]
        if name == "COMM":
            return [self._text_frame(name, ["", *values], language=b"eng")]
        if name == "TMCL":
            values = [part for text in values for part in _credit_parts(text)]
        elif name.startswith("TXXX:"):
            values = [name.removeprefix("TXXX:"), *values]
        return [self._text_frame(name, values)]

    def rewrite(self, name: str, values: list[str], old: list[Item]) -> list[Item]:
        """A rating keeps its owner and play count, and a comment its language and description."""
        if name == "POPM":
            owner, _, rest = self.body(old[0].data).partition(b"\0")
            rating, plays = int(values[0]) if values else 0, rest[1:]
            frame = Item(name, b"\0\0" + owner + bytes([0, rating]) + plays)
            return [frame] if rating or any(plays) else []
        if not values:
            return []
        if not name.startswith("COMM"):
            return self.render(name, values)
        held = [self.text(data, 4).partition("\0")[2].strip("\0\ufeff") for _, data in old]
        shown = list(dict.fromkeys(held))  # two languages may have the same text
        texts = (
            [[values[shown.index(text)]] for text in held]
            if len(values) == len(shown)
            else [values]
        )
        return [
            self._text_frame(
                name, [self._description(data, 4), *own], self.body(data)[1:4].ljust(3, b"X")
            )
            for (_, data), own in zip(old, texts, strict=False)
        ]

    def _text_frame(self, name: str, parts: list[str], language: bytes = b"") -> Item:
        if self.version == 4:
            encoding, end = 3, b"\0"
        else:
            encoding, end = (0, b"\0") if "".join(parts).isascii() else (1, b"\0\0")
        text = end.join(part.encode(_ENCODINGS[encoding]) for part in parts)
        return Item(name, bytes([0, 0, encoding]) + language + text)

    def _tag(self, items: list[Item]) -> bytes:
        # Any other emptied tag stays, so that an undo finds its version and padding.
        if self.may_go and not items and (self.version, self.padding) == (4, _NEW_PADDING):
            return b""
        size = _syncsafe if self.version == 4 else struct.Struct(">I").pack
        frames = (name[:4].encode() + size(len(data) - 2) + data for name, data in items)
        body = b"".join(frames) + self.padding
        return b"ID3" + bytes([max(self.version, 3), 0, 0]) + _syncsafe(len(body)) + body

    def save_as(self, target: BinaryIO, items: list[Item]) -> None:
        self.copy_patched(target, Patch(self.start, self.end, self._tag(items)))

    def rest(self) -> Iterator[bytes]:
        return self.blocks(self.end, self.size)


class DsfContainer(Id3Container):
    _SIZE_AND_POINTER = slice(12, 28)

    def _locate(self) -> bytes:
        _, pointer = struct.unpack("<QQ", self.read(0, 28)[self._SIZE_AND_POINTER])
        tag = self._tag_at(pointer) if pointer else b""
        self.start = pointer or self.size
        self.end = self.start + len(tag)
        return tag

    def save_as(self, target: BinaryIO, items: list[Item]) -> None:
        tag = self._tag(items)
        size = self.size - (self.end - self.start) + len(tag)
        header = struct.pack("<QQ", size, self.start if tag else 0)
        self.copy_patched(target, Patch(12, 28, header), Patch(self.start, self.end, tag))

    def rest(self) -> Iterator[bytes]:
        yield from self.blocks(self._SIZE_AND_POINTER.stop, self.start)
        yield from self.blocks(self.end, self.size)


def _syncsafe(size: int) -> bytes:
    if size >> 28:
        raise QbdError("Its ID3 tag would be larger than the format allows.")
    return bytes(size >> shift & 0x7F for shift in (21, 14, 7, 0))


def _split_frames(body: bytes, version: int, syncsafe: bool) -> tuple[list[Item], bytes]:
    """The frames, and whatever follows the last sound one: padding, or rubbish to keep."""
    width, flag_bytes = (3, 0) if version == 2 else (4, 2)
    frames = []
    position = 0
    while position + 2 * width + flag_bytes <= len(body):
        name, size = struct.unpack_from(f"{width}s{width}s", body, position)
        start = position + 2 * width
        end = start + flag_bytes + (from_syncsafe(size) if syncsafe else int.from_bytes(size))
        if not _FRAME_ID.fullmatch(name) or end > len(body):
            break
        frames.append(Item(name.decode(), body[start:end]))
        position = end
    return frames, body[position:]


def _from_v22(name: str, body: bytes) -> Item:
    """The same frame in ID3v2.3, where only a picture's body is laid out differently."""
    if name not in Frames_2_2 or name in ("CRM", "LNK"):
        raise QbdError(f"Its ID3v2.2 frame {name} would not survive conversion to ID3v2.3.")
    if name == "PIC":
        kind = body[1:4].lower().replace(b"jpg", b"jpeg")
        body = body[:1] + (kind if kind == b"-->" else b"image/" + kind) + b"\0" + body[4:]
    return Item(Frames_2_2[name].__base__.__name__, b"\0\0" + body)
