"""A ridge regression from musicnn's embedding to the same sounds.

The network knows only synthesised instruments. musicnn learnt from real records, so the two make
different mistakes, and their sum is better on real recordings than either.
"""

import numpy as np
from numpy.typing import NDArray

from detectors.mixing import Mixer, mastered
from detectors.stems import Random
from qbd_desktop.hearing.networks import hear_patches
from qbd_desktop.models.registry import Models

_BLOCK, _MIXTURES = 100, 8000
_RIDGE = 1500

Table = NDArray[np.float32]


def embeddings_of(patches: Table) -> Table:
    return hear_patches(Models().path("ear"), patches)[1]


def examples(mixer: Mixer, random: Random) -> tuple[Table, Table]:
    """Embeddings of mixtures, and what is present in them."""
    blocks = []
    for _ in range(_MIXTURES // _BLOCK):
        mel, present, _ = mixer.batch(_BLOCK)
        blocks.append((embeddings_of(mastered(mel, random)), present))
    embeddings, present = map(np.concatenate, zip(*blocks, strict=True))
    return embeddings, present


def regression(embeddings: Table, present: Table) -> tuple[Table, Table]:
    """Weights and biases that give each sound a standard score."""
    centre = embeddings.mean(axis=0)
    points = (embeddings - centre).astype(np.float64)
    penalty = _RIDGE * points.std(axis=0).mean() ** 2 * np.eye(len(centre))
    weights = np.linalg.solve(points.T @ points + penalty, points.T @ present)
    weights /= (points @ weights).std(axis=0)
    return weights.astype(np.float32), (-centre @ weights).astype(np.float32)
