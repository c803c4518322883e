import json
import struct

import numpy as np

from qbd_desktop.models.whisper_weights import convert, read_weights


def test_published_matrices_are_kept_in_8_bits_and_the_rest_exactly(tmp_path):
    random = np.random.default_rng(0)
    shapes = {"conv.weight": (4, 5, 3), "conv.bias": (4,), "embed_positions.weight": (6, 4)}
    tensors = {name: np.float32(random.normal(size=shape)) for name, shape in shapes.items()}
    tensors["conv.weight"][0] = 0
    header, content = {}, b""
    for name, values in tensors.items():
        header[f"model.{name}"] = {"shape": values.shape, "data_offsets": [len(content)]}
        content += values.tobytes()
    text = json.dumps(header).encode()
    (tmp_path / "published").write_bytes(struct.pack("<Q", len(text)) + text + content)
    (tmp_path / "kept.npz").write_bytes(convert(tmp_path / "published"))

    kept = read_weights(tmp_path / "kept.npz")
    kernel = kept.pop("conv.weight")
    assert kernel.dtype == np.int8
    restored = kernel / kept.pop("conv.scale")[:, None, None]
    np.testing.assert_allclose(restored, tensors.pop("conv.weight"), atol=0.02)
    np.testing.assert_equal(kept, tensors)


def test_what_release_0_2_kept_gets_the_published_names(tmp_path):
    def text(words):
        return struct.pack("<H", len(words) + 1) + words.encode() + b"\0"

    matrix, row = np.arange(12, dtype=np.int8).reshape(6, 2), np.arange(6, dtype="<f4")
    tensors = {
        "decoder/pre_norm": np.int8(1),
        "decoder/layer_3/attention/linear_1/weight": matrix,
        "decoder/layer_3/attention/linear_2/bias": row,
        "encoder/layer_0/self_attention/linear_0/weight_scale": row,
        "encoder/layer_0/ffn/layer_norm/gamma": row,
    }
    content = struct.pack("<I", 6) + text("WhisperSpec") + struct.pack("<II", 3, len(tensors))
    for name, values in tensors.items():
        head = values.ndim, *values.shape, int(values.dtype == np.int8), values.nbytes
        content += text(name) + struct.pack(f"<B{values.ndim}IBI", *head) + values.tobytes()
    (tmp_path / "kept.bin").write_bytes(content)

    expected = {
        "decoder.layers.3.encoder_attn.k_proj.weight": matrix[:3],
        "decoder.layers.3.encoder_attn.v_proj.weight": matrix[3:],
        "decoder.layers.3.encoder_attn.out_proj.bias": row,
        "encoder.layers.0.self_attn.q_proj.scale": row[:2],
        "encoder.layers.0.self_attn.k_proj.scale": row[2:4],
        "encoder.layers.0.self_attn.v_proj.scale": row[4:],
        "encoder.layers.0.final_layer_norm.weight": row,
    }
    np.testing.assert_equal(read_weights(tmp_path / "kept.bin"), expected)
