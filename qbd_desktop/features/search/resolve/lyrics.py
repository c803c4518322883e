"""Which words ask about what is sung: a line, a language or a subject."""

from dataclasses import replace

from qbd_desktop.features.search.context import SearchContext
from qbd_desktop.features.search.resolve.runs import free_runs, trimmed
from qbd_desktop.meaning.lexicon import lexicon
from qbd_desktop.meaning.query.objects import ANY, Name, Piece, Role, Term
from qbd_desktop.meaning.query.query import Query, Run

_FEWEST_WORDS_OF_A_LINE = 4
_LINKS = (Role.FILLER, Role.AND)


def line_term(line: str) -> Term:
    return Term(f"lyrics: {line}", "lyrics", sung=line)


def unquoted_lines(query: Query, context: SearchContext) -> Query:
    """A line that also describes a sound puts its song first, and others may follow."""
    for whole in free_runs(query):
        # What looks like a filter belongs to the line only if it is sung too.
        run = trimmed(whole, filters=True) if any(piece.filters for piece in whole) else whole
        if run is not whole and _is_a_line(query, whole, context, 1):
            query = query.reading(whole, line_term(query.typed(whole)))
        elif _is_a_line(query, run, context, context.SURELY_SUNG):
            line = line_term(query.typed(run))
            if any(piece.is_sound for piece in run) and not any(piece.filters for piece in run):
                query = query.putting_first(line)
            else:
                query = query.reading(run, line)
    return query


def _is_a_line(query: Query, run: Run, context: SearchContext, least: float) -> bool:
    words, sounds = len(query.key(run).split()) if run else 0, sum(p.is_sound for p in run)
    is_likely = words >= max(_FEWEST_WORDS_OF_A_LINE, sounds + 2)
    # What reads mostly as a description must be sung word for word.
    return is_likely and context.is_sung(query.typed(run), least if words >= 2 * sounds else 1)


def line_filters(query: Query, context: SearchContext) -> Query:
    """A line that is asked for fits more or less. Only "not" and "or" leave it a filter."""
    conditions = query.filters
    for found, following in zip(conditions, [*conditions[1:], None], strict=False):
        is_joined = found.alternative or (following and following.alternative)
        if found.field == "lyrics" and not (found.negated or is_joined or found.text == ANY):
            run = [piece for piece in query.pieces if piece.span == found.span]
            query = query.reading(run, line_term(found.text))
    return query


def sung_language(query: Query, context: SearchContext) -> Query:
    """While no track's language is known, "french rap" is left to the other words."""
    if not (found := query.sung_in) or not context.lyrics.sung_in(None).any():
        return query
    run = query.overlapping(found.span)
    if any(piece.is_settled for piece in run):
        return replace(query, sung_in=None)
    pieces = [Piece(found.span, filters=(found,), is_settled=True)]
    rest = found.span[1] + 1, run[-1].span[1]  # of a phrase such as "french pop"
    if lexicon().find(query.text[slice(*rest)]):
        pieces.append(Piece(rest, term=run[-1].term))
    return query.replacing(run, *pieces)


def subjects(query: Query, context: SearchContext) -> Query:
    """In "songs about rain" the rain is in the words, so only lyrics and titles can show it."""
    for about in [piece for piece in query.pieces if piece.role is Role.ABOUT]:
        if about not in query.pieces or not (subject := _subject(query, query.after(about))):
            continue
        run = query.pieces[query.pieces.index(about) : query.pieces.index(subject[-1]) + 1]
        if not query.purposes.isdisjoint(run):  # "for a film about whales"
            continue
        typed = query.typed(subject)
        title = Name(typed.removesuffix("s") or typed, ("title",), unfinished=True)
        note = f"QBD cannot hear what a song is about (“{typed}”)."
        if context.lyrics.has_words.any() and not query.is_wordy:
            term = Term(f"about {typed}", "subject", name=title)
        elif any(piece.is_sound and piece not in run for piece in query.pieces):
            term = Term(typed, "text", name=title)
        elif context.has(title):
            term = replace(title.term, note=f"{note} These have it in their titles.")
        else:
            term = Term(f"about {typed}", "unknown", note=note)
        query = query.reading(run, replace(term, sung=typed))
    return query


def _subject(query: Query, rest: Run) -> Run:
    """ "The end of the world" and "love and loss" go on; "rain and no drums" does not."""
    subject: list[Piece] = []
    for place, piece in enumerate(rest):
        if query.breaks(piece) or (piece.role and piece.role not in _LINKS):
            break
        if piece.role and subject:
            after = next((each for each in rest[place:] if each.role not in _LINKS), None)
            is_of = "of" in (query.key([each]) for each in (piece, subject[-1]))
            if not (after and after.term and (after.is_other or is_of)) or query.breaks(after):
                break
        if piece.term or subject:
            subject.append(piece)
    return subject
