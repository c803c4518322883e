"""From whatever a person types to a query. No text is a syntax error."""

from qbd_desktop.meaning.query.filter_syntax import join_alternatives, take_filters
from qbd_desktop.meaning.query.grammar import Role
from qbd_desktop.meaning.query.journeys import journey_in
from qbd_desktop.meaning.query.literal_names import take_file_name, take_signs
from qbd_desktop.meaning.query.named_examples import take_examples
from qbd_desktop.meaning.query.objects import ANY, Degree, Name, Query, Term
from qbd_desktop.meaning.query.phrases import NoContext, Piece, Pieces, QueryContext, line_term
from qbd_desktop.meaning.query.same_meaning import occasion_in_titles
from qbd_desktop.meaning.query.unknown_words import PARTS, Leftovers, word_form
from qbd_desktop.meaning.sentence_bridge import Guesser

MOST_CHARACTERS = 2000


def parse(text: str, around: QueryContext, guesser: Guesser, finished: bool = True) -> Query:
    """Unless `finished`, the last word may be only the beginning of one."""
    query = Query()
    if len(text) > MOST_CHARACTERS:
        query.notices.append(f"A query may have up to {MOST_CHARACTERS:,} characters.")
        query.terms.append(Term("too long", "unknown", [(0, len(text))]))
        return query
    if take_file_name(text, query, around):
        return query
    if journey := journey_in(text):
        text = journey.opening
        query.notices.append("That is a journey. These tracks suit its start.")
    rest = take_signs(take_filters(text, query, around, finished), query, around)
    cut = Pieces(rest, around, finished)
    take_examples(cut, query.notices)
    cut.find_names()
    leftovers = Leftovers(cut, guesser, query)
    leftovers.resolve()
    terms = _with_modifiers(cut)
    if cut.is_description and (leftovers.unread or sum(term.is_sound for term in terms) > 3):
        query.description = _affirmed(cut.text, terms)
    query.terms += _without_repeats(terms)
    join_alternatives(text, query)
    _rank_by_lines(query)
    leftovers.report()
    if finished and text.strip() and not (query.terms or query.filters or query.description):
        query.notices.append("No word here describes a sound or names a track.")
    return query


def _rank_by_lines(query: Query) -> None:
    """A line that is asked for fits more or less. Only "not" and "or" leave it a filter."""
    query.needs_lyrics |= any(term.sung for term in query.terms)
    query.needs_lyrics |= any(each.field in ("lyrics", "language") for each in query.filters)
    following = [*(each.alternative for each in query.filters[1:]), False]
    for each, is_joined in zip(list(query.filters), following, strict=False):
        is_plain = not (each.negated or each.alternative or is_joined or each.text == ANY)
        if each.field == "lyrics" and is_plain:
            query.filters.remove(each)
            query.terms.append(line_term(each.text, each.span))


def plain_terms(text: str) -> list[Term]:
    """Only the lexicon's words in a text, with their modifiers: no names, filters or guesses."""
    cut = Pieces(text, NoContext(), finished=True)
    for piece in cut.pieces:
        if piece.is_leftover:
            piece.term = word_form(cut, piece)
    return _without_repeats(_with_modifiers(cut))


def _with_modifiers(cut: Pieces) -> list[Term]:
    """The terms, each with the negation, degree and "or" that stand before it."""
    terms: list[Term] = []
    waiting: list[Piece] = []
    for piece in cut.pieces:
        if cut.breaks(piece.first) or piece.role is Role.BUT:
            waiting = []
        if not (term := piece.term):
            # A word that was not understood takes its modifiers with it.
            waiting = [*waiting, piece] if piece.role else []
            continue
        roles = [before.role for before in waiting]
        degrees = [role for role in roles if isinstance(role, Degree)]
        is_negated = Role.NOT in roles or cut.has_minus(piece.first)
        if terms and not is_negated and _shares_negation(terms[-1], term, roles):
            is_negated = not cut.breaks((waiting or [piece])[0].first)
        term.negated ^= is_negated
        if degrees and term.degree is Degree.PLAIN and term.is_sound:
            term.degree = degrees[-1]
        if term.degree in (Degree.VERY, Degree.TOO):
            term.degree = Degree.TOO if term.negated else Degree.VERY
        is_or = Role.OR in roles or cut.gap(piece.first).strip() == "/"
        term.alternative = is_or and bool(terms) and not term.negated
        if term.negated and term.is_sound:
            term.name = None
        elif not cut.is_description and (titles := occasion_in_titles(term)):
            term.name = Name(titles[0], ("title", "album"))
        start, end = term.spans[0]
        owned = (before for before in waiting if before.role not in (Role.FILLER, Role.AND))
        start = min((cut.tokens[before.first].start for before in owned), default=start)
        term.spans = [(start - (cut.text[start - 1 : start] in ("-", "−")), end)]
        terms.append(term)
        waiting = []
    return terms


def _shares_negation(before: Term, term: Term, roles: list[Role | Degree | None]) -> bool:
    """As in "no drums or bass" and "without drums and vocals", but not "no drums and slow"."""
    if not before.negated:
        return False
    both_parts = before.kind in PARTS and term.kind in PARTS
    return Role.OR in roles or (roles == [Role.AND] and both_parts)


def _without_repeats(terms: list[Term]) -> list[Term]:
    kept: dict[object, Term] = {}
    for term in terms:
        first = kept.setdefault((term.label, term.kind, term.negated, term.degree), term)
        if first is not term:
            first.spans += term.spans
    return list(kept.values())


def _affirmed(text: str, terms: list[Term]) -> str:
    """The text encoder puts opposites close together, so it never sees a negation."""
    for term in terms:
        if term.negated or term.degree is Degree.LESS or not term.is_sound:
            for start, end in term.spans:
                text = text[:start] + "|" * (end - start) + text[end:]
    return " ".join(text.replace("|", " ").split())
