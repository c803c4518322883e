"""The first stage: from whatever a person types to a query. It knows no library, and no text is
a syntax error."""

from qbd_desktop.meaning.query.filter_syntax import read_filters
from qbd_desktop.meaning.query.journeys import journey_in
from qbd_desktop.meaning.query.objects import Piece, Term
from qbd_desktop.meaning.query.plain_forms import sung_in
from qbd_desktop.meaning.query.query import Query
from qbd_desktop.meaning.query.time_words import with_time_words
from qbd_desktop.meaning.query.verdicts import with_verdicts
from qbd_desktop.meaning.query.words import read_words

MOST_CHARACTERS = 2000
TOO_LONG = f"A query may have up to {MOST_CHARACTERS:,} characters."


def parse(text: str, finished: bool = True) -> Query:
    """Unless `finished`, the last word may be only the beginning of one."""
    if len(text) > MOST_CHARACTERS:
        refused = Term("too long", "unknown", note=TOO_LONG)
        return Query(text, (Piece((0, len(text)), term=refused, is_settled=True),))
    if journey := journey_in(text):
        text = journey.opening
    filters, rest = read_filters(text, finished)
    words, language = read_words(rest, finished)
    pieces = sorted([*filters, *words], key=lambda piece: piece.span)
    query = Query(text, tuple(pieces), finished, language, journey, sung_in(rest))
    return with_time_words(with_verdicts(query))


def plain_terms(text: str) -> list[Term]:
    """Only the lexicon's words in a text, with their modifiers."""
    return [term for term in Query(text, tuple(read_words(text)[0])).terms if term.entry]
