"""Some tracks' stored excerpts, and what words and examples make of each."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.features.search.context import SearchContext
from qbd_desktop.hearing.figures import Sounds
from qbd_desktop.hearing.spectra import PATCH_SECONDS
from qbd_desktop.library.catalog.catalog import Rows
from qbd_desktop.library.catalog.row_figures import row_music_chance
from qbd_desktop.library.store.excerpts import excerpts_of
from qbd_desktop.meaning.chances import Word, WordList, evidence_for
from qbd_desktop.meaning.detector_odds import detector_odds
from qbd_desktop.meaning.query import scoring
from qbd_desktop.meaning.query.objects import Term
from qbd_desktop.meaning.query.stretches import SLOTS
from qbd_desktop.meaning.traits import Floats, traits_of

Stretch = tuple[float, float]  # seconds


def is_audible(term: Term) -> bool:
    """Whether a passage can be asked for it. What only the library has taught needs a track."""
    return term.kind != "shape" and (term.entry is not None or term.guess is not None)


def ear_word(term: Term) -> Word:
    by_ear = evidence_for(term.entry) if term.entry else None
    return Word(term.label, term.kind, term.entry, by_ear, guess=term.guess)


def parts_by_ear(
    terms: Sequence[Term], passages: Sounds, traits: Floats, music: Floats
) -> list[scoring.Part]:
    """For each term, the passages' chances, on the same curves as a track's."""
    words = list(map(ear_word, terms))
    odds = detector_odds(passages, only={word.curve.detector for word in words})
    chances = WordList(words).by_traits(traits, odds, music).values.T
    each = zip(terms, words, chances, strict=True)
    return [scoring.word_part(*one, traits)._replace(is_negation=False) for one in each]


class Timelines:
    """Arrays of excerpts hold one track's after another's. Rows without any are left out."""

    def __init__(self, context: SearchContext, rows: Rows) -> None:
        catalog = self._catalog = context.catalog
        with context.library.store.reading() as db:
            self.starts, detectors, counts = excerpts_of(db, catalog.recording_ids[rows].tolist())
        self.rows, counts = rows[counts > 0], counts[counts > 0]
        self.bounds = np.concatenate([[0], np.cumsum(counts)])
        self.durations = np.nan_to_num(catalog.durations[self.rows], nan=PATCH_SECONDS)
        self._row_of = np.repeat(self.rows, counts)
        self._sounds = Sounds.of_passages(detectors, catalog.sounds.measures[self._row_of])

    @cached_property
    def track_of(self) -> dict[int, int]:
        """For a row of the catalog, its place here."""
        return {row: track for track, row in enumerate(self.rows.tolist())}

    @cached_property
    def traits(self) -> Floats:
        return traits_of(self._sounds)

    def parts(self, terms: Sequence[Term]) -> list[scoring.Part]:
        music = row_music_chance(self._catalog)[self._row_of]
        return parts_by_ear(terms, self._sounds, self.traits, music) if terms else []

    @cached_property
    def slots(self) -> NDArray[np.intp]:
        """Tracks by SLOTS: the excerpt that is nearest to the middle of each."""
        track = np.repeat(np.arange(len(self.rows)), np.diff(self.bounds))
        shares = ((self.starts + PATCH_SECONDS / 2) / self.durations[track].clip(1e-3)).clip(0, 1)
        # Tracks lie far enough apart on one line that none is near another's excerpts.
        line = 3 * track + shares
        wanted = 3 * np.arange(len(self.rows))[:, None] + (np.arange(SLOTS) + 0.5) / SLOTS
        return np.searchsorted((line[1:] + line[:-1]) / 2, wanted)

    def stretch(self, track: int, first: int, last: int) -> Stretch:
        """From one excerpt to another. It starts where the sound is known to be there, so that
        playing does, and ends halfway to the next excerpt."""
        start = 0.0 if first == self.bounds[track] else float(self.starts[first])
        if last + 1 == self.bounds[track + 1]:
            return round(start, 2), round(float(self.durations[track]), 2)
        end = (self.starts[last] + self.starts[last + 1] + PATCH_SECONDS) / 2
        return round(start, 2), round(float(end), 2)
