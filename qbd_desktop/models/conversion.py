"""musicnn's two networks as one ONNX graph, rearranged for speed and equal to within rounding.

The graph takes one "patch" of [187 frames, 96 mel bands], and gives 100 "detectors" and an
"embedding" of 400 values. Between layers, values are [1, channels, frames].
"""

from pathlib import Path

import numpy as np

from qbd_desktop.models.graph import Graph
from qbd_desktop.models.musicnn_front import BANDS, FRAMES, front_ends, taps_inside
from qbd_desktop.models.musicnn_weights import Array, Layer, Network, read_networks


def convert(wheel: Path) -> bytes:
    graph, networks = Graph(), read_networks(wheel)
    fronts = zip(networks, front_ends(graph, "patch", networks), strict=True)
    outputs = [_network(graph, network, front) for network, front in fronts]
    graph("Concat", *(detectors for detectors, _ in outputs), axis=0, name="detectors")
    graph("Concat", *(embedding for _, embedding in outputs), axis=0, name="embedding")
    return graph.serialised(
        "From musicnn 0.1.0 by Jordi Pons and Xavier Serra (ISC licence).",
        {"patch": [FRAMES, BANDS]},
        {"detectors": [100], "embedding": [400]},
    )


def _network(graph: Graph, network: Network, front_sums: str) -> tuple[str, str]:
    front, (first, second, third) = network.front, network.middle
    features = [_activate(graph, front_sums, front.pruned())]
    living = first.pruned()
    features.append(_activate(graph, _after(graph, features[0], front, living), living))
    change = _activate(graph, _after(graph, features[1], first, second), second)
    # The first layer's dead filters come back as constants, since the next two add to it.
    rows = np.eye(len(first.bias))[:, first.live, None]
    features.append(graph("Add", graph("Conv", features[1], rows, first.constant), change))
    sums = graph("Conv", features[2], third.kernel.transpose(2, 1, 0), third.bias, pads=[3, 3])
    features.append(graph("Add", features[2], _activate(graph, sums, third)))
    return _back_end(graph, graph("Concat", *features, axis=1), network)


def _after(graph: Graph, features: str, before: Layer, layer: Layer) -> str:
    """A middle layer's sums over the live filters of the layer before it."""
    # Dead filters add a constant, except near the edges where some taps fall on padding.
    constant = np.einsum("tcf,c->ft", layer.kernel, before.constant) @ taps_inside(7)
    sums = graph("Conv", features, layer.kernel[:, before.live].transpose(2, 1, 0), pads=[3, 3])
    return graph("Add", sums, constant + layer.bias[:, None])


def _activate(graph: Graph, sums: str, layer: Layer) -> str:
    ones = np.ones_like(layer.scale)
    statistics = layer.scale, layer.shift, 0 * ones, ones
    return graph("BatchNormalization", graph("Relu", sums), *statistics, epsilon=0.0)


def _back_end(graph: Graph, features: str, network: Network) -> tuple[str, str]:
    dense, thinned = network.dense, (network.front, network.middle[0])
    live = np.concatenate([layer.live for layer in thinned])
    extra = len(dense.kernel) - len(live)
    kept = np.pad(live, (0, extra), constant_values=True)
    constant: Array = np.pad(np.concatenate([layer.constant for layer in thinned]), (0, extra))
    constant_input = constant[:, None] * network.pooled_scale + network.pooled_shift
    bias = dense.bias + np.einsum("cp,cpu->u", constant_input, dense.kernel)
    kernel = (dense.kernel * network.pooled_scale[..., None])[kept].reshape(-1, len(bias))

    pools = (graph(pool, features) for pool in ("GlobalMaxPool", "GlobalAveragePool"))
    pooled = graph("Reshape", graph("Concat", *pools, axis=2), [1, -1])
    embedding = _activate(graph, graph("Gemm", pooled, kernel, bias), dense)
    embedding = graph("Reshape", embedding, [-1])
    logits = graph("Add", graph("MatMul", embedding, network.output_kernel), network.output_bias)
    return graph("Sigmoid", logits), embedding
