"""From whatever a person types to a query. No text is a syntax error."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cache

from qbd_desktop.meaning.filters import FIELDS, take_filters
from qbd_desktop.meaning.grammar import GRAMMAR, Role
from qbd_desktop.meaning.guessing import Guesser
from qbd_desktop.meaning.lexicon import lexicon
from qbd_desktop.meaning.pieces import Nowhere, Piece, Pieces, Surroundings, artist_key
from qbd_desktop.meaning.query import NAME_COLUMNS, Degree, Filter, Name, Query, Term
from qbd_desktop.meaning.spelling import corrected, key_of, roots, same_stem

MOST_CHARACTERS = 2000
_SHORTEST_BEGINNING = 3
_LISTED_IN_A_NOTICE = 6
_YEAR = re.compile(r"(?:19|20)\d\d")
_PARTS = ("instrument", "voice")


def parse(text: str, around: Surroundings, guesser: Guesser, finished: bool = True) -> Query:
    """Unless `finished`, the last word may be only the beginning of one."""
    query = Query()
    if len(text) > MOST_CHARACTERS:
        query.notices.append(f"A query may have up to {MOST_CHARACTERS:,} characters.")
        query.terms.append(Term("too long", "unknown", [(0, len(text))]))
        return query
    cut = Pieces(take_filters(text, query, finished), around, finished)
    cut.find_names()
    leftovers = _Leftovers(cut, guesser, query)
    leftovers.resolve()
    terms = _with_modifiers(cut)
    if cut.is_description and (leftovers.unread or sum(term.is_sound for term in terms) > 3):
        query.description = _affirmed(cut.text, terms)
    query.terms += _without_repeats(terms)
    leftovers.report()
    return query


def plain_terms(text: str) -> list[Term]:
    """Only the lexicon's words in a text, with their modifiers: no names, filters or guesses."""
    cut = Pieces(text, Nowhere(), finished=True)
    for piece in cut.pieces:
        if piece.is_leftover:
            piece.term = _word_form(cut, piece)
    return _without_repeats(_with_modifiers(cut))


@cache
def _qualities() -> list[str]:
    # Not uses: "trains" has the stem of "training".
    return [key for key, entry in lexicon().by_key.items() if entry.kind != "use"]


@cache
def completions() -> list[str]:
    """The lexicon's keys, with the likeliest thing to be typing first."""

    def unlikeliness(key: str) -> tuple[bool, bool, bool, int]:
        entry = lexicon().by_key[key]
        return not entry.starred, key != key_of(entry.word), " " in key, len(key)

    return sorted(lexicon().by_key, key=unlikeliness)


