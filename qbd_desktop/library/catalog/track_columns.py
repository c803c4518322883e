"""Every track's values as arrays. A Track is made only when it is asked for."""

import math
import os
import sys
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import repeat
from typing import Any, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from qbd_desktop.library.track import Track

T = TypeVar("T", bound=Hashable)
Arrays = dict[str, NDArray[Any]]
NO_NUMBER = np.iinfo(np.int64).min
# A text's column holds its place in one pool of bytes, and rows with the same text may share it.
_TEXTS = (
    *("path", "folder", "title", "artist", "album", "album_artist", "genre", "release"),
    *("state", "reason"),
)
_MAY_BE_NONE = ("year", "disc", "number", "recording_id")
_MAY_BE_NAN = ("end", "duration")
_TYPES: dict[str, Any] = (
    dict.fromkeys(Track._fields, np.int64)
    | dict.fromkeys(_TEXTS, np.int32)
    | dict.fromkeys(("start", *_MAY_BE_NAN), np.float64)
    | {"compilation": np.bool_}
)
_ANY_TEXT = "surrogatepass"  # a file name need not be valid Unicode
_BATCH = 1000
_FEW = 50


def numbered(keys: Iterable[T]) -> tuple[NDArray[np.intp], list[T]]:
    """A number for each key, and each distinct key once."""
    numbers: dict[T, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.intp), list(numbers)


