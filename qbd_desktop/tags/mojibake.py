"""Values that were read in the wrong encoding, such as "CÃ©line" or "Êèíî", and what they were.

A repair is written to people's files, so a value in any doubt is left as it is.
"""

import re
import unicodedata
from collections.abc import Collection, Iterable
from contextlib import suppress

import ftfy
import ftfy.bad_codecs  # registers the sloppy codecs

from qbd_desktop.tags.old_tags import guess_encodings
from qbd_desktop.textfiles import encoding_of

_LEAST_BYTES = 10  # beyond ASCII, in an album's values together
_LEAST_SHARE = 0.75  # of its suspect values, that the album's encoding must make sense of
_FEW_LETTERS = 6
_MISREADINGS = ("latin-1", "sloppy-windows-1252")
_WESTERN_ALPHABETS = (
    "àâæçèéêëîïôœùûüÿ",
    "åäöüßæøé",
    "áéíñóúü¡¿",
    "àáâãçéêíóôõú",
    "áæðéíóöúýþ",
    "àèéìòù",
)
# As GB 2312 and KS X 1001 write their characters, and not inside a Latin word.
_ALL_PAIRS = re.compile(rb"(?:[\0-\x7f]|(?<![A-Za-z])(?:[\xc2-\xdf][\xa1-\xbf])++(?![A-Za-z]))*+")
_EXACTLY = ftfy.TextFixerConfig(
    restore_byte_a0=False,
    replace_lossy_sequences=False,
    decode_inconsistent_utf8=False,
    fix_c1_controls=False,
)
_UNASSIGNED = re.compile("[\0\x80-\x9f\ud800-\udfff\ufffd]")
_WORDS = re.compile(r"[^\W\d_]+")
_LATIN = re.compile("[A-Za-z]")
_WIDE = "[\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7a3]"  # kana, Han and Hangul
_TWO_WIDE = re.compile(f"{_WIDE}{{2}}")
_PUNCTUATION = re.compile("[\0-\x7f«»№–—‘’“”„…·©\xa0\u3000-\u301f・～！-～☆★♪]")
# The part of each double-byte standard that holds its everyday characters.
_KANA, _KANJI = ("euc_jp", b"\xa4\xa1", b"\xa5\xf6"), ("euc_jp", b"\xb0\xa1", b"\xcf\xd3")
_SIMPLIFIED, _TRADITIONAL = ("gb2312", b"\xb0\xa1", b"\xd7\xf9"), ("big5", b"\xa4\x40", b"\xc6\x7e")
_HANGUL = ("euc_kr", b"\xb0\xa1", b"\xc8\xfe")
_EVERYDAY = {
    "gbk": (_SIMPLIFIED, _TRADITIONAL),
    "big5hkscs": (_TRADITIONAL,),
    "cp932": (_KANA, _KANJI),
    "cp949": (_HANGUL,),
}
_ALPHABETS = ("cp1251", "koi8-u", "cp1253", "iso8859-7", "cp1255", "cp1256", "cp874")


def repairs(values: Iterable[str], common: Collection[str] = ()) -> dict[str, str]:
    """For the values of one album, of which those in `common` are in each of its files."""
    values = sorted({value for value in values if not value.isascii()})
    from_utf8 = {value: text for value in values if (text := _from_utf8(value))}
    raw = {value: content for value in values if (content := _bytes_of(value))}
    sure = {value: text for value, text in from_utf8.items() if not _may_be_chance(value, text)}
    if not sure:
        return _from_code_page(raw, common)
    others = _from_code_page({v: raw[v] for v in raw if not _is_utf8(raw[v])}, common)
    return sure | others if others else from_utf8


def _bytes_of(value: str) -> bytes | None:
    """What a program read as Latin-1, or as Windows extends it."""
    for encoding in _MISREADINGS:
        with suppress(UnicodeEncodeError):
            return value.encode(encoding)
    return None


def _from_utf8(value: str) -> str | None:
    """Only if each of ftfy's steps is exact, so that no byte is dropped or made up."""
    text, steps = ftfy.fix_encoding_and_explain(value, _EXACTLY)
    if not steps or any(
        action != "encode" and not how.startswith("utf-8") for action, how in steps
    ):
        return None
    if _bytes_of(value) and steps[0][1] not in _MISREADINGS:
        return None  # it came out as UTF-8 by chance, through some third code page
    return None if _UNASSIGNED.search(text) else text


