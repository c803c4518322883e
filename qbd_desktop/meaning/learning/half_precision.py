"""A large table kept in half precision, and read as single."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.meaning.traits import Floats

_BLOCK = 1024
_SIGN_EXPONENT_FRACTION = np.uint32(0x8FFFE000).view(np.int32)
_OTHER_BIAS = np.float32(2.0**112)


class HalfPrecisionTable:
    """It gives exactly what a float32 copy would, in half the memory. Values must be finite."""

    def __init__(self, values: NDArray[np.float16]) -> None:
        self._values, self.shape = values, values.shape

    def __len__(self) -> int:
        return len(self._values)

    def take(self, rows: NDArray[np.integer[Any]]) -> "HalfPrecisionTable":
        return HalfPrecisionTable(self._values[rows])

    def __getitem__(self, rows: NDArray[np.integer[Any]] | slice) -> Floats:
        # By moving the bits, which is five times as fast as numpy's conversion.
        bits = self._values[rows].view(np.int16).astype(np.int32)
        bits <<= 13
        bits &= _SIGN_EXPONENT_FRACTION
        singles = bits.view(np.float32)
        singles *= _OTHER_BIAS
        return singles

    def __matmul__(self, weights: Floats) -> Floats:
        starts = range(0, self.shape[0], _BLOCK)
        return np.concatenate([self[at : at + _BLOCK] @ weights for at in starts])


Table = NDArray[Any] | HalfPrecisionTable  # for code that reads only some rows at a time
