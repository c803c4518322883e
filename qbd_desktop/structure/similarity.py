"""How alike the moments of one track are, or those of two."""

from dataclasses import dataclass

import numpy as np

from qbd_desktop.dsp import unit
from qbd_desktop.structure.boundaries import along_diagonals
from qbd_desktop.structure.features import Aspect, Features, harmonies, pooled, timbres
from qbd_desktop.structure.spectrogram import Floats, Shades

Span = tuple[float, float]

SHOWN_RANGE = (-0.5, 1.0)
_PASSAGE_CELLS = {"timbre": 1, "harmony": 3}  # on each side; chords say little one at a time


@dataclass(frozen=True)
class Matrix:
    """Cosine similarities, [rows, columns], and the seconds that each side covers."""

    values: Floats
    across: Span
    down: Span

    def at(self, across: float, down: float) -> float | None:
        row = (down - self.down[0]) / np.ptp(self.down) * self.values.shape[0]
        column = (across - self.across[0]) / np.ptp(self.across) * self.values.shape[1]
        inside = 0 <= row < self.values.shape[0] and 0 <= column < self.values.shape[1]
        return float(self.values[int(row), int(column)]) if inside else None

    def shades(self) -> Shades:
        return np.interp(self.values, SHOWN_RANGE, (0, 255)).astype(np.uint8)


def compare(
    first: Features,
    second: Features,
    aspect: Aspect,
    across: Span | None = None,
    down: Span | None = None,
    cells: int = 600,
) -> Matrix:
    """`first` runs across and `second` down. Narrower spans get finer cells.

    Each track is measured against its own average, so that two masterings or performances of one
    piece line up.
    """
    across, down = across or (0, first.duration), down or (0, second.duration)
    seconds = max(np.ptp(across), np.ptp(down)) / cells
    columns, across = _vectors(first, aspect, across, seconds)
    rows, down = _vectors(second, aspect, down, seconds)
    values = rows @ columns.T
    reach = _PASSAGE_CELLS[aspect]
    coverage = along_diagonals(np.ones_like(values), reach)
    return Matrix(along_diagonals(values, reach) / coverage, across, down)


def _vectors(features: Features, aspect: Aspect, span: Span, seconds: float) -> tuple[Floats, Span]:
    rows, group = features.rows(*span), max(1, round(seconds / features.step))
    whole = timbres(features.levels) if aspect == "timbre" else harmonies(features.chroma)
    vectors = unit(pooled(whole[rows], group))
    start = rows.start * features.step
    return vectors, (start, start + len(vectors) * group * features.step)
