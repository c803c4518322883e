"""Files to samples, through FFmpeg."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain, dropwhile, groupby
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, Self

import av
import numpy as np
import soxr
from numpy.typing import NDArray

from qbd_desktop.audio.opening import (
    NO_AUDIO,
    audio_stream,
    decoded_frames,
    find_reading,
    open_container,
    open_file,
    packets,
)
from qbd_desktop.containers.formats import find_layout
from qbd_desktop.containers.id3 import Id3Container
from qbd_desktop.containers.mp3_summary import find_summary
from qbd_desktop.errors import QbdError

Samples = NDArray[np.float32]

_BLOCK_FRAMES = 32768
_LARGE_BLOCK_FRAMES = 8 * _BLOCK_FRAMES  # a little quicker, where nobody waits for the first
# Decoders need some packets before their output is right; MP3 borrows bits from earlier frames.
_RUN_UP_SECONDS = 0.2
_SELF_CONTAINED_CODECS = ("flac", "alac", "pcm")  # these need none
# These formats state no length that can be trusted, and FFmpeg seeks in them by counting frames.
_COUNTED_FORMATS = {"mp3", "aac", "ac3", "eac3"}
_BEYOND_ANY_END = 1e6
_LONGEST_PACKET_SECONDS = 60
_LONGEST_PADDING = 0.2
_ITUNES_COUNTS = re.compile(
    r"[0-9A-F]{8} +(?P<delay>[0-9A-F]{8}) +[0-9A-F]{8} +(?P<samples>[0-9A-F]{16})", re.IGNORECASE
)
_MP3_FRAME = 1152  # samples
_MP3_RATE_STEP = 8000  # every legal bit rate is a multiple
_PLACES_TO_CHECK = 32
_SAMPLED_EVERY = 509  # frames; plenty for a ratio of powers
_MP3_DECODER_DELAY = 529  # samples, which iTunes leaves out of its count


class _Gapless(NamedTuple):
    lead_in: float
    length: float


@dataclass(frozen=True)
class AudioInfo:
    duration: float
    rate: int
    channels: int
    codec: str


def probe(path: Path | str) -> AudioInfo:
    """A file's format, and its length as found in the audio and not as its header claims."""
    with Decoder(path) as decoder:
        return AudioInfo(decoder.duration, decoder.rate, decoder.channels, decoder.codec)


def blocks(
    path: Path | str, rate: int | None, channels: int, start: float = 0.0, end: float | None = None
) -> Iterator[Samples]:
    """Blocks of [frames, channels] from `start` to `end` seconds. No rate means the file's own."""
    with Decoder(path) as decoder:
        yield from decoder.blocks(rate, channels, start, end)


