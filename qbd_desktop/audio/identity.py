"""Hashes of a file's audio: the same wherever the file lies and whatever its tags say.

Libraries hold these values, so they must never change.
"""

import hashlib
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import av
from av.container import InputContainer

from qbd_desktop.audio.opening import (
    audio_stream,
    find_reading,
    open_container,
    open_file,
    packets,
)
from qbd_desktop.containers.base import Layout, Span, read_at
from qbd_desktop.containers.formats import find_layout
from qbd_desktop.containers.vorbis import ogg_sound
from qbd_desktop.errors import QbdError

_PLACES = 32
_PIECE_BYTES = 4096
_SMALL_BYTES = 1 << 20  # audio up to this size is hashed whole
_FEWEST_PACKET_PLACES = 5
_PACKETS_A_PLACE = 8
# Seeking in Ogg reads megabytes anyway, and its places lie up to minutes apart.
_SMALL_OGG_BYTES = 12 << 20


def fingerprint(path: Path | str) -> str:
    """A hash of the audio's length and of encoded bytes spread over it. Quick, but no proof."""
    with open_file(path) as file, file.explaining_errors():
        layout = find_layout(file)
        if layout.audio is None:
            return _digest(_spread_packets(file, layout))
        return _digest(_spread_bytes(file, layout.audio))


def whole_digest(path: Path | str) -> str:
    """A hash of all the encoded audio, which tells apart files that share a fingerprint."""
    with open_file(path) as file, file.explaining_errors():
        return _digest(_all_audio(file, find_layout(file)))


def is_quick_to_read(path: Path | str) -> bool:
    """Whether the whole digest costs little more than the fingerprint."""
    with open_file(path) as file, file.explaining_errors():
        stream = find_layout(file).stream
        is_ogg = read_at(file, stream.start, 4) == b"OggS"
        return stream.size <= (_SMALL_OGG_BYTES if is_ogg else _SMALL_BYTES)


def _all_audio(file: BinaryIO, layout: Layout) -> Iterator[bytes]:
    if (spans := ogg_sound(file, layout.stream)) is not None:  # four times as fast as FFmpeg
        yield from (read_at(file, span.start, span.size) for span in spans)
        return
    with suppress(QbdError):  # listening says what is wrong with it
        reading, frame, container = find_reading(file, layout)
        container.close()
        # The same bytes at another rate are another sound.
        yield b"%d %d " % (frame.sample_rate, frame.layout.nb_channels)
        if not layout.audio:
            with open_container(file, reading) as container:
                yield from map(bytes, packets(container))
    if layout.audio:
        yield from _all_bytes(file, layout.audio)


def _digest(pieces: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for piece in pieces:
        digest.update(piece)
    return digest.hexdigest()[:32]


def _mostly_silent(pieces: list[bytes]) -> bool:
    """Encoded silence uses few byte values, and says nothing about which recording this is."""
    return sum(len(set(piece[:1024])) < 48 for piece in pieces) > len(pieces) / 2


def _spread_bytes(file: BinaryIO, audio: Span) -> Iterator[bytes]:
    yield b"%d " % audio.size
    if audio.size > _SMALL_BYTES:
        step = (audio.size - _PIECE_BYTES) // _PLACES
        places = range(audio.start + step // 2, audio.end - _PIECE_BYTES, step)
        pieces = [read_at(file, place, _PIECE_BYTES) for place in places]
        if not _mostly_silent(pieces):
            yield from pieces
            return
    yield from _all_bytes(file, audio)


def _all_bytes(file: BinaryIO, audio: Span) -> Iterator[bytes]:
    for place in range(audio.start, audio.end, _SMALL_BYTES):
        yield read_at(file, place, min(_SMALL_BYTES, audio.end - place))


def _spread_packets(file: BinaryIO, layout: Layout) -> Iterator[bytes]:
    """For Ogg and the like, where a longer tag renumbers every page that follows it."""
    reading, _, container = find_reading(file, layout)
    container.close()
    if not layout.chained:
        with open_container(file, reading) as container, suppress(av.FFmpegError):
            pieces = list(_sample_packets(container))
            if len(pieces) >= _FEWEST_PACKET_PLACES and not _mostly_silent(pieces):
                yield from pieces
                return
    with open_container(file, reading) as container:
        yield from map(bytes, packets(container))


def _sample_packets(container: InputContainer) -> Iterator[bytes]:
    """Packets at ever wider times, and the last ones.

    The stated length plays no part in the result, since rewriting a container can change it.
    """
    stream = audio_stream(container)
    assert stream and stream.time_base
    second = int(1 / stream.time_base)
    origin = next(packets(container)).pts or 0
    for place in range(_PLACES):
        ticks = origin + second * int(8 * 1.4**place)
        container.seek(ticks - second, stream=stream)
        later = (packet for packet in packets(container) if (packet.pts or origin) >= ticks)
        if not (piece := b"".join(map(bytes, islice(later, _PACKETS_A_PLACE)))):
            break
        yield piece
    container.seek(
        min(ticks, second * ((container.duration or 0) // av.time_base - 2)), stream=stream
    )
    yield b"".join(map(bytes, deque(packets(container), _PACKETS_A_PLACE)))
