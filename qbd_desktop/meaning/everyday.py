"""Which words are everyday English, and so neither a name nor a slip for another word."""

from functools import cache
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.bundled import RESOURCES

# A dictionary spells these with capitals, but in a brief they are as plain as any other word.
_PROPER_WORDS = """american british english european german italian russian spanish french swedish
    dutch canadian australian hispanic america europe england london paris california monday
    tuesday wednesday thursday friday saturday sunday"""


def checksum(key: str) -> int:
    return crc32(key.encode(errors="ignore"))


@cache
def _checksums() -> NDArray[np.uint32]:
    proper = np.array([checksum(word) for word in _PROPER_WORDS.split()], np.uint32)
    return np.sort(np.concatenate([np.load(RESOURCES / "everyday.npy"), proper]))


def is_everyday(key: str) -> bool:
    """True of "hall" and "heists", and not of "bach" or "pinao"."""
    known, wanted = _checksums(), np.uint32(checksum(key))
    return bool(known[known.searchsorted(wanted) % len(known)] == wanted)
