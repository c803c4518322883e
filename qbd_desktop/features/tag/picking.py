"""Choosing each track's words, or none: the rule for abstaining."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.features.tag.tag_settings import MOST_BPM, TagSettings
from qbd_desktop.features.tag.wordlist import Candidate, library_candidates, own_candidates
from qbd_desktop.features.teach.vocabulary import vocabulary
from qbd_desktop.hearing.figures import KEYS, Sounds
from qbd_desktop.library.catalog import Catalog, Rows
from qbd_desktop.library.library import Library
from qbd_desktop.meaning.cloud import cloud_strengths
from qbd_desktop.meaning.fits import strength
from qbd_desktop.meaning.genres import contradicts, has_harmony, heard_genres, root_of
from qbd_desktop.meaning.lexicon import lexicon
from qbd_desktop.meaning.spelling import key_of
from qbd_desktop.meaning.traits import Floats, scores, traits_of

SLOTS = 3  # the most words in a field
NONE = -1
BLOCK = 4000
_FAIR_FIT = 0.5
_CLEARLY_HEARD = 0.65
_MOST_WORDS = {"mood": 2, "qbd_instruments": 3, "qbd_words": 3}
# Round the circle of fifths from 1: B major is 1B, and G sharp minor is 1A.
CAMELOT = tuple(
    f"{(7 * (note + shift) + 7) % 12 + 1}{letter}"
    for shift, letter in ((0, "B"), (3, "A"))
    for note in range(12)
)


class Picks(NamedTuple):
    """Rows by SLOTS: indexes into `Picker.texts`, or NONE, best first; and their confidences."""

    words: NDArray[np.int32]
    confidences: Floats


class Picker:
    def __init__(self, library: Library, catalog: Catalog, choices: TagSettings) -> None:
        self._catalog, self._vocabulary = catalog, vocabulary(library, catalog)
        self._least = np.float32(choices.confidence / 100)
        if choices.own_words is None:
            self.candidates = library_candidates(library.store, self._vocabulary)
        else:
            self.candidates = list(own_candidates(self._vocabulary, choices.own_words))
        self.texts = list(dict.fromkeys(candidate.text for candidate in self.candidates))
        self._numbers = {text: number for number, text in enumerate(self.texts)}
        self._first_bpm = len(self.texts)
        self.texts += map(str, range(MOST_BPM + 1))
        self._first_key = len(self.texts)
        self.texts += CAMELOT if choices.camelot else KEYS
        self._name_of_genre = self._genre_names()
        self._doubts = self._doubts_from_rejections()

    def pick(self, rows: Rows) -> dict[str, Picks]:
        """For a block of rows. Those not yet heard get nothing."""
        sounds = self._catalog.sounds.take(rows)
        traits, plain, musical = traits_of(sounds), cloud_strengths(sounds), has_harmony(sounds)
        picks = {"genre": self._genres(rows, sounds, traits, musical)}
        for field, most in _MOST_WORDS.items():
            candidates = [candidate for candidate in self.candidates if candidate.field == field]
            # Squared, a fit passes the default for about the best tenth of all music.
            heard = _from_lexicon(candidates, traits, plain) ** 2
            confidences = np.maximum(heard, self._learnt(candidates, rows)) * musical[:, None]
            picks[field] = self._doubted(self._best(candidates, confidences, most), rows)
        bpm, key = sounds.measure("bpm"), sounds.measure("key")
        # The ear reports neither unless it is fairly clear, so these start high.
        clear_beat = np.where(np.isnan(bpm), 0, 0.6 + 0.4 * sounds.measure("pulse"))
        clear_key = np.where(np.isnan(key), 0, 0.3 + 0.6 * sounds.measure("tonality"))
        whole_bpm = np.nan_to_num(bpm).round().clip(0, MOST_BPM)
        picks["bpm"] = self._slots(self._first_bpm + whole_bpm[:, None], clear_beat[:, None])
        picks["key"] = self._slots(
            self._first_key + np.nan_to_num(key)[:, None], clear_key[:, None]
        )
        return picks

    def best_words(self, rows: Rows, most: int) -> Picks:
        """Words of every field that fit at all, on the scale of the word cloud."""
        sounds = self._catalog.sounds.take(rows)
        heard = _from_lexicon(self.candidates, traits_of(sounds), cloud_strengths(sounds))
        fits = np.maximum(heard, self._learnt(self.candidates, rows)) * has_harmony(sounds)[:, None]
        order = np.argsort(-fits, axis=1)[:, :most]
        numbers = np.array([self._numbers[c.text] for c in self.candidates], np.int32)
        best = np.take_along_axis(fits, order, axis=1)
        return Picks(np.where(best > _FAIR_FIT, numbers[order], NONE), best)

    def _doubts_from_rejections(self) -> dict[int, Floats]:
        """For each word with examples against it, the share of its fit that each track keeps."""
        doubts = {}
        for text, _, entry, learnt in self.candidates:
            if entry and learnt and len(self._vocabulary.rejected(learnt)):
                written = scores(self._catalog.per_row(traits_of), lexicon().profile(entry))
                if (taught := self._vocabulary.guess(learnt, written)) is not None:
                    doubts[self._numbers[text]] = (strength(taught) / strength(written)).clip(0, 1)
        return doubts

    def _doubted(self, picks: Picks, rows: Rows) -> Picks:
        for number, kept in self._doubts.items():
            lines, slots = np.nonzero(picks.words == number)
            picks.confidences[lines, slots] *= kept[rows[lines]]
            # A track's own rejection stays in the preview, so that it can be taken back.
            own = np.isin(rows[lines], self._vocabulary.rejected(self.texts[number]))
            picks.confidences[lines[own], slots[own]] = self._least
        return self._slots(*picks)

    def _genre_names(self) -> NDArray[np.int32]:
        """For each entry of the lexicon, the nearest of itself and its parents that is allowed."""
        allowed = {
            candidate.entry: self._numbers[candidate.text]
            for candidate in reversed(self.candidates)
            if candidate.field == "genre"
        }
        lines = ([entry, *lexicon().ancestors(entry)] for entry in lexicon().entries)
        nearest = (next((allowed[e] for e in line if e in allowed), NONE) for line in lines)
        return np.fromiter(nearest, np.int32)

    def _genres(self, rows: Rows, sounds: Sounds, traits: Floats, musical: NDArray) -> Picks:
        candidates = [candidate for candidate in self.candidates if candidate.field == "genre"]
        entries, confidence = heard_genres(sounds)
        heard = self._slots(self._name_of_genre[entries, None], (confidence * musical)[:, None])
        # A listed style with no detector of its own needs its parent heard, and its own profile.
        styles = [c for c in candidates if c.entry and c.entry.parent and not c.entry.starred]
        roots = np.array([root_of(entry).number for entry in lexicon().entries])
        related = roots[entries, None] == roots[[c.entry.number for c in styles if c.entry]]
        fits = _from_lexicon(styles, traits, None) * related * (confidence * musical)[:, None]
        learnt = self._learnt(candidates, rows) * musical[:, None]
        is_clear = confidence >= _CLEARLY_HEARD
        for column, candidate in enumerate(candidates):
            if candidate.learnt:
                overruled = is_clear & contradicts(entries, lexicon().find(candidate.learnt))
                learnt[overruled & (learnt[:, column] < 1), column] = 0  # 1 is a thumb up
        # What the library's own tags taught comes first.
        chosen = self._best(candidates, learnt, 1)
        for other in (self._doubted(heard, rows), self._best(styles, fits, 1)):
            vacant = chosen.words[:, 0] == NONE
            chosen.words[vacant] = other.words[vacant]
            chosen.confidences[vacant] = other.confidences[vacant]
        return chosen

    def _learnt(self, candidates: list[Candidate], rows: Rows) -> Floats:
        confidences = np.zeros((len(rows), len(candidates)), np.float32)
        if learnt := {n: c.learnt for n, c in enumerate(candidates) if c.learnt}:
            texts = list(learnt.values())
            confidences[:, list(learnt)] = self._vocabulary.probabilities(texts, rows)
        return confidences

    def _best(self, candidates: list[Candidate], confidences: Floats, most: int) -> Picks:
        numbers = np.array([self._numbers[candidate.text] for candidate in candidates], np.int32)
        words = np.full((len(confidences), most), NONE)
        best = np.zeros(words.shape, np.float32)
        for slot in range(most if candidates else 0):
            winners = confidences.argmax(axis=1)
            words[:, slot] = numbers[winners]
            best[:, slot] = confidences.max(axis=1)
            if slot + 1 < most:
                confidences = confidences * _compatible(tuple(candidates))[winners]
        return self._slots(words, best)

    def _slots(self, words: NDArray, confidences: NDArray) -> Picks:
        sure = (confidences >= self._least) & (words != NONE)
        spare = (0, 0), (0, SLOTS - words.shape[1])
        return Picks(
            np.pad(np.where(sure, words, NONE), spare, constant_values=NONE).astype(np.int32),
            np.pad(np.where(sure, confidences, 0), spare).astype(np.float32),
        )


@lru_cache(maxsize=8)
def _compatible(candidates: tuple[Candidate, ...]) -> NDArray[np.bool_]:
    """Pairs that may share a field: not opposites, and not "Vocals" beside "Male Vocals"."""
    described = [(set(key_of(c.text).split()), c.entry) for c in candidates]
    return np.array(
        [
            [not (a <= b or b <= a or (x and y and (x is y or x.opposes(y)))) for b, y in described]
            for a, x in described
        ]
    )


def _from_lexicon(candidates: list[Candidate], traits: Floats, plain: Floats | None) -> Floats:
    fits = np.zeros((len(traits), len(candidates)), np.float32)
    starred = {entry: column for column, entry in enumerate(lexicon().starred)}
    known = {n: c.entry for n, c in enumerate(candidates) if c.entry}
    shown = {n: starred[entry] for n, entry in known.items() if entry in starred}
    if others := {n: entry for n, entry in known.items() if n not in shown}:
        profiles = lexicon().profiles_of(list(others.values()))
        fits[:, list(others)] = strength(scores(traits, profiles))
    if plain is not None:
        fits[:, list(shown)] = plain[:, list(shown.values())]
    return fits
