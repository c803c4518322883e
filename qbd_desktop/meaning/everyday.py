"""Which words are everyday English, and so neither a name nor a slip for another word."""

from functools import cache
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.bundled import RESOURCES


def checksum(key: str) -> int:
    return crc32(key.encode(errors="ignore"))


@cache
def _checksums() -> NDArray[np.uint32]:
    return np.load(RESOURCES / "everyday.npy")


def is_everyday(key: str) -> bool:
    """True of "hall" and "heists", and not of "bach" or "pinao"."""
    known, wanted = _checksums(), np.uint32(checksum(key))
    return bool(known[known.searchsorted(wanted) % len(known)] == wanted)
