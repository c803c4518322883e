"""What a word's own detector says of it, in log odds.

A standard score alone would lift rare words over common ones, since more harp than the average
record may still be no harp. A detector's own output knows how rare its word is.
"""

from collections.abc import Container
from functools import cache
from typing import NamedTuple

import numpy as np

from qbd_desktop.hearing.figures import DETECTORS, SPOKEN_WORD, Sounds
from qbd_desktop.meaning.lexicon import CURVE_DATA, Entry, lexicon, root_of
from qbd_desktop.meaning.spelling import key_of
from qbd_desktop.meaning.traits import COLUMN, TRAIT_OF_DETECTOR, Floats, reference

_DATA, _OWN = CURVE_DATA["detectors"], CURVE_DATA["detectors"]["own"]
_SPREADS = {sound: float(each) for each, sounds in _OWN["spreads"].items() for sound in sounds}
_CURVES = CURVE_DATA["curves"]
_OWN_OVER_MUSICNN = _CURVES["own"]["offset"] - _CURVES["instrument"]["offset"]
ODDS_STEP = 0.08  # for keeping them in a byte
_BLOCK = 4096


class Detector(NamedTuple):
    kind: str  # "genre", "musicnn" or "own"
    parts: list[list[int]]  # columns of DETECTORS. The parts add up


@cache
def detectors_of() -> dict[Entry, list[int]]:
    """The entries that detectors are named for, with their columns of DETECTORS."""
    found: dict[Entry, list[int]] = {}
    for column, trait in enumerate(TRAIT_OF_DETECTOR):
        if entry := lexicon().by_key.get(key_of(trait)):
            found.setdefault(entry, []).append(column)
    return found


def _is_own(column: int) -> bool:
    return not DETECTORS[column].startswith(("msd:", "mtt:"))


@cache
def _named_by_musicnn() -> dict[int, tuple[Entry, ...]]:
    """For a column, its entry and the genres above that."""
    found = (lexicon().find(detector.partition(":")[2]) for detector in DETECTORS)
    return {n: (e, *lexicon().ancestors(e)) for n, e in enumerate(found) if e and not _is_own(n)}


@cache
def _with_styles(genre: Entry) -> list[int]:
    columns = [column for column, entries in _named_by_musicnn().items() if genre in entries]
    # The MSD network learnt from a wider range of music. MTT speaks only where it is silent.
    return [column for column in columns if DETECTORS[column].startswith("msd:")] or columns


def _own_kinds_of(entry: Entry) -> list[int]:
    """A distorted guitar is a guitar, which musicnn's detector tends to miss."""
    kinds = (its for other, its in detectors_of().items() if other.word.endswith(f" {entry.word}"))
    return [column for its in kinds for column in its if _is_own(column)]


@cache
def own_detectors() -> dict[Entry, Detector]:
    by_word, found = lexicon().by_word, {}
    for entry, columns in detectors_of().items():
        if own := list(filter(_is_own, columns)):
            found[entry] = Detector("own", [own])
        elif entry.word in (*CURVE_DATA["words"]["misleading"], "vocals", "instrumental"):
            continue
        elif entry.kind == "genre":
            found[entry] = Detector("genre", [_with_styles(entry)])
        elif entry.kind in ("instrument", "voice"):
            found[entry] = Detector("musicnn", [columns, _own_kinds_of(entry)])
    for word, parts in _DATA["made_of"].items():
        found[by_word[word]] = Detector("genre", [_with_styles(by_word[part]) for part in parts])
    return found


@cache
def _families() -> list[list[int]]:
    roots = dict.fromkeys(root_of(e) for e in detectors_of() if e.kind == "genre")
    return list(filter(None, map(_with_styles, roots)))


def detector_odds(sounds: Sounds, only: Container[int] | None = None) -> np.ndarray:
    """Rows by `own_detectors`, in log odds and in column order. The last column is 0, for the
    words that have none, and so are those that `only` leaves out."""
    table = np.zeros((len(sounds), len(own_detectors()) + 1), np.float16, order="F")
    for start in range(0, len(sounds), _BLOCK):
        block = slice(start, start + _BLOCK)
        outputs = sounds.detectors[block].T.astype(np.float32, order="C")
        # Genres compete: a little jazz means more where nothing else is heard.
        total = np.sum([outputs[family].max(axis=0) for family in _families()], axis=0).clip(1e-6)
        for column, (entry, (kind, parts)) in enumerate(own_detectors().items()):
            if only is not None and column not in only:
                continue
            if kind == "genre":
                odds = _DATA["genre_gain"] * np.sqrt(
                    (_evidence(entry, parts, outputs) / total).clip(0, 1)
                )
            elif kind == "musicnn":
                odds = _DATA["instrument_gain"] * np.sqrt(outputs[parts[0]]).mean(axis=0)
                if parts[1]:
                    odds = np.fmax(odds, _own_odds(outputs, parts[1]) + _OWN_OVER_MUSICNN)
            else:
                odds = _own_odds(outputs, parts[0])
            table[block, column] = np.nan_to_num(odds)
    return table


def _own_odds(outputs: Floats, columns: list[int]) -> Floats:
    found = _odds(np.nan_to_num(outputs[columns], nan=_OWN["not_reached"]))
    bars = _odds(np.array([[_bar(column)] for column in columns], np.float32))
    return _OWN["gain"] * (found - bars).max(axis=0)


def _bar(column: int) -> float:
    if DETECTORS[column] == SPOKEN_WORD:
        return _OWN["bar_of_talk"]
    trait, usual = TRAIT_OF_DETECTOR[column], reference()
    spreads = _SPREADS.get(trait, _OWN["spreads_of_a_rare_sound"])
    root = usual.mean[COLUMN[trait]] + spreads * usual.spread[COLUMN[trait]]
    return float(np.clip(root**2, *_OWN["bar_range"]))


def _odds(outputs: Floats) -> Floats:
    return np.log((outputs + 1e-6) / (1.001 - outputs))


def _evidence(genre: Entry, parts: list[list[int]], outputs: Floats) -> Floats:
    """`outputs` is detectors by rows. A style has no more than its family."""
    found = np.sum([outputs[part].max(axis=0) for part in parts], axis=0)
    if len(parts) > 1:
        return found
    family = outputs[_with_styles(root := root_of(genre))].max(axis=0)
    found = np.minimum(found, family)
    if ally := _DATA["allies"].get(root.word):
        support = outputs[_with_styles(lexicon().by_word[ally])].max(axis=0)
        found *= 1 + np.where(support < family, support / family.clip(1e-6), 0)
    return found
