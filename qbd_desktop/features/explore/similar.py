"""Tracks, albums and artists that are alike, in their sound and in what is written about them."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from qbd_desktop.dsp import unit
from qbd_desktop.features.explore.basis import in_common
from qbd_desktop.features.teach.vocabulary import Vocabulary
from qbd_desktop.features.words.chances import TrackWords
from qbd_desktop.library.catalog.catalog import Catalog, Mask
from qbd_desktop.library.catalog.groups import (
    Groups,
    Level,
    Subject,
    groups_of,
    heard_rows,
    subject_of,
)
from qbd_desktop.meaning.traits import Floats
from qbd_desktop.runtime.memo import memo

_TEXT_SHARE = 0.25
_MOST_TEXT_WORDS = 3000
_MOST_SHARED_WORDS = 3


class Neighbour(NamedTuple):
    subject: Subject
    score: float
    sound: float  # a cosine
    text: float | None  # a cosine; None if nothing is written about the one that was asked for
    both_sound: list[str]  # basis words
    both_called: list[str]  # the library's words

    @property
    def reason(self) -> str:
        called = [
            f"“{word}”" for word in self.both_called if word.casefold() not in self.both_sound
        ]
        parts = [
            self.both_sound and f"both: {', '.join(self.both_sound)}",
            called and f"{'' if self.both_sound else 'both '}called {', '.join(called)}",
        ]
        return "; ".join(part for part in parts if part) or "no clear word in common"


def similar(
    words: TrackWords, subject: Subject, most: int = 10, left_out: Mask | None = None
) -> list[Neighbour]:
    """An album or an artist is left out only if all its tracks are."""
    catalog, groups = words.catalog, groups_of(words.catalog, subject.level)
    own = heard_rows(catalog, subject)
    middles = _middles(catalog, groups)
    sound = middles @ middles[subject.number]
    texts = _texts(words.vocabulary, groups.level)
    written = texts[[subject.number]].toarray()[0]
    text = texts @ written
    scores = (1 - _TEXT_SHARE) * sound + _TEXT_SHARE * text if written.any() else sound
    offered = catalog.heard if left_out is None else catalog.heard & ~left_out
    scores = np.where(_members(groups, offered).sum(axis=1) > 0, scores, 0)
    # Copies of the subject, and of a neighbour that is already listed, say nothing new.
    seen = set(catalog.recording_ids[own].tolist())
    fits, found = words.together(own), list[Neighbour]()
    for number in map(int, np.argsort(-scores)):
        if len(found) == most or scores[number] <= 0:
            break
        rows = groups.rows(number)
        recordings = set(catalog.recording_ids[rows[catalog.heard[rows]]].tolist())
        if recordings <= seen:
            continue
        seen |= recordings
        shared = written * texts[[number]].toarray()[0]
        columns = [each for each in np.argsort(-shared)[:_MOST_SHARED_WORDS] if shared[each] > 0]
        found.append(
            Neighbour(
                subject_of(catalog, subject.level, int(rows[0])),
                float(scores[number]),
                float(sound[number]),
                float(text[number]) if written.any() else None,
                in_common(words, fits, words.together(rows)),
                [words.vocabulary.texts[column] for column in columns],
            )
        )
    return found


def _members(groups: Groups, wanted: np.ndarray) -> sparse.csr_array:
    rows = np.flatnonzero(wanted & (groups.numbers >= 0))
    cells = np.ones(len(rows), np.float32), (groups.numbers[rows], rows)
    return sparse.csr_array(cells, shape=(len(groups), len(wanted)))


def _middles(catalog: Catalog, groups: Groups) -> Floats:
    directions = catalog.sounds.directions
    if groups.level == "track":
        return directions
    return unit(_members(groups, catalog.heard) @ directions)


@memo()
def _texts(learnt: Vocabulary, level: Level) -> sparse.csr_array:
    """Groups by words, in rows of unit length. A word that nearly all groups have counts little."""
    groups = groups_of(learnt.catalog, level)
    carriers = [learnt.carriers(text) for text in learnt.texts[:_MOST_TEXT_WORDS]]
    rows = np.concatenate([np.zeros(0, np.intp), *carriers])
    starts = np.cumsum([0, *map(len, carriers)])
    shape = len(groups.numbers), len(carriers)
    carried = sparse.csc_array((np.ones(len(rows), np.float32), rows, starts), shape=shape)
    counts = (_members(groups, np.ones(shape[0], bool)) @ carried).tocsr()
    users = np.bincount(counts.indices, minlength=len(carriers))
    # A word that only one group has cannot be shared, and would only dilute the others.
    weights = np.log((len(groups) + 1) / users.clip(1)) * (users > 1)
    counts.data = (np.sqrt(counts.data) * weights[counts.indices]).astype(np.float32)
    lengths = np.sqrt(counts.power(2).sum(axis=1)).clip(1e-6)
    counts.data /= np.repeat(lengths, np.diff(counts.indptr))
    return counts
