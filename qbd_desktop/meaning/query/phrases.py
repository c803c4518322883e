"""The parser's first steps: cutting a text into known phrases, names and leftovers."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Protocol

from qbd_desktop.meaning.lexicon import Entry, lexicon
from qbd_desktop.meaning.query.grammar import GRAMMAR, Role
from qbd_desktop.meaning.query.not_sounds import NOT_SOUNDS
from qbd_desktop.meaning.query.objects import LYRICS, Degree, Name, Span, Term
from qbd_desktop.meaning.query.same_meaning import TRADE_WORDS
from qbd_desktop.meaning.spelling import key_of, singulars, tokens_in

MOST_WORDS_OF_A_PHRASE = 9
_LONGEST_PHRASE = 6
_BREAK = re.compile(r"[,.;:!?()|\n]")
_QUOTE = re.compile('["“”]')
_MINUS = re.compile(r'(?:^|[\s,(|])[-−]["“]?$')
# With more telling words than this, a text is a description, and its everyday words are not
# taken for titles.
MOST_WORDS_OF_A_REQUEST = 5
_MOST_WORDS_WITH_AN_ARTIST = 8
_LONGEST_NAME = 12
# No weighted sum can ask for a middle value, so these ask for the middle of another word.
_MIDDLES = {"medium tempo": "fast"}


class QueryContext(Protocol):
    """What the parser asks about the library."""

    @property
    def own_words(self) -> Mapping[str, str]:
        """Words from its tags and its teaching, by key."""

    @property
    def artists(self) -> Mapping[str, str]:
        """Its artists, by `artist_key`."""

    def has(self, name: Name) -> bool: ...

    def is_usual(self, name: Name) -> bool:
        """Whether most of its tracks have this name."""

    def mentions(self, key: str) -> bool:
        """Whether its notes, comments or reviews use this word."""


class NoContext:
    """Surroundings for a query that is about sound alone."""

    own_words: Mapping[str, str] = {}
    artists: Mapping[str, str] = {}

    def has(self, name: Name) -> bool:
        return False

    def is_usual(self, name: Name) -> bool:
        return False

    def mentions(self, key: str) -> bool:
        return False


def quoted_spans(text: str) -> Iterator[Span]:
    return (found.span() for found in re.finditer('["“][^"“”]+["”]', text))


def line_term(line: str, span: Span) -> Term:
    return Term(f"lyrics: {line}", "lyrics", [span], sung=line)


def artist_key(key: str) -> str:
    """Makes "beatles" equal to "The Beatles", and "acdc" to "AC/DC"."""
    return key.removeprefix("the ").replace(" ", "")


@dataclass(eq=False)
class Piece:
    """Tokens from `first` up to `last`. With no role and no term, it is a leftover word."""

    first: int
    last: int
    role: Role | Degree | None = None
    term: Term | None = None

    @property
    def is_leftover(self) -> bool:
        return self.role is None and self.term is None

    @property
    def is_settled(self) -> bool:
        """Whether it is a name already, in the library or not."""
        return bool(self.term and (self.term.name or not self.term.is_sound))


@cache
def _run_together() -> dict[str, Entry]:
    return {key.replace(" ", ""): entry for key, entry in lexicon().by_key.items() if " " in key}


class Pieces:
    def __init__(self, text: str, around: QueryContext, finished: bool) -> None:
        self.text, self.around = text, around
        self.tokens = tokens_in(text)
        self.unfinished = not finished and bool(self.tokens) and self.tokens[-1].end == len(text)
        self.pieces: list[Piece] = []
        while (first := self.pieces[-1].last if self.pieces else 0) < len(self.tokens):
            self._add(self._longest_phrase(first))
        self._telling = sum(piece.role is None for piece in self.pieces)
        is_sentence = len(self.tokens) > MOST_WORDS_OF_A_PHRASE and self._telling > 2
        self.is_description = is_sentence or self._telling > MOST_WORDS_OF_A_REQUEST

    def span(self, first: int, last: int) -> Span:
        return self.tokens[first].start, self.tokens[last - 1].end

    def typed(self, first: int, last: int) -> str:
        return self.text[slice(*self.span(first, last))]

    def key(self, first: int, last: int) -> str:
        return " ".join(token.key for token in self.tokens[first:last])

    def gap(self, token: int) -> str:
        return self.text[self.tokens[token - 1].end if token else 0 : self.tokens[token].start]

    def breaks(self, token: int) -> bool:
        return bool(_BREAK.search(self.gap(token)))

    def has_minus(self, token: int) -> bool:
        start = self.tokens[token].start
        return bool(_MINUS.search(self.text, max(start - 3, 0), start))

    def is_open(self, last: int) -> bool:
        """Whether the person may still be typing the token before `last`."""
        return self.unfinished and last == len(self.tokens)

    def word(self, key: str, span: Span, entry: Entry | None = None) -> Term | None:
        """The term for a phrase of the lexicon or of the library."""
        entry = (
            entry or lexicon().by_key.get(key) or lexicon().by_word.get(TRADE_WORDS.get(key, ""))
        )
        own = key if key in self.around.own_words else None
        if entry is None:
            return Term(self.around.own_words[key], "learnt", [span], own=key) if own else None
        if entry.word in _MIDDLES:
            between = lexicon().profile(lexicon().by_word[_MIDDLES[entry.word]])
            return Term(entry.word, entry.kind, [span], entry, between, middling=True)
        if own is None:
            keys = map(key_of, (entry.word, *entry.synonyms))
            own = next((key for key in keys if key in self.around.own_words), None)
        return Term(entry.word, entry.kind, [span], entry, lexicon().profile(entry), own)

    def _add(self, piece: Piece) -> None:
        before = self.pieces[-1] if self.pieces else None
        is_suffix = self.key(piece.first, piece.last) in ("free", "less")
        if before and before.term and is_suffix and self.gap(piece.first) == "-":  # "drum-free"
            before.last, before.term.negated = piece.last, True
            before.term.spans = [self.span(before.first, before.last)]
        else:
            self.pieces.append(piece)

    def _longest_phrase(self, first: int) -> Piece:
        end = first + 1
        while end < min(first + _LONGEST_PHRASE, len(self.tokens)):
            if self.breaks(end) or self.has_minus(end) or _QUOTE.search(self.gap(end)):
                break
            end += 1
        for last in range(end, first, -1):
            key = self.key(first, last)
            # "Musical" is a genre, and "Other" a tag, only when nothing else is typed.
            is_word = key in self.around.own_words or key in lexicon().by_key
            if key in GRAMMAR and not (is_word and last - first == len(self.tokens)):
                return Piece(first, last, GRAMMAR[key])
            # "No drums" is read like "without drums", whatever else the lexicon makes of it.
            if key.startswith("no ") and lexicon().find(key[3:]):
                continue
            if term := self._phrase(first, last):
                return Piece(first, last, term=term)
            if key in NOT_SOUNDS:
                return Piece(first, last)
        return Piece(first, first + 1)

    def _phrase(self, first: int, last: int) -> Term | None:
        key, span = self.key(first, last), self.span(first, last)
        spelt = lexicon().by_word.get(self.typed(first, last).lower())
        # By itself "vocal" is a record shop's genre. Among other words it is singing.
        if key == "vocal" and len(self.tokens) > 1:
            return self.word("vocals", span)
        if term := self.word(key, span, spelt or lexicon().by_key.get(key)):
            return term
        if entry := _run_together().get(key):
            return self.word(key, span, entry)
        return next(filter(None, (self.word(form, span) for form in singulars(key))), None)

    def find_names(self) -> None:
        """Turns runs of pieces that name something in the library into terms."""
        for start, end in quoted_spans(self.text):
            inside = [n for n, token in enumerate(self.tokens) if start < token.start < end]
            run = [piece for piece in self.pieces if piece.first in inside]
            if any(piece.is_settled for piece in run):
                continue
            if run and self.around.has(name := Name(self.typed(run[0].first, run[-1].last))):
                self._name(run, name, span=(start, end))
            elif run and self._is_a_line(run):
                position, line = self.pieces.index(run[0]), self.text[start + 1 : end - 1]
                piece = Piece(run[0].first, run[-1].last, term=line_term(line, (start, end)))
                self.pieces[position : position + len(run)] = [piece]
        position = 0
        while position < len(self.pieces):
            position += self._name_at(position)
        # "Let it be", but not what the filters leave of "songs before 1970".
        if self.pieces and all(piece.role for piece in self.pieces) and "|" not in self.text:
            everything = self.typed(0, len(self.tokens))
            if self.around.has(name := Name(everything, unfinished=self.unfinished)):
                self._name(self.pieces, name)

    def _is_a_line(self, run: list[Piece]) -> bool:
        """Quoted words that mostly describe a sound are lyrics only if some track sings them."""
        words, sounds = run[-1].last - run[0].first, sum(bool(piece.term) for piece in run)
        if words > 2 and sounds <= sum(piece.is_leftover for piece in run):
            return True
        line = Name(self.typed(run[0].first, run[-1].last), LYRICS)
        return (words > 2 or sounds < len(run)) and self.around.has(line)

    def _name_at(self, position: int) -> int:
        """Takes the longest name that starts here. Returns how many pieces to move on by."""
        run: list[Piece] = []
        for piece in self.pieces[position : position + _LONGEST_NAME]:
            is_apart = run and ("|" in self.gap(piece.first) or self.has_minus(piece.first))
            if is_apart or piece.is_settled:
                break
            run.append(piece)
        first = self.pieces[position].first
        is_all = len(run) == len(self.pieces)
        reach = len(run) if is_all and self._is_named(first, run[-1].last) else 0
        if not self.is_description:
            while reach < len(run) and self._is_named(first, run[reach].last):
                reach += 1
        is_announced = position > 0 and self.pieces[position - 1].role is Role.BY
        for length in range(len(run), 0, -1):
            part = run[:length]
            artist = self.around.artists.get(artist_key(self.key(first, part[-1].last)))
            if artist and (taken := self._artist(part, artist, is_announced)):
                return taken
            if length <= reach and (taken := self._words_of_a_name(part, is_announced)):
                return taken
        return 1

    def _is_named(self, first: int, last: int) -> bool:
        return self.around.has(Name(self.typed(first, last), unfinished=self.is_open(last)))

    def _artist(self, run: list[Piece], artist: str, is_announced: bool) -> int:
        name = Name(artist, ("artist",))
        has_leftover = any(piece.is_leftover for piece in run)
        is_likely = has_leftover and (len(run) > 1 or self._telling <= _MOST_WORDS_WITH_AN_ARTIST)
        if self.is_description and not (is_announced or is_likely):
            return 0
        if len(run) == 1 and run[0].role and len(self.pieces) > 1 and not is_announced:
            return 0
        terms = [piece.term for piece in run if piece.term]
        # "Daft Punk" is meant as a name. An artist called "Relaxing Piano" must not own the words.
        is_plain = len(run) == 1 or all(
            term.entry and term.entry.starred and term.kind != "use" for term in terms
        )
        if has_leftover or is_announced or not (terms and is_plain):
            is_as_typed = key_of(artist) == self.key(run[0].first, run[-1].last)
            return self._name(run, Name(artist) if is_as_typed and not is_announced else name)
        return self._sound_or_name(run, Name(artist, ("artist",), whole=True))

    def _words_of_a_name(self, run: list[Piece], is_announced: bool) -> int:
        first, last = run[0].first, run[-1].last
        typed = self.typed(first, last)
        has_leftover = any(piece.is_leftover for piece in run)
        has_sound = any(piece.term for piece in run)
        if len(run) == 1 and not has_sound:
            return 0  # one leftover word may be many things, which the parser weighs
        if self.around.has(whole := Name(typed, whole=True)):
            if has_sound and not has_leftover:
                return self._sound_or_name(run, whole)
            return self._name(run, Name(typed)) if has_leftover or last - first > 2 else 0
        if not (has_leftover or is_announced) or run[0].role or run[-1].role:
            return 0
        if self.around.has(name := Name(typed)):
            return self._name(run, name)
        # "Calm pia" is on its way to two sounds, even if a title starts like that.
        return 0 if has_sound else self._name(run, Name(typed, unfinished=True))

    def _name(self, run: list[Piece], name: Name, span: Span | None = None) -> int:
        first, last, position = run[0].first, run[-1].last, self.pieces.index(run[0])
        term = Term(name.phrase, "name", [span or self.span(first, last)], name=name)
        self.pieces[position : position + len(run)] = [Piece(first, last, term=term)]
        return 1

    def _sound_or_name(self, run: list[Piece], name: Name) -> int:
        """Finds what is called so, as well as what sounds so."""
        if len(run) > 1 and run[0].role is Role.NOT:
            return 0
        for piece in run:
            if piece.term:
                piece.term.name = name
        return len(run)
