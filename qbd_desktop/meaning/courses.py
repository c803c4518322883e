"""A recording's course: how each sixth of it differs from the whole, in a few bytes.

Excerpts are too many to keep in memory. The course has only the directions in which ordinary music
varies most, which is enough to tell whose excerpts are worth reading.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.meaning.traits import DETECTED, Floats, reference, traits_of_patches
from qbd_desktop.meaning.vectors import Table

PARTS, _DIRECTIONS = 6, 16
COURSE_SIZE = PARTS * _DIRECTIONS
_EXCERPTS_A_PART = 3
_STEP = np.float32(1 / 6)  # standard deviations
_BLOCK = 2048


@cache
def _basis() -> Floats:
    """DETECTED by directions. Their signs are fixed, since a library may move to another system."""
    correlation = reference().correlation[: len(DETECTED), : len(DETECTED)]
    vectors = np.linalg.eigh(correlation.astype(float))[1][:, -_DIRECTIONS:]
    return (vectors * np.sign((vectors**3).sum(axis=0))).astype(np.float32)


def courses_of(detectors: Floats, counts: NDArray[np.intp]) -> NDArray[np.int8]:
    """From evenly spread excerpts, one recording's after another's. Zeros where there are none."""
    courses, has_any = np.zeros((len(counts), COURSE_SIZE), np.int8), counts > 0
    shares = (np.arange(PARTS * _EXCERPTS_A_PART) + 0.5) / (PARTS * _EXCERPTS_A_PART)
    picks = (counts.cumsum() - counts)[:, None] + (counts[:, None] * shares).astype(np.intp)
    parts = detectors[picks[has_any].reshape(-1, _EXCERPTS_A_PART)].mean(axis=1)
    places = traits_of_patches(parts)[:, : len(DETECTED)] @ _basis()
    places = places.reshape(-1, PARTS, _DIRECTIONS)
    steps = np.rint((places - places.mean(axis=1, keepdims=True)) / _STEP)
    courses[has_any] = steps.clip(-127, 127).reshape(-1, COURSE_SIZE)
    return courses


def shifts(courses: NDArray[np.int8], profiles: Floats) -> Floats:
    """Profiles by PARTS by recordings: how far each part's standard score is over the whole's."""
    weights = (profiles @ reference().expansion[: len(DETECTED)].T) @ _basis() * _STEP
    each_part = np.kron(np.eye(PARTS, dtype=np.float32), weights[:, None, :])
    each_part = each_part.reshape(-1, COURSE_SIZE)
    found = np.empty((len(each_part), len(courses)), np.float32)
    for start in range(0, len(courses), _BLOCK):
        block = slice(start, start + _BLOCK)
        found[:, block] = each_part @ courses[block].astype(np.float32).T
    return found.reshape(len(profiles), PARTS, len(courses))


def best_cosines(courses: NDArray[np.int8], traits: Table, sound: Floats) -> Floats:
    """For each recording, that of its nearest part with a sound of unit length over DETECTED."""
    found = np.empty(len(courses), np.float32)
    for start in range(0, len(courses), _BLOCK):
        block = slice(start, start + _BLOCK)
        whole = traits[block, : len(DETECTED)]
        moves = (courses[block] * _STEP).reshape(-1, PARTS, _DIRECTIONS)
        squares = np.einsum("ipd,ipd->pi", moves, moves + 2 * (whole @ _basis())[:, None])
        squares += np.einsum("ij,ij->i", whole, whole)
        along = (
            whole @ sound
            + (moves.reshape(-1, _DIRECTIONS) @ (sound @ _basis())).reshape(-1, PARTS).T
        )
        found[block] = (along / np.sqrt(squares.clip(1e-6))).max(axis=0)
    return found
