"""Two of Tempo-CNN's Keras networks as one ONNX graph.

The graph takes "bands", [frames, 40] of mel magnitudes at any level, and gives each network's
"chances" of 256 tempos. Between layers, values are [1, channels, bands, frames].
"""

import json
import zipfile
from io import BytesIO
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from qbd_desktop.models.graph import Graph

_TINY = 1e-12  # keeps silence from being divided by zero


def convert(wheel: Path) -> bytes:
    """Only layer lists and weights are read from the wheel. None of its code is run."""
    graph = Graph()
    image = graph("Unsqueeze", graph("Transpose", "bands"), [0, 1])
    centred = graph("Sub", image, graph("ReduceMean", image))
    spread = graph("Sqrt", graph("ReduceMean", graph("Mul", centred, centred)))
    scaled = {  # as each was trained
        "fcn": graph("Div", image, graph("Add", graph("ReduceMax", image), _TINY)),
        "deepsquare_k8": graph("Div", centred, graph("Add", spread, _TINY)),
    }
    with zipfile.ZipFile(wheel) as archive:
        outputs = [
            _network(graph, source, archive.read(f"tempocnn/models/{name}.h5"))
            for name, source in scaled.items()
        ]
    graph("Concat", *outputs, axis=0, name="chances")
    return graph.serialised(
        "From Tempo-CNN 0.0.8 by Hendrik Schreiber (AGPL-3.0).",
        {"bands": ["frames", 40]},
        {"chances": [len(outputs), 256]},
    )


def _network(graph: Graph, source: str, keras: bytes) -> str:
    with h5py.File(BytesIO(keras)) as file:
        first, *layers = json.loads(file.attrs["model_config"])["config"]["layers"]
        outputs = {first["name"]: source}
        for layer in layers:
            kept = file["model_weights"][layer["name"]]
            weights = [kept[name][()] for name in kept.attrs["weight_names"]]
            inputs = [outputs[name] for name, *_ in layer["inbound_nodes"][0]]
            outputs[layer["name"]] = _layer(graph, layer, inputs, weights)
    return outputs[layers[-1]["name"]]


def _layer(graph: Graph, layer: dict[str, Any], inputs: list[str], weights: list[Any]) -> str:
    settings = layer["config"]
    match layer["class_name"]:
        case "Conv2D":
            kernel, *bias = weights
            steps = settings["dilation_rate"]
            pads = (np.array(kernel.shape[:2]) // 2 * steps).tolist() * 2
            kernel = kernel.transpose(3, 2, 0, 1)
            sums = graph("Conv", *inputs, kernel, *bias, dilations=steps, pads=pads)
            return _activation(graph, settings["activation"], sums)
        case "Activation":
            return _activation(graph, settings["activation"], *inputs)
        case "BatchNormalization":
            return graph("BatchNormalization", *inputs, *weights, epsilon=settings["epsilon"])
        case "Concatenate":
            return graph("Concat", *inputs, axis=1)
        case "MaxPooling2D" | "AveragePooling2D" as kind:
            shape = {"kernel_shape": settings["pool_size"], "strides": settings["strides"]}
            return graph(kind.removesuffix("ing2D"), *inputs, **shape)
        case "GlobalAveragePooling2D":
            return graph("Flatten", graph("GlobalAveragePool", *inputs))
        case "Dropout":
            return inputs[0]
    raise ValueError(f"Unknown layer {layer['class_name']}")


def _activation(graph: Graph, name: str, sums: str) -> str:
    if name != "elu":
        return graph(name.title(), sums)
    # onnxruntime's own Elu is not vectorised, and would take a third of the time.
    return graph("Max", sums, graph("Sub", graph("Exp", graph("Min", sums, 0.0)), 1.0))
