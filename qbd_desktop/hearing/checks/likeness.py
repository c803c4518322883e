"""What comparing two tracks can say. Apart from the comparison, which is slow to import."""

from typing import Literal, NamedTuple

VERSION = 1  # raise it when verdicts change, and pairs are compared again
MOST_SHIFT = 6.0  # seconds of silence, with a little for the encoder
SHORTEST_EDIT = 0.5  # of the whole. Less is an excerpt
FEW_BITS = 10  # a depth that was 8 bits, whatever was done to it since

# How one copy was seen to fall short of another.
Loss = Literal[
    "dead channel",
    "decoded",
    "padded",
    "upsampled",
    "downsampled",
    "rounded",
    "noisier",
    "clipped",
    "duller",
]


class Likeness(NamedTuple):
    verdict: Literal["copy", "mix", "changed", "shorter", "other"]
    offset: float = 0.0  # add it to a time in the first, for the same music in the second
    at: float | None = None  # in the first, where they begin to differ
    first_loss: Loss | None = None
    second_loss: Loss | None = None


OTHER = Likeness("other")


def is_coarse(codec: str, bits: int) -> bool:
    """Whether its noise fills the whole spectrum, and so passes for treble."""
    return codec.startswith(("adpcm", "pcm_alaw", "pcm_mulaw", "gsm")) or 0 < bits <= FEW_BITS
