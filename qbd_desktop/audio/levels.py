"""A track's level over time, finely enough to draw."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.audio.decoding import Decoder

_STEPS_A_SECOND = 20
_SILENCE = 1e-10


def fine_levels(path: Path | str, start: float, end: float | None) -> NDArray[np.float32]:
    """In dB under the loudest step. It decodes the whole track, so it is meant for a child."""
    powers, rest = [], np.zeros(0, np.float32)
    with Decoder(path) as decoder:
        step = max(decoder.rate // _STEPS_A_SECOND, 1)
        for block in decoder.blocks(None, 2, start, end):
            squares = np.concatenate([rest, np.einsum("ij,ij->i", block, block)])
            whole, rest = np.split(squares, [len(squares) // step * step])
            powers.extend(whole.reshape(-1, step).mean(axis=1))
    levels = 10 * np.log10(np.nan_to_num(powers).clip(_SILENCE))
    return (levels.max(initial=-np.inf) - levels).astype(np.float32)
