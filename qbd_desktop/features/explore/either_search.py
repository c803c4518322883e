"""The tracks that any side of an "or" finds, as in "christmas or length:>20"."""

import re

from qbd_desktop.features.search.filtering import said_to_be
from qbd_desktop.features.search.ranking import search
from qbd_desktop.features.search.selection import check_length, is_left_out
from qbd_desktop.library.catalog.catalog import Catalog, Mask
from qbd_desktop.library.catalog.copies import copies_of
from qbd_desktop.library.library import Library
from qbd_desktop.meaning.query.objects import Role
from qbd_desktop.meaning.query.parsing import parse


def found_by_either(library: Library, catalog: Catalog, text: str) -> tuple[Mask, list[str]]:
    """A part that is not understood finds nothing, and gives a reason."""
    check_length(text)
    found, troubles = catalog.mask_of(), []
    for part in _alternatives(text):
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
