"""One genre for each recording, from the detectors alone, and how likely it is to be right.

Standard scores suit ranking, but they lift rare genres over common ones. Naming a genre needs the
detectors' own probabilities, which know how common each is.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.hearing.figures import DETECTORS, Sounds
from qbd_desktop.meaning.lexicon import Entry, lexicon
from qbd_desktop.meaning.traits import Floats

# From the winner's share of the evidence to the chance that editors agree: a logistic curve.
_EVEN_SHARE, _STEEPNESS = 0.36, 8.0
# Noise, hum and test tones have no harmony that moves, or none at all.
_LEAST_HARMONIC_CHANGE, _LEAST_TONALITY = 0.04, 0.3


class _Family(NamedTuple):
    root: Entry
    columns: list[int]
    names: list[int]  # for each column, the number of the entry to name when it leads


def root_of(entry: Entry) -> Entry:
    return [entry, *lexicon().ancestors(entry)][-1]


@cache
def _families() -> list[_Family]:
    members: dict[Entry, dict[int, Entry]] = {lexicon().by_word[w]: {} for w in ("rock", "pop")}
    for column, detector in enumerate(DETECTORS):
        entry = lexicon().find(detector.partition(":")[2])
        if entry and entry.kind == "genre" and (entry.starred or root_of(entry).starred):
            members.setdefault(root_of(entry), {})[column] = entry
    families = []
    for root, entries in members.items():
        # The MSD network learnt from a wider range of music. MTT speaks only where it is silent.
        columns = [c for c in entries if DETECTORS[c].startswith("msd:")] or list(entries)
        names = [(entries[c] if entries[c].starred else root).number for c in columns]
        families.append(_Family(root, columns, names))
    return families


def heard_genres(sounds: Sounds) -> tuple[NDArray[np.intp], Floats]:
    """For each row, the number of a lexicon entry and a confidence from 0 to 1."""
    detectors = sounds.detectors.astype(np.float32)
    rows = np.arange(len(sounds))
    evidence = np.stack([detectors[:, f.columns].max(axis=1) for f in _families()], axis=1)
    names = np.stack(
        [np.take(f.names, detectors[:, f.columns].argmax(axis=1)) for f in _families()], axis=1
    )
    # Rock and pop shade into each other, so they support each other instead of competing.
    stronger, both = evidence[:, :2].argmax(axis=1), evidence[:, :2].sum(axis=1)
    evidence[:, :2] = 0
    evidence[rows, stronger] = both
    winner = evidence.argmax(axis=1)
    share = evidence[rows, winner] / evidence.sum(axis=1).clip(1e-6)
    confidence = 1 / (1 + np.exp(_STEEPNESS * (_EVEN_SHARE - share)))
    return names[rows, winner], confidence.astype(np.float32)


def contradicts(heard: NDArray[np.intp], genre: Entry | None) -> NDArray[np.bool_]:
    """Where `genre` ran against the genres from `heard_genres`, and lost. One that the detectors
    do not know never ran."""
    ours = _family_numbers()[genre.number] if genre else -1
    return (_family_numbers()[heard] != ours) & (ours >= 0)


@cache
def _family_numbers() -> NDArray[np.intp]:
    """For each entry of the lexicon, or -1. Rock and pop, the first two, count as one."""
    numbers = {family.root: max(number, 1) for number, family in enumerate(_families())}
    return np.array([numbers.get(root_of(entry), -1) for entry in lexicon().entries])


def has_harmony(sounds: Sounds) -> NDArray[np.bool_]:
    """Stricter than `is_music`, since a tag lasts: rain and engines pass that for ambient."""
    has_shape = (sounds.measure("tonality") >= _LEAST_TONALITY) | ~np.isnan(sounds.measure("bpm"))
    return has_shape & (sounds.measure("harmonic_change") >= _LEAST_HARMONIC_CHANGE)
