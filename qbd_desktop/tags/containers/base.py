"""What the writer needs from a format, and the byte shifting that formats share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from qbd_desktop.errors import QbdError

_BLOCK = 1 << 20
MOST_TAG_BYTES = 300_000_000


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
        self.file.seek(start)
        return self.file.read(length)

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
