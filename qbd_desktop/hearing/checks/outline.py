"""The analyser whose figures suggest duplicates: the fine outline of a track's average spectrum.

The networks hear a low bit rate as another kind of music. Which pitches stand out from their
neighbours, under 1.6 kHz, hardly changes with the encoder, the volume or where the excerpts fall.
"""

import numpy as np

from qbd_desktop.hearing.analysers import OUTLINE, Result
from qbd_desktop.hearing.excerpts import Excerpts
from qbd_desktop.hearing.harmony import spectra_of

_FIRST_BIN, _BINS_A_BAND, _NEIGHBOURS = 26, 3, 9


def outline(sound: Excerpts, models: object) -> Result:
    """A vector of unit length."""
    bins = slice(_FIRST_BIN, _FIRST_BIN + _BINS_A_BAND * OUTLINE.vector_size)
    powers = [power[:, bins] for power in sound.shared(spectra_of, sound.samples)]
    bands = np.sqrt(np.concatenate(powers)).mean(axis=0).reshape(-1, _BINS_A_BAND).mean(axis=1)
    levels = np.log(bands + bands.max() * 1e-3 + 1e-9)
    around = np.pad(levels, _NEIGHBOURS // 2, "symmetric")
    detail = levels - np.convolve(around, np.ones(_NEIGHBOURS) / _NEIGHBOURS, "valid")
    return Result(vector=(detail / (np.linalg.norm(detail) + 1e-9)).astype(np.float32))
