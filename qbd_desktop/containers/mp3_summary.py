"""An MP3's first frame, Xing or Info, which sums up the rest."""

import re
from typing import BinaryIO, NamedTuple

from qbd_desktop.containers.base import Span, read_at

# The lowest two flags say that the counts of frames and of bytes follow.
_SUMMARY = re.compile(rb"(?s)(\xff.).*?(Xing|Info)\0\0\0[\x03\x07\x0b\x0f](?!\0{4}).{4}(.{4})")
_ID3V1_BYTES = 128  # which some encoders count
_LONGER_THAN_A_FRAME = 1500  # bytes


class Summary(NamedTuple):
    stream: Span
    frame_start: bytes  # the two bytes that begin every frame
    claims_a_steady_rate: bool

    def finds_frames(self, file: BinaryIO, places: int) -> bool:
        """At so many even places, of which the end is one. An unfinished download has its full
        size, but zeros for what is missing."""
        ends = (self.stream.end - self.stream.size * place // places for place in range(places))
        pieces = (read_at(file, end - _LONGER_THAN_A_FRAME, _LONGER_THAN_A_FRAME) for end in ends)
        return all(self.frame_start in piece for piece in pieces)


def find_summary(file: BinaryIO, stream: Span) -> Summary | None:
    """None too if it is of another size, as when the file was cut, padded or joined to others."""
    found = _SUMMARY.match(read_at(file, stream.start, 64))
    if not found or not 0 <= int.from_bytes(found[3]) - stream.size <= _ID3V1_BYTES:
        return None
    return Summary(stream, found[1], found[2] == b"Info")
