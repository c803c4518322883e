"""The atoms of MP4, whose iTunes-style metadata lie in moov/udta/meta/ilst."""

import re
import struct
from collections.abc import Iterator
from itertools import islice
from typing import Any, BinaryIO, NamedTuple

from mutagen.mp4 import MP4, MP4Tags

from qbd_desktop.containers.base import MOST_PARTS, Container, Item, Layout, Span, damaged, read_at
from qbd_desktop.errors import QbdError

_PARENTS = {"moov", "udta", "meta", "ilst", "trak", "mdia", "minf", "stbl", "moof", "traf"}
_META = ("moov", "udta", "meta")
# Padding, and tables of file offsets. FFmpeg's reading of the packets checks the latter.
_VARYING = {"free", "stco", "co64", "tfhd"}
_PROTECTED = {b"drms", b"enca", b"aavd"}
_TEXT, _INTEGER = 1, 21
WINDOWS_RATING = "WM/SharedUserRating"
# In Windows' own Xtra atom: the name, then one value of 14 bytes that is a 64-bit number.
_WINDOWS_RATING_HEAD = WINDOWS_RATING.encode() + struct.pack(">IIH", 1, 14, 19)
_MOST_XTRA_BYTES = 1_000_000


class _Atom(NamedTuple):
    path: tuple[str, ...]
    body: int
    end: int


def _atoms(file: BinaryIO, parent: tuple[str, ...], start: int, end: int) -> Iterator[_Atom]:
    """With the ends that they claim. One that ends before its body is the last."""
    while start + 8 <= end:
        header = read_at(file, start, 16)
        size, body = int.from_bytes(header[:4]) or end - start, start + 8
        if size == 1:
            size, body = int.from_bytes(header[8:]), start + 16
        yield _Atom((*parent, header[4:8].decode("latin-1")), body, start + size)
        start = start + size if start + size >= body else end


def atoms_at(file: BinaryIO, span: Span, *path: str) -> Iterator[Span]:
    """The bodies of the atoms at a path."""
    for atom in islice(_atoms(file, (), span.start, span.end), MOST_PARTS):
        if atom.path == path[:1] and atom.body <= atom.end:
            body = Span(atom.body, min(atom.end, span.end))
            yield from atoms_at(file, body, *path[1:]) if path[1:] else [body]


def layout(file: BinaryIO, span: Span) -> Layout:
    descriptions = atoms_at(file, span, "moov", "trak", "mdia", "minf", "stbl", "stsd")
    protected = any(read_at(file, atom.start + 12, 4) in _PROTECTED for atom in descriptions)
    media = list(atoms_at(file, span, "mdat"))
    return Layout(span, media[0] if len(media) == 1 else None, protected)


class Extras(NamedTuple):
    """What an MP4 holds that mutagen does not read."""

    has_chapters: bool = False  # Nero's list, or QuickTime's text track
    rating_at: int | None = None  # of the byte that holds Windows' rating, from 0 to 99


class _Tags(MP4Tags):
    def load(self, atoms: Any, fileobj: BinaryIO) -> None:
        super().load(atoms, fileobj)
        names = {atom.name for parent in atoms[b"moov"].children for atom in parent.children or ()}
        self.may_have_extras = not names.isdisjoint((b"chpl", b"tref", b"Xtra"))


class Mp4File(MP4):
    """Its tags say whether `extras_of` is worth a second walk, which few files are."""

    MP4Tags = _Tags


def extras_of(file: BinaryIO) -> Extras:
    movie = next(atoms_at(file, Span(0, file.seek(0, 2)), "moov"), Span(0, 0))
    waiting, has_chapters, rating_at = [_Atom((), movie.start, movie.end)], False, None
    for parent in islice(waiting, MOST_PARTS):
        for atom in islice(_atoms(file, *parent), MOST_PARTS):
            if atom.path in (("udta",), ("trak",), ("trak", "tref")):
                waiting.append(atom._replace(end=min(atom.end, parent.end)))
            elif atom.path in (("udta", "chpl"), ("trak", "tref", "chap")):
                has_chapters = True
            elif atom.path == ("udta", "Xtra") and atom.body < atom.end:
                data = read_at(file, atom.body, min(atom.end - atom.body, _MOST_XTRA_BYTES))
                if (found := data[:-1].find(_WINDOWS_RATING_HEAD)) >= 0:
                    rating_at = atom.body + found + len(_WINDOWS_RATING_HEAD)
    return Extras(has_chapters, rating_at)


def rate_text(item: bytes) -> str:
    """The value of a `rate` item. Some players mark it as text, and others as a number or not."""
    kind, value = int.from_bytes(item[8:12]), item[16 : int.from_bytes(item[:4])]
    if kind == _TEXT or (kind != _INTEGER and value.rstrip(b"\0").isdigit()):
        return value.rstrip(b"\0").decode("latin-1")
    return str(int.from_bytes(value[:8]))


