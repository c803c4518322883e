"""A word's examples, and the tracks about which an answer would teach it most."""

from typing import NamedTuple

import numpy as np

from qbd_desktop.features.search.query_context import LibraryContext, guesser_for
from qbd_desktop.features.teach.groups import albums_of
from qbd_desktop.features.teach.vocabulary import Vocabulary
from qbd_desktop.library.catalog import Catalog, Rows
from qbd_desktop.library.library import Library
from qbd_desktop.meaning.query.parsing import parse

# Where a word with no calibration is taken to turn from no to yes.
_USUAL_BOUNDARY = 1.5
ANSWERS = ("yes", "no", "text")


class Reviewed(NamedTuple):
    rows: Rows
    answers: Rows  # for each, its place in ANSWERS: a thumb up or down, or a word from text


def examples_to_review(own: Vocabulary, word: str) -> Reviewed:
    confirmed = own.confirmed(word)
    parts = confirmed, own.rejected(word), np.setdiff1d(own.carriers(word), confirmed)
    return Reviewed(np.concatenate(parts), np.repeat(range(len(parts)), list(map(len, parts))))


def least_sure(own: Vocabulary, word: str, most: int) -> Rows:
    """Playable tracks nearest to an even chance, each from another album while there are any."""
    catalog, guesses, model = own.catalog, own.guess(word), own.model(word)
    if guesses is None:
        return np.zeros(0, np.intp)
    boundary = -model.intercept / model.slope if model and model.slope else _USUAL_BOUNDARY
    answered = catalog.recording_ids[examples_to_review(own, word).rows]
    rows = np.flatnonzero(
        catalog.heard & ~catalog.offline & ~np.isin(catalog.recording_ids, answered)
    )
    rows = rows[np.argsort(np.abs(guesses[rows] - boundary), kind="stable")][: 5 * most]
    rows = rows[np.sort(np.unique(catalog.recording_ids[rows], return_index=True)[1])]
    is_repeat = np.ones(len(rows), bool)
    is_repeat[np.unique(catalog.from_tags(albums_of)[rows], return_index=True)[1]] = False
    return rows[np.argsort(is_repeat, kind="stable")][:most]


def words_asked(library: Library, catalog: Catalog, text: str) -> list[str]:
    """The words of a search that a thumb on one of its results is about."""
    around = LibraryContext(library, catalog)
    terms = parse(text, around, guesser_for(library), False).terms
    wanted = (term for term in terms if term.is_sound and not (term.is_down or term.middling))
    found = (around.vocabulary.find(term.own or "") or term.label for term in wanted)
    return list(dict.fromkeys(word if isinstance(word, str) else word.word for word in found))
