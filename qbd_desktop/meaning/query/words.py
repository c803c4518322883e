"""Cutting a text into small words, words of the lexicon, and other words."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, lru_cache

from qbd_desktop.meaning.lexicon import Entry, lexicon
from qbd_desktop.meaning.query.grammar import GRAMMAR
from qbd_desktop.meaning.query.not_sounds import NOT_SOUNDS, advice_for
from qbd_desktop.meaning.query.objects import PARTS, Degree, Piece, Role, Term
from qbd_desktop.meaning.query.query import BREAK, MINUS
from qbd_desktop.meaning.query.same_meaning import TRADE_WORDS
from qbd_desktop.meaning.query.translations import english_for, halves_of, language_of, translations
from qbd_desktop.meaning.spelling import Token, key_of, roots, same_stem, singulars, tokens_in

_LONGEST_PHRASE = 6
_QUALITIES = ("mood", "texture")
_ELISION = re.compile(r"(?:[dl]|qu|dell|all|un)['’](?=\w\w)", re.IGNORECASE)


def term_for(entry: Entry) -> Term:
    return Term(entry.word, entry.kind, entry)


def read_words(text: str, finished: bool = True) -> tuple[list[Piece], str]:
    """The pieces, and the language if it is not English."""
    tokens = tokens_in(text)
    apart = [part for token in tokens for part in _without_elision(text, token)]
    if language := language_of([token.key for token in apart]):
        tokens = apart
    reader, pieces, first = _Reader(text, tokens, language, finished), list[Piece](), 0
    while first < len(tokens):
        token, before = tokens[first], pieces[-1] if pieces else None
        is_suffix = token.key in ("free", "less", "like") and reader.gap(first) == "-"
        if before and before.term and is_suffix:  # "drum-free", "folk-like"
            term = replace(before.term, negated=token.key != "like")
            pieces[-1], first = Piece((before.span[0], token.end), term=term), first + 1
        else:
            found, first = reader.longest_phrase(first)
            pieces += found
    return pieces, language


def _without_elision(text: str, token: Token) -> Iterator[Token]:
    """ "d'ambiance" is two words."""
    if found := _ELISION.match(text, token.start, token.end):
        yield Token(key_of(found[0]), token.start, found.end())
        token = Token(key_of(text[found.end() : token.end]), found.end(), token.end)
    yield token


class _Reader:
    def __init__(self, text: str, tokens: list[Token], language: str, finished: bool) -> None:
        self._text, self._tokens, self._language = text, tokens, language
        self._finished = finished

    def gap(self, token: int) -> str:
        return self._text[self._tokens[token - 1].end if token else 0 : self._tokens[token].start]

    def longest_phrase(self, first: int) -> tuple[list[Piece], int]:
        """The piece that starts at this token, and the token after it."""
        tokens, end = self._tokens, first + 1
        while end < min(first + _LONGEST_PHRASE, len(tokens)):
            gap = self.gap(end)
            if BREAK.search(gap) or MINUS.search(f"x{gap}") or re.search('["“”]', gap):
                break
            end += 1
        for last in range(end, first, -1):
            span = tokens[first].start, tokens[last - 1].end
            if meaning := self._meaning(first, last):
                return [_piece(span, meaning)], last
        (key, start, stop), typed = tokens[first], self._text[slice(*span)]
        if self._language and (halves := halves_of(key)):
            middle = min(start + halves[0], stop - 1)
            spans = (start, middle), (middle, stop)
            return [_piece(at, _english(w)) for at, w in zip(spans, halves[1:], strict=True)], last
        # "Funer" is on its way to "funeral", and is no form of "fun".
        is_open = not self._finished and stop == len(self._text)
        if is_open and self._language and any(word.startswith(key) for word in translations()):
            return [Piece(span, Role.FILLER)], last  # it changes nothing until it is whole
        is_begun = is_open and likeliest_completion(key)
        return [_piece(span, (None if is_begun else word_form(key)) or Term(typed, "other"))], last

    def _meaning(self, first: int, last: int) -> Term | Role | Degree | None:
        tokens = self._tokens
        key = " ".join(token.key for token in tokens[first:last])
        typed = self._text[tokens[first].start : tokens[last - 1].end]
        foreign = english_for(key, self._language)
        # "No" is Portuguese, and "chanson" French, only before another word of that language.
        if foreign and last < len(tokens) and english_for(tokens[last].key, self._language):
            return _english(foreign)
        if key == "no" and last < len(tokens) and re.fullmatch(r"\d\d?", tokens[last].key):
            return Role.FILLER  # "Symphony no 9"
        # "Musical" is a genre only when nothing else is typed.
        is_alone = last - first == len(tokens)
        if key in GRAMMAR and not (is_alone and key in lexicon().by_key):
            return GRAMMAR[key]
        # "No drums" is read like "without drums", whatever else the lexicon makes of it.
        if key.startswith("no ") and lexicon().find(key[3:]):
            return None
        # By itself "vocal" is a record shop's genre. Among other words it is singing.
        spelt = "vocals" if key == "vocal" and not is_alone else typed.lower()
        if entry := lexicon().by_word.get(spelt) or _entry(key):
            return term_for(entry)
        if foreign:
            return _english(foreign)
        if entry := next(filter(None, map(_entry, singulars(key))), None):
            return term_for(entry)
        return Term(typed, "other") if key in NOT_SOUNDS else None


def _piece(span: tuple[int, int], meaning: Term | Role | Degree) -> Piece:
    return Piece(span, term=meaning) if isinstance(meaning, Term) else Piece(span, meaning)


def _english(phrase: str) -> Term | Role | Degree:
    return GRAMMAR.get(phrase) or term_for(
        lexicon().by_word.get(phrase) or lexicon().by_key[phrase]
    )


def _entry(key: str) -> Entry | None:
    words = lexicon()
    return (
        words.by_key.get(key) or words.by_word.get(TRADE_WORDS.get(key, "")) or _joined().get(key)
    )


@cache
def _joined() -> dict[str, Entry]:
    """For "hiphop"."""
    return {key.replace(" ", ""): entry for key, entry in lexicon().by_key.items() if " " in key}


@cache
def _stems_to_try() -> list[str]:
    # Not uses: "trains" has the stem of "training".
    return [key for key, entry in lexicon().by_key.items() if entry.kind != "use"]


def word_form(key: str) -> Term | None:
    """The term for a form of one of the lexicon's words: "darker", "guitarless", "dreamily"."""
    if advice_for(key) is not None:
        return None

    def first_of(keys: Iterable[str], *kinds: str) -> Term | None:
        entries = filter(None, map(lexicon().by_key.get, keys))
        return next((term_for(entry) for entry in entries if entry.kind in kinds), None)

    opposed = [key[len(prefix) :] for prefix in ("un", "non") if key.startswith(prefix)]
    if term := first_of((*opposed, *roots(key, "less")), *_QUALITIES, *PARTS):
        return replace(term, negated=True)
    if term := first_of(roots(key, "er"), *_QUALITIES):
        return replace(term, degree=Degree.MORE)
    if term := first_of(roots(key, "est"), *_QUALITIES):
        return replace(term, degree=Degree.VERY)
    kinds = (*_QUALITIES, *PARTS, "genre", "era")
    derived = roots(key, "ly", "ness", "y", "ey", "ish", "like", "esque", "ful")
    return first_of(derived, *kinds) or first_of(same_stem(key, _stems_to_try()), *kinds)


@cache
def completions() -> list[str]:
    """The lexicon's keys, with the likeliest thing to be typing first."""

    def unlikeliness(key: str) -> tuple[bool, bool, bool, int]:
        entry = lexicon().by_key[key]
        return key != key_of(entry.word), not entry.starred, " " in key, len(key)

    return sorted(lexicon().by_key, key=unlikeliness)


@lru_cache(maxsize=64)  # one keystroke asks several times
def likeliest_completion(begun: str) -> str | None:
    return next((key for key in completions() if key.startswith(begun)), None)
