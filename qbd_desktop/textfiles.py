"""People's text: reading it in whatever encoding it has, and writing CSV."""

import csv
import re
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

from qbd_desktop.disk import local, saving
from qbd_desktop.errors import QbdError, Unreadable

MOST_TEXT_BYTES = 200_000_000
CSV_ENCODING = "utf-8-sig"  # Excel takes CSV for UTF-8 only if it starts with a byte order mark
_SURROGATES = re.compile("[\ud800-\udfff]")
# A spreadsheet runs a cell that starts with one of these, even in quotes or after spaces.
_FORMULA_STARTS = tuple("=+-@＝＋－＠")
_WORD_BEYOND_ASCII = re.compile(rb"(?<![@-~])[@-~]*+[\x80-\xff][0-9@-\xff]*")
_SAMPLE_WORDS, _SAMPLE_BYTES = 2000, 50_000
# chardet's scores grow with the share of letters beyond ASCII, so only their ratios say how sure
# it is. Western text has few such letters, and is the commonest.
_WESTERN_WEIGHT, _SURE_RATIO = 2.0, 1.5


class UnsureEncoding(QbdError):
    """Its message completes a sentence that starts with what was being read."""


def decode_text(content: bytes) -> str:
    """Raises UnsureEncoding, and does not guess, where two readings are about as likely."""
    import chardet

    # A sheet's keywords and a playlist's folders would outvote the few names that tell.
    words = (word[0] for word in islice(_WORD_BEYOND_ASCII.finditer(content), _SAMPLE_WORDS))
    is_wide = b"\0" in content[:_SAMPLE_BYTES] or content.startswith((b"\xff\xfe", b"\xfe\xff"))
    sample = (content if is_wide else b" %b " % b" ".join(words))[: _SAMPLE_BYTES + 1]
    guesses = chardet.detect_all(
        sample,
        ignore_threshold=True,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=_SAMPLE_BYTES,
        prefer_superset=True,
        compat_names=False,
        exclude_encodings=["shift_jis_2004"],  # it reads "\" as "¥"; cp932 stands for it
        no_match_encoding=None,
    )
    western = sample.decode("cp1252", "replace")
    readings: dict[str, tuple[float, str]] = {}
    for guess in guesses:
        if encoding := guess["encoding"]:
            reading = sample.decode(encoding, "replace")
            weight = _WESTERN_WEIGHT if reading == western else 1
            readings.setdefault(reading, (weight * guess["confidence"], encoding))
    if not readings:
        raise UnsureEncoding("is not text in a known encoding")
    (score, encoding), *rivals = sorted(readings.values(), reverse=True)
    if rivals and score <= _SURE_RATIO * rivals[0][0]:
        raise UnsureEncoding(f"is in an encoding that may be {encoding} or {rivals[0][1]}")
    try:
        return content.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise UnsureEncoding(f"leaves its encoding, {encoding}, on line {line}") from error


def read_text(path: Path, most_bytes: int = MOST_TEXT_BYTES) -> str:
    """With every kind of line end as "\\n"."""
    try:
        with local(path).open("rb") as file:
            content = file.read(most_bytes + 1)
        if len(content) > most_bytes:
            raise QbdError(f"{path.name} is larger than the limit of {most_bytes / 1e6:g} MB.")
        return decode_text(content).replace("\r\n", "\n").replace("\r", "\n")
    except OSError as error:
        raise QbdError(f"Cannot read {path}: {error.strerror}.") from error
    except Unreadable as error:
        raise Unreadable(f"Cannot read {path.name}. {error}") from error
    except UnsureEncoding as error:
        raise QbdError(f"{path.name} {error}. Save it as UTF-8.") from error


def save_csv(path: Path, headings: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    with saving(path) as draft, draft.open("w", encoding=CSV_ENCODING, newline="") as out:
        write_csv(out, headings, [zip(*rows, strict=True)])


def write_csv(
    out: TextIO, headings: Iterable[str], blocks: Iterable[Iterable[Sequence[Any]]]
) -> None:
    """Each block holds the columns of some rows. No cell is a formula to a spreadsheet."""
    # Every cell is quoted, for the spreadsheets that split at semicolons.
    table = csv.writer(out, quoting=csv.QUOTE_ALL)
    table.writerow(headings)
    for columns in blocks:
        table.writerows(zip(*map(_inert_column, columns), strict=True))


def _inert_column(cells: Sequence[Any]) -> Iterable[Any]:
    if not isinstance(next(filter(None, cells), None), str):
        return cells
    inert = {text: text and _inert(text) for text in set(cells)}
    return map(inert.__getitem__, cells)


def _inert(text: str) -> str:
    if not text.isprintable():  # a file's name may not be text at all
        text = _SURROGATES.sub("\ufffd", text)
    is_formula = text.startswith(("\t", "\r")) or text.lstrip().startswith(_FORMULA_STARTS)
    return f"'{text}" if is_formula else text
