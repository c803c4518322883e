"""Whisper's encoder and decoder as ONNX graphs. Between layers, values are [1, places, width]."""

import numpy as np

from qbd_desktop.models.graph import Graph, Shapes
from qbd_desktop.models.whisper_weights import Weights

_CREDIT = "From Whisper by OpenAI (MIT licence)."
_HEAD_SIZE = 64
_RUNTIME = "com.microsoft"  # the domain of onnxruntime's own operators


def encoder(weights: Weights) -> bytes:
    """From mel "bands" to the keys and values of the sound, for each of the decoder's layers."""
    half = _Half(weights, "encoder")
    graph, state = half.graph, "bands"
    for stride in (1, 2):
        name = f"encoder.conv{stride}"
        kernel = weights[f"{name}.weight"] / weights[f"{name}.scale"][:, None, None]
        state = graph("Conv", state, kernel, weights[f"{name}.bias"], pads=[1, 1], strides=[stride])
        state = graph("Gelu", state, domain=_RUNTIME)
    state = graph("Transpose", state, perm=[0, 2, 1])
    state = graph("Add", state, weights["encoder.embed_positions.weight"])
    for layer in half.layers:
        name = f"{layer}.self_attn"
        normal = half.norm(state, f"{name}_layer_norm")
        keys, values = (half.linear(normal, f"{name}.{part}_proj") for part in "kv")
        state = graph("Add", state, half.attend(normal, keys, values, name))
        state = half.feed_forward(state, layer)
    state = half.norm(state, "encoder.layer_norm")
    sound = _Half(weights, "decoder").memory("encoder_attn")
    for name in sound:
        heads = graph("Reshape", half.linear(state, name), [1, -1, half.heads, _HEAD_SIZE])
        graph("Transpose", heads, perm=[0, 2, 1, 3], name=name)
    return graph.serialised(_CREDIT, {"bands": [1, "bands", "frames"]}, sound)


def decoder(weights: Weights) -> bytes:
    """One step: from an embedded "token", the encoder's outputs, and the keys and values of the
    tokens before it, to the next token's "logits" and those keys and values with its own."""
    half = _Half(weights, "decoder")
    graph, state = half.graph, "token"
    for layer in half.layers:
        name = f"{layer}.self_attn"
        normal = half.norm(state, f"{name}_layer_norm")
        keys, values = (
            graph("Concat", each, half.linear(normal, each), axis=1, name=f"{each}.longer")
            for each in (f"{name}.k_proj", f"{name}.v_proj")
        )
        state = graph("Add", state, half.attend(normal, keys, values, name))
        name = f"{layer}.encoder_attn"
        normal = half.norm(state, f"{name}_layer_norm")
        state = graph("Add", state, half.attend(normal, f"{name}.k_proj", f"{name}.v_proj", name))
        state = half.feed_forward(state, layer)
    logits = half.linear(half.norm(state, "decoder.layer_norm"), "decoder.embed_tokens")
    graph("Reshape", logits, [-1], name="logits")
    earlier: Shapes = {name: [1, "earlier", half.width] for name in half.memory("self_attn")}
    longer: Shapes = {f"{name}.longer": [1, "longer", half.width] for name in earlier}
    inputs: Shapes = {"token": [1, 1, half.width], **half.memory("encoder_attn"), **earlier}
    return graph.serialised(_CREDIT, inputs, {"logits": ["tokens"], **longer})


class _Half:
    def __init__(self, weights: Weights, side: str) -> None:
        self.graph, self._weights = Graph(), weights
        count = sum(name.startswith(side) and name.endswith("fc1.bias") for name in weights)
        self.layers = [f"{side}.layers.{number}" for number in range(count)]
        self.width = len(weights[f"{side}.layer_norm.bias"])
        self.heads = self.width // _HEAD_SIZE

    def memory(self, attention: str) -> Shapes:
        """Every layer's keys and values, named for the matrices that make them."""
        names = (f"{layer}.{attention}.{part}_proj" for layer in self.layers for part in "kv")
        return {name: [1, self.heads, "places", _HEAD_SIZE] for name in names}

    def norm(self, state: str, name: str) -> str:
        gain, bias = self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
        return self.graph("LayerNormalization", state, gain, bias)

    def linear(self, state: str, name: str) -> str:
        """In 8 bits. Each place has its own scale, since a few have values far beyond the rest."""
        graph, step, zero = self.graph, 1 / 127, np.uint8(128)
        peaks = graph("Add", graph("ReduceMax", graph("Abs", state), axes=[-1]), 1e-12)
        whole = graph("QuantizeLinear", graph("Div", state, peaks), step, zero)
        matrix, steps = self._weights[f"{name}.weight"].T, 1 / self._weights[f"{name}.scale"]
        sums = graph("MatMulIntegerToFloat", whole, matrix, step, steps, zero, domain=_RUNTIME)
        sums = graph("Mul", sums, peaks)
        bias = self._weights.get(f"{name}.bias")
        return sums if bias is None else graph("Add", sums, bias)

    def attend(self, state: str, keys: str, values: str, name: str) -> str:
        inputs = self.linear(state, f"{name}.q_proj"), keys, values
        mixed = self.graph("MultiHeadAttention", *inputs, num_heads=self.heads, domain=_RUNTIME)
        return self.linear(mixed, f"{name}.out_proj")

    def feed_forward(self, state: str, layer: str) -> str:
        wide = self.linear(self.norm(state, f"{layer}.final_layer_norm"), f"{layer}.fc1")
        change = self.linear(self.graph("Gelu", wide, domain=_RUNTIME), f"{layer}.fc2")
        return self.graph("Add", state, change)
