"""How well a query fits each passage of one track."""

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.features.search.query_context import LibraryContext, guesser_for
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.library import Library
from qbd_desktop.meaning.query.objects import Query
from qbd_desktop.meaning.query.parsing import parse
from qbd_desktop.meaning.query.phrases import NoContext
from qbd_desktop.meaning.query.scoring import fit, together
from qbd_desktop.meaning.traits import Floats, scores, traits_of_patches


def fit_of_passages(query: Query, traits: Floats) -> Floats | None:
    """None if the query has no word with a profile."""
    fits = {
        term: fit(term, scores(traits, term.profile))
        for term in query.terms
        if term.profile is not None
    }
    return together(fits) if fits else None


def sound_words(library: Library, catalog: Catalog, text: str) -> str:
    """A search without its filters and names, which say nothing about a passage."""
    terms = parse(text, LibraryContext(library, catalog), guesser_for(library)).terms
    heard = [term for term in terms if term.profile is not None and not term.examples]
    parts = [(" or " if term.alternative else ", ") + term.wording for term in heard]
    return "".join(parts).removeprefix(", ").removeprefix(" or ")


def fit_over_time(
    library: Library, text: str, detectors: NDArray[np.floating]
) -> tuple[Floats | None, list[str]]:
    """The fit of each patch, from 0 to 1 on a fixed scale, and notices about the words."""
    query = parse(text, NoContext(), guesser_for(library))
    return fit_of_passages(query, traits_of_patches(detectors)), query.notices