class _Leftovers:
    """Makes what it can of each word that is neither in a vocabulary nor part of a name."""

    def __init__(self, cut: Pieces, guesser: Guesser, query: Query) -> None:
        self.cut, self.guesser, self.query = cut, guesser, query
        self.unread: list[str] = []
        self._unknown: list[str] = []
        self._inaudible: list[str] = []

    def resolve(self) -> None:
        self._subjects()
        self._misspelt_artists()
        self._unfinished_phrase()
        for piece in self.cut.pieces:
            if piece.is_leftover:
                piece.term = self._term(piece)

    def report(self) -> None:
        for words, notice in (
            (self._unknown, "QBD does not know {}."),
            (self._inaudible, "QBD cannot hear {}."),
            (self.unread, "Read only as part of the whole description: {}."),
        ):
            if listed := [f"“{word}”" for word in dict.fromkeys(words)]:
                more = " and more" if len(listed) > _LISTED_IN_A_NOTICE else ""
                self.query.notices.append(
                    notice.format(", ".join(listed[:_LISTED_IN_A_NOTICE]) + more)
                )

    def _merge(self, run: list[Piece], term: Term) -> None:
        position = self.cut.pieces.index(run[0])
        merged = Piece(run[0].first, run[-1].last, term=term)
        self.cut.pieces[position : position + len(run)] = [merged]

    def _subjects(self) -> None:
        """In "songs about rain" the rain is in the words, so only a title can show it."""
        cut = self.cut
        for about in [piece for piece in cut.pieces if piece.role is Role.ABOUT]:
            between, subject = [about], []
            for piece in cut.pieces[cut.pieces.index(about) + 1 :]:
                if cut.breaks(piece.first) or piece.role not in (None, Role.FILLER):
                    break
                if piece.role and subject:
                    break
                (between if piece.role else subject).append(piece)
            if not subject:
                continue
            first, last = subject[0].first, subject[-1].last
            typed, span = cut.typed(first, last), cut.span(about.first, last)
            name = Name(typed.removesuffix("s") or typed, ("title",), unfinished=True)
            notice = f"QBD cannot hear what a song is about (“{typed}”)."
            term = Term(f"about {typed}", "unknown", [span])
            if not cut.is_description and cut.around.has(name):
                term = Term(typed, "name", [span], name=name)
                notice += " These have it in their titles."
            self._merge(between + subject, term)
            self.query.notices.append(notice)

    def _misspelt_artists(self) -> None:
        cut = self.cut
        for pair in list(zip(cut.pieces, cut.pieces[1:], strict=False)):
            is_free = all(piece.is_leftover and piece in cut.pieces for piece in pair)
            if is_free and not cut.is_description and (term := self._artist_like(*pair)):
                self._merge(list(pair), term)

    def _artist_like(self, first: Piece, last: Piece) -> Term | None:
        artists = self.cut.around.artists
        if not (key := corrected(artist_key(self.cut.key(first.first, last.last)), artists.keys())):
            return None
        span = self.cut.span(first.first, last.last)
        return Term(artists[key], "name", [span], name=Name(artists[key], ("artist",)))

    def _unfinished_phrase(self) -> None:
        """Reads "hip h" as "hip hop", but only if the first word means nothing alone."""
        run = self.cut.pieces[-2:]
        if len(run) == 2 and run[0].is_leftover and self.cut.unfinished:
            first, last = run[0].first, run[1].last
            if not self.cut.breaks(run[1].first) and (term := self._completed(first, last)):
                self._merge(run, term)

    def _completed(self, first: int, last: int) -> Term | None:
        begun = self.cut.key(first, last)
        keys: Iterable[str] = (*self.cut.around.own_words, *completions())
        key = next((key for key in keys if key.startswith(begun)), None)
        return self.cut.word(key, self.cut.span(first, last)) if key else None

    def _term(self, piece: Piece) -> Term | None:
        cut, where = self.cut, (piece.first, piece.last)
        key, typed, span = cut.key(*where), cut.typed(*where), cut.span(*where)
        is_open, is_request = cut.is_open(piece.last), not cut.is_description
        if is_request and _YEAR.fullmatch(key):  # a year, or a title such as "1999"
            negated, year = cut.has_minus(piece.first), int(key)
            whole = (span[0] - negated, span[1])
            self.query.filters.append(Filter("year", key, whole, negated, year, year, key))
            return None
        if term := _word_form(cut, piece):
            if is_request and cut.around.has(name := Name(typed, whole=True)):
                term.name = name
            return term
        as_name = Term(typed, "name", [span], name=Name(typed))
        if is_open and len(key) < _SHORTEST_BEGINNING and key.isascii():
            return None
        if is_open and (term := self._completed(*where)):
            if is_request and cut.around.has(name := Name(typed, whole=True)):
                term.name = name
            return term
        if is_request and cut.around.has(Name(typed, ("artist",))):
            return as_name
        is_named = is_request and cut.around.has(Name(typed))
        if is_open and not is_named:
            if any(word.startswith(key) for word in (*GRAMMAR, *FIELDS)) or key.isdigit():
                return None
            if is_request and cut.around.has(name := Name(typed, unfinished=True)):
                return replace(as_name, name=name)
        is_english = self.guesser.is_english(key)
        if not is_english and is_named:
            return as_name
        if is_request and cut.around.has(genre := Name(typed, ("genre",))):
            return replace(as_name, name=Name(typed, (*NAME_COLUMNS, *genre.columns)))
        if is_request and not is_named and cut.around.mentions(key):
            return Term(typed, "learnt", [span], own=key)
        if not is_english and (term := self._slip(piece)):
            return term
        if not is_request:
            (self.unread if is_english else self._unknown).append(typed)
            return None
        if guess := self.guesser.guess(key):
            near = ", ".join(entry.word for entry in guess.neighbours)
            self.query.notices.append(f"“{typed}” is a guess, from words like {near}.")
            name_too = as_name.name if is_named else None
            return Term(typed, "guessed", [span], profile=guess.profile, name=name_too)
        if is_named and self._may_narrow(piece):
            return as_name
        (self._inaudible if is_english else self._unknown).append(typed)
        return Term(typed, "unknown", [span])

    def _may_narrow(self, piece: Piece) -> bool:
        """Among several sounds, an everyday word is more often chatter than part of a title."""
        sounds = sum(bool(other.term and other.term.is_sound) for other in self.cut.pieces)
        whole = Name(self.cut.typed(piece.first, piece.last), whole=True)
        return sounds < 2 or self.cut.around.has(whole)

    def _slip(self, piece: Piece) -> Term | None:
        cut, where = self.cut, (piece.first, piece.last)
        key = corrected(cut.key(*where), [*completions(), *cut.around.own_words])
        if term := cut.word(key, cut.span(*where)) if key else None:
            self.query.notices.append(f"Read “{cut.typed(*where)}” as “{key}”.")
            return term
        return None if cut.is_description else self._artist_like(piece, piece)


