"""Which words are names. A name is compulsory only where that is plainly what was typed."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from qbd_desktop.disk import AUDIO_SUFFIXES
from qbd_desktop.features.search.context import SearchContext
from qbd_desktop.features.search.resolve.lyrics import line_term
from qbd_desktop.features.search.resolve.runs import (
    LONGEST_NAME,
    extended,
    free_runs,
    telling,
    trimmed,
)
from qbd_desktop.meaning.everyday import is_everyday
from qbd_desktop.meaning.lexicon import lexicon
from qbd_desktop.meaning.query.filters import filter_for
from qbd_desktop.meaning.query.objects import (
    FILE_NAME,
    NAME_COLUMNS,
    PARTS,
    PEOPLE,
    Name,
    Piece,
    Role,
    Term,
)
from qbd_desktop.meaning.query.query import Query, Run, quoted_spans, span_of
from qbd_desktop.meaning.query.same_meaning import occasion_in_titles
from qbd_desktop.meaning.spelling import key_of
from qbd_desktop.tags.fields import TRACK_FIELDS

_MOST_PARTS = 3  # pieces
_SIGNS = re.compile(r"(?<!\S)(?:-(?=[^\s-]))?(?P<signs>[^\w\s|]+(?: \))?)(?!\S)")


def file_name(query: Query, context: SearchContext) -> Query:
    """All of the text, as in "02 - Take 2 (1999).mp3"."""
    stem, _, suffix = query.text.strip('"“” ').rpartition(".")
    if not (suffix.lower() in AUDIO_SUFFIXES and context.has(name := Name(stem, FILE_NAME))):
        return query
    whole = Piece((0, len(query.text)), term=name.term, is_settled=True)
    return replace(query, pieces=(whole,), sung_in=None)


def longer_filter_values(query: Query, context: SearchContext) -> Query:
    """Takes "simone" too in `artist:nina simone`, since the library has that name."""
    for piece in query.pieces:
        if not (piece.is_settled and len(piece.filters) == 1):
            continue
        (found,) = piece.filters
        field = TRACK_FIELDS[found.field]
        if not ("searched" in field.uses and query.typed([piece]).endswith(found.text or "\0")):
            continue
        name = Name(found.text, (field.name if field.name in NAME_COLUMNS else "credits",))
        run, name = extended(query, context, piece, name, partial(_is_next_word, query))
        if len(run) > 1 and (made := filter_for(field, name.phrase, span_of(run))):
            filters = (replace(made, negated=found.negated),)
            query = query.replacing(run, Piece(made.span, filters=filters, is_settled=True))
    return query


def _is_next_word(query: Query, piece: Piece) -> bool:
    return query.gap(piece).lstrip(".") == " "


def signs(query: Query, context: SearchContext) -> Query:
    """Names such as "!!!". Among words a sign is mostly punctuation, unless it is an artist."""
    columns, found = ("artist",) if query.pieces else NAME_COLUMNS, []
    for match in _SIGNS.finditer(query.text):
        span, name = match.span("signs"), Name(match["signs"].strip('"“”'), columns)
        if not query.overlapping(span) and context.has(name):
            found.append(Piece(span, term=name.term, is_settled=True))
    pieces = sorted([*query.pieces, *found], key=lambda piece: piece.span)
    return replace(query, pieces=tuple(pieces))


def quotations(query: Query, context: SearchContext) -> Query:
    """A name or a line. Words that only describe a sound stay sounds, which must be heard."""
    for start, end in quoted_spans(query.text):
        run = [piece for piece in query.pieces if start < piece.span[0] < end]
        if not run or any(piece.is_settled for piece in run):
            continue
        typed = query.typed(run)
        others, sounds = sum(p.is_other for p in run), sum(p.is_sound for p in run)
        is_long = len(typed.split()) > 2
        may_be_sung = is_long or sounds < len(run)
        if context.has(name := Name(typed)):
            query = query.reading(run, name.term, (start, end))
        elif (is_long and sounds <= others) or (may_be_sung and context.is_sung(typed)):
            query = query.reading(run, line_term(typed), (start, end))
        elif not sounds:
            query = query.reading(run, context.name_anywhere(typed).term, (start, end))
    return query


def whole_runs(query: Query, context: SearchContext) -> Query:
    """All that was typed, apart from filters and other names, as one name of several words."""
    for whole in free_runs(query):
        unfiltered = trimmed(whole, small=False, filters=True)
        for run in (whole, unfiltered, trimmed(whole), trimmed(whole, filters=True)):
            if not run or (query.is_open(run) and _is_a_letter_or_two(query.key(run))):
                continue
            is_several = " " in query.key(run) or query.language
            is_small = len(query.pieces) == 1 and not run[0].term  # "It", "Sting"
            if (is_several or is_small) and (found := _as_a_name(query, run, context)):
                query = found
                break
    return query


def _is_a_letter_or_two(key: str) -> bool:
    return len(key) < 3 and key.isascii()


def _as_a_name(query: Query, run: Run, context: SearchContext) -> Query | None:
    name = Name(query.typed(run), unfinished=query.is_open(run))
    others = [query.typed([piece]) for piece in run if piece.is_other]
    if not context.has(name):
        # Words that stand together in a file's name, one of which no tag has.
        in_file = replace(name, columns=FILE_NAME)
        is_file = others and context.has(in_file) and not context.is_boilerplate(in_file)
        if is_file and not all(context.has(Name(word)) for word in others):
            return query.reading(run, in_file.term)
        return None
    if context.has(exact := Name(name.phrase)):
        name = exact
    is_whole = context.has(replace(exact, whole=True))
    has_filter = any(piece.filters for piece in run)
    if len(run) == 1 and has_filter:  # "stings" and "short" are filters, even if titles have them
        artist = context.artist(query.key(run))
        return query.reading(run, name.term) if artist else None
    if all(piece.role for piece in run) and len(run) < len(query.pieces):
        # "Let it be", but not what a filter leaves of "a song before 1970".
        return query.reading(run, name.term) if is_whole and len(run) > 2 else None
    is_only_names = not any(piece.is_sound for piece in run) and (others or not has_filter)
    if is_only_names or query.has_rare_word(run) or (is_whole and has_filter):
        return query.reading(run, name.term)
    if artist := context.artist(query.key(run)):
        return _artist(query, run, artist)
    if query.is_negated(run):
        return query.reading(run, name.term) if others and is_whole else None
    if (others or query.language) and not name.unfinished:
        return query.putting_first(name.term)
    if is_whole:
        return query.putting_first(replace(exact, whole=True).term)
    return None


def title_and_artist(query: Query, context: SearchContext) -> Query:
    """In either order, where one track has both: "radiohead no surprises", "one by u2"."""
    for free in free_runs(query):
        for who, what in _halves(free) if len(free) <= LONGEST_NAME else ():
            person = Name(query.typed(who), PEOPLE)
            is_artist = context.artist(query.key(who))
            is_partial = len(telling(who)) == len(who) and any(piece.is_other for piece in who)
            if not ((is_artist or is_partial) and context.has(person)):
                continue
            title = Name(query.typed(what), ("title", "album"), whole=True)
            if len(what) > 1 and any(piece.is_other for piece in what):
                title = replace(title, whole=False, unfinished=query.is_open(what))
            if context.has(title) and context.mask(person, title).any():
                # "Music by Madonna" need not mean her song of that name.
                if (len(what) > 1 or what[0].is_other) and any(piece.is_other for piece in free):
                    query = query.reading(who, person.term).reading(what, title.term)
                else:
                    query = query.putting_first(replace(title, by=person.phrase).term)
                break
    return query


def parts_of_names(query: Query, context: SearchContext) -> Query:
    """ "Stones" and "clash london" can be read as sounds, but hardly as plain ones."""
    run = query.pieces
    is_words = 0 < len(run) <= _MOST_PARTS and all(p.term and not p.is_settled for p in run)
    if not is_words or query.first or any(term.negated for term in query.terms):
        return query
    typed = query.typed(run)
    if len(run) == 1:  # only a form that the lexicon does not list
        is_unusual = run[0].is_sound and not (lexicon().find(typed) or query.language)
        names = [Name(typed, PEOPLE)] if is_unusual else []
    else:
        halves = [] if any(_is_plain(query, piece) for piece in run) else _halves(run)
        names = [Name(query.typed(b), ("title", "album"), by=query.typed(a)) for a, b in halves]
    name = context.first_known(*names)
    return query.putting_first(name.term) if name else query


def _is_plain(query: Query, piece: Piece) -> bool:
    if not (entry := piece.term and piece.term.entry):
        return False
    return entry.kind in ("genre", *PARTS) or (entry.starred and entry.word == query.key([piece]))


def _halves(run: Run) -> Iterator[tuple[Run, Run]]:
    """Each way to cut it into an artist and a title, with the longest artist first."""
    for size in range(len(run) - 1, 0, -1):
        yield run[:size], run[size:]
        what = run[: -size - 1] if run[-size - 1].role is Role.BY else run[:-size]
        if what:
            yield run[-size:], what


def artists(query: Query, context: SearchContext) -> Query:
    """Whole names of artists, wherever they stand."""
    for free in free_runs(query):
        taken = 0
        for start, run in _parts(free):
            artist = start >= taken and context.artist(query.key(run))
            if artist and (found := _artist(query, run, artist)):
                query, taken = found, start + len(run)
    return query


def _artist(query: Query, run: Run, artist: str) -> Query | None:
    name, words = Name(artist, ("artist",)), telling(run)
    if query.follows(Role.BY, run):
        return query.reading(run, name.term)
    term = Name(artist).term if key_of(artist) == query.key(run) else name.term
    if not query.purposes.isdisjoint(words[:1]) or (not words and len(run) == 1):
        return None
    is_all = len(words) == len(telling(query.pieces))
    is_marked = query.is_capitalised(run) and run[0].span[0] > 0
    is_rare = query.has_rare_word(run) or _only_looks_like_a_sound(query, run)
    if is_rare or (is_marked and not any(p.is_sound for p in run)):
        return query.reading(run, term)
    # "Daft Punk" is meant as a name. An artist called "Relaxing Piano" must not own the words.
    # Nor must "Piano for Studying", though "Tears for Fears" and "Faith No More" may.
    is_plain = len(words) == 1 or all(p.term and p.term.is_starred for p in words)
    if len(run) > 2 and len(words) < len(run):
        is_plain = any(p.kind in ("use", *PARTS) for p in words)
    if words and all(piece.is_sound for piece in words) and is_plain:
        is_wanted = is_all and not query.is_negated(run)
        return query.putting_first(replace(name, whole=True).term) if is_wanted else None
    if len(words) != 1 or words[0].is_sound:
        return query.reading(run, term) if is_marked or not query.is_wordy else None
    if not any(t.is_sound and not t.negated for t in query.terms) or query.has_minus(run[0]):
        return query.reading(run, term)
    # "Slow queen" and "train ambience" look alike, so the artist is only preferred.
    return None if query.is_wordy else query.reading(run, replace(name.term, preferred=True))


def _only_looks_like_a_sound(query: Query, run: Run) -> bool:
    """As "metallica" has the stem of "metallic"."""
    key = query.key(run)
    is_one = len(run) == 1 and run[0].is_sound and not (query.language or query.is_wordy)
    return is_one and not (is_everyday(key) or lexicon().find(key)) and key.isalpha()


def several_artists(query: Query, context: SearchContext) -> Query:
    """ "Queen and Metallica" lists both, and first what they made together."""
    for place in range(len(query.pieces) - 1):
        first, second, *rest = query.pieces[place:]
        if second.role is Role.AND and rest:
            second = rest[0]
        elif query.gap(second).strip() not in (",", ";", "+"):
            continue
        one, other = (_person(query, piece, context) for piece in (first, second))
        if not (one and other and "name" in (first.kind, second.kind)):
            continue
        if context.has(both := Name(one.label, PEOPLE, by=other.label)):
            # In "bach, gould" the second narrows the first.
            if not all(context.artist(query.key([piece])) for piece in (first, second)):
                continue
            query = query.putting_first(both.term)
        query = query.reading([first], one).reading([second], replace(other, alternative=True))
    return query


def _person(query: Query, piece: Piece, context: SearchContext) -> Term | None:
    """Beside another's, an artist's name is meant as one, unless it is a plain word for a sound."""
    if not (term := piece.term) or query.is_negated([piece]) or _is_plain(query, piece):
        return None
    if term.kind == "name" and term.name:
        is_person = context.has(replace(term.name, columns=PEOPLE))
        return replace(term, preferred=False) if is_person else None
    artist = not term.sung and not term.examples and context.artist(query.key([piece]))
    return Name(artist, ("artist",)).term if artist else None


def titles_within(query: Query, context: SearchContext) -> Query:
    """A whole title among other words, as in "let it be, piano version"."""
    for free in [] if query.is_wordy else free_runs(query):
        for _, run in _parts(free):
            others = sum(piece.is_other and piece not in query.purposes for piece in run)
            name = Name(query.typed(run), ("title", "album"), whole=True)
            is_likely = others and len(run) + others > 3 and not query.is_negated(run)
            if is_likely and context.has(name):
                query = query.putting_first(name.term)
    return query


def sounds_in_names(query: Query, context: SearchContext) -> Query:
    """A track called "Calm" fits that word somewhat, and so does one with "Xmas" in its title."""
    for piece in query.pieces:
        if not (piece.term and (piece.term.entry or piece.term.kind == "shape")) or piece.term.name:
            continue
        name = Name(query.typed([piece]), whole=True)
        if titles := occasion_in_titles(piece.term):
            name = Name(titles[0], ("title", "album"))
        elif query.is_wordy or not context.has(name):
            continue
        query = query.replacing([piece], replace(piece, term=replace(piece.term, name=name)))
    return query


def _parts(run: Run) -> Iterator[tuple[int, Run]]:
    """From each start in turn, the longest first."""
    for start in range(len(run)):
        for end in range(min(len(run), start + LONGEST_NAME), start, -1):
            if run[start].role is not Role.BY:
                yield start, run[start:end]
