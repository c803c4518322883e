"""Reads "like Billie Holiday": an artist, an album or a title as an example of a sound."""

import re

from qbd_desktop.meaning.query.grammar import Role
from qbd_desktop.meaning.query.objects import Name, Term
from qbd_desktop.meaning.query.phrases import MOST_WORDS_OF_A_PHRASE, Piece, Pieces, artist_key
from qbd_desktop.meaning.query.unknown_words import completions, word_form
from qbd_desktop.meaning.spelling import corrected

_CUE = re.compile(
    r"""\b(?:(?<!\bi\ )(?<!\bwe\ )(?<!['’]d\ )(?<!would\ )(?<!don['’]t\ )(?<!-)like
    |similar\ to|in\ the\ (?:style|vein)\ of|reminiscent\ of)\s+
    (?:the\ (?:(?P<album>album)|(?P<title>song|track))\s+)?""",
    re.IGNORECASE | re.VERBOSE,
)
_LONGEST_NAME = 12
_QUALITIES = ("mood", "texture", "instrument", "voice")
_PEOPLE = ("artist", "credits")


def take_examples(cut: Pieces, notices: list[str]) -> None:
    for cue in _CUE.finditer(cut.text):
        starts = [cut.tokens[piece.first].start for piece in cut.pieces]
        ends = [cut.tokens[piece.last - 1].end for piece in cut.pieces]
        first = next((place for place, end in enumerate(ends) if end > cue.start()), None)
        at = next((place for place, start in enumerate(starts) if start >= cue.end()), None)
        if first is None or at is None or first == at:
            continue
        columns = (cue.lastgroup,) if cue.lastgroup else ("album", "title")
        while term := _example(cut, first, at, columns, notices):
            first, at = first + 1, first + 2  # "like Slayer or Metallica"
            is_joined = at < len(cut.pieces) and cut.pieces[first].role in (Role.OR, Role.AND)
            if not (is_joined and term.examples):
                break


def _example(
    cut: Pieces, first: int, at: int, columns: tuple[str, ...], notices: list[str]
) -> Term | None:
    """Replaces the pieces from the cue at `first` to the end of the name that starts `at`."""
    run = _likely_name(cut, at)
    typed, is_open = cut.typed(run[0].first, run[-1].last), cut.is_open(run[-1].last)
    with_cue = cut.typed(cut.pieces[first].first, run[-1].last)
    if cut.around.has(Name(with_cue, ("title", "album"), unfinished=is_open)):
        return None  # "Like a Prayer"
    is_strange = any(_is_strange(cut, piece) for piece in run)
    is_marked = _is_quoted(cut, run[0]) or len(columns) == 1
    is_capitalised = all(cut.typed(p.first, p.last)[0].isupper() for p in run if not p.role)
    if len(cut.tokens) > MOST_WORDS_OF_A_PHRASE:
        is_surely_a_name = is_marked or (is_strange and is_capitalised)
    else:
        is_surely_a_name = is_marked or is_strange or (is_capitalised and len(run) > 1)
    has_title_case = typed[0].isupper() and is_capitalised  # "like Kind of Blue"
    if run[0].role and not (is_marked or has_title_case or typed.lower().startswith("the ")):
        is_surely_a_name = False  # "like a summer day"
    length, name = _whole_name(cut, at, len(run), columns, is_surely_a_name)
    if not name and is_surely_a_name:
        key = cut.key(run[0].first, run[-1].last)
        is_begun = is_open and (len(key) < 3 or any(w.startswith(key) for w in completions()))
        if is_begun and not cut.around.has(Name(typed, _PEOPLE)):
            return None  # "like pia" is on its way to a sound
        length, name = len(run), _part_of_a_name(cut, typed, key, is_open)
    if not length:
        return None
    names: tuple[Name, ...] = (name,) if name else ()
    end = at + length
    if name and end + 1 < len(cut.pieces) and cut.pieces[end].role is Role.BY:
        by = _likely_name(cut, end + 1)
        names, end = (name, Name(cut.typed(by[0].first, by[-1].last), _PEOPLE)), end + 1 + len(by)
    whole = Piece(cut.pieces[first].first, cut.pieces[end - 1].last)
    start, stop = cut.span(whole.first, whole.last)
    span = start, stop + (cut.text[stop : stop + 1] in ('"', "”"))
    label = "like " + (" by ".join(each.phrase for each in names) or typed)
    whole.term = Term(label, "similar sound" if name else "unknown", [span], examples=names)
    if not name:
        notices.append(f"“{typed}” is not in the library, so there is nothing to compare with.")
    cut.pieces[first:end] = [whole]
    return whole.term


