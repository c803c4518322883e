"""Decoding a whole file, and noting the damage that playing and listening pass over."""

import hashlib
import re
from collections.abc import Iterator
from typing import Any

import av
import numpy as np

from qbd_desktop.audio.opening import AudioFile, audio_stream, find_reading, open_container, packets
from qbd_desktop.containers.asf import packet_size
from qbd_desktop.containers.base import Span, read_at
from qbd_desktop.containers.formats import find_layout, mp3_frame_size
from qbd_desktop.containers.matroska import first_break

_BLOCK_FRAMES = 131072
_GAP_SECONDS = 0.07  # timestamps wander by less, and a lost Ogg page lasts longer
_LATEST_START = 10
_LONGEST_MP3_FRAME = 1441
_LONGEST_OGG_PAGE = 65307
_END_OF_STREAM = 4
_UNWRITTEN_BYTES = 4096  # more zeros than any frame of coded silence has
_BLOCK_BYTES = 1 << 16
_LEAST_BUFFER = 128  # bytes, that an editor renders at once
_LONGEST_ADPCM_BLOCK = 8192  # a silent one is zeros, but for its header
_NEVER_ZEROS = ("pcm_u8", "pcm_mulaw", "pcm_alaw", "adpcm_ms")  # their silence is other bytes
_LOSSLESS = re.compile("pcm_[suf]|flac|alac|ape|wavpack|tta|tak|shorten|wmalossless|mlp|truehd")


def is_lossless(codec: str) -> bool:
    return bool(_LOSSLESS.match(codec))


class StrictDecoder:
    """Its findings are complete once `frames` has ended."""

    def __init__(self, file: AudioFile) -> None:
        self._file, self._layout = file, find_layout(file)
        self._reading, first, container = find_reading(file, self._layout)
        with container:
            stream = audio_stream(container)
            assert stream
            self.codec: str = stream.codec_context.codec.canonical_name
            self._format = container.format.name
            self._stated = (container.duration or 0) / av.time_base
            header = stream.codec_context.extradata or b""
        self.rate: int = first.sample_rate
        self.channels: int = first.layout.nb_channels
        self.is_lossless = is_lossless(self.codec)
        self.seconds, self.coded_bytes = 0.0, 0
        sound = self._layout.audio or self._layout.stream
        self._data_end = _end_of_data(file, sound)
        # What a download that reserved its space has not yet written.
        self.ends_in_zeros = sound.end - self._data_end >= _UNWRITTEN_BYTES
        # It writes whole blocks, though the last sample in one may be zero by chance.
        # So does an editor, and Apple's programs put the first sample at the start of a block.
        is_at_a_block = -self._data_end % _UNWRITTEN_BYTES < 4 and sound.start % _LEAST_BUFFER > 0
        self.stops_at_a_block = self.ends_in_zeros and is_at_a_block
        self._sound = sound
        self._break = first_break(file, sound) if "matroska" in self._format else None
        self.bad_places: list[float] = []
        self.fails_checksum = False
        self._ends_in_a_frame = False
        self._signature, self._bits = b"", 0
        if self.codec == "flac" and len(header) == 34 and any(header[18:]):
            self._signature = b"" if self._layout.chained else header[18:]
            self._bits = (int.from_bytes(header[12:14]) >> 4 & 31) + 1

    def frames(self) -> Iterator[av.AudioFrame]:
        """Large frames, as the file has them."""
        digest = hashlib.md5(usedforsecurity=False)
        for frame in self._decode(checks_frames=not self._signature):
            if self._signature:
                digest.update(_as_flac_signs_it(frame, self._bits))
            yield frame
        if self._signature and digest.digest() != self._signature:
            self.fails_checksum = True
            # Each frame's own checksum costs as much again, so it only serves to find the place.
            for _ in self._decode(checks_frames=True):
                pass

    def breaks_off(self) -> bool:
        """Whether the bytes end in the middle of something, for formats that state no length."""
        if self._format == "ogg":
            return not _last_page(self._file, self._layout.stream)
        if self._format == "asf":  # no packet begins with a zero
            zeros = self._sound.end - self._data_end
            return 0 < packet_size(self._file, self._layout.stream) <= zeros
        if self._break is not None:  # to lose only the index that follows the sound is no loss
            is_at_end = self._break > self._data_end - _UNWRITTEN_BYTES
            return is_at_end and not 0 < self._stated < self.seconds + _GAP_SECONDS
        return self._ends_in_a_frame

    def unwritten_from(self) -> float | None:
        """The time from which zeros were decoded, in a codec that never writes them."""
        if self._sound.end - self._data_end >= _LONGEST_ADPCM_BLOCK and self.codec in _NEVER_ZEROS:
            return self.seconds * (self._data_end - self._sound.start) / self._sound.size
        return None

    def _decode(self, checks_frames: bool) -> Iterator[av.AudioFrame]:
        self.seconds, self.coded_bytes, self.bad_places = 0.0, 0, []
        with open_container(self._file, self._reading) as container:
            stream = audio_stream(container)
            assert stream and stream.time_base
            if checks_frames and self.is_lossless:  # MP3 encoders are known to write wrong ones
                stream.codec_context.options = {"err_detect": "crccheck+explode"}
            is_timed = self._format in ("ogg", "flac") and not self._layout.chained
            is_timed &= stream.time_base * self.rate == 1
            expected, slack = 0, _GAP_SECONDS * self.rate
            is_mp3, queue, last = self._format == "mp3", av.AudioFifo(), None
            hole = self._break
            for packet in packets(container):
                if size := packet.size:
                    last = packet
                    self.coded_bytes += size
                # Matroska's times may have gaps, so its bytes are asked instead.
                if hole is not None and (packet.pos or 0) > hole:
                    self._note_bad(queue, least=0.01)
                    hole = None
                try:
                    frames = packet.decode()
                except av.FFmpegError:
                    self._note_bad(queue)
                    continue
                if is_mp3 and size > _LONGEST_MP3_FRAME and self.codec == "mp3":
                    self._note_bad(queue)  # the decoder skips zeros without a word
                for frame in frames:
                    pts, frame.pts = frame.pts, None  # or the queue would refuse a gap
                    if is_timed and pts is not None:
                        # A recording of a stream begins wherever the stream had got to.
                        if pts - expected > slack and (expected or pts < _LATEST_START * self.rate):
                            self._note_bad(queue, least=0.01)
                        expected = pts + frame.samples
                    try:
                        queue.write(frame)
                    except ValueError:  # the rate or the channels changed
                        yield from self._taken(queue)
                        (queue := av.AudioFifo()).write(frame)
                if queue.samples >= _BLOCK_FRAMES:
                    yield from self._taken(queue)
            yield from self._taken(queue)
            if is_mp3 and last and self.codec == "mp3":
                self._ends_in_a_frame = _is_part_of_a_frame(last)
        if is_timed and self._format == "ogg":  # no timestamp shows a loss before the last page
            end = int.from_bytes(_last_page(self._file, self._layout.stream)[6:14], "little")
            if end - expected > 2 * slack:
                self.bad_places.append(self.seconds - 0.5)
        if (
            hole is not None
            and not self.breaks_off()
            and self.seconds < self._stated - _GAP_SECONDS
        ):
            self.bad_places.append(self.seconds - 0.01)  # nothing could be read past it
        # Leftovers of tags at either end are common, and cost no music.
        self.bad_places = [place for place in self.bad_places if 0 < place < self.seconds]

    def _note_bad(self, queue: av.AudioFifo, least: float = 0.0) -> None:
        place = max(self.seconds + queue.samples / self.rate, least)
        if not self.bad_places or place - self.bad_places[-1] > 1:
            self.bad_places.append(place)

    def _taken(self, queue: av.AudioFifo) -> Iterator[av.AudioFrame]:
        if queue.samples and (frame := queue.read()):
            self.seconds += frame.samples / frame.sample_rate
            frame.pts = None
            yield frame


