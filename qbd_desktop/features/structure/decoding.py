"""The steps that decode a file. They run in a child process."""

import time
from collections.abc import Iterator

from qbd_desktop.audio.decoding import Decoder
from qbd_desktop.audio.opening import NO_AUDIO
from qbd_desktop.errors import QbdError
from qbd_desktop.features.structure.source import Source
from qbd_desktop.structure.features import Features
from qbd_desktop.structure.overview import Heading, Strip, joined, overview_framing, survey
from qbd_desktop.structure.spectrogram import Picture, View, close_up, framing_for

LONGEST_HOURS = 24
_SECONDS_BETWEEN_STRIPS = 0.1


def load() -> None:
    """Calling it has the child load FFmpeg, ahead of need."""


def read(source: Source, pictures: bool) -> Iterator[Heading | Strip | Features]:
    with Decoder(source.path) as decoder:
        duration = _duration(decoder, source)
        framing = overview_framing(decoder.rate, duration)
        yield Heading(framing, duration)
        blocks = (block[:, 0] for block in decoder.blocks(None, 1, source.start, source.end))
        # Each strip has the whole overview redrawn, which costs more for a long track.
        pause = min(1.0, _SECONDS_BETWEEN_STRIPS + duration / 5000)
        strips, sent_at = [], 0.0
        for part in survey(blocks, framing, pictures):
            if isinstance(part, Strip):
                strips.append(part)
            is_last = isinstance(part, Features)
            if strips and (is_last or time.monotonic() - sent_at > pause):
                yield joined(strips)
                strips, sent_at = [], time.monotonic()
            if is_last:
                yield part
                return
    raise QbdError(NO_AUDIO)


def _duration(decoder: Decoder, source: Source) -> float:
    duration = min(decoder.duration, source.end or decoder.duration) - source.start
    if duration <= 0:
        raise QbdError("The track starts after the end of its file. Check the CUE sheet.")
    if duration > LONGEST_HOURS * 3600:
        raise QbdError(f"Structure is shown for tracks of up to {LONGEST_HOURS} hours.")
    return duration


def look_closer(source: Source, view: View) -> Picture:
    with Decoder(source.path) as decoder:
        framing = framing_for(view, decoder.rate)
        margin = framing.size / framing.rate
        first, last = max(0.0, view.start - margin), source.start + view.end + margin
        blocks = decoder.blocks(None, 1, source.start + first, min(last, source.end or last))
        return close_up((block[:, 0] for block in blocks), framing, view, first)
