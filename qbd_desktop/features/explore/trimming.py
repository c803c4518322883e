"""Scoring a review's sentences with what this library has measured of their words."""

from qbd_desktop.errors import QbdError
from qbd_desktop.features.teach.vocabulary import vocabulary
from qbd_desktop.library.catalog import Catalog
from qbd_desktop.library.library import Library
from qbd_desktop.meaning.explore.trimming import Sentence, score_sentences

MOST_LETTERS = 2_000_000


def sentences_of(library: Library, catalog: Catalog, text: str) -> list[Sentence]:
    if len(text) > MOST_LETTERS:
        raise QbdError(f"A text to trim can have at most {MOST_LETTERS:,} characters.")
    return score_sentences(text, vocabulary(library, catalog).measured_grounding)
