"""A network of 3,400 weights that hears keys, trained by packaging/training/build_key_network.py.

Values are [..., blocks, channels * 12 pitch classes]. Every layer treats all twelve alike, so
transposed music gives exactly the transposed answer.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from qbd_desktop.dsp import Array
from qbd_desktop.hearing.harmony import FAINT, Partials

LAYERS = {  # channels in and out
    "profile": (10, 2),
    "chords": (10, 8),
    "chord_before": (8, 8),
    "chord_after": (8, 8),
    "keys": (8, 2),
}
_APART = 2  # blocks between the two chords of a change
_INTERVALS = (np.arange(12)[:, None] - np.arange(12)) % 12


def key_features(partials: Partials) -> tuple[Array, float]:
    """The notes' height and clarity in five registers; and the tuning, in semitones."""
    clarity = partials.rises - FAINT
    (_, *notes), tuning = partials.notes(partials.heights * clarity, partials.heights, clarity)
    octaves = np.stack(notes, axis=1).reshape(len(notes[0]), 2, -1, 12)
    registers = np.add.reduceat(octaves[:, :, :6], [0, 2, 3, 4, 5], axis=2)
    registers -= registers.mean(axis=3, keepdims=True)
    power = np.square(registers).sum(axis=(2, 3), keepdims=True)
    # Evened out, though not so far that a pause counts as much as a chord.
    features = 4 * registers / np.sqrt(power + 0.3 * power.mean(axis=0) + 1)
    return features.reshape(len(features), -1).astype(np.float32), tuning


def key_scores(features: Any, weights: Mapping[str, Any]) -> Any:
    """Log odds of each of KEYS. Arrays are numpy's, or in training PyTorch's."""

    def layer(name: str, values: Any) -> Any:
        matrix = weights[name][:, _INTERVALS].swapaxes(2, 3).reshape(values.shape[-1], -1)
        return values @ matrix + weights[f"{name}_bias"][np.arange(matrix.shape[1]) // 12]

    chords = layer("chords", features).clip(min=0)
    before, after = chords[..., :-_APART, :], chords[..., _APART:, :]
    changes = (layer("chord_before", before) + layer("chord_after", after)).clip(min=0)
    return 3 * (layer("profile", features.mean(-2)) + layer("keys", (after + changes).mean(-2)))
