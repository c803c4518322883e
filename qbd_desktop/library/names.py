"""Titles, artists and albums as text: folded for comparing, and indexed for search."""

import re
import unicodedata
from collections.abc import Sequence

from qbd_desktop.meaning.spelling import APOSTROPHES

VARIOUS = frozenset({"various", "various artists", "va"})
NAMELESS = frozenset({"", "unknown", "unknown artist", "unknown album"})
_GUESTS = re.compile(r" [(\[]?(?:feat\.?|ft\.?|featuring|f/) .*", re.IGNORECASE)
_BETWEEN_ARTISTS = re.compile(r"; |, | ?/ ?| \(?(?:[&+x×]|and|with|w/|vs\.?|meets) ", re.IGNORECASE)
_ACCENTS = re.compile("[\u0300-\u036f]")
_SURROGATES = re.compile("[\ud800-\udfff]")
# Letters that Unicode does not take apart, but that people type plainly.
_PLAIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_APOSTROPHE = re.compile(f"[{APOSTROPHES}]")
# Thai, Lao, Burmese, Khmer, kana, Han and Hangul, in which spaces do not set words apart.
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff"
    "\uac00-\ud7a3\U00020000-\U0003ffff]"
)
# The index takes private-use characters for letters, and nobody types them.
_PRIVATE = 0xE000
OTHER_SPELLING = " \uf8f0 "
_SPELT_SIGNS = "ǂ"  # a letter that hardly any word starts with
_LETTER = re.compile(r"[^\W_]")
_PLAIN_WORDS = re.compile("[A-Za-z0-9 ]*")
_LEADING_SIGNS = re.compile(r"(?:^|; )([^\w\s;]+)(?![^\s;])")
_WORD_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z0-9])|(?<=[A-Z])(?=[0-9])|(?<=[0-9])(?=[A-Za-z])")


def fold(text: str) -> str:
    """Without case or accents, so that "bjork" equals "Björk"."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return bare if bare.isascii() else _SURROGATES.sub("\ufffd", bare).translate(_PLAIN)


def name_key(name: str) -> str:
    return " ".join(fold(name).split())


def artist_name_key(name: str) -> str:
    """One for "The Who" and "Who, The", and none for "Unknown Artist"."""
    key = name_key(name).removeprefix("the ").removesuffix(", the")
    return "" if key in NAMELESS else key


def without_guests(credit: str) -> str:
    return _GUESTS.sub("", credit)


def artists_in(credit: str) -> list[str]:
    """Its parts, without guests. They may be one name all the same, as "Simon & Garfunkel" is."""
    return _BETWEEN_ARTISTS.split(without_guests(credit).removesuffix(", The"))


def split_words(text: str) -> str:
    """Folded, without apostrophes, and with each character of an unspaced script as a word, so
    that a phrase finds any part of a title."""
    folded = fold(_APOSTROPHE.sub("", text))
    if folded.isascii():
        return folded
    return _UNSPACED.sub(_as_word, unicodedata.normalize("NFC", folded))


def index_words(text: str) -> str:
    """As the text index is asked for it. It drops signs, so a name that has nothing else, such
    as "!!!", is spelt as a word."""
    words = split_words(text)
    if _LETTER.search(words) or not (signs := "".join(words.replace("\ufe0f", "").split())):
        return words
    return _SPELT_SIGNS + signs.encode().hex()


def _as_word(found: re.Match[str]) -> str:
    is_mark = unicodedata.category(found[0]).startswith("M")  # which the index would drop
    return f" {chr(_PRIVATE + ord(found[0]) % 0x1000) if is_mark else found[0]} "


def indexed(text: str, *other_spellings: str) -> str:
    """As the text index holds it. "L'amour" is there twice, for "lamour" and for "amour", and so
    is "÷ (Deluxe)", for "÷"."""
    if not other_spellings and _PLAIN_WORDS.fullmatch(text):
        return text.lower()
    spellings = [text, *other_spellings, *_LEADING_SIGNS.findall(text)]
    spellings += [_APOSTROPHE.sub(" ", each) for each in spellings]
    others = (index_words(each) for each in dict.fromkeys(spellings) if each and each != text)
    return OTHER_SPELLING.join([index_words(text), *others])


def indexed_file_name(stem: str) -> str:
    """Also with its run-together words apart, as in "OkonkwoTake2"."""
    apart = _WORD_JOINT.sub(" ", stem)
    return indexed(stem) if apart == stem else indexed(stem, apart)


def text_match(phrase: str, columns: Sequence[str], prefix: bool, at_start: bool = False) -> str:
    """A query of the text index, in which the phrase is only text."""
    quoted = index_words(phrase).replace('"', " ").replace("\0", " ")
    start, end = "^" if at_start else "", "*" if prefix else ""
    return f'{{{" ".join(columns)}}}: {start}"{quoted}"{end}'


def displayable(text: str) -> str:
    """Text that can be shown and stored, from a file name that may not be valid Unicode."""
    return text if text.isascii() else unicodedata.normalize("NFC", _SURROGATES.sub("\ufffd", text))