class Decoder:
    """An open file, from which passages are read one after another in any order."""

    def __init__(self, path: Path | str) -> None:
        with ExitStack() as unless_opened:
            self._file = unless_opened.enter_context(open_file(path))
            with self._file.explaining_errors():
                layout = find_layout(self._file)
                self._reading, first, self._container = find_reading(self._file, layout)
            unless_opened.pop_all()
        stream = audio_stream(self._container)
        assert stream and stream.time_base
        self.rate: int = first.sample_rate
        self.channels: int = first.layout.nb_channels
        self.codec: str = stream.codec_context.codec.canonical_name
        # Lossy codecs decode to floats too, but hold no more than 16 bits' worth.
        is_exact = self.codec.startswith("pcm") or not first.format.name.startswith("flt")
        self.is_deep: bool = first.format.bits > 16 and is_exact
        # FFmpeg seeks in ADPCM by a byte rate that its own encoder states wrongly.
        self._cannot_seek = layout.chained or self.codec.startswith("adpcm")
        self._stream, self._is_rough = layout.stream, False
        self._powers = np.array([2e-20, 1e-20])  # read so far: on two speakers, and as given
        self._tick = float(stream.time_base)
        self._origin = (first.pts or 0) * self._tick

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._container.close()
        self._file.close()

    def seek_roughly(self, slack: float) -> None:
        """Believe an MP3's header, where it fits the file, in place of reading all of the file to
        count its frames, if times will be off by less than `slack` seconds. At a steady bit rate
        they are off by a frame, and otherwise by up to a hundredth of its length."""
        stream = audio_stream(self._container)
        if self._container.format.name != "mp3" or not self._origin or not stream:
            return
        claimed, rate = (self._container.duration or 0) / av.time_base, stream.bit_rate or 1
        with self._file.explaining_errors():
            if not (summary := find_summary(self._file, self._stream)):
                return
            by_size = 8 * self._stream.size / rate
            is_steady = summary.claims_a_steady_rate and 0 <= by_size - claimed < 0.3
            if claimed / 100 < slack:
                self._is_rough = summary.finds_frames(self._file, places=1)
            elif is_steady and not rate % _MP3_RATE_STEP and _MP3_FRAME / self.rate < slack:
                self._is_rough = summary.finds_frames(self._file, _PLACES_TO_CHECK)
        if self._is_rough:
            self._container.flags |= av.container.Flags.fast_seek.value  # type: ignore[operator]

    @property
    def duration(self) -> float:
        return self._itunes_mp3.length if self._itunes_mp3 else self._stream_length

    @cached_property
    def _stream_length(self) -> float:
        with self._file.explaining_errors():
            claimed = (self._container.duration or 0) / av.time_base
            if self._is_rough:
                return claimed
            counted = self._container.format.name in _COUNTED_FORMATS
            found = self._seek(_BEYOND_ANY_END if counted else claimed - 1) and self._last_moment()
            if not found:
                self._rewind()
                found = self._last_moment()
        if found <= 0:
            raise QbdError(NO_AUDIO)
        # A header that agrees with the packets also knows how much of the last one is sound.
        # WMA packets last seconds, and do not say how many.
        slack = 4 if self._container.format.name == "asf" else 0
        return claimed if -slack < found - claimed < 0.1 else found

    @cached_property
    def padded_from(self) -> float | None:
        """Where an AAC encoder's padding begins. In other formats `blocks` leaves it out."""
        stream = audio_stream(self._container)
        if self.codec != "aac" or "mp4" not in self._container.format.name or not stream:
            return None
        stated = (stream.duration or 0) * self._tick
        if counts := _ITUNES_COUNTS.search(self._container.metadata.get("iTunSMPB", "")):
            stated = int(counts["samples"], 16) / self.rate
        return stated if abs(stated - self.duration) < _LONGEST_PADDING else None

    @cached_property
    def _itunes_mp3(self) -> _Gapless | None:
        """iTunes says in a comment what LAME says in a header. FFmpeg applies only the header."""
        if self.codec != "mp3" or self._origin:
            return None
        with self._file.explaining_errors():
            counts = _itunes_comment(self._file)
        if not counts:
            return None
        delay, length = (int(counts[name], 16) / self.rate for name in ("delay", "samples"))
        # A comment that was copied from other audio, or outlived a cut, does not add up.
        if not 0 <= self._stream_length - delay - length < _LONGEST_PADDING:
            return None
        return _Gapless(delay + _MP3_DECODER_DELAY / self.rate, length)

    def blocks(
        self,
        rate: int | None,
        channels: int,
        start: float = 0.0,
        end: float | None = None,
        size: int = _BLOCK_FRAMES,
    ) -> Iterator[Samples]:
        rate = rate or self.rate
        if self._itunes_mp3:
            lead_in, length = self._itunes_mp3
            start, end = lead_in + start, lead_in + (length if end is None else min(end, length))
        wanted = np.inf if end is None else round((end - start) * rate)
        with self._file.explaining_errors():
            for block in _resampled(self._passage(channels, start, end, size), rate, channels):
                if len(block) >= wanted:
                    if wanted > 0:
                        yield block[: int(wanted)]
                    return
                if len(block):
                    wanted -= len(block)
                    yield block

    def samples(self, rate: int, channels: int, start: float, end: float) -> Samples:
        """One passage, whole."""
        nothing = np.zeros((0, channels), np.float32)
        return np.concatenate(
            [nothing, *self.blocks(rate, channels, start, end, _LARGE_BLOCK_FRAMES)]
        )

    def mono(self, rate: int, start: float, end: float) -> Samples:
        return self.samples(rate, 1, start, end)[:, 0]

    @property
    def stereo_gain(self) -> float:
        """The power of two speakers over that of the first channel given, in what has been read so
        far. It is 2 for mono, and more for a mix of sides that differ."""
        return float(self._powers[0] / self._powers[1])

    def _passage(
        self, channels: int, start: float, end: float | None, size: int
    ) -> Iterator[tuple[int, Samples]]:
        position, frames = self._frames_from(start)
        seconds = np.inf if end is None else end - position
        for frame in _joined(frames, seconds, size):
            skip = max(0, round((start - position) * frame.sample_rate))
            position += frame.samples / frame.sample_rate
            if skip < frame.samples:
                yield frame.sample_rate, self._mixed(frame, channels)[skip:]

    def _mixed(self, frame: av.AudioFrame, channels: int) -> Samples:
        samples, scale = _unmixed(frame)
        names = tuple(channel.name for channel in frame.layout.channels)
        mixed = samples @ (_mixing_weights(names, channels) * scale)
        played = samples[::_SAMPLED_EVERY] @ _mixing_weights(names, 2) * scale
        given = mixed[::_SAMPLED_EVERY, 0]
        self._powers += np.vdot(played, played), given @ given
        return mixed

    def _frames_from(self, start: float) -> tuple[float, Iterator[av.AudioFrame]]:
        """Frames that begin at or before `start`, and the time at which they begin."""
        least = 0.0 if self.codec.startswith(_SELF_CONTAINED_CODECS) else _RUN_UP_SECONDS
        for run_up in (least, 2.0, 20.0):
            if not self._seek(start - run_up):
                continue
            frames = decoded_frames(self._packets_from(start - run_up))
            first = next(frames, None)
            if first and first.pts is not None:
                position = first.pts * self._tick - self._origin
                if position <= start:
                    return position, chain([first], frames)
        self._rewind()
        if not self._cannot_seek or start <= _RUN_UP_SECONDS:
            return 0.0, decoded_frames(packets(self._container))
        position, encoded = 0.0, packets(self._container)
        for packet in encoded:
            if packet.get_sidedata("new_extradata").data_size:
                list(decoded_frames([packet]))  # the decoder must learn that a new stream began
            position += self._length_of(packet)
            if position > start - _RUN_UP_SECONDS:
                break
        return position, decoded_frames(encoded)

    def _packets_from(self, seconds: float) -> Iterator[Any]:
        """A seek can land a second early, and packets are cheaper to drop than to decode."""
        ticks = (seconds + self._origin) / self._tick
        return dropwhile(
            lambda packet: packet.pts and packet.duration and packet.pts + packet.duration < ticks,
            packets(self._container),
        )

    def _seek(self, seconds: float) -> bool:
        if seconds <= 0 or self._cannot_seek:
            return False
        try:
            ticks = int((seconds + self._origin) / self._tick)
            self._container.seek(ticks, stream=audio_stream(self._container))
        except av.FFmpegError:
            return False
        return True

    def _rewind(self) -> None:
        # Only a fresh start drops an encoder's lead-in correctly in every format.
        self._container.close()
        self._container = open_container(self._file, self._reading)

    def _length_of(self, packet: Any) -> float:
        seconds = (packet.duration or 0) * self._tick
        return seconds if seconds < _LONGEST_PACKET_SECONDS else 0.0  # some encoders overflow

    def _last_moment(self) -> float:
        if self._cannot_seek:
            return sum(map(self._length_of, packets(self._container)))
        ends = (
            packet.pts * self._tick + self._length_of(packet) - self._origin
            for packet in packets(self._container)
            if packet.pts is not None
        )
        return max(ends, default=0.0)