class TrackColumns(Sequence[Track]):
    """A loop over a whole library is far quicker through `values` or `runs` than over tracks."""

    def __init__(self, columns: Arrays, pool: NDArray[np.uint8], bounds: NDArray[np.int64]) -> None:
        self.columns, self.pool, self.bounds = columns, pool, bounds
        self._getters = [self.getter(name) for name in Track._fields]

    @classmethod
    def of(cls, batches: Iterable[Sequence[Sequence[Any]]], most: int) -> "TrackColumns":
        """Each batch has a sequence of values for each field of Track, with paths as bytes."""
        columns: Arrays = {name: np.zeros(most, kind) for name, kind in _TYPES.items()}
        encoding, errors = sys.getfilesystemencoding(), sys.getfilesystemencodeerrors()
        pool, sizes = bytearray(), [np.zeros(1, np.int64)]
        count = pooled = 0
        for batch in batches:
            given: dict[str, Any] = dict(zip(Track._fields, batch, strict=True))
            given["path"] = [path.decode(encoding, errors) for path in given["path"]]
            given["folder"] = [path.rpartition(os.sep)[0] for path in given["path"]]
            part = slice(count, count := count + len(given["id"]))
            for name, values in given.items():
                if name in _TEXTS:
                    places = {text: at for at, text in enumerate(dict.fromkeys(values), pooled)}
                    encoded = [(text or "").encode("utf-8", _ANY_TEXT) for text in places]
                    pool += b"".join(encoded)
                    sizes.append(np.fromiter(map(len, encoded), np.int64))
                    pooled += len(places)
                    columns[name][part] = list(map(places.__getitem__, values))
                elif name in _MAY_BE_NONE:
                    columns[name][part] = [NO_NUMBER if each is None else each for each in values]
                else:
                    columns[name][part] = values
        columns = {name: column[:count] for name, column in columns.items()}
        return cls(columns, np.frombuffer(pool, np.uint8), np.concatenate(sizes).cumsum())

    def __len__(self) -> int:
        return len(self.columns["id"])

    @overload
    def __getitem__(self, row: int | np.integer[Any]) -> Track: ...
    @overload
    def __getitem__(self, row: slice) -> list[Track]: ...
    def __getitem__(self, row: Any) -> Track | list[Track]:
        if isinstance(row, slice):
            return self.take(np.arange(*row.indices(len(self))))
        return tuple.__new__(Track, [get(row) for get in self._getters])

    def __iter__(self) -> Iterator[Track]:
        for first in range(0, len(self), _BATCH):
            yield from self[first : first + _BATCH]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def take(self, rows: ArrayLike) -> list[Track]:
        rows = np.asarray(rows, np.intp)
        if len(rows) < _FEW:
            return [self[row] for row in rows.tolist()]
        values = zip(*(self.values(name, rows) for name in Track._fields), strict=True)
        return list(map(tuple.__new__, repeat(Track), values))

    def getter(self, name: str) -> Callable[[int], Any]:
        """Gives one field of a row, or its "folder"."""
        column: Any = self.columns[name].data
        pool, bounds = self.pool.data, self.bounds.data
        if name in _TEXTS:
            blank = None if name == "reason" else ""

            def text(row: int) -> str | None:
                at = column[row]
                return str(pool[bounds[at] : bounds[at + 1]], "utf-8", _ANY_TEXT) or blank

            return text
        if name in _MAY_BE_NONE:
            return lambda row: None if (value := column[row]) == NO_NUMBER else value
        if name in _MAY_BE_NAN:
            return lambda row: None if math.isnan(value := column[row]) else value
        return column.__getitem__

    def values(self, name: str, rows: NDArray[np.intp] | slice = slice(None)) -> list[Any]:
        """The same for many rows."""
        column = self.columns[name][rows]
        if name in _TEXTS:
            places, of_row = np.unique(column, return_inverse=True)
            pool, blank = self.pool.data, None if name == "reason" else ""
            spans = zip(self.bounds[places].tolist(), self.bounds[places + 1].tolist(), strict=True)
            texts = [str(pool[a:b], "utf-8", _ANY_TEXT) or blank for a, b in spans]
            return np.array(texts, object)[of_row].tolist()
        values = column.astype(object)
        if name in (*_MAY_BE_NONE, *_MAY_BE_NAN):
            values[np.isnan(column) if name in _MAY_BE_NAN else column == NO_NUMBER] = None
        return values.tolist()

    def runs(self, *names: str) -> NDArray[np.intp]:
        """Rows from each of which, up to the next, these fields stay the same."""
        begins = np.arange(len(self)) == 0
        for name in names:
            begins[1:] |= self.columns[name][1:] != self.columns[name][:-1]
        return np.flatnonzero(begins)

    def distinct(self, *names: str) -> tuple[NDArray[np.intp], list[Any]]:
        """`numbered` for a field of every track, or for tuples of several."""
        firsts = self.runs(*names)
        values = [self.values(name, firsts) for name in names]
        numbers, found = numbered(zip(*values, strict=True) if len(names) > 1 else values[0])
        return np.repeat(numbers, np.diff(firsts, append=len(self))), found

    def where(self, name: str, test: Callable[[Any], object]) -> NDArray[np.bool_]:
        """The rows whose value passes. Neighbours that share a value are tested once."""
        firsts = self.runs(name)
        passes = np.fromiter(map(bool, map(test, self.values(name, firsts))), bool)
        return np.repeat(passes, np.diff(firsts, append=len(self)))

    def merged(
        self, news: "TrackColumns", merge: Callable[[NDArray[Any], NDArray[Any]], NDArray[Any]]
    ) -> "TrackColumns":
        columns, pooled = {}, len(self.bounds) - 1
        for name, new in news.columns.items():
            columns[name] = merge(self.columns[name], new + pooled if name in _TEXTS else new)
        bounds = np.concatenate([self.bounds, news.bounds[1:] + len(self.pool)])
        return TrackColumns(columns, np.concatenate([self.pool, news.pool]), bounds)

    def compacted(self) -> "TrackColumns":
        """Without the texts that merges have left behind."""
        sizes = np.diff(self.bounds)
        used = np.zeros(len(sizes), bool)
        for name in _TEXTS:
            used[self.columns[name]] = True
        places = used.cumsum(dtype=np.int32) - 1
        columns = self.columns | {name: places[self.columns[name]] for name in _TEXTS}
        bounds = np.concatenate([[0], sizes[used].cumsum()])
        return TrackColumns(columns, self.pool[np.repeat(used, sizes)], bounds)
