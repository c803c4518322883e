"""The standing search whose tracks are left out wherever QBD picks the music."""

import re
from datetime import date

import numpy as np

from qbd_desktop.errors import QbdError
from qbd_desktop.features.search.filtering import Mask, said_to_be
from qbd_desktop.features.search.ranking import search
from qbd_desktop.features.search.selection import check_length, is_left_out
from qbd_desktop.features.teach.vocabulary import vocabulary
from qbd_desktop.library.catalog.catalog import CATALOG, Catalog
from qbd_desktop.library.catalog.copies import copies_of
from qbd_desktop.library.catalog.history import history_stamp
from qbd_desktop.library.library import Library
from qbd_desktop.library.names import displayable
from qbd_desktop.library.store.database import Store
from qbd_desktop.meaning.query.objects import Role
from qbd_desktop.meaning.query.parsing import parse
from qbd_desktop.runtime.memo import memo


def standing_search(store: Store) -> str:
    with store.reading() as db:
        return "".join(query for (query,) in db.execute("SELECT query FROM never_in_mixes"))


def set_standing_search(store: Store, text: str) -> str:
    """For a text that `checked_count` has passed. Gives the one before."""
    with store.writing() as db:
        before = standing_search(store)
        db.execute("DELETE FROM never_in_mixes")
        if text := displayable(text).strip():
            db.execute("INSERT INTO never_in_mixes (query) VALUES (?)", (text,))
    return before


def checked_count(library: Library, catalog: Catalog, text: str) -> int:
    """How many tracks it would leave out. An error if it is not understood, or leaves none in."""
    check_length(text)
    found, troubles = _found(library, catalog, displayable(text))
    if troubles:
        raise QbdError(troubles[0])
    if len(found) and found.all():
        raise QbdError("That search finds every track, so no mix could be made.")
    return int(found.sum())


def _stamp(library: Library, catalog: Catalog) -> object:
    if not (text := standing_search(library.store)):
        return None
    return text, history_stamp(library.store), date.today(), vocabulary(library, catalog).stamps


@memo(CATALOG, until=_stamp)
def never_in_mixes(library: Library, catalog: Catalog) -> Mask:
    return _found(library, catalog, standing_search(library.store))[0]


def _found(library: Library, catalog: Catalog, text: str) -> tuple[Mask, list[str]]:
    """A part that is not understood leaves nothing out, and gives a reason."""
    found, troubles = np.zeros(len(catalog), bool), []
    for part in _alternatives(text) if text.strip() else ():
        results = search(library, catalog, part)
        terms, filters = results.query.terms, results.query.filters
        if lost := [term for term in terms if is_left_out(term, results)]:
            is_explained = lost[0].kind == "unknown" and lost[0].note
            troubles.append(lost[0].note if is_explained else f"“{lost[0].word}” finds nothing.")
        elif not (terms or filters):
            troubles.append(f"“{text.strip()}” has a part that asks for nothing.")
        else:
            found[rows := results.good_rows] = True
            if results.folded is not None:
                found |= copies_of(library.store, catalog).of(rows)
            if len(terms) == 1 and terms[0].is_sound and not (filters or terms[0].is_down):
                found |= said_to_be(terms[0], results.match.context)  # however it sounds
    return found, troubles


def _alternatives(text: str) -> list[str]:
    """Each side of an "or" is a search of its own, since no one search can join a sound to a
    filter. But "no drums or bass" and "key:Am or Em" stay whole."""
    query, parts, start = parse(text), [], 0
    for piece in query.pieces:
        if piece.role is not Role.OR or text[: piece.span[0]].count('"') % 2:
            continue
        after = next(iter(query.after(piece)), piece)
        is_value = (
            after.filters and after.is_settled and not re.search("[:=<>]", query.typed([after]))
        )
        if not (is_value or any(t.negated and after.span in t.spans[:1] for t in query.terms)):
            parts.append(text[start : piece.span[0]])
            start = piece.span[1]
    return [*parts, text[start:]]
