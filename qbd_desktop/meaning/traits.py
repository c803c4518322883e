"""Traits: what the ear reports, standardised against fixed reference figures.

A trait is a detector, a measure or a named axis. Zero is an average record and one is a standard
deviation, whatever else is in the library.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.bundled import RESOURCES
from qbd_desktop.hearing.figures import DETECTORS, MEASURES, QUANTITIES, QUANTITY_COLUMNS, Sounds
from qbd_desktop.meaning.vectors import Table

Floats = NDArray[np.float32]

# Tags that mean the same, within one network or across the two, make one trait.
_SAME = {
    "female_voice": "female vocalists,female vocalist,female,woman,female vocal,female voice",
    "male_voice": "male,man,male vocal,male voice,male vocalists",
    "singing": "vocal,vocals,voice",
    "no_voice": "no vocals,no vocal,no voice",
    "chill": "chillout",
    "electronic": "electronica",
    "classical": "classic",
    "choir": "choral",
    "beat": "beats",
}
_RENAMED = {tag: trait for trait, tags in _SAME.items() for tag in tags.split(",")}
TRAIT_OF_DETECTOR = [
    _RENAMED.get(tag, tag.replace(" ", "_").replace("-", "_"))
    for tag in (detector.partition(":")[2] for detector in DETECTORS)
]
DETECTED = tuple(dict.fromkeys(TRAIT_OF_DETECTOR))
MEASURED = tuple("tempo" if name == "bpm" else name for name in QUANTITIES)
_MERGE = np.equal.outer(TRAIT_OF_DETECTOR, DETECTED).astype(np.float32)
_MERGE /= _MERGE.sum(axis=0)
# Scores are drawn in toward this bound, so that one rare detector cannot swamp a profile.
_FURTHEST = 5.0
TRAIT_STEP = _FURTHEST / 127  # for keeping one in a byte; far finer than the ear
_BLOCK = 1024


def table_rows(name: str) -> list[list[str]]:
    """The cells of a readable table in `resources/`."""
    lines = (RESOURCES / name).read_text(encoding="utf-8").splitlines()
    kept = (line for line in lines if line.strip() and not line.startswith("#"))
    return [[cell.strip() for cell in line.split("|")] for line in kept]


def weights_in(cell: str) -> dict[str, float]:
    """Reads "energy -0.7, tender 0.3"."""
    terms = (term.strip().rpartition(" ") for term in cell.split(","))
    return {name: float(weight) for name, _, weight in terms}


_AXIS_WEIGHTS = {name: weights_in(cell) for name, cell in table_rows("axes.txt")}
AXES = tuple(_AXIS_WEIGHTS)
HEARD = (*DETECTED, *MEASURED)
TRAITS = (*HEARD, *AXES)
COLUMN = {name: column for column, name in enumerate(TRAITS)}


@dataclass(frozen=True)
class Reference:
    """How HEARD varies in ordinary music, and what follows from that."""

    mean: Floats
    spread: Floats
    expansion: Floats  # HEARD by TRAITS
    correlation: Floats  # TRAITS by TRAITS


@cache
def reference() -> Reference:
    with np.load(RESOURCES / "reference.npz") as stored:
        mean, spread, correlation = stored["mean"], stored["spread"], stored["correlation"]
    expansion = np.eye(len(HEARD), len(TRAITS), dtype=np.float32)
    for name, weights in _AXIS_WEIGHTS.items():
        axis = expansion[:, [COLUMN[trait] for trait in weights]] @ list(weights.values())
        expansion[:, COLUMN[name]] = axis / np.sqrt(axis @ correlation @ axis)
    return Reference(mean, spread, expansion, expansion.T @ correlation @ expansion)


def raw_traits(detectors: NDArray[np.floating], measures: Floats) -> Floats:
    """Rows by HEARD, before standardising. NaN for what is missing."""
    measured = measures[:, QUANTITY_COLUMNS]
    measured[:, MEASURED.index("tempo")] = np.log2(measured[:, MEASURED.index("tempo")].clip(30))
    # Square roots, because most outputs are tiny and a few are large.
    roots = np.sqrt(detectors.astype(np.float32)).T
    if (unheard := np.isnan(roots)).any():  # an analyser has yet to reach these tracks
        shares = _MERGE.T @ ~unheard
        merged = _MERGE.T @ np.where(unheard, 0, roots) / np.where(shares > 0, shares, np.nan)
    else:
        merged = _MERGE.T @ roots
    return np.vstack([merged, measured.T]).T


def traits_of(sounds: Sounds) -> Floats:
    """Rows by TRAITS, in column order, since a word reads only a few columns."""
    traits = np.empty((len(sounds), len(TRAITS)), np.float32, order="F")
    for start in range(0, len(sounds), _BLOCK):
        block = slice(start, start + _BLOCK)
        traits[block] = _standardised(sounds.detectors[block], sounds.measures[block])
    return traits


def traits_of_patches(detectors: NDArray[np.floating]) -> Floats:
    """The same for passages of one track, which have no measures: those count as average."""
    return _standardised(detectors, np.full((len(detectors), len(MEASURES)), np.nan, np.float32))


def _standardised(detectors: NDArray[np.floating], measures: Floats) -> Floats:
    figures = reference()
    heard = raw_traits(detectors, measures)
    heard -= figures.mean
    heard /= figures.spread * _FURTHEST
    heard[np.isnan(heard)] = 0
    np.tanh(heard, out=heard)
    heard *= _FURTHEST
    return np.vstack([heard.T, figures.expansion[:, len(HEARD) :].T @ heard.T]).T


def unit_spread(profiles: Floats) -> Floats:
    """Profiles over TRAITS, scaled so that their scores are in standard deviations."""
    variance = ((profiles @ reference().correlation) * profiles).sum(axis=-1, keepdims=True)
    return profiles / np.sqrt(variance.clip(1e-9))


def scores(traits: Table, profiles: Floats) -> Floats:
    """Standard scores: rows for one profile, or rows by profiles for several."""
    used = np.flatnonzero(np.atleast_2d(profiles).any(axis=0))
    if len(used) < len(TRAITS) // 6:
        return traits[:, used] @ profiles[..., used].T
    return traits @ profiles.T
