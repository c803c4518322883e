"""The first layer of both musicnn networks, which is nearly all of their work, computed together.

Each filter slides over the patch, and only its largest response in each frame is kept. Filters
run on the patch as it is, so the networks share every transform of it.
"""

from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.models.graph import Graph
from qbd_desktop.models.musicnn_weights import Array, Network

FRAMES, BANDS = 187, 96
_TAPS = 7  # frames seen by the timbral filters
_BINS = BANDS // 2
# A transform over the mel axis. Half-step frequencies leave no purely real bin to treat apart.
_FREQUENCIES = 2 * np.pi * (np.arange(_BINS) + 0.5) / BANDS
_BLOCK = 16  # onnxruntime computes and pools this many filters at once, or half as many
_WIDE_BLOCK = 36  # timbral filters whose responses stay in the processor's cache together


def front_ends(graph: Graph, patch: str, networks: list[Network]) -> list[str]:
    """For each network, [1, live filters, frames] of sums that are ready to be rectified."""
    kernels, signs, biases, owners = [], [], [], []
    for number, network in enumerate(networks):
        for layer in (each.pruned() for each in network.filters):
            # A negative scale turns the maximum into a minimum, so those kernels are negated.
            sign = np.sign(layer.scale)
            kernels += list((layer.kernel * sign * network.input_scale).transpose(2, 0, 1))
            # The input's shift adds the same to every band, so it can follow the maximum.
            shifts = layer.kernel.sum(axis=1).T @ taps_inside(len(layer.kernel))
            biases += list(layer.bias[:, None] + network.input_shift * shifts)
            signs += list(sign)
            owners += [number] * len(sign)
    order = sorted(range(len(kernels)), key=lambda row: kernels[row].shape[::-1], reverse=True)
    spectra, largest = _band_spectra(graph, patch), []
    for width, rows in groupby(order, lambda row: kernels[row].shape[1]):
        alike = [kernels[row] for row in rows]
        step = _BLOCK if width == 1 else _WIDE_BLOCK
        for first in range(0, len(alike), step):
            block = alike[first : first + step]
            largest.append(
                _temporal(graph, patch, block) if width == 1 else _timbral(graph, spectra, block)
            )
    together, places = graph("Concat", *largest, axis=1), np.argsort(order)

    def sums(own: NDArray[np.bool_]) -> str:
        signed = graph("Mul", graph("Gather", together, places[own], axis=1), np.c_[signs][own])
        return graph("Add", signed, np.array(biases)[own])

    return [sums(np.equal(owners, number)) for number in range(len(networks))]


def taps_inside(taps: int) -> Array:
    """[taps, frames]: 1 where a filter's tap falls on the patch, and 0 on the padding."""
    padded = np.pad(np.ones(FRAMES), _padding(taps))
    return np.lib.stride_tricks.sliding_window_view(padded, FRAMES)


def _padding(taps: int) -> tuple[int, int]:
    return (taps - 1) // 2, taps // 2


def _band_spectra(graph: Graph, patch: str) -> str:
    """[bins, (real or imaginary, tap), frames]: each frame transformed, with its neighbours."""
    phases = np.outer(_FREQUENCIES, np.arange(BANDS))
    transform = np.stack([np.cos(phases), -np.sin(phases)], axis=1).reshape(BANDS, BANDS)
    spectra = graph("Pad", graph("Gemm", transform, patch, transB=1), [0, 3, 0, 3])
    shifted = [graph("Slice", spectra, [tap], [tap + FRAMES], [1]) for tap in range(_TAPS)]
    return graph("Reshape", graph("Concat", *shifted, axis=1), [_BINS, 2 * _TAPS, FRAMES])


def _timbral(graph: Graph, spectra: str, kernels: list[Array]) -> str:
    """Wide filters slid along the mel axis, as products in the frequency domain.

    Two places mirrored about the centre share an even and an odd part, and the larger of them is
    even + |odd|, which halves the inverse transform.
    """
    width = kernels[0].shape[1]
    centre = (BANDS - width) / 2
    phases = np.exp(1j * np.outer(_FREQUENCIES, np.arange(width) + centre))
    response = np.einsum("kw,ftw->kft", phases, kernels)
    offsets = np.outer(np.arange(centre, -0.25, -1), _FREQUENCIES)

    def product(on_real: Array, on_imaginary: Array) -> str:
        by_bin = graph("MatMul", np.concatenate([on_real, on_imaginary], axis=2), spectra)
        return graph("Reshape", by_bin, [_BINS, -1])

    odd = graph("MatMul", np.sin(offsets) / _BINS, product(response.imag, response.real))
    even = product(response.real, -response.imag)
    larger = graph("Gemm", np.cos(offsets) / _BINS, even, graph("Abs", odd))
    # Pooling is vectorised, and ReduceMax down the rows is not.
    image = graph("Reshape", larger, [1, 1, len(offsets), -1])
    largest = graph("MaxPool", image, kernel_shape=[len(offsets), 1])
    return graph("Reshape", largest, [1, len(kernels), FRAMES])


def _temporal(graph: Graph, patch: str, kernels: list[Array]) -> str:
    """Long filters slid along each band. The first is the longest, and zeros fill the block."""
    taps = len(kernels[0])
    block = np.zeros((_BLOCK, 1, taps, 1))
    for row, kernel in enumerate(kernels):
        block[row, 0] = np.pad(kernel, [[(taps - len(kernel)) // 2], [0]])
    before, after = _padding(taps)
    image = graph("Reshape", patch, [1, 1, FRAMES, BANDS])
    responses = graph("Conv", image, block, pads=[before, 0, after, 0])
    largest = graph("MaxPool", responses, kernel_shape=[1, BANDS])
    return graph("Reshape", largest, [1, _BLOCK, FRAMES])
