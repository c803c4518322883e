"""musicnn's two networks as one ONNX graph, rearranged for speed and equal to within rounding.

The graph takes one "patch" of [187 frames, 96 mel bands], and gives 100 "detectors" and an
"embedding" of 400 values. Between layers, values are [channels, frames].
"""

from pathlib import Path
from typing import Any

import numpy as np

from qbd_desktop.models.graph import Graph
from qbd_desktop.models.musicnn_weights import Array, Layer, Network, read_networks

_FRAMES, _BANDS = 187, 96
_TAPS = 7  # frames seen by the timbral and middle filters
_BINS = _BANDS // 2
# A transform over the mel axis. Half-step frequencies leave no purely real bin to treat apart.
_FREQUENCIES = 2 * np.pi * (np.arange(_BINS) + 0.5) / _BANDS


def convert(wheel: Path) -> bytes:
    graph = Graph()
    outputs = [_network(graph, network) for network in read_networks(wheel)]
    graph("Concat", *(detectors for detectors, _ in outputs), axis=0, name="detectors")
    graph("Concat", *(embedding for _, embedding in outputs), axis=0, name="embedding")
    return graph.serialised(
        "From musicnn 0.1.0 by Jordi Pons and Xavier Serra (ISC licence).",
        {"patch": [_FRAMES, _BANDS]},
        {"detectors": [100], "embedding": [400]},
    )


def _network(graph: Graph, network: Network) -> tuple[str, str]:
    patch = graph("Add", graph("Mul", "patch", network.input_scale), network.input_shift)
    spectra = _band_spectra(graph, patch)
    front = graph(
        "Concat",
        *(_timbral(graph, spectra, layer.pruned()) for layer in network.timbral),
        *(_temporal(graph, patch, layer.pruned()) for layer in network.temporal),
        axis=0,
    )
    layers = [*network.timbral, *network.temporal]
    live = np.concatenate([layer.live for layer in layers])
    resting = np.where(live, 0, np.concatenate([layer.resting for layer in layers]))

    first, *others = network.middle
    # Dead filters add a constant, except near the edges where some taps fall on padding.
    taps_inside = np.lib.stride_tricks.sliding_window_view(np.pad(np.ones(_FRAMES), 3), _TAPS)
    bias = first.bias + taps_inside @ np.einsum("tcf,c->tf", first.kernel, resting)
    features = [front, _middle(graph, front, first, first.kernel[:, live], bias.T)]
    for layer in others:
        change = _middle(graph, features[-1], layer, layer.kernel, layer.bias[:, None])
        features.append(graph("Add", features[-1], change))
    return _back_end(graph, graph("Concat", *features, axis=0), network, live, resting)


def _band_spectra(graph: Graph, patch: str) -> str:
    """[bins, (real or imaginary, tap), frames]: each frame transformed, with its neighbours."""
    phases = np.outer(_FREQUENCIES, np.arange(_BANDS))
    transform = np.stack([np.cos(phases), -np.sin(phases)], axis=1).reshape(_BANDS, _BANDS)
    spectra = graph("Pad", graph("Gemm", transform, patch, transB=1), [0, 3, 0, 3])
    shifted = [graph("Slice", spectra, [tap], [tap + _FRAMES], [1]) for tap in range(_TAPS)]
    return graph("Reshape", graph("Concat", *shifted, axis=1), [_BINS, 2 * _TAPS, _FRAMES])


def _timbral(graph: Graph, spectra: str, layer: Layer) -> str:
    """Wide filters slid along the mel axis, as products in the frequency domain.

    Only the largest response is kept. Two places mirrored about the centre share an even and an
    odd part, and the larger of them is even + |odd|, which halves the inverse transform.
    """
    _, width, filters = layer.kernel.shape
    centre = (_BANDS - width) / 2
    phases = np.exp(1j * np.outer(_FREQUENCIES, np.arange(width) + centre))
    response = np.einsum("kw,twf->kft", phases, layer.kernel * np.sign(layer.scale))
    offsets = np.outer(np.arange(centre, -0.25, -1), _FREQUENCIES)

    def part(on_real: Array, on_imaginary: Array, inverse: Array) -> str:
        product = graph("MatMul", np.concatenate([on_real, on_imaginary], axis=2), spectra)
        return graph("MatMul", inverse / _BINS, graph("Reshape", product, [_BINS, -1]))

    even = part(response.real, -response.imag, np.cos(offsets))
    odd = part(response.imag, response.real, np.sin(offsets))
    largest = graph("ReduceMax", graph("Add", even, graph("Abs", odd)), axes=[0], keepdims=0)
    return _after_pooling(graph, graph("Reshape", largest, [filters, _FRAMES]), layer)


def _temporal(graph: Graph, patch: str, layer: Layer) -> str:
    taps, _, filters = layer.kernel.shape
    kernel = (layer.kernel * np.sign(layer.scale)).transpose(2, 1, 0)[..., None]
    image = graph("Reshape", patch, [1, 1, _FRAMES, _BANDS])
    responses = graph("Conv", image, kernel, pads=[(taps - 1) // 2, 0, taps // 2, 0])
    largest = graph("MaxPool", responses, kernel_shape=[1, _BANDS])
    return _after_pooling(graph, graph("Reshape", largest, [filters, _FRAMES]), layer)


def _after_pooling(graph: Graph, largest: str, layer: Layer) -> str:
    # A negative scale turns the maximum into a minimum: those kernels were negated on the way in.
    pooled = graph("Mul", largest, np.sign(layer.scale)[:, None])
    return _activate(graph, pooled, layer, layer.bias[:, None])


def _activate(graph: Graph, sums: str, layer: Layer, bias: Array) -> str:
    rectified = graph("Relu", graph("Add", sums, bias))
    return graph("Add", graph("Mul", rectified, layer.scale[:, None]), layer.shift[:, None])


def _middle(graph: Graph, features: str, layer: Layer, kernel: Array, bias: Array) -> str:
    sums = graph("Conv", graph("Unsqueeze", features, [0]), kernel.transpose(2, 1, 0), pads=[3, 3])
    return _activate(graph, graph("Squeeze", sums, [0]), layer, bias)


def _back_end(
    graph: Graph, features: str, network: Network, live: Any, resting: Array
) -> tuple[str, str]:
    dense = network.dense
    extra = len(dense.kernel) - len(live)
    kept, resting = np.pad(live, (0, extra), constant_values=True), np.pad(resting, (0, extra))
    constant_input = resting[:, None] * network.pooled_scale + network.pooled_shift
    bias = dense.bias + np.einsum("cp,cpu->u", constant_input, dense.kernel)
    kernel = (dense.kernel * network.pooled_scale[..., None])[kept].reshape(-1, len(bias))

    pools = (graph(pool, features, axes=[1]) for pool in ("ReduceMax", "ReduceMean"))
    pooled = graph("Reshape", graph("Concat", *pools, axis=1), [-1, 1])
    embedding = _activate(graph, graph("MatMul", kernel.T, pooled), dense, bias[:, None])
    embedding = graph("Reshape", embedding, [-1])
    logits = graph("Add", graph("MatMul", embedding, network.output_kernel), network.output_bias)
    return graph("Sigmoid", logits), embedding