def _from_code_page(raw: dict[str, bytes], common: Collection[str]) -> dict[str, str]:
    suspects = {
        value: content
        for value, content in raw.items()
        if not _may_be_western(value)
        and any(_reading(content, encoding) for encoding in (*_EVERYDAY, *_ALPHABETS))
    }
    telling = b"".join(content for content in suspects.values() if not _is_utf8(content))
    if sum(byte > 0x7F for byte in telling) < _LEAST_BYTES:
        return {}
    if not (encoding := _agreed_encoding(b"\n".join(suspects.values()))):
        return {}
    found = {
        value: text
        for value, content in suspects.items()
        if (text := _reading(content, encoding)) and not _is_stray(content, text)
    }
    # Capitals in one Cyrillic code page are small letters in the other, and names have capitals.
    is_small = _PUNCTUATION.sub("", "".join(found.values())).islower()
    if is_small or len(found) < _LEAST_SHARE * len(suspects):
        return {}
    # A name that is garbled alike in each file shows that one program tagged them all.
    if len(found) == len(suspects) and not found.keys().isdisjoint(common):
        return found
    return {value: text for value, text in found.items() if not _is_doubted(raw[value], text)}


def _agreed_encoding(content: bytes) -> str | None:
    """Each detector alone is sometimes wrong about so few words, but seldom as the other is."""
    first, second = encoding_of(content), guess_encodings(content)[0][0]
    return first if content.decode(first, "replace") == content.decode(second, "replace") else None


def _is_stray(content: bytes, text: str) -> bool:
    """Whether a value by itself reads far better as other text. One file may mix code pages."""
    spelt = {_reading(content, encoding) for encoding in (*_EVERYDAY, *_ALPHABETS)}
    guesses = ((content.decode(name, "replace"), sure) for name, sure in guess_encodings(content))
    scores = {guess: sure for guess, sure in [*guesses][::-1] if guess in spelt}
    return max(scores.values(), default=0) > 2 * scores.get(text, 0)


def _is_doubted(content: bytes, text: str) -> bool:
    """Whether the other detector has its doubts. Neither can tell of a single character."""
    own = _reading(content, encoding_of(content))
    return sum(byte > 0x7F for byte in content) <= 2 or own not in (None, text)


def _reading(content: bytes, encoding: str) -> str | None:
    """The text, if it gives back the same bytes and is spelt as names in that script are."""
    try:
        text = content.decode(encoding)
        if text.encode(encoding) != content:
            return None
    except UnicodeError:
        return None
    letters = _PUNCTUATION.sub("", text)
    if encoding in _EVERYDAY:
        everyday = sum(_is_within(letter, _EVERYDAY[encoding]) for letter in letters)
        # An accented letter and the next one make a character too: "Bj鰎k".
        stands_alone = _TWO_WIDE.search(text) or not _LATIN.search(text)
        return text if stands_alone and everyday >= max(1, len(letters) / 2) else None
    words = [word for word in _WORDS.findall(text) if not word.isascii()]
    is_spelt = all(unicodedata.category(letter)[0] in "LM" for letter in letters) and all(
        not _LATIN.search(word) and word[1:] in (word[1:].lower(), word.upper()[1:])
        for word in words
    )
    is_long = max(map(len, words), default=0) > 2 or (len(letters) > 2 and not _LATIN.search(text))
    return text if encoding in _ALPHABETS and is_spelt and is_long else None


def _may_be_western(value: str) -> bool:
    letters = {letter for letter in value.lower() if not letter.isascii()}
    return any(letters <= set(alphabet) for alphabet in _WESTERN_ALPHABETS)


def _may_be_chance(value: str, text: str) -> bool:
    """A few characters of a code page may be valid UTF-8, as a rule for some rare letters."""
    if _ALL_PAIRS.fullmatch(_bytes_of(value) or b"\xff"):
        return True
    pages = ("cp1252", "cp1250", "cp1254", "cp1257", *_ALPHABETS, *_EVERYDAY)
    is_usual = any(text.encode(page, "ignore").decode(page) == text for page in pages)
    return not is_usual and sum(not letter.isascii() for letter in text) <= _FEW_LETTERS


def _is_utf8(content: bytes) -> bool:
    return "\ufffd" not in content.decode(errors="replace")


def _is_within(letter: str, ranges: Iterable[tuple[str, bytes, bytes]]) -> bool:
    return any(first <= letter.encode(name, "ignore") <= last for name, first, last in ranges)
