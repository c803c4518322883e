"""Building an ONNX graph."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

Shapes = Mapping[str, Sequence[int | str]]  # by name. A text stands for an axis of any length


class Graph:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def __call__(self, operator: str, *inputs: Any, name: str = "", **attributes: Any) -> str:
        """Add a node. Inputs are the names of earlier nodes, or constants."""
        name = name or f"{operator}{len(self.nodes)}"
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self.nodes.append(helper.make_node(operator, names, [name], name, **attributes))
        return name

    def serialised(self, credit: str, inputs: Shapes, outputs: Shapes) -> bytes:
        def ports(shapes: Shapes) -> list[Any]:
            port = helper.make_tensor_value_info
            return [port(name, TensorProto.FLOAT, shape) for name, shape in shapes.items()]

        whole = helper.make_graph(self.nodes, "qbd", ports(inputs), ports(outputs), self.constants)
        domains = sorted({node.domain for node in self.nodes})
        versions = [helper.make_opsetid(domain, 1 if domain else 17) for domain in domains]
        model = helper.make_model(whole, opset_imports=versions, ir_version=8)
        model.doc_string = credit
        return model.SerializeToString()

    def _constant(self, values: Any) -> str:
        array = np.asarray(values)
        if array.dtype.kind == "f":
            # Dead weights decayed to subnormal numbers, which processors multiply very slowly.
            array = np.where(np.abs(array) < 1e-15, 0, array).astype(np.float32)
        elif array.dtype not in (np.int8, np.uint8):
            array = array.astype(np.int64)
        self.constants.append(numpy_helper.from_array(array, f"constant{len(self.constants)}"))
        return self.constants[-1].name
