"""Text as tokens, and the forms and slips that still mean the same word."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

_WORD = r"(?:[^\W_]|[\u0300-\u036f])+"
APOSTROPHES = "'’‘ʼʻ`´′＇"
_TOKEN = re.compile(rf"{_WORD}(?:[{APOSTROPHES}]{_WORD})*|&")
# The vowel signs of the scripts from Devanagari to Lao are not letters, but are part of a word.
_TYPED = re.compile(rf"(?:{_TOKEN.pattern})(?:[\u0900-\u0eff\u3099\u309a]+\w*)*")
_DROPPED = re.compile(f"[{APOSTROPHES}\u0300-\u036f]")
_SHORTEST_WITH_TYPO = 4
_SHORTEST_WITH_TWO_TYPOS = 9


class Token(NamedTuple):
    key: str
    start: int
    end: int


def tokens_in(text: str) -> list[Token]:
    return [Token(key_of(found[0]), *found.span()) for found in _TYPED.finditer(text)]


def _plain(word: str) -> str:
    if word.isascii() and word.isalnum():
        return word.lower()
    apart = unicodedata.normalize("NFKD", word.replace("´", ""))  # which would become a space
    return "and" if word == "&" else _DROPPED.sub("", apart).casefold()


@lru_cache(maxsize=100_000)
def key_of(phrase: str) -> str:
    """What a phrase is looked up by: no case, accents or punctuation, and "and" for "&"."""
    if phrase.isascii() and phrase.replace(" ", "").isalnum():
        return " ".join(phrase.lower().split())
    return " ".join(map(_plain, _TOKEN.findall(phrase)))


def singulars(key: str) -> Iterator[str]:
    """What `key` may be the plural of."""
    if len(key) > 3 and key.endswith("s") and not key.endswith("ss"):
        yield key[:-1]
        if key.endswith("ies"):
            yield key[:-3] + "y"
        elif key.endswith(("ses", "xes", "zes", "ches", "shes", "oes")):
            yield key[:-2]


def roots(key: str, *endings: str) -> Iterator[str]:
    """What `key` may be without one of the endings: "happy" for "happier", "sad" for "sadder"."""
    for ending in endings:
        root = key.removesuffix(ending)
        if root != key and len(root) > 2:
            yield from (root, root + "e")
            if root.endswith("i"):
                yield root[:-1] + "y"
            if root[-1] == root[-2]:
                yield root[:-1]


def same_stem(key: str, known: Collection[str]) -> list[str]:
    """The known words that differ from `key` only in their ending, shortest first."""
    if not (alike := [word for word in known if word[:4] == key[:4] and " " not in word]):
        return []
    from snowballstemmer.english_stemmer import EnglishStemmer

    stem = EnglishStemmer().stemWord
    wanted = stem(key)
    return sorted((word for word in alike if stem(word) == wanted), key=len)


def corrected(key: str, known: Collection[str]) -> str | None:
    """The known phrase that `key` is most likely a slip for."""
    if len(key) < _SHORTEST_WITH_TYPO or not key.replace(" ", "").isalpha():
        return None
    from rapidfuzz import process
    from rapidfuzz.distance import OSA, JaroWinkler

    slips = 1 if len(key) < _SHORTEST_WITH_TWO_TYPOS else 2
    near = process.extract(key, known, scorer=OSA.distance, score_cutoff=slips, limit=10)
    # People seldom get the first letter wrong, unless they swap it with the second.
    starts = key[0], key[1] + key[0]
    likely = [(word, distance) for word, distance, _ in near if word.startswith(starts)]
    likely.sort(key=lambda found: (found[1], JaroWinkler.distance(key, found[0])))
    return likely[0][0] if likely else None