class Mp4Container(Container):
    scheme = "mp4"

    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file)
        self.items = []
        self.others = []
        self.padding = 0
        for atom in self._leaves((), 0, self.size):
            name = atom.path[-1]
            if atom.path == ("mfra",) or atom.path == (*_META, "keys"):
                raise QbdError(
                    "This kind of MP4 (fragmented or QuickTime) cannot be tagged safely."
                )
            if atom.path[:-1] == (*_META, "ilst"):
                data = self.read(atom.body, atom.end - atom.body)
                self.items.append(Item(_free_name(data) if name == "----" else name, data))
            elif atom.path == (*_META, "free"):
                self.padding = atom.end - atom.body
            elif name not in _VARYING and atom.path != (*_META, "hdlr"):
                self.others.append(atom)
        # It lies outside the list of items, and is changed in its place.
        self.rating_at = extras_of(file).rating_at
        if self.rating_at:
            self.items.append(Item(WINDOWS_RATING, self.read(self.rating_at, 1)))

    def _leaves(self, parent: tuple[str, ...], start: int, end: int) -> Iterator[_Atom]:
        for atom in _atoms(self.file, parent, start, end):
            if not atom.body <= atom.end <= end:
                raise damaged("an atom is not the size that it says")
            if (name := atom.path[-1]) in _PARENTS and "ilst" not in parent:
                yield from self._leaves(atom.path, atom.body + 4 * (name == "meta"), atom.end)
            else:
                yield atom

    def render(self, name: str, values: list[str]) -> list[Item]:
        if name == "tmpo":
            return [Item(name, _data(_INTEGER, struct.pack(">H", int(values[0]))))]
        if name in ("trkn", "disk"):
            if not re.fullmatch(r"\d{0,4}(/\d{1,4})?", values[0]):
                raise QbdError(f"MP4 numbers its tracks and discs, and cannot hold “{values[0]}”.")
            number, total, *_ = *map(int, f"0{values[0]}".split("/")), 0
            pair = struct.pack(">2x2H2x" if name == "trkn" else ">2x2H", number, total)
            return [Item(name, _data(0, pair))]
        data = b"".join(_data(_TEXT, value.encode()) for value in values)
        if name.startswith("----"):
            _, mean, label = name.encode().split(b":", 2)
            data = _atom(b"mean", bytes(4) + mean) + _atom(b"name", bytes(4) + label) + data
        return [Item(name, data)]

    def rewrite(self, name: str, values: list[str], old: list[Item]) -> list[Item]:
        if name == WINDOWS_RATING:
            return [Item(name, bytes([int(values[0]) if values else 0]))]
        if name == "rate" and values:
            kind, stored = int.from_bytes(old[0].data[8:12]), old[0].data[16:]
            is_text = stored.rstrip(b"\0") == rate_text(old[0].data).encode("latin-1")
            value = values[0].encode() if is_text else int(values[0]).to_bytes(len(stored) or 1)
            return [Item(name, _data(kind, value))]
        return self.render(name, values) if values else []

    def key(self, item: Item) -> str:
        return "©gen" if item.name == "gnre" else item.name.lower()  # a genre by its number

    def save_as(self, target: BinaryIO, items: list[Item]) -> None:
        self.copy_patched(target)
        # mutagen moves the audio and its offsets. Atoms that it failed to parse are the only ones
        # that it writes untouched, so every atom goes in as one of those.
        tags = MP4Tags()
        for name, data in items:
            if name != WINDOWS_RATING:
                tags._failed_atoms.setdefault(name[:4], []).append(data)
            elif self.rating_at:
                target.seek(self.rating_at)
                target.write(data)
        target.seek(0)
        tags.save(target, padding=lambda _: self.padding)

    def rest(self) -> Iterator[bytes]:
        for atom in self.others:
            yield "/".join(atom.path).encode()
            if self.rating_at and atom.body <= self.rating_at < atom.end:
                yield from self.blocks(atom.body, self.rating_at)
                yield from self.blocks(self.rating_at + 1, atom.end)
            else:
                yield from self.blocks(atom.body, atom.end)


def _free_name(data: bytes) -> str:
    mean_end = int.from_bytes(data[:4])
    name_end = mean_end + int.from_bytes(data[mean_end : mean_end + 4])
    return b":".join([b"----", data[12:mean_end], data[mean_end + 12 : name_end]]).decode("latin-1")


def _atom(name: bytes, body: bytes) -> bytes:
    return struct.pack(">I4s", len(body) + 8, name) + body


def _data(kind: int, value: bytes) -> bytes:
    return _atom(b"data", struct.pack(">II", kind, 0) + value)
