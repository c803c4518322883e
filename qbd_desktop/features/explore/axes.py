"""Parameter spaces: a pair of opposite words gives every track a place from 0 to 100."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from qbd_desktop.errors import QbdError
from qbd_desktop.features.teach.examples import checked_key
from qbd_desktop.features.teach.vocabulary import Vocabulary, vocabulary
from qbd_desktop.library.catalog.catalog import Catalog, Mask, Rows
from qbd_desktop.library.catalog.row_figures import row_traits
from qbd_desktop.library.library import Library
from qbd_desktop.library.names import displayable
from qbd_desktop.meaning.lexicon import lexicon, profile_of_phrase
from qbd_desktop.meaning.spelling import key_of
from qbd_desktop.meaning.traits import Floats, reference, scores
from qbd_desktop.runtime.memo import memo

MOST_AXES = 20
_MOST_ALIKE = 0.3  # the correlation beyond which two words are not opposites
_STEEPNESS = 1.1
_FEWEST_TO_COMPARE = 30


@dataclass(frozen=True)
class Axis:
    low: str
    high: str

    def __str__(self) -> str:
        return f"{self.low}–{self.high}"

    @classmethod
    def from_heading(cls, heading: str) -> "Axis | None":
        low, _, high = heading.partition("–")
        return cls(low, high) if high else None

    def places(self, library: Library, catalog: Catalog) -> Floats:
        """For each row. 50 is an average record, and NaN a track that has not been heard."""
        return _places(vocabulary(library, catalog), self)

    def between(self, library: Library, catalog: Catalog, least: float, most: float) -> Mask:
        shown = np.rint(self.places(library, catalog))
        return (shown >= least) & (shown <= most)


@dataclass(frozen=True)
class AxisRange:
    """Called with a catalog, it gives the rows that lie in the range."""

    library: Library
    axis: Axis
    least: int
    most: int

    @classmethod
    def from_saved(cls, library: Library, saved: tuple[str, str, int, int]) -> "AxisRange":
        return cls(library, Axis(*saved[:2]), *saved[2:])

    @property
    def saved(self) -> tuple[str, str, int, int]:
        return self.axis.low, self.axis.high, self.least, self.most

    def __str__(self) -> str:
        return f"{self.axis} {self.least} to {self.most}"

    def __call__(self, catalog: Catalog) -> Mask:
        return self.axis.between(self.library, catalog, self.least, self.most)


class Pole(NamedTuple):
    word: str
    source: str  # "lexicon", "library" or "both"; "none" if the word has been forgotten
    grounding: float | None  # as measured on this library

    def __str__(self) -> str:
        origin = {
            "none": "no longer known",
            "lexicon": "from the lexicon",
            "library": "learnt from your library",
            "both": "from the lexicon and your library",
        }[self.source]
        measured = "" if self.grounding is None else f", grounding {self.grounding:.0%}"
        return f"{self.word}: {origin}{measured}"


def list_axes(library: Library) -> list[Axis]:
    with library.store.reading() as db:
        return [Axis(*pair) for pair in db.execute("SELECT low, high FROM axes ORDER BY id")]


def find_axis(library: Library, name: str) -> Axis:
    """By both its words, or by either."""
    axes, key = list_axes(library), key_of(name)
    found = [axis for axis in axes if key == key_of(str(axis))]
    found = found or [axis for axis in axes if key in (key_of(axis.low), key_of(axis.high))]
    if len(found) > 1:
        raise QbdError(f"“{name}” could be {' or '.join(map(str, found))}. Give both words.")
    if not found:
        raise QbdError(f"No axis is called “{name}”. `qbd axes` lists them.")
    return found[0]


def sorted_from(library: Library, catalog: Catalog, rows: Rows, word: str) -> Rows:
    """Beginning at the end of an axis that the word names."""
    axis = find_axis(library, word)
    sign = -1 if key_of(word) == key_of(axis.high) else 1
    return rows[np.argsort(sign * axis.places(library, catalog)[rows], kind="stable")]


def poles_of(library: Library, catalog: Catalog, axis: Axis) -> list[Pole]:
    learnt = vocabulary(library, catalog)
    sources = ("none", "lexicon", "library", "both")
    return [
        Pole(
            word,
            sources[(profile_of_phrase(word) is not None) + 2 * _is_learnt(learnt, word)],
            learnt.measured_grounding(word),
        )
        for word in (axis.low, axis.high)
    ]


def opposite_of(word: str) -> str | None:
    entry = lexicon().find(word)
    return entry.opposite if entry else None


def add_axis(library: Library, catalog: Catalog, low: str, high: str = "") -> Axis:
    """Without `high`, the lexicon supplies the opposite."""
    low, high = (" ".join(displayable(word).split()) for word in (low, high))
    learnt = vocabulary(library, catalog)
    _check_audible(learnt, low)
    if not (high := high or opposite_of(low) or ""):
        raise QbdError(f"QBD knows no opposite of “{low}”. Give both words.")
    _check_audible(learnt, high)
    axis = Axis(low, high)
    if key_of(low) == key_of(high) or _likeness(catalog, learnt, axis) > _MOST_ALIKE:
        raise QbdError(f"“{low}” and “{high}” are not opposites: they fit much the same tracks.")
    with library.store.writing() as db:
        axes = list_axes(library)
        for other in axes:
            if {key_of(other.low), key_of(other.high)} == {key_of(low), key_of(high)}:
                raise QbdError(f"There is already an axis {other}.")
        if len(axes) >= MOST_AXES:
            raise QbdError(f"A library can have at most {MOST_AXES} axes. Remove one first.")
        db.execute("INSERT INTO axes (low, high) VALUES (?, ?)", (low, high))
    return axis


def remove_axis(library: Library, axis: Axis) -> None:
    with library.store.writing() as db:
        db.execute("DELETE FROM axes WHERE low = ? AND high = ?", (axis.low, axis.high))


def _check_audible(learnt: Vocabulary, word: str) -> None:
    checked_key(word)
    if _is_learnt(learnt, word) or profile_of_phrase(word) is not None:
        return
    if word in learnt:
        raise QbdError(f"QBD cannot hear “{word}” in your tracks, so it cannot end an axis.")
    raise QbdError(f"QBD does not know the word “{word}”. Try another, or teach it first.")


def _is_learnt(learnt: Vocabulary, word: str) -> bool:
    found = learnt.find(word)
    return found is not None and found.guessed


def _score(catalog: Catalog, learnt: Vocabulary, word: str) -> Floats:
    if _is_learnt(learnt, word) and (guessed := learnt.guess(word)) is not None:
        return guessed
    if (profile := profile_of_phrase(word)) is None:
        return np.full(len(catalog), np.nan, np.float32)
    return scores(row_traits(catalog), profile)


def _likeness(catalog: Catalog, learnt: Vocabulary, axis: Axis) -> float:
    """Their correlation in ordinary music, or in this library for words of its own."""
    low, high = profile_of_phrase(axis.low), profile_of_phrase(axis.high)
    if low is not None and high is not None:
        return float(low @ reference().correlation @ high)
    if catalog.heard.sum() < _FEWEST_TO_COMPARE:
        return 0.0
    pair = [_score(catalog, learnt, word)[catalog.heard] for word in (axis.low, axis.high)]
    return float(np.min(np.corrcoef(pair))) if all(each.std() > 0 for each in pair) else 0.0


@memo()
def _places(learnt: Vocabulary, axis: Axis) -> Floats:
    catalog = learnt.catalog
    difference = _score(catalog, learnt, axis.high) - _score(catalog, learnt, axis.low)
    spread = np.sqrt(max(2 - 2 * _likeness(catalog, learnt, axis), 1))
    # Bent and not clipped, so that the extremes keep their order.
    places = 50 + 50 * np.tanh(difference * np.float32(_STEEPNESS / 2 / spread))
    return np.where(catalog.heard, places, np.float32("nan"))
