"""Everyday words that refuse a sound, excuse it or ask for less of it: "steer clear of piano",
"vocals optional". They do so only beside one, so "skip to my lou" stays what it is."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import dropwhile

from qbd_desktop.meaning.query.grammar import by_phrase
from qbd_desktop.meaning.query.objects import PARTS, Degree, Piece, Role
from qbd_desktop.meaning.query.query import NEGATIONS, Query, Run, in_quotes, span_of

_LONGEST_PHRASE = 5  # pieces
_THINGS = (*PARTS, "genre", "era")
_EXCEPT = "except, except for, other than, apart from, aside from"
_ADDING = ("apart from", "aside from")  # where they begin a clause
_BEFORE_A_THING: dict[Role | Degree, str] = {
    Role.NOT: f"""
        zero, no more, skip, omit, omitting, remove, ditch, lose the, leave out, take out,
        get rid of, enough with, avoids, avoiding, excludes, hates, dislike, dislikes, sick of,
        tired of, fed up with, in place of, absence of, lack of, {_EXCEPT}""",
    Role.BUT: """
        i love, we love, no instruments but, no instruments except, no instruments other than,
        no instruments apart from""",
}
_BEFORE_A_PART: dict[Role | Degree, str] = {
    Role.EITHER_WAY: "optional, optionally",
    Degree.LESS: "few, very few, very little, light on, easy on, low on, limited",
    Role.FILLER: "a few, the few",
    Degree.VERY: "heavy on, big on",
}
_BEFORE_A_SOUND: dict[Role | Degree, str] = {
    Role.NOT: """
        hardly, opposite of, as opposed to, devoid of, free from, not even,
        not in the least, not the least bit, stay away from, keep away from, steer clear of""",
    Role.BUT: "not only, not just",
    Role.EITHER_WAY: """
        dont mind, doesnt have to be, doesnt need to be, neednt be, not necessarily""",
}
# Each table, and the kinds of word that its phrases may stand before.
_BEFORE = (
    (by_phrase(_BEFORE_A_THING), _THINGS),
    (by_phrase(_BEFORE_A_PART), PARTS),
    # "Minimal piano" is a style, and "little bells" are small.
    (by_phrase({Degree.LESS: "minimal, with little"}), ("voice",)),
    (by_phrase(_BEFORE_A_SOUND), (*_THINGS, "mood", "texture")),
)
# These end their clause.
_AFTER_A_PART: dict[Role | Degree, str] = {
    Role.NOT: """
        no, none, removed, excluded, taken out, stripped out, not allowed, not wanted,
        not ok, forbidden, a no, a no go, no go""",
    Role.EITHER_WAY: """
        optional, ok, okay, fine, allowed, acceptable, or not, dont matter, doesnt matter,
        not required, not necessary, not essential, not needed""",
}
_AFTER = by_phrase(_AFTER_A_PART)
_EXCEPTIONS = by_phrase({Role.OR: _EXCEPT})
_LINKING = ("is", "are", "also")
# "Not sad piano" is piano.
_OF_A_QUALITY = ("not", "non", "never", "nothing", "neither", "nor", "rather than", "instead of")
_NUMBER = re.compile(r"\. ?\d")  # after "No"


def with_verdicts(query: Query) -> Query:
    for step in (_read_before, _read_after, _read_exception, _read_excuse, _read_compound):
        left = set(query.pieces)
        for piece in query.pieces:
            read = step(query, piece) if piece in left else None
            if read and not in_quotes(query.text, piece.span[0]):
                query, left = read, set(read.pieces)
    return query


def _clause_from(query: Query, piece: Piece, most: int = 2 * _LONGEST_PHRASE) -> Run:
    run = [piece]
    for more in query.after(piece)[:most]:
        if query.breaks(more) or query.has_minus(more):
            break
        run.append(more)
    return run


def _first_term(run: Run) -> Piece | None:
    """Past "the", "any" and "very"."""
    rest = dropwhile(lambda each: each.role is Role.FILLER or isinstance(each.role, Degree), run)
    return piece if (piece := next(rest, None)) and piece.term else None


def _list_from(run: Run, fits: Callable[[Piece], bool]) -> Run:
    """Its first piece, and what "and" and "or" join to that."""
    last = 0
    for place, piece in enumerate(run[1:], 1):
        if piece.role not in (Role.AND, Role.OR, Role.FILLER):
            if place == last + 1 or not fits(piece):
                break
            last = place
    return run[: last + 1]


def _is_part(piece: Piece) -> bool:
    return piece.kind in PARTS


def _is_refused(query: Query, piece: Piece) -> bool:
    start = piece.span[0]
    return any(t.negated and t.spans[0][0] <= start < t.spans[0][1] for t in query.terms)


def _negation_before(query: Query, piece: Piece) -> Piece | None:
    """With only idle words between."""
    while not query.breaks(piece) and (before := query.before(piece)):
        if before.role is not Role.FILLER:
            return before if before.role in NEGATIONS else None
        piece = before
    return None


def _read_before(query: Query, piece: Piece) -> Query | None:
    clause = _clause_from(query, piece)
    for length in range(min(_LONGEST_PHRASE, len(clause) - 1), 0, -1):
        if sound := _first_term(clause[length:]):
            key = query.key(run := clause[:length])
            if key in _ADDING and (query.breaks(piece) or not query.before(piece)):
                return None
            for phrases, kinds in _BEFORE:
                if key in phrases and sound.kind in kinds:
                    role = phrases[key]
                    if role is Role.NOT and (negation := _negation_before(query, piece)):
                        run, role = [negation, *run], Role.BUT  # "no lack of drums"
                    return query.replacing(run, Piece(span_of(run), role))
    return None


def _read_after(query: Query, piece: Piece) -> Query | None:
    if not _is_part(piece):
        return None
    parts = _list_from(_clause_from(query, piece), _is_part)
    if not (after := query.after(parts[-1])):
        return None
    is_label = query.gap(after[0]).strip() in (":", "=")  # "vocals: no"
    clause = _clause_from(query, after[0])
    ends = (n for n, each in enumerate(clause) if n and each.role in (Role.BUT, Role.AND))
    said = clause[: next(ends, None)]
    words = list(dropwhile(lambda each: query.key([each]) in _LINKING, said))
    verdict = _AFTER.get(key := query.key(words)) if words else None
    # "Piano no" is on its way to "piano no drums".
    if not verdict or not (is_label or (key != "no" and not query.breaks(after[0]))):
        return None
    if key == "no" and _NUMBER.match(query.text, said[-1].span[1]):
        return None
    if _is_refused(query, piece):  # "no drums allowed"
        return query.replacing(said, Piece(span_of(said), Role.FILLER))
    run = [*parts, *said]
    if verdict is Role.EITHER_WAY:
        return query.replacing(run, Piece(span_of(run), Role.ASIDE))
    refused = [replace(p, term=replace(p.term, negated=True)) if p.term else p for p in parts]
    return query.replacing(
        run, *refused[:-1], replace(refused[-1], span=span_of(run[-len(said) - 1 :]))
    )


def _read_exception(query: Query, piece: Piece) -> Query | None:
    """ "No vocals except choir" asks for little singing, or else a choir."""
    if piece.role is not Role.NOT or not (refused := _first_term(_clause_from(query, piece)[1:])):
        return None
    joint, *rest = _clause_from(query, next(iter(query.after(refused)), refused))
    if query.key([joint]) not in _EXCEPTIONS or not (kept := _first_term(rest)):
        return None
    if not kept.term or kept.kind != refused.kind:
        return None
    query = query.replacing([piece], Piece(piece.span, Degree.LESS))
    # The first chip takes "except" with it, which would otherwise be left to refuse the choir.
    query = query.replacing([refused, joint], replace(refused, span=span_of([refused, joint])))
    return query.replacing([kept], replace(kept, term=replace(kept.term, alternative=True)))


def _read_excuse(query: Query, piece: Piece) -> Query | None:
    def is_listed(each: Piece) -> bool:
        return _is_part(each) or (each.is_sound and query.follows(Role.OR, [each]))

    clause = _clause_from(query, piece) if piece.role is Role.EITHER_WAY else ()
    if not (first := _first_term(clause[1:])) or not first.is_sound:
        return None
    place = clause.index(first)
    run = [*clause[:place], *_list_from(clause[place:], is_listed)]
    return query.replacing(run, Piece(span_of(run), Role.ASIDE))


def _read_compound(query: Query, piece: Piece) -> Query | None:
    """ "No heavy guitars" refuses what is heavy, and does not ask for guitars."""
    if piece.role is not Role.NOT or query.key([piece]) in _OF_A_QUALITY:
        return None
    clause = _clause_from(query, piece)
    if not (quality := _first_term(clause[1:])) or not quality.is_sound or quality.kind in _THINGS:
        return None
    run = clause[clause.index(quality) :][:2]
    if len(run) < 2 or run[1].kind not in _THINGS:
        return None
    return query.replacing(run, replace(quality, span=span_of(run)))
