"""What comparing two tracks can say. Apart from the comparison, which is slow to import."""

from typing import Literal, NamedTuple

MOST_SHIFT = 6.0  # seconds of silence, with a little for the encoder
SHORTEST_EDIT = 0.5  # of the whole. Less is an excerpt


class Likeness(NamedTuple):
    verdict: Literal["copy", "changed", "shorter", "other"]
    offset: float = 0.0  # add it to a time in the first, for the same music in the second
    at: float | None = None  # in the first, where they begin to differ


OTHER = Likeness("other")
