"""The contest between the genres that the detectors know, and how likely its winner is to be right.

Standard scores suit ranking, but they lift rare genres over common ones. Naming a genre needs the
detectors' own probabilities, which know how common each is.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.hearing.figures import DETECTORS, Sounds
from qbd_desktop.meaning.lexicon import Entry, lexicon
from qbd_desktop.meaning.traits import Floats

# From the winner's share of the evidence to the chance that editors agree: a logistic curve.
_EVEN_SHARE, _STEEPNESS = 0.36, 8.0
_BROADER = 0.99  # "rock" is as true as "hard rock", but says less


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


def _winners(sounds: Sounds) -> tuple[NDArray[np.intp], Floats]:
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


class GenreContest:
    """For each row, `winners` has the number of a lexicon entry."""

    def __init__(self, sounds: Sounds) -> None:
        self.winners, self.confidences = _winners(sounds)

    def chances(self, genres: NDArray[np.intp], fits: Floats, most_of_loser: float) -> Floats:
        """Rows by `genres`, which are numbers of entries. The winner and its parents have its
        confidence. Another style of its family needs it to be right, and any other to be wrong."""
        confidences, families = self.confidences[:, None], _family_numbers()
        is_related = families[self.winners, None] == families[genres]
        losing = np.where(families[genres] < 0, 1, 1 - confidences).clip(0, most_of_loser)
        winners, of_row = np.unique(self.winners, return_inverse=True)
        shares = np.zeros((len(winners), len(genres)), np.float32)
        for share, winner in zip(shares, winners, strict=True):
            entry = lexicon().entries[winner]
            for steps, each in enumerate([entry, *lexicon().ancestors(entry)]):
                share[genres == each.number] = _BROADER**steps
        others = fits * np.where(is_related, confidences * _BROADER**3, losing)
        return np.maximum(shares[of_row] * confidences, others)

    def overrules(self, words: Sequence[Entry | None], least: float) -> NDArray[np.bool_]:
        """Rows by words: where a genre ran, and lost to a winner with `least` confidence or more.
        One that the detectors do not know never ran."""
        families = _family_numbers()
        theirs = np.array([families[word.number] if word else -1 for word in words])
        lost = (families[self.winners, None] != theirs) & (theirs >= 0)
        return lost & (self.confidences >= least)[:, None]


@cache
def _family_numbers() -> NDArray[np.intp]:
    """For each entry of the lexicon, or -1. Rock and pop, the first two, count as one."""
    numbers = {family.root: max(number, 1) for number, family in enumerate(_families())}
    return np.array([numbers.get(root_of(entry), -1) for entry in lexicon().entries])
