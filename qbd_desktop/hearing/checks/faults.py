"""The faults that a file can have, and the rule for one that ends too soon."""

from typing import Literal, NamedTuple

Kind = Literal["truncated", "damaged", "clipped", "lossy source"]
BREAKS = ("truncated", "damaged")  # the kinds that lose some of the music
_ESTIMATED_FORMATS = ("MP3", "AAC", "AC3")
_UNKNOWN_SIZES = (2**31, 2**32)  # what a WAV that was written to a pipe claims


class Fault(NamedTuple):
    kind: Kind
    at: float | None = None  # seconds into the file
    # truncated: the stated seconds; damaged: how many places; clipped: the share; lossy source: Hz
    figure: float | None = None


def falls_short(
    found: float, stated: float | None, format: str, kilobits: float, size: int, slack: float = 0.25
) -> bool:
    """Whether a file holds fewer seconds than its header really states."""
    if not stated or found > stated - (4 if format == "WMA" else slack):
        return False
    if format.startswith(("Ogg", "Opus", "Speex")):  # it is read from the last page, if any
        return False
    stated_size = stated * kilobits * 125
    if format in _ESTIMATED_FORMATS:  # without a header, a length is guessed from the size
        return stated_size > size * 1.01
    return all(abs(stated_size / unknown - 1) > 0.01 for unknown in _UNKNOWN_SIZES)
