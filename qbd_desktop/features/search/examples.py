"""The tracks that a query names as examples, as in "like Billie Holiday"."""

import numpy as np

from qbd_desktop.features.search.filtering import Mask
from qbd_desktop.features.search.query_context import LibraryContext
from qbd_desktop.library.catalog.catalog import Rows
from qbd_desktop.library.catalog.fields import distinct_values
from qbd_desktop.meaning.query.objects import Query
from qbd_desktop.meaning.similarity import likeness
from qbd_desktop.tags.fields import TRACK_FIELDS

_ALIKE = 0.5


def named_examples(query: Query, around: LibraryContext, everything: bool) -> tuple[Rows, Mask]:
    """The rows to sound like, and those that may answer: the tracks of other artists."""
    catalog = around.catalog
    examples, allowed = np.zeros(len(catalog), bool), np.ones(len(catalog), bool)
    for term in (term for term in query.terms if term.examples):
        named = np.logical_and.reduce([around.mask(name) for name in term.examples])
        heard = named & catalog.heard
        if not heard.any():
            state = "has not been heard yet" if named.any() else "is not in the library"
            query.notices.append(f"“{term.label.removeprefix('like ')}” {state}.")
            term.kind = "unknown"
        elif term.negated:
            directions = catalog.sounds.directions
            allowed &= ~named & (likeness(directions, directions[heard]) < _ALIKE)
        else:
            examples |= heard
            allowed &= everything or ~_with_their_artists(named, around)
    if examples.any() and not allowed.any():  # a library of one artist
        allowed[:] = True
    return np.flatnonzero(examples), allowed


def _with_their_artists(named: Mask, around: LibraryContext) -> Mask:
    of_track, names = distinct_values(around.library.store, around.catalog, TRACK_FIELDS["artist"])
    theirs = np.zeros(len(names), bool)
    theirs[[place for place in np.unique(of_track[named]) if names[place]]] = True
    return named | theirs[of_track]