def _itunes_comment(file: BinaryIO) -> re.Match[str] | None:
    with suppress(QbdError):  # a damaged tag does not stop the music
        tag = Id3Container(file)
        for item in tag.items:
            if item.name in ("COMM:iTunSMPB", "TXXX:iTunSMPB"):
                # Without their zero bytes, digits are the same in all of ID3's encodings.
                return _ITUNES_COUNTS.search(
                    tag.body(item.data).decode("latin-1").replace("\0", "")
                )
    return None


def _joined(frames: Iterator[av.AudioFrame], seconds: float, size: int) -> Iterator[av.AudioFrame]:
    """The first `seconds` of small frames as large ones, since each costs a trip through numpy."""
    queue = av.AudioFifo()
    for frame in frames:
        frame.pts = None  # or the queue would refuse a gap
        try:
            queue.write(frame)
        except ValueError:  # the rate or the channels changed
            if held := queue.read():
                yield held
            queue = av.AudioFifo()
            queue.write(frame)
        seconds -= frame.samples / frame.sample_rate
        if seconds <= 0:
            break
        if queue.samples >= size and (held := queue.read()):
            yield held
    if held := queue.read():
        yield held


def _unmixed(frame: av.AudioFrame) -> tuple[Samples, float]:
    """[frames, channels], and the factor that brings them to a full scale of 1."""
    raw = frame.to_ndarray()
    raw = raw.T if frame.format.is_planar else raw.reshape(frame.samples, -1)
    samples = raw.astype(np.float32, copy=False)
    if raw.dtype.kind == "f":
        # Damage can decode to any number at all, and one NaN would spread through every figure.
        if not -8 < samples.min() <= samples.max() < 8:
            samples = np.nan_to_num(samples).clip(-1, 1)
        return samples, 1.0
    if raw.dtype.kind == "u":
        samples -= 128
    return samples, 2.0 ** (1 - 8 * raw.itemsize)


@cache
def _mixing_weights(names: tuple[str, ...], channels: int) -> Samples:
    """[in, out]. Sound goes to the first two outputs, each speaker to its own side."""
    if len(names) == channels:
        return np.eye(channels, dtype=np.float32)
    sides = np.full((len(names), 2), 0.7, np.float32)
    for row, name in enumerate(names):
        if name.endswith(("L", "LC")) or (row == 0 and len(names) > 1):
            sides[row] = (1, 0)
        elif name.endswith(("R", "RC")) or row == 1:
            sides[row] = (0, 1)
    sides /= sides.sum(axis=0)
    if channels == 1:
        return sides.mean(axis=1, keepdims=True)
    return np.pad(sides, ((0, 0), (0, channels - 2)))


def _resampled(
    pieces: Iterator[tuple[int, Samples]], rate: int, channels: int
) -> Iterator[Samples]:
    for own_rate, run in groupby(pieces, key=lambda piece: piece[0]):
        if own_rate == rate:
            yield from (samples for _, samples in run)
            continue
        resampler = soxr.ResampleStream(own_rate, rate, channels)
        for _, samples in run:
            yield resampler.resample_chunk(samples)
        yield resampler.resample_chunk(np.zeros((0, channels), np.float32), last=True)