def channels_of(frame: av.AudioFrame) -> list[Any]:
    """Each channel's samples in the frame's own type, without copying them."""
    kind = {"flt": "f4", "dbl": "f8", "s16": "i2", "s32": "i4", "s64": "i8", "u8": "u1"}
    dtype, count = kind[frame.format.packed.name], frame.layout.nb_channels
    planes: Any = frame.planes
    if frame.format.is_planar:
        return [np.frombuffer(plane, dtype, frame.samples) for plane in planes[:count]]
    return list(np.frombuffer(planes[0], dtype, frame.samples * count).reshape(-1, count).T)


def _as_flac_signs_it(frame: av.AudioFrame, bits: int) -> Any:
    """Interleaved and in as few bytes as hold them. FFmpeg shifts samples to the top."""
    width, wanted = frame.format.bytes, (bits + 7) // 8
    count = frame.samples * frame.layout.nb_channels
    plane: Any = frame.planes[0]
    samples = np.frombuffer(plane, f"<i{width}", count)
    if bits == 8 * width:
        return samples
    parts = (samples >> (8 * width - bits)).view(np.uint8).reshape(-1, width)
    return np.stack([parts[:, place] for place in range(wanted)], axis=1)


def _is_part_of_a_frame(packet: Any) -> bool:
    data = bytes(packet)
    return len(data) > 4 and data[0] == 0xFF and len(data) < mp3_frame_size(data)


def _end_of_data(file: AudioFile, span: Span) -> int:
    """Where the zeros at its end begin."""
    for end in range(span.end, span.start, -_BLOCK_BYTES):
        start = max(span.start, end - _BLOCK_BYTES)
        if data := read_at(file, start, end - start).rstrip(b"\0"):
            return start + len(data)
    return span.start


def _last_page(file: AudioFile, stream: Span) -> bytes:
    """The Ogg page that ends the stream, or nothing if that is missing or incomplete."""
    start = max(stream.start, stream.end - 2 * _LONGEST_OGG_PAGE)
    tail = read_at(file, start, stream.end - start)
    page = tail[max(0, tail.rfind(b"OggS\0")) :]
    is_whole = len(page) >= 27 and len(page) >= 27 + page[26] + sum(page[27 : 27 + page[26]])
    return page if is_whole and page[5] & _END_OF_STREAM else b""
