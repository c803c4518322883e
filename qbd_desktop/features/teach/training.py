"""Learns every mined word, each against the tracks that could have carried it."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from qbd_desktop.features.teach.mining import Mined, MinedWord
from qbd_desktop.features.teach.stored_words import ABOUT_SOUND
from qbd_desktop.library.albums import learning_albums, learning_artists
from qbd_desktop.library.catalog import Catalog, Rows
from qbd_desktop.meaning.learning.grounding import Grounding
from qbd_desktop.meaning.learning.training import (
    MOST_SHARED_WORDS,
    Learner,
    Tracks,
    may_guess,
)
from qbd_desktop.meaning.learning.word_model import WordModel
from qbd_desktop.meaning.lexicon import profile_of_phrase
from qbd_desktop.meaning.traits import Floats, traits_of

# A track with a genre but no mood says nothing about moods. One that is in no playlist, though,
# was passed over, so such words are set against every track that people described in any way.
_OWN_TRACKS = ("genre", "mood", "style", "caption", "review")
_ANY_TEXT, _WHOLE_LIBRARY = "any text", "whole library"
_MOST_PREVALENT = 0.9


class LearningOutcome(NamedTuple):
    key: str
    word: MinedWord
    rows: Rows
    model: WordModel | None  # None unless it may be guessed
    grounding: Grounding


def tracks_of(catalog: Catalog, features: Floats) -> Tracks:
    """`features` has a row for each recording id."""
    groups = catalog.from_tags(learning_artists), catalog.from_tags(learning_albums)
    traits = np.ascontiguousarray(traits_of(catalog.sounds))
    return Tracks(features[catalog.recording_ids], traits, *groups)


class TrackPools:
    """The sets of tracks that words are set against. `usable` marks the rows that may be in one."""

    def __init__(self, mined: Mined, usable: np.ndarray) -> None:
        members = {source: (words > 0) & usable for source, words in mined.described.items()}
        described = np.any([np.zeros_like(usable), *members.values()], axis=0)
        self.members = members | {_ANY_TEXT: described, _WHOLE_LIBRARY: usable}
        self._sizes = {name: int(rows.sum()) for name, rows in self.members.items()}

    def name_for(self, source: str, carriers: Rows) -> str:
        for name in (source, _ANY_TEXT) if source in _OWN_TRACKS else (_ANY_TEXT,):
            if self.members[name][carriers].sum() <= _MOST_PREVALENT * self._sizes[name]:
                return name
        return _WHOLE_LIBRARY  # hardly anything that people described lacks the word


def learn_words(
    mined: Mined, tracks: Tracks | None, usable: np.ndarray
) -> Iterator[LearningOutcome]:
    """`usable` marks the rows that may be learnt from."""
    groups = TrackPools(mined, usable)
    learners: dict[str, Learner] = {}

    def learner_for(group: str, tracks: Tracks) -> Learner:
        if group not in learners:
            own = (word for word in mined.words.values() if group in (word.source, _ANY_TEXT))
            commonest = [mined.targets(word) for word in islice(own, MOST_SHARED_WORDS)]
            learners[group] = Learner(tracks, np.flatnonzero(groups.members[group]), commonest)
        return learners[group]

    for key, word in mined.words.items():
        label, source, prior = mined.targets(word), word.source, profile_of_phrase(word.word)
        model, grounding = None, Grounding()
        artists = tracks.artists[label.rows[usable[label.rows]]] if tracks else label.rows[:0]
        has_prior = word.is_label and prior is not None
        # What only one artist has cannot be tested, so there is no use in learning it alone.
        if tracks and len(artists) and (has_prior or artists.min() < artists.max()):
            learner = learner_for(groups.name_for(source, label.rows), tracks)
            model, grounding = learner.learn(label, prior)
            if not may_guess(grounding, has_prior, word.is_label and source in ABOUT_SOUND):
                model = None
        yield LearningOutcome(key, word, label.rows, model, grounding)
