"""Proof that an edited copy lost nothing, from three readers: raw bytes, mutagen and FFmpeg."""

import contextlib
import hashlib
from collections import deque
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import av
from av.stream import Disposition

from qbd_desktop.containers.base import Container, Item
from qbd_desktop.errors import QbdError
from qbd_desktop.tags.fields import Fields


class _FfmpegView(NamedTuple):
    demuxer: str
    packets: list[bytes]  # a digest for each stream
    chapters: int
    keys: set[str]


def check_bytes(original: Container, copy: Container, items: list[Item]) -> None:
    # Some formats group their items, which keeps the order only within each name.
    if sorted(copy.items, key=_name) != sorted(items, key=_name):
        raise _would_lose("another tag")
    if _digest(copy.rest()) != _digest(original.rest()):
        raise _would_lose("audio or other data")


def check_fields(read_back: Fields, expected: Fields) -> None:
    for field in read_back.keys() | expected.keys():
        if read_back.get(field, []) != expected.get(field, []):
            raise QbdError(f"Its {field} would not read back as it should, so it was left alone.")


def check_with_ffmpeg(original: Path, copy: Path, replaced: int | None) -> None:
    """FFmpeg has its own names for tags, so it may miss as many as the write `replaced`.

    None allows any number, for a tag that changes version or is put back as it was.
    """
    before = _ffmpeg_view(original, None)
    if before is None:
        return  # FFmpeg cannot read it as it is (OptimFROG), so the bytes must do
    after = _ffmpeg_view(copy, before.demuxer)
    if after is None or (after.packets, after.chapters) != (before.packets, before.chapters):
        raise _would_lose("audio or chapters")
    if replaced is not None and len(lost := before.keys - after.keys) > replaced:
        raise _would_lose(f"other tags ({', '.join(sorted(lost))})")


def _ffmpeg_view(path: Path, demuxer: str | None) -> _FfmpegView | None:
    try:
        container = av.open(str(path.absolute()), format=demuxer, metadata_errors="replace")
    except (av.FFmpegError, OSError, ValueError):
        return None
    with container:
        # FFmpeg runs the last packet of Monkey's Audio on to the end of the file, tag and all.
        held_back = int(container.format.name == "ape")
        waiting: deque[av.Packet] = deque()
        # Covers are streams too, but FFmpeg misreads some, and their bytes are checked already.
        streams = [s for s in container.streams if not s.disposition & Disposition.attached_pic]
        digests = {stream.index: hashlib.sha256() for stream in streams}
        # A file that is cut short must fail at the same packet before and after.
        with contextlib.suppress(av.FFmpegError, IndexError):
            for packet in container.demux():
                if packet.size and packet.stream.index in digests:
                    waiting.append(packet)
                if len(waiting) > held_back:
                    digests[waiting[0].stream.index].update(waiting.popleft())
        tags = [container.metadata, *(stream.metadata for stream in container.streams.audio)]
        return _FfmpegView(
            container.format.name.partition(",")[0],
            [digest.digest() for digest in digests.values()],
            len(container.chapters()),
            {key.lower() for metadata in tags for key, text in metadata.items() if text.strip()},
        )


def _name(item: Item) -> str:
    return item.name


def _digest(blocks: Iterable[bytes]) -> bytes:
    digest = hashlib.sha256()
    for block in blocks:
        digest.update(block)
    return digest.digest()


def _would_lose(what: str) -> QbdError:
    return QbdError(f"Writing would have lost or altered {what}, so it was left alone.")
