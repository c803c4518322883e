"""Reading a TensorFlow checkpoint without TensorFlow.

The index is an uncompressed LevelDB table of protocol buffers, which say where in the data file
each tensor lies. Only files whose hash was checked come here.
"""

from collections.abc import Iterator
from io import BytesIO
from typing import Any

import numpy as np
from numpy.typing import NDArray

_FOOTER_BYTES = 48
_TYPE, _SHAPE, _OFFSET, _SIZE = 1, 2, 4, 5  # fields of a BundleEntryProto
_FLOAT32 = 1


def read_checkpoint(index: bytes, data: bytes) -> dict[str, NDArray[np.float32]]:
    footer = BytesIO(index[-_FOOTER_BYTES:])
    _block(index, footer)  # the table's own metadata comes first
    tensors = {}
    for _, handle in _entries(_block(index, footer)):
        for name, message in _entries(_block(index, BytesIO(handle))):
            entry = dict(_fields(message))
            if name and entry[_TYPE] == _FLOAT32:
                shape = [dict(_fields(axis))[1] for _, axis in _fields(entry[_SHAPE])]
                values = np.frombuffer(data, "<f4", entry[_SIZE] // 4, entry.get(_OFFSET, 0))
                tensors[name.decode()] = values.reshape(shape)
    return tensors


def _varint(stream: BytesIO) -> int:
    value = shift = 0
    while (byte := stream.read(1)[0]) & 0x80:
        value |= (byte & 0x7F) << shift
        shift += 7
    return value | byte << shift


def _block(table: bytes, handle: BytesIO) -> bytes:
    start = _varint(handle)
    return table[start : start + _varint(handle)]


def _entries(block: bytes) -> Iterator[tuple[bytes, bytes]]:
    end = len(block) - 4 * (int.from_bytes(block[-4:], "little") + 1)
    stream, key = BytesIO(block), b""
    while stream.tell() < end:
        shared, fresh, size = _varint(stream), _varint(stream), _varint(stream)
        key = key[:shared] + stream.read(fresh)
        yield key, stream.read(size)


def _fields(message: bytes) -> Iterator[tuple[int, Any]]:
    stream = BytesIO(message)
    while stream.tell() < len(message):
        number, kind = divmod(_varint(stream), 8)
        if kind == 0:
            yield number, _varint(stream)
        else:
            yield number, stream.read(_varint(stream) if kind == 2 else 4)
