"""Vectors in little room: a byte for each value, or only its sign."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Quantised = NDArray[np.int8]
Signs = NDArray[np.uint64]  # a column for each vector
TEXT_STEP = 1 / 400  # the text encoder's values stay under 0.3
_BLOCK = 1024  # vectors that stay in the processor's cache


class ByteTable:
    """A large table of multiples of `step`, which is read as floats."""

    def __init__(self, values: Quantised, step: float) -> None:
        self._values, self._step, self.shape = values, step, values.shape

    def __len__(self) -> int:
        return len(self._values)

    def take(self, rows: NDArray[np.integer[Any]] | slice) -> "ByteTable":
        return ByteTable(self._values[rows], self._step)

    def __getitem__(self, cells: Any) -> Floats:
        return self._values[cells] * np.float32(self._step)

    def __matmul__(self, weights: Floats) -> Floats:
        scaled, starts = weights * np.float32(self._step), range(0, len(self) or 1, _BLOCK)
        blocks = (self._values[at : at + _BLOCK].astype(np.float32) for at in starts)
        return np.concatenate([block @ scaled for block in blocks])


Table = NDArray[Any] | ByteTable  # for code that reads only a part at a time


def quantised(values: Floats, step: float) -> Quantised:
    steps = values / step
    return np.rint(steps, out=steps).clip(-127, 127, out=steps).astype(np.int8)


def to_blob(vector: Floats) -> bytes:
    return quantised(vector, TEXT_STEP).tobytes()


def from_blobs(blobs: Sequence[bytes]) -> Quantised:
    """A row for each, of one or more."""
    return np.frombuffer(b"".join(blobs), np.int8).reshape(len(blobs), -1)


def cosines(vectors: Quantised, wanted: Floats) -> Floats:
    if not vectors.size:
        return np.zeros(len(vectors), np.float32)
    return ByteTable(vectors, TEXT_STEP) @ wanted


def signs_of(vectors: Quantised | Floats) -> Signs:
    return np.packbits(vectors > 0, axis=1).view(np.uint64).T.copy()


def rough_cosines(signs: Signs, wanted: Floats) -> Floats:
    """Within about 0.07: the share of signs that differ is the angle, as a share of π."""
    differing = np.zeros(signs.shape[1], np.uint16)
    for theirs, ours in zip(signs, signs_of(wanted[None]), strict=True):
        differing += np.bitwise_count(theirs ^ ours)
    return np.cos(differing * np.float32(np.pi / len(wanted)))
