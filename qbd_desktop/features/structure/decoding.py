"""The steps that decode a file. They run in a child process."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from qbd_desktop.audio.decoding import Decoder
from qbd_desktop.audio.encoding import encode
from qbd_desktop.audio.opening import NO_AUDIO
from qbd_desktop.errors import QbdError
from qbd_desktop.features.browse.pictures import cover_to_embed
from qbd_desktop.features.structure.source import Source
from qbd_desktop.formatting import moment
from qbd_desktop.structure.features import Features
from qbd_desktop.structure.overview import OverviewHeader, Strip, joined, overview_framing, survey
from qbd_desktop.structure.similarity import Span
from qbd_desktop.structure.spectrogram import Picture, View, close_up, framing_for
from qbd_desktop.tags.copying import save_with_tags
from qbd_desktop.tags.fields import Fields
from qbd_desktop.tags.reading import read_tags

LONGEST_HOURS = 24
_SECONDS_BETWEEN_STRIPS = 0.1


def load() -> None:
    """Calling it has the child load FFmpeg, ahead of need."""


def read(source: Source, pictures: bool) -> Iterator[OverviewHeader | Strip | Features]:
    with Decoder(source.path) as decoder:
        duration = _duration(decoder, source)
        framing = overview_framing(decoder.rate, duration)
        yield OverviewHeader(framing, duration)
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


def cut(
    source: Source,
    span: Span,
    fades: tuple[float, float],
    fields: Fields | None,
    draft: Path,
    kind: str,
) -> Span:
    """Writes as much of the span as the track holds. No `fields` means the file's own tags."""
    with Decoder(source.path) as decoder:
        duration = _duration(decoder, source)
        start, end = span[0], min(span[1], duration)
        if start >= end:
            raise QbdError(f"The clip starts after the end of the track, at {moment(duration, 1)}.")
        if fields is None:
            tags = read_tags(Path(source.path))
            fields = tags.fields | tags.stream
        # Some programs read only these, from a WAV's own INFO list.
        basics = {name: "; ".join(fields.get(name, ())) for name in ("title", "artist", "album")}
        within = source.start + start, source.start + end
        try:
            with tempfile.TemporaryFile(dir=draft.parent) as fresh, draft.open("wb") as target:
                encode(decoder, within, fades, fresh, kind, basics if kind == "wav" else {})
                fresh.seek(0)
                save_with_tags(fresh, target, fields, cover_to_embed(Path(source.path)))
        except OSError as error:
            raise QbdError(f"Cannot write in {draft.parent}: {error.strerror}.") from error
    return start, end


def look_closer(source: Source, view: View) -> Picture:
    with Decoder(source.path) as decoder:
        framing = framing_for(view, decoder.rate)
        margin = framing.size / framing.rate
        first, last = max(0.0, view.start - margin), source.start + view.end + margin
        blocks = decoder.blocks(None, 1, source.start + first, min(last, source.end or last))
        return close_up((block[:, 0] for block in blocks), framing, view, first)
