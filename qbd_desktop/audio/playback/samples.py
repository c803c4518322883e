"""What is done to sound between the decoder and the device."""

from collections.abc import Iterator

import numpy as np
import soxr

from qbd_desktop.audio.decoding import Decoder, Samples
from qbd_desktop.audio.playback.messages import PlayRange

_LONGEST_KEPT_LOOP = 30.0
_CEILING = 0.99


def passage_blocks(decoder: Decoder, passage: PlayRange, channels: int) -> Iterator[Samples]:
    """At the file's own rate."""
    if not passage.loop:
        yield from decoder.blocks(None, channels, passage.start, passage.end or decoder.padded_from)
        return
    first, last = passage.loop
    yield from decoder.blocks(None, channels, passage.start, last)
    if last - first <= _LONGEST_KEPT_LOOP:
        kept = list(decoder.blocks(None, channels, first, last))
        while kept:
            yield from kept
    sounding = True
    while sounding:
        sounding = False
        for block in decoder.blocks(None, channels, first, last):
            sounding = True
            yield block


class Converter:
    """Brings passages of one rate to the device's. It runs on across them, leaving no seam."""

    def __init__(self, rate: int, device_rate: int, channels: int) -> None:
        self._nothing = np.zeros((0, channels), np.float32)
        self._stream = rate != device_rate and soxr.ResampleStream(rate, device_rate, channels)

    def __call__(self, block: Samples) -> Samples:
        return self._stream.resample_chunk(block) if self._stream else block

    def rest(self) -> Samples:
        return self._stream.resample_chunk(self._nothing, True) if self._stream else self._nothing


class Leveller:
    """Applies a track's gain, and never clips.

    Most tracks' peaks are not known, and tags can be wrong. So it looks one block ahead, eases the
    gain down before a peak that would not fit, and leaves it there, which cannot pump.
    """

    def __init__(self) -> None:
        self._wanted = self._gain = 1.0

    def __call__(self, blocks: Iterator[Samples], gain: float) -> Iterator[Samples]:
        if gain != self._wanted:  # else an album goes on, at the level that it has come to
            self._wanted = self._gain = gain
        if gain == 1:
            yield from blocks
            return
        held = None
        for block in filter(len, blocks):
            fitting = min(self._gain, _CEILING / max(float(np.abs(block).max()), 1e-9))
            if held is not None:
                yield held * np.linspace(self._gain, fitting, len(held), dtype=np.float32)[:, None]
            held, self._gain = block, fitting
        if held is not None:
            yield held * np.float32(self._gain)
