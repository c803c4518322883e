"""An array of any length, in little memory."""

import weakref
from collections.abc import Iterable, Iterator
from tempfile import SpooledTemporaryFile

import numpy as np

from qbd_desktop.dsp import Array

_BYTES_IN_MEMORY = 2 << 20


class Spool:
    """Rows of equal width, in a temporary file when they are many. Slicing reads them."""

    def __init__(self, blocks: Iterable[Array], width: int) -> None:
        self._file = SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._width, self._length = width, 0
        for block in blocks:
            self._file.write(block.astype(np.float32, copy=False).tobytes())
            self._length += len(block)

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, rows: slice) -> Array:
        start, stop, _ = rows.indices(self._length)
        self._file.seek(start * self._width * 4)
        data = self._file.read(max(stop - start, 0) * self._width * 4)
        return np.frombuffer(data, np.float32).reshape(-1, self._width)

    def blocks(self, size: int, start: int = 0, stop: int | None = None) -> Iterator[Array]:
        stop = self._length if stop is None else stop
        return (self[first : min(first + size, stop)] for first in range(start, stop, size))
