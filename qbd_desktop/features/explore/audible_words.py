"""The words that QBD can stand behind in this library, and the basis chosen from them."""

from typing import NamedTuple

import numpy as np

from qbd_desktop.features.teach.vocabulary import Vocabulary, vocabulary
from qbd_desktop.library.albums import sample_of
from qbd_desktop.library.catalog import Catalog, Rows
from qbd_desktop.library.library import Library
from qbd_desktop.meaning.cloud import cloud_strengths
from qbd_desktop.meaning.explore.audibility import assumed_grounding, can_be_claimed
from qbd_desktop.meaning.explore.basis import choose_basis
from qbd_desktop.meaning.lexicon import Entry, lexicon
from qbd_desktop.meaning.traits import Floats, reference

BASIS_SIZE = 24
_MOST_LEARNT = 100
_SAMPLE = 2000
# With fewer examples, failing the test says more about the examples than about the word.
_FEWEST_TO_REFUTE = 30
_NEAR_CHANCE = 0.6
_FITS = 0.6
_CLASH, _SAME = -0.15, 0.93  # correlations in ordinary music


class GroundedWord(NamedTuple):
    word: str
    grounding: float
    measured: bool  # on this library; otherwise the grounding is assumed
    entry: Entry | None  # None for a word of the library's own

    @property
    def kind(self) -> str:
        return self.entry.kind if self.entry else ""


def measured_grounding(learnt: Vocabulary, text: str) -> float | None:
    """P(a), or 0 for a word that proved inaudible, or None if the library cannot tell."""
    word = learnt.find(text)
    if word is None or word.area is None:
        return None
    if word.audible:
        return word.grounding
    return 0.0 if word.examples >= _FEWEST_TO_REFUTE and word.area < _NEAR_CHANCE else None


class GroundedWords:
    def __init__(self, library: Library, catalog: Catalog) -> None:
        self.catalog, self.vocabulary = catalog, vocabulary(library, catalog)
        self.words: list[GroundedWord] = []
        self._starred_columns: list[int] = []
        self._learnt: dict[int, str] = {}
        for column, entry in enumerate(lexicon().starred):
            measured = measured_grounding(self.vocabulary, entry.word)
            if can_be_claimed(entry) and measured != 0:
                self._starred_columns.append(column)
                grounding = measured or assumed_grounding(entry)
                self.words.append(GroundedWord(entry.word, grounding, bool(measured), entry))
        columns = {word.entry: column for column, word in enumerate(self.words)}
        audible = [word for word in self.vocabulary.words() if word.audible and word.guessed]
        audible = [word for word in audible if word.is_label or lexicon().find(word.word)]
        for word in sorted(audible, key=lambda word: -word.grounding)[:_MOST_LEARNT]:
            if (known := lexicon().find(word.word)) and known in columns:
                self._learnt.setdefault(columns[known], word.word)
            else:
                self._learnt[len(self.words)] = word.word
                self.words.append(GroundedWord(word.word, word.grounding, True, None))

    def strengths(self, rows: Rows) -> Floats:
        """Heard rows by words, from 0 to 1."""
        found = np.zeros((len(rows), len(self.words)), np.float32)
        written = cloud_strengths(self.catalog.sounds.take(rows))[:, self._starred_columns]
        found[:, : written.shape[1]] = written
        if columns := list(self._learnt):
            learnt = self.vocabulary.probabilities(list(self._learnt.values()), rows)
            found[:, columns] = np.maximum(found[:, columns], learnt)
        return found

    def overall(self, rows: Rows) -> Floats:
        """For some tracks together. Zero for a word that a person said does not fit them."""
        rows = sample_of(rows[self.catalog.heard[rows]], _SAMPLE // 10)
        if not len(rows):
            return np.zeros(len(self.words), np.float32)
        found = self.strengths(rows).mean(axis=0)
        if denied := {lexicon().find(key) or key for key in self.vocabulary.denied(rows)}:
            found[[word.entry in denied for word in self.words]] = 0
        return found

    def basis(self, size: int = BASIS_SIZE) -> list[int]:
        """Columns of the best-grounded, least redundant words, best first."""
        groundings = np.array([word.grounding for word in self.words])
        sample = sample_of(np.flatnonzero(self.catalog.heard), _SAMPLE)
        return choose_basis(self.strengths(sample), groundings, size)

    def _describing(self) -> list[int]:
        """The basis and its opposites: with "loud" in it, "quiet" was redundant, but is needed."""
        basis = self.basis()
        entries = [entry for column in basis if (entry := self.words[column].entry)]
        opposites = [
            column
            for column, word in enumerate(self.words)
            if word.entry and any(map(word.entry.opposes, entries))
        ]
        return list(dict.fromkeys(basis + opposites))

    def in_short(self, *strengths: Floats, most: int = 3) -> list[str]:
        """The basis words that fit one thing, or that fit each of several."""
        columns = self.vocabulary.memo.once(GroundedWords._describing, self)
        fits = np.zeros(len(self.words), np.float32)
        fits[columns] = np.min(strengths, axis=0)[columns]
        return [word.word for word in self.best(fits, _FITS, most)]

    def best(self, merits: Floats, least: float, most: int) -> list[GroundedWord]:
        """Best first, leaving out any that repeats or contradicts a better one."""
        chosen: list[GroundedWord] = []
        for column in np.argsort(-merits, kind="stable"):
            if merits[column] < least or len(chosen) == most:
                break
            if all(_go_together(self.words[column].entry, other.entry) for other in chosen):
                chosen.append(self.words[column])
        return chosen


def _go_together(first: Entry | None, second: Entry | None) -> bool:
    if first is None or second is None:
        return True
    likeness = lexicon().profile(first) @ reference().correlation @ lexicon().profile(second)
    kind = first.kind if first.kind == second.kind else ""
    if first.opposes(second) or kind == "voice":
        return False
    return not (likeness < _CLASH or (kind and likeness > _SAME))
