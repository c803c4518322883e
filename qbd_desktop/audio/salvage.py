"""Other ways to read a file whose header or tags are damaged."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

from qbd_desktop.audio.layout import Span


@dataclass(frozen=True)
class Reading:
    """What to show FFmpeg: `header`, then `span` of the file, as `format` or whatever it finds."""

    span: Span
    format: str | None = None
    header: bytes = b""


def salvaged_readings(file: BinaryIO, span: Span) -> Iterator[Reading]:
    yield Reading(span, "mp3")