def _word_form(cut: Pieces, piece: Piece) -> Term | None:
    key, span = cut.key(piece.first, piece.last), cut.span(piece.first, piece.last)

    def first_of(keys: Iterable[str], *kinds: str) -> Term | None:
        terms = filter(None, (cut.word(key, span) for key in keys))
        return next((term for term in terms if term.kind in (*kinds, "learnt")), None)

    qualities = ("mood", "texture")
    opposed = [key[len(prefix) :] for prefix in ("un", "non") if key.startswith(prefix)]
    if term := first_of((*opposed, *roots(key, "less")), *qualities, *_PARTS):
        return replace(term, negated=True)
    if term := first_of(roots(key, "er"), *qualities):
        return replace(term, degree=Degree.MORE)
    if term := first_of(roots(key, "est"), *qualities):
        return replace(term, degree=Degree.VERY)
    kinds = (*qualities, *_PARTS, "genre", "era")
    derived = roots(key, "ly", "ness", "y", "ey", "ish", "like", "esque", "ful")
    return first_of(derived, *kinds) or first_of(same_stem(key, _qualities()), *kinds)


def _with_modifiers(cut: Pieces) -> list[Term]:
    """The terms, each with the negation, degree and "or" that stand before it."""
    terms: list[Term] = []
    waiting: list[Piece] = []
    for position, piece in enumerate(cut.pieces):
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
        following = cut.pieces[position + 1 : position + 2]
        if (
            following
            and cut.gap(piece.last) == "-"
            and cut.key(piece.last, piece.last + 1)
            in (
                "free",
                "less",
            )
        ):
            is_negated, following[0].term, following[0].role = True, None, Role.FILLER
            term.spans = [cut.span(piece.first, following[0].last)]
        term.negated ^= is_negated
        if degrees and term.degree is Degree.PLAIN and term.is_sound:
            term.degree = degrees[-1]
        if term.degree in (Degree.VERY, Degree.TOO):
            term.degree = Degree.TOO if term.negated else Degree.VERY
        term.alternative = Role.OR in roles and bool(terms) and not term.negated
        if term.negated and term.is_sound:
            term.name = None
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
    both_parts = before.kind in _PARTS and term.kind in _PARTS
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
