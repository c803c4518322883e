"""The check of transcribing, on a tiny Whisper with random weights, so that nothing is fetched."""

from importlib import import_module

import numpy as np

from qbd_desktop.features.self_test.checks import PATIENCE, expect
from qbd_desktop.hearing.networks import session_of
from qbd_desktop.library.library import Library
from qbd_desktop.models.whisper import decoder, encoder
from qbd_desktop.models.whisper_weights import Weights
from qbd_desktop.runtime.children import Child

_SIZE = 64  # of everything: bands, places, tokens and the width


def check_whisper(library: Library) -> str:
    with Child() as child:
        return child.call(_take_a_step, timeout=PATIENCE)


def _take_a_step() -> str:
    import_module("qbd_desktop.hearing.whisper")
    weights = _random_weights()
    bands = np.ones((1, _SIZE, 2 * _SIZE), np.float32)
    sound = session_of(encoder(weights)).run(None, {"bands": bands})
    step, token = session_of(decoder(weights)), np.ones((1, 1, _SIZE), np.float32)
    names, inputs = [port.name for port in step.get_inputs()], [token, *sound, *[token] * 2]
    logits = step.run(None, dict(zip(names, inputs, strict=True)))[0]
    expect(logits.std() > 0, "Whisper's graphs compute nothing.")
    return "its graphs build and run"


def _random_weights() -> Weights:
    random, ones = np.random.default_rng(0), np.ones(_SIZE, np.float32)
    matrices = ["encoder.conv1", "encoder.conv2", "decoder.embed_tokens"]
    norms = []
    for side in ("encoder", "decoder"):
        layer = f"{side}.layers.0"
        matrices += [f"{layer}.fc1", f"{layer}.fc2"]
        norms += [f"{side}.layer_norm", f"{layer}.final_layer_norm"]
        for attention in (f"{layer}.self_attn", f"{layer}.encoder_attn"):
            matrices += [f"{attention}.{part}_proj" for part in ("q", "k", "v", "out")]
            norms.append(f"{attention}_layer_norm")
    weights: Weights = {f"{name}.{part}": ones for name in norms for part in ("weight", "bias")}
    for name in matrices:
        shape = (_SIZE, _SIZE, 3) if "conv" in name else (_SIZE, _SIZE)
        weights[f"{name}.weight"] = random.integers(-127, 127, shape, np.int8)
        weights[f"{name}.scale"], weights[f"{name}.bias"] = 1000 * ones, ones
    return weights | {"encoder.embed_positions.weight": np.eye(_SIZE, dtype=np.float32)}
