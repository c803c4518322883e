"""Reads "like Billie Holiday": an artist, an album or a title as an example of a sound."""

import re

from qbd_desktop.features.search.context import SearchContext
from qbd_desktop.features.search.resolve.runs import LONGEST_NAME
from qbd_desktop.meaning.query.objects import PARTS, PEOPLE, Name, Piece, Role, Term
from qbd_desktop.meaning.query.query import Query, Run, is_sentence, span_of
from qbd_desktop.meaning.query.words import likeliest_completion

_QUALITIES = ("mood", "texture", *PARTS)
_KINDS = {"the album": ("album",), "the song": ("title",), "the track": ("title",)}


def examples(query: Query, context: SearchContext) -> Query:
    for like in [piece for piece in query.pieces if piece.role is Role.LIKE]:
        if like not in query.pieces:
            continue
        lead, rest = [like], query.after(like)
        if kind := _KINDS.get(query.key(rest[:2])) if len(rest) > 2 else None:
            lead, rest = [like, *rest[:2]], rest[2:]
        columns = kind or ("album", "title")
        while rest and (found := _example(query, context, lead, rest, columns)):
            length, term = found
            start, end = span_of(run := [*lead, *rest[:length]])
            end += query.text[end : end + 1] in ('"', "”")
            query = query.replacing(run, Piece((start, end), term=term, is_settled=True))
            joint, lead, rest = rest[length : length + 1], [], rest[length + 1 :]
            if not (term.examples and joint and joint[0].role in (Role.OR, Role.AND)):
                break  # unless it is "like Slayer or Metallica"
    return query


def _example(
    query: Query, context: SearchContext, lead: Run, rest: Run, columns: tuple[str, ...]
) -> tuple[int, Term] | None:
    """How many pieces of `rest` name it, and its term."""
    if not (run := _likely_name(query, rest)):
        return None
    typed, is_open = query.typed(run), query.is_open(run)
    title = Name(query.typed([*lead, *run]), ("title", "album"), unfinished=is_open)
    if lead and context.has(title):
        return None  # "Like a Prayer"
    is_marked = _is_quoted(query, run[0]) or len(columns) == 1
    is_sure = is_marked or _looks_like_a_name(query, run)
    length, name = _whole_name(query, context, rest, len(run), columns, is_sure)
    if not name and is_sure:
        key = query.key(run)
        is_begun = is_open and (len(key) < 3 or likeliest_completion(key))
        if is_begun and not context.has(Name(typed, PEOPLE)):
            return None  # "like pia" is on its way to a sound
        length, name = len(run), _part_of_a_name(context, typed, key, is_open)
    if not name:
        note = f"“{typed}” is not in the library, so there is nothing to compare with."
        return (length, Term(f"like {typed}", "unknown", note=note)) if length else None
    names = [name]
    is_by = rest[length:] and rest[length].role is Role.BY
    if is_by and (by := _likely_name(query, rest[length + 1 :])):
        names, length = [name, Name(query.typed(by), PEOPLE)], length + 1 + len(by)
    said = " by ".join(each.phrase for each in names)
    if (named := context.mask(*names))[context.catalog.heard].any():
        return length, Term(f"like {said}", "similar sound", examples=tuple(names))
    state = "has not been heard yet" if named.any() else "is not in the library"
    return length, Term(f"like {said}", "unknown", note=f"“{said}” {state}.")


def _looks_like_a_name(query: Query, run: Run) -> bool:
    """Not "like a summer day", but "like Kind of Blue" and "like the Beatles"."""
    typed, is_capitalised = query.typed(run), query.is_capitalised(run)
    if run[0].role and not ((typed[0].isupper() and is_capitalised) or typed[:4].lower() == "the "):
        return False
    if is_sentence(query.text):
        return is_capitalised and any(piece.is_other for piece in run)
    is_one_name = is_capitalised and (len(run) > 1 or run[0].is_other)
    return is_one_name or query.has_rare_word(run)


def _is_quoted(query: Query, piece: Piece) -> bool:
    return query.gap(piece).endswith(('"', "“"))


def _likely_name(query: Query, rest: Run) -> Run:
    """The pieces that look like one name, whether or not the library has it."""
    if not rest or rest[0].is_settled:
        return []
    run, is_quoted = [rest[0]], _is_quoted(query, rest[0])
    for piece in rest[1:LONGEST_NAME]:
        gap, typed, last = query.gap(piece), query.typed([piece]), query.typed(run[-1:])
        if piece.is_settled or (is_quoted and re.search('["”]', gap)):
            break
        is_initial = gap.strip() == "." and len(last) < 3
        is_apart = (query.breaks(piece) and not is_initial) or query.has_minus(piece)
        is_quality = piece.kind in _QUALITIES and not run[-1].role
        # "like Slayer slow" ends at the small letter, and "like billie holiday" does not end.
        has_dropped = last[0].isupper() and piece.is_sound
        is_over = not typed[0].isupper() and (piece.role or is_quality or has_dropped)
        if not is_quoted and (is_apart or is_over):
            break
        run.append(piece)
    return run


def _whole_name(
    query: Query,
    context: SearchContext,
    rest: Run,
    shortest: int,
    columns: tuple[str, ...],
    is_sure: bool,
) -> tuple[int, Name | None]:
    """The longest artist, album or title that starts here, and how many pieces it takes."""
    for length in range(min(len(rest), LONGEST_NAME), shortest - 1, -1):
        run, is_one_word = rest[:length], length == 1 and not is_sure
        is_unlikely = is_one_word and (run[0].role or query.is_wordy)
        if is_unlikely or any(piece.is_settled for piece in run):
            continue
        artist = context.artist(query.key(run))
        if artist and len(columns) > 1:
            alone = Name(artist, ("artist",), whole=True)  # Air, and not Air Supply
            return length, alone if length == 1 and context.has(alone) else Name(artist, PEOPLE)
        # "Like rain" asks for a sound, even if a song is called so.
        if not (is_one_word and run[0].is_sound) and (is_sure or not query.is_wordy):
            names = (Name(query.typed(run), (column,), whole=True) for column in columns)
            if name := context.first_known(*names):
                return length, name
    return 0, None


def _part_of_a_name(context: SearchContext, typed: str, key: str, is_open: bool) -> Name | None:
    """A surname, a composer, a title without its "(Remastered)", or a misspelt artist."""
    begun = (Name(typed, columns, unfinished=is_open) for columns in (PEOPLE, ("title", "album")))
    return context.first_known(Name(typed, PEOPLE), *begun) or context.misspelt_artist(key)
