"""Words that no vocabulary lists: forms, slips, beginnings, names and guesses."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cache

from qbd_desktop.meaning.lexicon import lexicon
from qbd_desktop.meaning.query.filters import FIELDS
from qbd_desktop.meaning.query.grammar import GRAMMAR, Role
from qbd_desktop.meaning.query.not_sounds import NOT_SOUNDS
from qbd_desktop.meaning.query.objects import (
    ANY,
    FILE_NAME,
    LYRICS,
    NAME_COLUMNS,
    REMARKS,
    Degree,
    Filter,
    Name,
    Query,
    Term,
)
from qbd_desktop.meaning.query.phrases import Piece, Pieces, artist_key
from qbd_desktop.meaning.sentence_bridge import Guess, Guesser
from qbd_desktop.meaning.spelling import corrected, key_of, roots, same_stem, singulars

_SHORTEST_BEGINNING = 3
_LISTED_IN_A_NOTICE = 6
_MOST_WORDS_WITH_A_SUBJECT = 16
_LINKS = (Role.FILLER, Role.AND)
_YEAR = re.compile(r"(?:19|20)\d\d")
_PEOPLE = ("artist", "credits")
PARTS = ("instrument", "voice")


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


def _advice(key: str) -> str | None:
    """None unless the word is known to be no sound."""
    return next((NOT_SOUNDS[form] for form in (key, *singulars(key)) if form in NOT_SOUNDS), None)


def _begins(key: str, guess: Guess) -> bool:
    first = key_of(guess.neighbours[0].word).split()[0]
    return first != key and first.startswith(key)


def _is_starred(term: Term) -> bool:
    return bool(term.entry and term.entry.starred)


class Leftovers:
    """Makes what it can of each word that is neither in a vocabulary nor part of a name."""

    def __init__(self, cut: Pieces, guesser: Guesser, query: Query) -> None:
        self.cut, self.guesser, self.query = cut, guesser, query
        self.unread: list[str] = []
        self._unknown: list[str] = []
        self._inaudible: list[str] = []

    def resolve(self) -> None:
        self._words_of_a_file_name()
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

    def _words_of_a_file_name(self) -> None:
        """Several words that stand together in a file's name, one of which no tag has."""
        cut = self.cut
        if len(cut.tokens) < 2:
            return
        left = (cut.typed(piece.first, piece.last) for piece in cut.pieces if piece.is_leftover)
        name = Name(cut.typed(0, len(cut.tokens)), FILE_NAME, unfinished=cut.unfinished)
        if not cut.around.has(name) or self._is_boilerplate(name):
            return
        if not all(cut.around.has(Name(word)) for word in left):
            span = cut.span(0, len(cut.tokens))
            self._merge(cut.pieces, Term(name.phrase, "name", [span], name=name))

    def _is_boilerplate(self, name: Name) -> bool:
        """Everyday words in most files' names, such as "final mix", point at none of them."""
        words = key_of(name.phrase).split()
        return all(map(self.guesser.is_english, words)) and self.cut.around.is_usual(name)

    def _subjects(self) -> None:
        """In "songs about rain" the rain is in the words, so only lyrics and titles can show it."""
        cut = self.cut
        for about in [piece for piece in cut.pieces if piece.role is Role.ABOUT]:
            between = [about]
            subject: list[Piece] = []
            rest = cut.pieces[cut.pieces.index(about) + 1 :] if about in cut.pieces else []
            for place, piece in enumerate(rest):
                # "The end of the world" and "love and loss" go on; "rain and no drums" does not.
                after = next((each for each in rest[place:] if each.role not in _LINKS), None)
                is_of = "of" in (cut.key(each.first, each.last) for each in (piece, *subject[-1:]))
                goes_on = after and (after.is_leftover or is_of) and not cut.breaks(after.first)
                if subject and piece.role in _LINKS and goes_on and not cut.breaks(piece.first):
                    subject.append(piece)
                    continue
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
            is_request = not cut.is_description or len(cut.tokens) <= _MOST_WORDS_WITH_A_SUBJECT
            self.query.needs_lyrics |= is_request
            if is_request and cut.around.has(Name(ANY, LYRICS)):
                term = Term(f"about {typed}", "subject", [span], name=name, sung=typed)
                self._merge(between + subject, term)
                continue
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
        """Reads "hip h" as "hip-hop", but leaves "soft p" open: it may become "soft piano"."""
        run = self.cut.pieces[-2:]
        if len(run) < 2 or not self.cut.unfinished or self.cut.breaks(run[1].first):
            return
        is_plain = run[0].role or (run[0].term and (_is_starred(run[0].term) or run[0].term.name))
        if not is_plain and not run[1].term:
            term = self._completed(run[0].first, run[1].last)
            if term and (run[0].is_leftover or _is_starred(term)):
                self._merge(run, term)

    def _completed(self, first: int, last: int) -> Term | None:
        begun = self.cut.key(first, last)
        keys: Iterable[str] = (*self.cut.around.own_words, *completions())
        key = next((key for key in keys if key.startswith(begun)), None)
        return self.cut.word(key, self.cut.span(first, last)) if key else None

    def _term(self, piece: Piece) -> Term | None:
        cut, where = self.cut, (piece.first, piece.last)
        key, span = cut.key(*where), cut.span(*where)
        if not cut.is_description and _YEAR.fullmatch(key):  # a year, or a title such as "1999"
            negated, year = cut.has_minus(piece.first), int(key)
            whole = (span[0] - negated, span[1])
            self.query.filters.append(Filter("year", key, whole, negated, year, year, key))
            return None
        if (advice := _advice(key)) is not None and not cut.is_description:
            return self._not_a_sound(piece, advice)
        if term := word_form(cut, piece):
            return self._or_whole_name(piece, term)
        if cut.is_open(piece.last):
            if len(key) < _SHORTEST_BEGINNING and key.isascii():
                return None
            if term := self._beginning(piece):
                return term
            is_small = key.isdigit() or any(word.startswith(key) for word in (*GRAMMAR, *FIELDS))
            if is_small and not self._named(piece):
                return None
        return self._in_description(piece) if cut.is_description else self._in_request(piece)

    def _not_a_sound(self, piece: Piece, advice: str) -> Term:
        typed = self.cut.typed(piece.first, piece.last)
        named = self._named(piece)  # "(Remastered)", "Radio Edit"
        looked = " Only names were searched for it." * bool(named)
        self.query.notices.append(
            f"“{typed}” is not a sound that QBD knows.{looked} {advice}".strip()
        )
        return named or Term(typed, "unknown", [self.cut.span(piece.first, piece.last)])

    def _named(
        self, piece: Piece, columns: tuple[str, ...] = NAME_COLUMNS, **how: bool
    ) -> Term | None:
        """A term for the word as a name, if the library has it in these columns."""
        typed = self.cut.typed(piece.first, piece.last)
        if self.cut.is_description or not self.cut.around.has(Name(typed, columns, **how)):
            return None
        searched = {*NAME_COLUMNS, *columns}
        if not self.guesser.is_english(key_of(typed)):
            searched.update(FILE_NAME)
        name = Name(typed, tuple(sorted(searched)), unfinished="unfinished" in how)
        return Term(typed, "name", [self.cut.span(piece.first, piece.last)], name=name)

    def _or_whole_name(self, piece: Piece, term: Term) -> Term:
        if named := self._named(piece, whole=True):
            term.name = Name(named.label, whole=True)
        return term

    def _beginning(self, piece: Piece) -> Term | None:
        completed = self._completed(piece.first, piece.last)
        if self._named(piece, _PEOPLE):  # Bach, and not yet bachata
            return self._named(piece)
        if completed and (_is_starred(completed) or completed.own):
            return self._or_whole_name(piece, completed)
        if self._named(piece, whole=True):
            return self._named(piece)
        if term := self._named(piece, _PEOPLE, unfinished=True) or completed:
            return term
        return None if self._named(piece) else self._named(piece, unfinished=True)

    def _in_description(self, piece: Piece) -> Term | None:
        typed = self.cut.typed(piece.first, piece.last)
        key = self.cut.key(piece.first, piece.last)
        if self.guesser.is_english(key) or typed.isdigit() or _advice(key) is not None:
            self.unread.append(typed)
            return None
        if term := self._slip(piece):
            return term
        self._unknown.append(typed)
        return Term(typed, "unknown", [self.cut.span(piece.first, piece.last)])

    def _in_request(self, piece: Piece) -> Term:
        cut, where = self.cut, (piece.first, piece.last)
        key, typed, span = cut.key(*where), cut.typed(*where), cut.span(*where)
        if term := self._named(piece, (*_PEOPLE, "genre")) or self._named(piece, whole=True):
            return term
        named, is_english = self._named(piece), self.guesser.is_english(key)
        if not named and cut.around.mentions(key):
            return Term(typed, "learnt", [span], own=key)
        if not named and cut.around.has(remark := Name(typed, REMARKS)):
            named = Term(typed, "name", [span], name=remark)
        sounds = sum(bool(each.term and each.term.is_sound) for each in cut.pieces)
        if not (named or (is_english and sounds) or self._is_boilerplate(Name(typed, FILE_NAME))):
            named = self._named(piece, FILE_NAME)
        if not is_english and named:
            return named
        before = cut.pieces[: cut.pieces.index(piece)][-1:]
        if before and before[0].role is Role.BY:
            if not (term := named or self._artist_like(piece, piece)):
                self.query.notices.append(f"“{typed}” is not in the library.")
            return term or Term(typed, "unknown", [span])
        if not is_english and (term := self._slip(piece)):
            return term
        guess = None if any(map(str.isdigit, key)) else self.guesser.guess(key)
        # "Bach" is near "bachata" only in its letters.
        if guess and not (guess.neighbours[0].kind == "genre" and _begins(key, guess)):
            near = ", ".join(entry.word for entry in guess.neighbours)
            self.query.notices.append(f"“{typed}” is a guess, from words like {near}.")
            name = named.name if named else None
            return Term(typed, "guessed", [span], profile=guess.profile, name=name)
        # Among several sounds, an everyday word is more often chatter than part of a title.
        if named and sounds < 2:
            return named
        (self._inaudible if is_english else self._unknown).append(typed)
        return Term(typed, "unknown", [span])

    def _slip(self, piece: Piece) -> Term | None:
        cut, where = self.cut, (piece.first, piece.last)
        key = corrected(cut.key(*where), [*completions(), *cut.around.own_words])
        if term := cut.word(key, cut.span(*where)) if key else None:
            self.query.notices.append(f"Read “{cut.typed(*where)}” as “{key}”.")
            return term
        return None if cut.is_description else self._artist_like(piece, piece)


def word_form(cut: Pieces, piece: Piece) -> Term | None:
    key, span = cut.key(piece.first, piece.last), cut.span(piece.first, piece.last)
    if _advice(key) is not None:
        return None

    def first_of(keys: Iterable[str], *kinds: str) -> Term | None:
        terms = filter(None, (cut.word(key, span) for key in keys))
        return next((term for term in terms if term.kind in (*kinds, "learnt")), None)

    qualities = ("mood", "texture")
    opposed = [key[len(prefix) :] for prefix in ("un", "non") if key.startswith(prefix)]
    if term := first_of((*opposed, *roots(key, "less")), *qualities, *PARTS):
        return replace(term, negated=True)
    if term := first_of(roots(key, "er"), *qualities):
        return replace(term, degree=Degree.MORE, comparative=key)
    if term := first_of(roots(key, "est"), *qualities):
        return replace(term, degree=Degree.VERY)
    kinds = (*qualities, *PARTS, "genre", "era")
    derived = roots(key, "ly", "ness", "y", "ey", "ish", "like", "esque", "ful")
    return first_of(derived, *kinds) or first_of(same_stem(key, _qualities()), *kinds)
