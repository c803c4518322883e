"""Every row's level over time, markers, start and ending, with people's edits applied.

Chances and times are NaN for a track that has yet to be heard.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.hearing.shape import RECORD
from qbd_desktop.library.catalog.catalog import Catalog

Floats = NDArray[np.float32]


def has_shape(catalog: Catalog) -> NDArray[np.bool_]:
    return np.isfinite(row_marker(catalog, "end"))


def row_levels(catalog: Catalog) -> NDArray[np.uint8]:
    """Rows by STEPS equal shares of the track, in dB under its loudest. Zeros if not heard."""
    return _part(catalog, "levels")


def row_marker(catalog: Catalog, name: str) -> Floats:
    """One of MARKERS, in seconds. NaN too for a track with no singing, or no fade."""
    return _part(catalog, name)


def intro_seconds(catalog: Catalog) -> Floats:
    """From the first sound to the first singing."""
    return (row_marker(catalog, "voice") - row_marker(catalog, "start")).clip(0)


def fade_chance(catalog: Catalog) -> Floats:
    return _part(catalog, "fade_chance")


def hard_ending_chance(catalog: Catalog) -> Floats:
    """That it stops while at strength, whether or not its last note rings out."""
    return (1 - fade_chance(catalog)) * _part(catalog, "firm_chance")


def cold_start_chance(catalog: Catalog) -> Floats:
    """That it is at strength from its first sound."""
    return _part(catalog, "cold_chance")


def _part(catalog: Catalog, name: str) -> NDArray[Any]:
    return catalog.shapes.view(RECORD)[name][:, 0]
