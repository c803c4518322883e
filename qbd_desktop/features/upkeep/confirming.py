"""Comparing two tracks' audio. Only a child process imports this."""

from functools import lru_cache

from qbd_desktop.audio.decoding import blocks
from qbd_desktop.dsp import Array
from qbd_desktop.hearing.checks.comparison import RATE, band_powers, compare, occurs_in
from qbd_desktop.hearing.checks.likeness import MOST_SHIFT, OTHER, Likeness
from qbd_desktop.library.track import Track

_SAMPLE_SECONDS = 10
_SAMPLE_FROM = 60  # shorter tracks are as quickly decoded whole


def likeness_of(shorter: Track, longer: Track) -> Likeness:
    """Most false candidates are turned away by a few seconds of each."""
    length = shorter.duration or 0
    if length > _SAMPLE_FROM:
        start, end = length / 3, length / 3 + _SAMPLE_SECONDS
        latest = end + (longer.duration or 0) - length + MOST_SHIFT
        passage = _powers(longer, start - MOST_SHIFT, latest)
        if not occurs_in(_powers(shorter, start, end), passage):
            return OTHER
    return compare(_whole(shorter), _whole(longer))


@lru_cache(maxsize=6)
def _whole(track: Track) -> Array:
    return _powers(track, 0, track.duration or 0)


def _powers(track: Track, start: float, end: float) -> Array:
    span = track.start + start, track.start + min(end, track.duration or 0)
    return band_powers(block[:, 0] for block in blocks(track.path, RATE, 1, *span))
