"""Versions of a large table that share their memory, but for the pages that differ.

Each maps the same part of a file for itself, and the system copies a page only when it is written
to. The file has spare rows, so a version can be longer too.
"""

import mmap
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

_ROWS_TO_A_SPARE = 32
_MOST_CHANGED = 0.25  # of the rows; past that, a plain copy is quicker


class StoredTable(NamedTuple):
    path: Path
    start: int
    shape: tuple[int, int]  # with the spare rows
    kind: str
    order: Any


class _Pages(mmap.mmap):
    stored: StoredTable
    changed: NDArray[np.intp]  # the rows that are not as in the file


def is_by_column(array: NDArray[Any]) -> bool:
    """`np.isfortran`, but also with spare rows between the columns."""
    return array.ndim == 2 and array.strides[0] < array.strides[1]


def write_table(file: BinaryIO, table: NDArray[Any]) -> int:
    """Returns how many rows it has room for."""
    spare = len(table) // _ROWS_TO_A_SPARE + 1
    for part in table.T if is_by_column(table) else [table]:
        file.write(part.ravel().data)
        file.write(bytes(spare * part[0].nbytes))
    return len(table) + spare


def mapped_table(stored: StoredTable, length: int) -> NDArray[Any]:
    (room, width), size = stored.shape, np.dtype(stored.kind).itemsize
    lead = stored.start % mmap.ALLOCATIONGRANULARITY
    with stored.path.open("rb") as file:
        span, offset = lead + room * width * size, stored.start - lead
        pages = _Pages(file.fileno(), span, access=mmap.ACCESS_COPY, offset=offset)
    pages.stored, pages.changed = stored, np.zeros(0, np.intp)
    strides = (size, room * size) if stored.order == "F" else (width * size, size)
    return np.ndarray((length, width), stored.kind, pages, lead, strides)


def file_of(table: NDArray[Any]) -> Path | None:
    pages: object = table.base
    return pages.stored.path if isinstance(pages, _Pages) else None


def revised(
    old: NDArray[Any], length: int, rows: NDArray[np.intp], values: NDArray[Any]
) -> NDArray[Any] | None:
    """`old`, with other values in `rows` and grown to `length`. None if it has to be copied."""
    pages: object = old.base
    if not isinstance(pages, _Pages) or length > pages.stored.shape[0]:
        return None
    if len(changed := np.union1d(pages.changed, rows)) > _MOST_CHANGED * length:
        return None
    try:
        new: Any = mapped_table(pages.stored, length)
    except (OSError, ValueError):  # a newer file has taken its place
        return None
    new[pages.changed] = old[pages.changed]
    new[rows], new.base.changed = values, changed
    return new
