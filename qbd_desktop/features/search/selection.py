"""The tracks that a query chooses for some action, with what to say about it."""

from qbd_desktop.errors import QbdError
from qbd_desktop.features.search.ranking import search
from qbd_desktop.features.search.results import Results
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.library import Library
from qbd_desktop.library.names import displayable
from qbd_desktop.meaning.query.objects import Term
from qbd_desktop.meaning.query.parsing import MOST_CHARACTERS, TOO_LONG


def check_length(query: str) -> None:
    if len(query) > MOST_CHARACTERS:
        raise QbdError(TOO_LONG)


def is_left_out(term: Term, results: Results) -> bool:
    """In a few words each is meant, so one that is neither a sound nor in any name has failed."""
    is_idle = term.kind == "text" and not (term.name or term.is_purpose or results.query.is_wordy)
    return term.kind == "unknown" or is_idle


def select(library: Library, catalog: Catalog, query: str, strict: bool) -> tuple[Rows, list[str]]:
    """If `strict`, nothing is chosen when a part was left out, which would widen the choice, or
    when no match is good."""
    check_length(query)
    results = search(library, catalog, displayable(query))
    notices = [results.notice] if results.notice else []
    if not strict:
        return results.rows, notices
    if any(is_left_out(term, results) for term in results.query.terms):
        notices.append("Part of the query was not understood, so no track was selected.")
        return results.rows[:0], notices
    if results.are_closest and len(results.rows):
        notices.append("The closest tracks are not good matches, so no track was selected.")
    return results.good_rows, notices
