"""People's text: reading it in whatever encoding it has, and writing CSV and JSON tables."""

import csv
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TextIO

import rs_chardet
import webencodings

from qbd_desktop.disk import local, saving
from qbd_desktop.errors import QbdError, Unreadable

MOST_TEXT_BYTES = 200_000_000
CSV_ENCODING = "utf-8-sig"  # Excel takes CSV for UTF-8 only if it starts with a byte order mark
_SURROGATES = re.compile("[\ud800-\udfff]")
# A spreadsheet runs a cell that starts with one of these, even in quotes or after spaces.
_FORMULA_STARTS = tuple("=+-@＝＋－＠")
# The detector passes over ASCII at once, and then takes 80 ms for each megabyte.
_ENOUGH_TO_TELL = re.compile(rb"(?s)[\0-\x7f]*+.{0,100000}[^\r\n]*")


class UnsureEncoding(QbdError):
    """Its message completes a sentence that starts with what was being read."""


def encoding_of(content: bytes) -> str:
    """Python's name for the likeliest, by Firefox's detector. It does not look for UTF-16."""
    return str(webencodings.lookup(rs_chardet.detect_rs_enc_name(content)).codec_info.name)


def decode_text(content: bytes) -> str:
    """By its byte order mark, or else in the likeliest encoding."""
    sample = next(_ENOUGH_TO_TELL.finditer(content))[0]
    try:
        text, _ = webencodings.decode(content, rs_chardet.detect_rs_enc_name(sample), "strict")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UnsureEncoding(f"is not text in one encoding, from line {line}") from error
    if "\0" in text.rstrip("\0"):
        raise UnsureEncoding("is not text, or is UTF-16 without a byte order mark")
    return str(text)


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


def json_members(columns: Mapping[str, Sequence[Any]], blank: str | None = "") -> list[str]:
    """For each row, its object without the braces. A column's distinct values are encoded once."""
    members = []
    for name, cells in columns.items():
        distinct, key = [*dict.fromkeys(cells)], f"{json.dumps(name)}: "
        values = [blank if each == "" else each for each in distinct]
        listed = json.dumps(values, separators=(f"\n{key}", ""), allow_nan=False)
        texts = f"{key}{listed[1:-1]}".split("\n")  # no value's JSON has a line break in it
        if len(distinct) == 1:
            texts *= len(cells)
        elif len(distinct) < len(cells):
            texts = list(map(dict(zip(distinct, texts, strict=True)).__getitem__, cells))
        members.append(texts)
    return list(map(", ".join, zip(*members, strict=True)))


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
