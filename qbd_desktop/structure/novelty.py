"""Curves that peak where the music changes, read from a self-similarity matrix."""

import numpy as np
from numpy.lib.stride_tricks import as_strided

from qbd_desktop.structure.spectrogram import Floats

_NEIGHBOUR_SHARE = 0.04


def checkerboard(similarity: Floats, reach: int) -> Floats:
    """Foote's novelty: how alike the `reach` frames on each side are, and how unlike each other.

    Value i is for the boundary just before frame i.
    """
    offsets = np.arange(-reach, reach) + 0.5
    taper = np.sign(offsets) * np.exp(-2 * (offsets / reach) ** 2)
    taper = (2 * taper / np.abs(taper).sum()).astype(np.float32)
    padded = np.pad(similarity, reach, mode="reflect")
    down, across = padded.strides
    squares = as_strided(
        padded, (len(similarity), 2 * reach, 2 * reach), (down + across, down, across)
    )
    return squares @ taper @ taper


def along_diagonals(similarity: Floats, reach: int) -> Floats:
    """Compares short passages instead of single frames, so that repeats show as stripes."""
    rows, columns = similarity.shape
    padded = np.pad(similarity, reach)
    total = np.zeros_like(similarity)
    for shift in range(2 * reach + 1):
        total += padded[shift : shift + rows, shift : shift + columns]
    total /= 2 * reach + 1
    return total


def repetition(similarity: Floats, width: float) -> Floats:
    """Serrà's structure novelty: how much the set of lags at which the music recurs changes."""
    count = len(similarity)
    rank = count - max(2, int(_NEIGHBOUR_SHARE * count))
    nearest = np.partition(similarity, rank, axis=1)[:, rank].clip(0.05)
    recurs = (similarity >= nearest[:, None]) & (similarity >= nearest)
    frames = np.arange(count)
    lags = recurs[frames[:, None], (frames[:, None] + frames) % count].astype(np.float32)
    lags = 2 * lags + np.roll(lags, 1, axis=1) + np.roll(lags, -1, axis=1)  # tempo drifts
    change = _slope_filter(count, width) @ lags
    return (change**2).sum(axis=1)


def _slope_filter(count: int, width: float) -> Floats:
    """The derivative of a Gaussian as a matrix, with the signal mirrored at both ends."""
    offsets = np.arange(-int(4 * width) - 1, int(4 * width) + 1)
    weights = (offsets + 0.5) * np.exp(-0.5 * ((offsets + 0.5) / width) ** 2)
    frames = np.arange(count)[:, None]
    mirrored = (frames + offsets) % (2 * count)
    matrix = np.zeros((count, count), np.float32)
    np.add.at(matrix, (frames, np.minimum(mirrored, 2 * count - 1 - mirrored)), weights)
    return matrix / np.abs(weights).sum().item()
