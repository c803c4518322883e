"""Opening a user's file with FFmpeg: safely, in spite of damage, or with the reason why not."""

import io
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

import av
from av.audio.stream import AudioStream
from av.container import InputContainer

from qbd_desktop.containers.base import Layout, Span, read_at
from qbd_desktop.containers.formats import format_at
from qbd_desktop.containers.salvage import Reading, salvaged_readings
from qbd_desktop.disk import local
from qbd_desktop.errors import QbdError, Unreadable

# Formats that hold their own sound. Playlist formats (hls, concat, dash) open other things.
_FORMATS = (
    "aac,ac3,aiff,amr,ape,asf,au,avi,caf,dsf,dts,dtshd,eac3,flac,flv,iff,loas,matroska,mlp,mov,"
    "mp3,mpc,mpc8,mpeg,mpegts,ogg,oma,rm,shn,tak,truehd,tta,w64,wav,wv"
)
_OPTIONS = {
    "format_whitelist": _FORMATS,
    "protocol_whitelist": "none",
    # The default holds 20 minutes of an MP3's frames, and past that seeking lands far too early.
    "indexmem": str(96 << 20),
}
_PACKETS_TO_TRY = 400
_UNSUPPORTED = {
    b"MThd": "This is a MIDI score, which holds no sound. Render it to an audio file.",
    b"OFR ": "OptimFROG cannot be decoded. Convert the file to FLAC.",
    b"ADIF": "AAC in the ADIF form cannot be decoded. Convert the file to M4A.",
    b"\xff\xd8\xff": "This is a picture, not an audio file.",
    b"\x89PNG": "This is a picture, not an audio file.",
    b"#EXTM3U": "This is a playlist, not an audio file.",
    b"[playlist]": "This is a playlist, not an audio file.",
    b"ffconcat": "This is a playlist, not an audio file.",
}
NO_AUDIO = (
    "No sound could be decoded: the file is damaged, cut short or not audio. "
    "Replace it with a good copy."
)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except av.FFmpegError as error:
        raise QbdError(NO_AUDIO) from error
    except FileNotFoundError as error:
        raise Unreadable("The file is missing. Is its drive connected?") from error
    except OSError as error:
        raise Unreadable(f"The file cannot be read: {error.strerror or error}.") from error


class AudioFile(io.BufferedReader):
    """A file that keeps a failed read for `explaining_errors`, since FFmpeg would read on."""

    _failure: OSError | None = None

    def read(self, size: int | None = -1) -> bytes:
        try:
            return b"" if self._failure else super().read(size)
        except OSError as error:
            self._failure = error
            return b""

    @contextmanager
    def explaining_errors(self) -> Iterator[None]:
        with _explained():
            try:
                yield
            finally:
                if self._failure:
                    raise self._failure


def open_file(path: Path | str) -> AudioFile:
    with _explained():
        status = local(path).stat()
        if not stat.S_ISREG(status.st_mode):  # opening a pipe would wait for ever
            raise QbdError("This is not an ordinary file.")
        if not status.st_size:
            raise QbdError("The file is empty (0 bytes). Replace it with a good copy.")
        return AudioFile(io.FileIO(path))


class _FileWindow:
    """Spans of a file, and stand-ins for damaged ones, joined into a file of their own.

    FFmpeg reads through this and never learns the path, so it cannot take a name for a protocol
    or be misled by an extension.
    """

    def __init__(self, file: BinaryIO, parts: tuple[Span | bytes, ...]) -> None:
        self._parts = [
            (file, part.start, part.size)
            if isinstance(part, Span)
            else (io.BytesIO(part), 0, len(part))
            for part in parts
        ]
        self._size = sum(length for _, _, length in self._parts)
        self._position = 0

    def read(self, size: int) -> bytes:
        offset = self._position
        for source, start, length in self._parts:
            if offset < length:
                source.seek(start + offset)
                data = source.read(min(size, length - offset))
                self._position += len(data)
                return data
            offset -= length
        return b""

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        target = offset + (0, self._position, self._size)[whence]
        if target < 0:
            return -1
        self._position = target
        return target

    def tell(self) -> int:
        return self._position


def open_container(file: BinaryIO, reading: Reading) -> InputContainer:
    window: Any = _FileWindow(file, reading.parts)
    return av.open(
        window, "r", reading.format, container_options=_OPTIONS, metadata_errors="replace"
    )


def audio_stream(container: InputContainer) -> AudioStream | None:
    return next((stream for stream in container.streams.audio if stream.codec_context), None)


def decoded_frames(encoded: Iterable[Any]) -> Iterator[av.AudioFrame]:
    """The frames in some packets, passing over whatever is damaged."""
    for packet in encoded:
        try:
            yield from packet.decode()
        except av.FFmpegError:
            continue


def packets(container: InputContainer) -> Iterator[Any]:
    stream = audio_stream(container)
    failures = 0
    while stream and failures < 100:
        try:
            for packet in container.demux(stream):
                failures = 0
                yield packet
            return
        except av.FFmpegError:
            failures += 1  # most demuxers find their feet on the next read


def find_reading(file: BinaryIO, layout: Layout) -> tuple[Reading, av.AudioFrame, InputContainer]:
    """The first way of reading the file that gives sound, its first frame, and the container."""
    if layout.protected:
        raise QbdError("The file is copy-protected (DRM). Replace it with an unprotected copy.")
    head = read_at(file, layout.stream.start, 16)
    for mark, reason in _UNSUPPORTED.items():
        if head.startswith(mark):
            raise QbdError(reason)
    for reading in _readings(file, layout):
        try:
            container = open_container(file, reading)
        except av.FFmpegError:
            continue
        if frame := next(decoded_frames(islice(packets(container), _PACKETS_TO_TRY)), None):
            return reading, frame, container
        container.close()
    raise QbdError(NO_AUDIO)


def _readings(file: BinaryIO, layout: Layout) -> Iterator[Reading]:
    plain = Reading((layout.stream,))
    # Left to guess at a start that it does not know, FFmpeg can take PCM or a cover for MP3.
    if is_sound := format_at(file, layout.stream.start):
        yield plain
    yield from salvaged_readings(file, layout.stream.end)
    if not is_sound:
        yield plain
