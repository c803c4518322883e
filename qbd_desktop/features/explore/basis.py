"""A library's basis: the few well-grounded words that between them say most about its tracks."""

import numpy as np

from qbd_desktop.features.words.chances import TrackWords
from qbd_desktop.library.catalog.sampling import sample_of
from qbd_desktop.meaning.chances import Chances, Evidence, assumed_grounding
from qbd_desktop.meaning.explore.semantic_basis import choose_basis
from qbd_desktop.meaning.traits import Floats
from qbd_desktop.runtime.memo import memo

BASIS_SIZE = 24
_SAMPLE = 2000
_MOST_IN_COMMON = 3


def measured_groundings(words: TrackWords) -> list[float | None]:
    return [words.vocabulary.measured_grounding(word.learnt or word.text) for word in words.words]


def groundings_of(words: TrackWords) -> Floats:
    """As the library measured them, or else as assumed. 0 for a phrase of prose."""
    groundings = np.zeros(len(words.words), np.float32)
    for column, measured in enumerate(measured_groundings(words)):
        word = words.words[column]
        if measured and (word.entry or word.source):
            groundings[column] = measured
        elif word.entry and word.by_ear is Evidence.HEARD:
            groundings[column] = assumed_grounding(word.entry)
    return groundings


def basis_of(words: TrackWords, size: int = BASIS_SIZE) -> list[int]:
    """Columns of the best-grounded, least redundant words, best first."""
    sample = sample_of(np.flatnonzero(words.catalog.heard), _SAMPLE)
    return choose_basis(words.chances(sample).backed(), groundings_of(words), size)


def in_common(words: TrackWords, first: Chances, second: Chances) -> list[str]:
    """The basis words that fit each of two things."""
    both = np.minimum(first.backed(), second.backed())
    both *= _with_opposites(words)
    claimed = words.claimed(words.shown(first._replace(values=both)))
    return [word.name for word in words.named(claimed)[:_MOST_IN_COMMON]]


@memo()
def _with_opposites(words: TrackWords) -> np.ndarray:
    """Marks the basis and its opposites: beside "loud", "quiet" was redundant, but is needed."""
    basis = basis_of(words)
    marked = np.asarray(words.opposed_to([words.words[n].entry for n in basis]).any(axis=0))
    marked[basis] = True
    return marked
