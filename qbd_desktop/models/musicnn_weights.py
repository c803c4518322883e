"""The trained numbers of musicnn's two networks, and which of their filters are dead."""

import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

NETWORKS = ("MSD_musicnn", "MTT_musicnn")
_EPSILON = 0.001  # of batch normalisation
_DEAD_UNDER = 0.003  # a filter's weight norm times its batch-norm scale
_FOOTER_BYTES = 48
_TYPE, _SHAPE, _OFFSET, _SIZE = 1, 2, 4, 5  # fields of a BundleEntryProto
_FLOAT32 = 1


@dataclass(frozen=True)
class Layer:
    """relu(kernel · x + bias) * scale + shift, with one filter for each index of the last axis."""

    kernel: Array
    bias: Array
    scale: Array
    shift: Array

    @property
    def norms(self) -> Array:
        return np.linalg.norm(self.kernel.reshape(-1, len(self.bias)), axis=0)

    @property
    def live(self) -> NDArray[np.bool_]:
        return self.norms * np.abs(self.scale) >= _DEAD_UNDER

    @property
    def constant(self) -> Array:
        """What each dead filter puts out, and 0 for the live ones."""
        return np.where(self.live, 0, np.maximum(self.bias, 0) * self.scale + self.shift)

    def pruned(self) -> "Layer":
        live = self.live
        return Layer(self.kernel[..., live], self.bias[live], self.scale[live], self.shift[live])


@dataclass(frozen=True)
class Network:
    input_scale: Array
    input_shift: Array
    timbral: list[Layer]  # kernels are [frames, bands, filters]
    temporal: list[Layer]  # [frames, 1, filters]
    middle: list[Layer]  # [frames, channels, filters]
    pooled_scale: Array  # [channels, (maximum, mean)]
    pooled_shift: Array
    dense: Layer  # [channels, (maximum, mean), units]
    output_kernel: Array
    output_bias: Array

    @property
    def front(self) -> Layer:
        """The timbral and temporal filters as one layer, with their norms for kernels."""
        parts = [(each.norms[None], each.bias, each.scale, each.shift) for each in self.filters]
        return Layer(*(np.concatenate(part, axis=-1) for part in zip(*parts, strict=True)))

    @property
    def filters(self) -> list[Layer]:
        return self.timbral + self.temporal


def read_networks(wheel: Path) -> list[Network]:
    """Only the checkpoints are read from the wheel. None of its code is run."""
    with zipfile.ZipFile(wheel) as archive:
        checkpoints = [
            read_checkpoint(
                archive.read(f"musicnn/{name}/.index"),
                archive.read(f"musicnn/{name}/.data-00000-of-00001"),
            )
            for name in NETWORKS
        ]
    return [_network(checkpoint) for checkpoint in checkpoints]


def _network(checkpoint: dict[str, NDArray[np.float32]]) -> Network:
    def tensor(kind: str, number: int, part: str) -> Array:
        name = f"{kind}_{number}" if number else kind
        return checkpoint[f"{name}/{part}"].astype(np.float64)

    def normalisation(number: int) -> tuple[Array, Array]:
        gamma, beta, mean, variance = (
            tensor("batch_normalization", number, part)
            for part in ("gamma", "beta", "moving_mean", "moving_variance")
        )
        scale = gamma / np.sqrt(variance + _EPSILON)
        return scale, beta - mean * scale

    convolutions = [
        Layer(
            tensor("conv2d", number, "kernel")[:, :, 0],
            tensor("conv2d", number, "bias"),
            *normalisation(number + 1),
        )
        for number in range(8)
    ]
    pooled_scale, pooled_shift = (values.reshape(-1, 2) for values in normalisation(9))
    dense_kernel = tensor("dense", 0, "kernel").reshape(len(pooled_scale), 2, -1)
    return Network(
        *normalisation(0),
        timbral=convolutions[:2],
        temporal=convolutions[2:5],
        middle=convolutions[5:],
        pooled_scale=pooled_scale,
        pooled_shift=pooled_shift,
        dense=Layer(dense_kernel, tensor("dense", 0, "bias"), *normalisation(10)),
        output_kernel=tensor("dense", 1, "kernel"),
        output_bias=tensor("dense", 1, "bias"),
    )


def read_checkpoint(index: bytes, data: bytes) -> dict[str, NDArray[np.float32]]:
    """A TensorFlow checkpoint's index is an uncompressed LevelDB table of protocol buffers, which
    say where in the data each tensor lies. Only files whose hash was checked come here."""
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
