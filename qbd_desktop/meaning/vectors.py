"""The text encoder's unit vectors in little room: a byte for each value, or only its sign."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.meaning.traits import Floats

Quantised = NDArray[np.int8]
Signs = NDArray[np.uint64]  # a column for each vector
_SCALE = 400  # the values stay under 0.3
_BLOCK = 512  # vectors that stay in the processor's cache


def to_blob(vector: Floats) -> bytes:
    return np.rint(vector * _SCALE).clip(-127, 127).astype(np.int8).tobytes()


def from_blobs(blobs: Sequence[bytes]) -> Quantised:
    """A row for each, of one or more."""
    return np.frombuffer(b"".join(blobs), np.int8).reshape(len(blobs), -1)


def cosines(vectors: Quantised, wanted: Floats) -> Floats:
    found, scaled = np.zeros(len(vectors), np.float32), wanted / np.float32(_SCALE)
    for first in range(0, len(vectors) if vectors.size else 0, _BLOCK):
        block = slice(first, first + _BLOCK)
        found[block] = vectors[block].astype(np.float32) @ scaled
    return found


def signs_of(vectors: Quantised | Floats) -> Signs:
    return np.packbits(vectors > 0, axis=1).view(np.uint64).T.copy()


def rough_cosines(signs: Signs, wanted: Floats) -> Floats:
    """Within about 0.07: the share of signs that differ is the angle, as a share of π."""
    differing = np.zeros(signs.shape[1], np.uint16)
    for theirs, ours in zip(signs, signs_of(wanted[None]), strict=True):
        differing += np.bitwise_count(theirs ^ ours)
    return np.cos(differing * np.float32(np.pi / len(wanted)))
