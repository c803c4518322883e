"""Which sections are the same music."""

from itertools import combinations

import numpy as np

from qbd_desktop.structure.boundaries import Grid
from qbd_desktop.structure.features import unit
from qbd_desktop.structure.spectrogram import Floats

_WEAKEST_FACTOR = 0.2
_SAME_MUSIC = 0.45
_SAME_SOUND = 0.2  # a squared distance between two sections' mean timbres


def section_similarity(grid: Grid, spans: list[slice]) -> Floats:
    """Partly whether two sections sound alike on average, partly whether one retraces the other."""
    # A repeat at a slightly different tempo wanders off its diagonal.
    passages = np.maximum.reduce([np.roll(grid.passages, shift, axis=1) for shift in (-1, 0, 1)])
    retraced = np.eye(len(spans), dtype=np.float32)
    for (row, first), (column, second) in combinations(enumerate(spans), 2):
        retraced[row, column] = retraced[column, row] = _best_diagonal(passages[first, second])
    means = np.array([grid.timbres[span].mean(axis=0) for span in spans])
    # A distance, not an angle: the mean of the music that fills most of a track is near zero.
    alike = np.exp(-((means[:, None] - means) ** 2).sum(axis=2) / _SAME_SOUND)
    return ((retraced + alike) / 2).clip(0, 1)


def _best_diagonal(block: Floats) -> float:
    rows, columns = block.shape
    diagonal = np.arange(columns) - np.arange(rows)[:, None] + rows - 1
    sums = np.bincount(diagonal.ravel(), block.ravel())
    # Half a repeat still counts for something, but a scrap of one does not.
    return float(sums.max() / (min(rows, columns) ** 0.75 * max(rows, columns) ** 0.25))


def clusters(similarity: Floats) -> list[int]:
    """A number for each section, counting up in order of first appearance.

    The matrix is factorised as Cooper and Foote do. Their next step, one factor to a cluster,
    mixes up clusters of equal size, so sections are instead joined by their loadings.
    """
    strengths, factors = np.linalg.eigh(similarity)
    kept = strengths > _WEAKEST_FACTOR
    loadings = unit(factors[:, kept] * np.sqrt(strengths[kept]))
    links = loadings @ loadings.T
    np.fill_diagonal(links, -np.inf)
    owners = np.arange(len(links))
    while links.max() > _SAME_MUSIC:
        keeper, joiner = sorted(np.unravel_index(links.argmax(), links.shape))
        sizes = [(owners == keeper).sum(), (owners == joiner).sum()]
        links[keeper] = links[:, keeper] = np.average(links[[keeper, joiner]], 0, sizes)
        links[joiner] = links[:, joiner] = -np.inf
        owners[owners == joiner] = keeper
    return np.unique(owners, return_inverse=True)[1].tolist()
