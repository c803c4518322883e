"""What audio and tags need from a format, and the byte shifting that formats share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO, NamedTuple

from qbd_desktop.errors import QbdError

_BLOCK = 1 << 20
MOST_TAG_BYTES = 300_000_000
MOST_PARTS = 4096  # ends a walk over a damaged file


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


class Item(NamedTuple):
    name: str  # as the table of field names spells it, in any case
    data: bytes


class Patch(NamedTuple):
    start: int
    end: int
    data: bytes


class Container(ABC):
    """The tag of one open file."""

    scheme: str
    items: list[Item]

    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        self.size = file.seek(0, 2)

    @abstractmethod
    def render(self, name: str, values: list[str]) -> list[Item]:
        """The items that hold these values under this name."""

    def rewrite(self, name: str, values: list[str], old: list[Item]) -> list[Item]:
        """The same, in place of `old` items of this name, and with what else those said."""
        return self.render(name, values) if values else []

    def key(self, item: Item) -> str:
        """The name, in lower case, under which an item's value is read."""
        return item.name.lower()

    @abstractmethod
    def save_as(self, target: BinaryIO, items: list[Item]) -> None:
        """Write the whole file to `target`, with these items as its tag."""

    @abstractmethod
    def rest(self) -> Iterator[bytes]:
        """All that is not the tag, less the sizes and offsets which depend on the tag."""

    def read(self, start: int, length: int) -> bytes:
        if start < 0 or length < 0 or start + length > self.size:
            raise damaged("it is shorter than its headers say")
        if length > MOST_TAG_BYTES:
            raise QbdError(f"Its tag is larger than the limit of {MOST_TAG_BYTES // 10**6} MB.")
        return read_at(self.file, start, length)

    def blocks(self, start: int, end: int) -> Iterator[bytes]:
        for position in range(start, end, _BLOCK):
            yield self.read(position, min(_BLOCK, end - position))

    def copy_patched(self, target: BinaryIO, *patches: Patch) -> None:
        position = 0
        for patch in (*patches, Patch(self.size, self.size, b"")):
            target.writelines(self.blocks(position, patch.start))
            target.write(patch.data)
            position = patch.end


def damaged(why: str) -> QbdError:
    return QbdError(f"The file is damaged ({why}), so writing to it is not safe.")
