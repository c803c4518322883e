"""Samples to WAV, FLAC or MP3, through FFmpeg."""

from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO

import av
import numpy as np

from qbd_desktop.audio.decoding import Decoder, Samples
from qbd_desktop.errors import QbdError

_MP3_RATES = (8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000)
_MP3_BITS_A_CHANNEL = 128_000
_LAYOUTS = ("mono", "stereo", "3.0", "quad", "5.0", "5.1", "6.1", "7.1")
_MOST_WAV_BYTES = 4_000_000_000


def encode(
    decoder: Decoder,
    span: tuple[float, float],
    fades: tuple[float, float],
    file: BinaryIO,
    kind: str,
    metadata: dict[str, str],
) -> None:
    """Seconds of a file as "wav", "flac" or "mp3". The first two keep its samples as they are."""
    rate, channels = decoder.rate, decoder.channels
    if channels > (2 if kind == "mp3" else len(_LAYOUTS)):
        channels = 2
    if kind == "mp3" and rate not in _MP3_RATES:
        rate = 48000 if rate % 48000 == 0 else 44100
    bits, frames = 24 if decoder.is_deep else 16, round((span[1] - span[0]) * rate)
    if kind == "wav" and frames * channels * bits // 8 > _MOST_WAV_BYTES:
        raise QbdError("That is more than the 4 GB that a WAV file can hold. Save it as FLAC.")
    codec = {"wav": f"pcm_s{bits}le", "flac": "flac", "mp3": "libmp3lame"}[kind]
    layout, stored = _LAYOUTS[channels - 1], "s32" if bits > 16 else "s16"
    with av.open(
        file, "w", kind, container_options={"id3v2_version": "3"} if kind == "mp3" else {}
    ) as output:
        output.metadata.update(metadata)
        stream: Any = output.add_stream(codec, rate, layout=layout)
        if kind == "mp3":
            stream.bit_rate = _MP3_BITS_A_CHANNEL * channels // (1 if rate >= 32000 else 2)
        else:
            stream.format = stored
        done = 0
        for block in _faded(decoder.blocks(rate, channels, *span), frames, rate, fades):
            frame = av.AudioFrame.from_ndarray(_whole_numbers(block, bits), stored, layout)
            frame.sample_rate, frame.pts = rate, done
            output.mux(stream.encode(frame))
            done += len(block)
        if not done:
            raise QbdError("There is no sound in that part of the file.")
        output.mux(stream.encode(None))


def _faded(
    blocks: Iterable[Samples], frames: int, rate: int, fades: tuple[float, float]
) -> Iterator[Samples]:
    """Fades that would overlap share the length between them."""
    shrink = min(1.0, frames / max(1.0, sum(fades) * rate))
    rise, fall = (seconds * rate * shrink for seconds in fades)
    done = 0
    for block in blocks:
        places, gain = np.arange(done, done + len(block)), np.ones(len(block))
        for length, distance in ((rise, places), (fall, frames - 1 - places)):
            if length:
                gain *= np.sin(np.pi / 2 * (distance / length).clip(0, 1)) ** 2
        done += len(block)
        yield block * gain[:, None].astype(np.float32)


def _whole_numbers(block: Samples, bits: int) -> Any:
    full = 2 ** (bits - 1)
    values = (block * full).round().clip(-full, full - 1).reshape(1, -1)
    return values.astype(np.int32) << 8 if bits > 16 else values.astype(np.int16)
