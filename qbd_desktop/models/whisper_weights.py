"""OpenAI's Whisper weights, with 8-bit matrices.

They keep their published names. Each row of a `.weight` in 8 bits is divided by its `.scale`.
"""

import io
import json
import re
import struct
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Weights = dict[str, NDArray[Any]]

# From CTranslate2's names to the published ones, in order. "q+k+v" stands for a stack of three.
_RENAMED = {
    r"layer_(\d+)": r"layers.\1",
    "self_attention": "self_attn",
    "attention": "encoder_attn",
    "attn.layer_norm": "attn_layer_norm",
    "self_attn.linear_0": "self_attn.q+k+v_proj",
    "encoder_attn.linear_0": "encoder_attn.q_proj",
    "encoder_attn.linear_1": "encoder_attn.k+v_proj",
    r"attn.linear_\d": "attn.out_proj",
    "ffn.layer_norm": "final_layer_norm",
    "ffn.linear_0": "fc1",
    "ffn.linear_1": "fc2",
    "position_encodings.encodings": "embed_positions.weight",
    "embeddings.weight": "embed_tokens.weight",
    "weight_scale": "scale",
    "gamma": "weight",
    "beta": "bias",
}


def convert(safetensors: Path) -> bytes:
    weights: dict[str, Any] = _published(safetensors)
    for name, values in list(weights.items()):
        if values.ndim > 1 and "positions" not in name:
            peaks = np.abs(values).max(axis=tuple(range(1, values.ndim)), keepdims=True)
            scale = 127 / np.maximum(peaks, 1e-30)
            weights[name] = np.rint(values * scale).astype(np.int8)
            weights[name.replace(".weight", ".scale")] = scale.ravel()
    np.savez(file := io.BytesIO(), **weights)
    return file.getvalue()


def read_weights(converted: Path) -> Weights:
    if converted.suffix == ".bin":
        return _of_ctranslate2(converted)
    with np.load(converted) as archive:
        return dict(archive)


def _published(path: Path) -> Weights:
    """A JSON header says where each tensor lies. Only files whose hash was checked come here."""
    content = path.read_bytes()
    first = 8 + int.from_bytes(content[:8], "little")
    header = json.loads(content[8:first])
    header.pop("__metadata__", None)
    return {
        name.removeprefix("model."): np.frombuffer(
            content, "<f4", np.prod(tensor["shape"]), first + tensor["data_offsets"][0]
        ).reshape(tensor["shape"])
        for name, tensor in header.items()
    }


def _of_ctranslate2(path: Path) -> Weights:
    """The same numbers as release 0.2 kept them, which spares its users a download."""
    weights: Weights = {}
    with path.open("rb") as file:

        def numbers(layout: str) -> tuple[int, ...]:
            return struct.unpack(f"<{layout}", file.read(struct.calcsize(f"<{layout}")))

        def text() -> str:
            return file.read(*numbers("H"))[:-1].decode()

        _version, _model, (_revision, count) = numbers("I"), text(), numbers("II")
        for _ in range(count):
            name, shape = text().replace("/", "."), numbers("I" * numbers("B")[0])
            is_whole, size = numbers("BI")
            content = file.read(size)
            if not shape:  # a setting
                continue
            for old, new in _RENAMED.items():
                name = re.sub(old, new, name)
            values = np.frombuffer(content, np.int8 if is_whole else "<f4").reshape(shape)
            stack = max(re.findall(r"[qk+]+v", name), default="")
            parts = stack.split("+")
            for part, rows in zip(parts, np.split(values, len(parts)), strict=True):
                weights[name.replace(stack, part)] = rows
    return weights
