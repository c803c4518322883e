"""OpenAI's Whisper weights as a CTranslate2 model with 8-bit matrices."""

import json
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from numpy.typing import NDArray

Weights = dict[str, NDArray[np.float32]]

_HEAD_SIZE = 64


def convert(safetensors: Path) -> bytes:
    weights = _read(safetensors)
    width = len(weights["encoder.conv1.bias"])
    layers = sum(name.startswith("encoder") and name.endswith("fc1.bias") for name in weights)
    spec = WhisperSpec(layers, width // _HEAD_SIZE, layers, width // _HEAD_SIZE)

    def fill(part: Any, *names: str) -> None:
        """Several names are stacked into one layer. Keys have no bias."""
        matrices = [weights[f"{name}.weight"] for name in names]
        part.weight = np.concatenate(matrices)
        nothing = np.zeros(len(matrices[0]), np.float32)
        part.bias = np.concatenate([weights.get(f"{name}.bias", nothing) for name in names])

    def norm(part: Any, name: str) -> None:
        part.gamma, part.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    def attention(part: Any, name: str, *stacks: str) -> None:
        for linear, stack in zip(part.linear, (*stacks, "out"), strict=True):
            fill(linear, *(f"{name}.{each}_proj" for each in stack.split()))
        norm(part.layer_norm, f"{name}_layer_norm")

    fill(spec.encoder.conv1, "encoder.conv1")
    fill(spec.encoder.conv2, "encoder.conv2")
    for side, half in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        half.position_encodings.encodings = weights[f"{side}.embed_positions.weight"]
        norm(half.layer_norm, f"{side}.layer_norm")
        for number, layer in enumerate(half.layer):
            name = f"{side}.layers.{number}"
            attention(layer.self_attention, f"{name}.self_attn", "q k v")
            if side == "decoder":
                attention(layer.attention, f"{name}.encoder_attn", "q", "k v")
            fill(layer.ffn.linear_0, f"{name}.fc1")
            fill(layer.ffn.linear_1, f"{name}.fc2")
            norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
    tokens = weights["decoder.embed_tokens.weight"]
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = tokens
    # The real vocabulary is given when the model is loaded.
    spec.register_vocabulary(list(map(str, range(len(tokens)))))
    spec.validate()
    spec.optimize(quantization="int8")
    with tempfile.TemporaryDirectory() as folder:
        spec.save(folder)
        return Path(folder, "model.bin").read_bytes()


def _read(path: Path) -> Weights:
    """A JSON header says where each tensor lies. Only files whose hash was checked come here."""
    content = bytearray(path.read_bytes())  # quantising works in place
    first = 8 + int.from_bytes(content[:8], "little")
    header = json.loads(content[8:first])
    header.pop("__metadata__", None)
    return {
        name.removeprefix("model."): np.frombuffer(
            content, "<f4", np.prod(tensor["shape"]), first + tensor["data_offsets"][0]
        ).reshape(tensor["shape"])
        for name, tensor in header.items()
    }
