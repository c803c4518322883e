"""How well a query fits each passage of one track."""

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.features.search.context import SearchContext
from qbd_desktop.features.search.resolve.resolving import resolve
from qbd_desktop.hearing.figures import MEASURES, Sounds
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.library import Library
from qbd_desktop.meaning.chances import Word, WordList, evidence_for
from qbd_desktop.meaning.detector_odds import detector_odds
from qbd_desktop.meaning.query import scoring
from qbd_desktop.meaning.query.objects import Term
from qbd_desktop.meaning.query.parsing import parse
from qbd_desktop.meaning.query.query import Query
from qbd_desktop.meaning.traits import Floats, traits_of


def fit_of_passages(
    query: Query, detectors: NDArray[np.floating], measures: Floats | None = None
) -> Floats | None:
    """By ear alone, given the whole track's measures or else average ones. None if the query has
    no word that can be heard."""
    if not (terms := _audible(query)):
        return None
    known = np.float32("nan") if measures is None else measures
    every = np.broadcast_to(known, (len(detectors), len(MEASURES)))
    passages = Sounds(detectors.astype(np.float16), every, np.zeros((len(detectors), 0), "f4"))
    words = [
        Word(t.label, t.kind, t.entry, evidence_for(t.entry) if t.entry else None, guess=t.guess)
        for t in terms
    ]
    traits, music = traits_of(passages), np.ones(len(passages), np.float32)
    chances = WordList(words).by_traits(traits, detector_odds(passages), music).values.T
    parts = [
        scoring.word_part(*each, traits)._replace(is_negation=False)
        for each in zip(terms, words, chances, strict=True)
    ]
    return scoring.score(parts, None, None)


def sound_words(library: Library, catalog: Catalog, text: str) -> str:
    """A search without its filters and names, which say nothing about a passage."""
    terms = _audible(resolve(parse(text), SearchContext(library, catalog)))
    parts = [(" or " if term.alternative else ", ") + term.wording for term in terms]
    return "".join(parts).removeprefix(", ").removeprefix(" or ")


def fit_over_time(
    library: Library, text: str, detectors: NDArray[np.floating]
) -> tuple[Floats | None, list[str]]:
    """The score of each patch, and notices about the words."""
    query = resolve(parse(text), SearchContext(library, library.catalog()))
    return fit_of_passages(query, detectors), [term.note for term in query.terms if term.note]


def _audible(query: Query) -> list[Term]:
    return [term for term in query.terms if term.entry or term.guess is not None]