def _is_strange(cut: Pieces, piece: Piece) -> bool:
    return piece.is_leftover and not word_form(cut, piece)


def _is_quoted(cut: Pieces, piece: Piece) -> bool:
    return cut.gap(piece.first).endswith(('"', "“"))


def _likely_name(cut: Pieces, at: int) -> list[Piece]:
    """The pieces that look like one name, whether or not the library has it."""
    run = [cut.pieces[at]]
    is_quoted = _is_quoted(cut, run[0])
    for piece in cut.pieces[at + 1 : at + _LONGEST_NAME]:
        gap, typed = cut.gap(piece.first), cut.typed(piece.first, piece.last)
        if is_quoted and re.search('["”]', gap):
            break
        is_initial = gap.strip() == "." and len(cut.key(run[-1].first, run[-1].last)) < 3
        is_apart = (cut.breaks(piece.first) and not is_initial) or cut.has_minus(piece.first)
        term = piece.term or (word_form(cut, piece) if piece.is_leftover else None)
        is_quality = term and term.kind in _QUALITIES and not run[-1].role
        # "like Slayer slow" ends at the small letter, and "like billie holiday" does not end.
        has_dropped = cut.typed(run[-1].first, run[-1].last)[0].isupper() and term
        is_over = not typed[0].isupper() and (piece.role or is_quality or has_dropped)
        if not is_quoted and (is_apart or is_over):
            break
        run.append(piece)
    return run


def _whole_name(
    cut: Pieces, at: int, shortest: int, columns: tuple[str, ...], is_surely_a_name: bool
) -> tuple[int, Name | None]:
    """The longest artist, album or title that starts here, and how many pieces it takes."""
    pieces = cut.pieces[at : at + _LONGEST_NAME]
    for length in range(len(pieces), shortest - 1, -1):
        first, last = pieces[0].first, pieces[length - 1].last
        typed = cut.typed(first, last)
        is_one_word = length == 1 and not is_surely_a_name
        if "|" in typed or (is_one_word and (pieces[0].role or cut.is_description)):
            continue
        artist = cut.around.artists.get(artist_key(cut.key(first, last)))
        if artist and len(columns) > 1:
            alone = Name(artist, ("artist",), whole=True)  # Air, and not Air Supply
            return length, alone if length == 1 and cut.around.has(alone) else Name(artist, _PEOPLE)
        # "Like rain" asks for a sound, even if a song is called so.
        if not is_one_word and (is_surely_a_name or not cut.is_description):
            for column in columns:
                if cut.around.has(name := Name(typed, (column,), whole=True)):
                    return length, name
    return 0, None


def _part_of_a_name(cut: Pieces, typed: str, key: str, is_open: bool) -> Name | None:
    """A surname, a composer, a title without its "(Remastered)", or a misspelt artist."""
    for name in (
        Name(typed, _PEOPLE),
        Name(typed, _PEOPLE, unfinished=is_open),
        Name(typed, ("title", "album"), unfinished=is_open),
    ):
        if cut.around.has(name):
            return name
    artists = cut.around.artists
    meant = corrected(artist_key(key), artists.keys())
    return Name(artists[meant], ("artist",)) if meant else None
