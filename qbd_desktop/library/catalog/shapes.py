"""Every row's level over time, markers, start and ending, with people's edits applied.

Chances and times are NaN for a track that has yet to be heard.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.formatting import clock
from qbd_desktop.hearing.shape import RECORD, STEPS, SURE
from qbd_desktop.library.catalog.catalog import CATALOG, Catalog, Rows, rounded
from qbd_desktop.runtime.memo import memo
from qbd_desktop.tags.fields import CHOICES, Field

Floats = NDArray[np.float32]


def has_shape(catalog: Catalog) -> NDArray[np.bool_]:
    return np.isfinite(row_marker(catalog, "end"))


def row_levels(catalog: Catalog) -> NDArray[np.uint8]:
    """Rows by STEPS equal shares of the track, in dB under its loudest. Zeros if not heard."""
    return _part(catalog, "levels")


def heard_levels(catalog: Catalog, row: int) -> NDArray[np.uint8]:
    """One row's, and none until its shape has been heard."""
    return row_levels(catalog)[row, : 0 if math.isnan(row_marker(catalog, "end")[row]) else STEPS]


@memo(CATALOG)
def sounding_levels(catalog: Catalog) -> NDArray[np.uint8]:
    """The same for the sound alone, so that silence around it is no quiet opening or ending."""
    levels, step = row_levels(catalog).copy(), catalog.durations.clip(1e-3) / STEPS
    first, stop = row_marker(catalog, "start") / step, row_marker(catalog, "end") / step
    rows = np.flatnonzero((first >= 0.5) | (stop <= STEPS - 0.5))
    shares = (np.arange(STEPS) + 0.5) / STEPS
    steps = first[rows, None] + (stop - first)[rows, None] * shares
    # A step that is partly silent would still look quiet.
    steps = steps.clip(np.ceil(first[rows, None] - 0.25), np.floor(stop[rows, None] + 0.25) - 1)
    levels[rows] = levels[rows[:, None], steps.astype(int).clip(0, STEPS - 1)]
    return levels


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


def shape_numbers(catalog: Catalog, field: Field) -> Floats:
    """Seconds, or a place among the field's CHOICES. NaN for none."""
    if field.kind == "choice":
        return _likeliest(catalog, field.name)[0]
    if field.name == "intro":
        return intro_seconds(catalog)
    return _part(catalog, field.source.removeprefix("shape."))


def shape_values(catalog: Catalog, field: Field, rows: Rows) -> list[Any]:
    """As they are exported."""
    values = shape_numbers(catalog, field)[rows]
    if field.kind == "choice":
        names = np.array([*CHOICES[field.name], None])
        return names[np.nan_to_num(values, nan=-1).astype(np.intp)].tolist()
    return values.tolist() if field.kind == "flag" else rounded(values, 2)


def shape_cells(catalog: Catalog, field: Field) -> Callable[[int], str]:
    """Gives a row's text: "Fade?" for a doubtful ending, and "~0:15" for a rough time."""
    values, is_exact = shape_numbers(catalog, field), _part(catalog, "is_exact")

    def cell(row: int) -> str:
        if math.isnan(value := float(values[row])):
            return ""
        if field.kind != "choice":
            return clock(value) if is_exact[row] else f"~{clock(value)}"
        name = CHOICES[field.name][int(value)].title()
        return name if _likeliest(catalog, field.name)[1][row] >= SURE else f"{name}?"

    return cell


@memo(CATALOG)
def _likeliest(catalog: Catalog, name: str) -> tuple[Floats, Floats]:
    """Each row's place among a field's CHOICES, and the chance of it. The last is all the rest."""
    chances = [cold_start_chance(catalog)]
    if name == "ending":
        chances = [fade_chance(catalog), hard_ending_chance(catalog)]
    table = np.array([*chances, 1 - sum(chances)])
    best = table.max(axis=0)
    return np.where(np.isnan(best), best, table.argmax(axis=0)), best


def _part(catalog: Catalog, name: str) -> NDArray[Any]:
    return catalog.shapes.view(RECORD)[name][:, 0]
