"""People's text: reading it in whatever encoding it has, and writing CSV and JSON tables."""

import csv
import io
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat
from pathlib import Path
from typing import Any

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
        out.writelines(map(csv_text, (zip(headings), zip(*rows, strict=True))))


def csv_text(columns: Iterable[Sequence[Any]]) -> str:
    """No cell is a formula to a spreadsheet."""
    # Every cell is quoted, for the spreadsheets that split at semicolons.
    table = csv.writer(out := io.StringIO(), quoting=csv.QUOTE_ALL)
    table.writerows(zip(*map(_inert_column, columns), strict=True))
    return out.getvalue()


def json_objects(
    columns: Mapping[str, Sequence[Any]], lists: Mapping[str, Sequence[str]], blank: str | None = ""
) -> list[str]:
    """An object for each row. A column's distinct values are encoded once. `lists` are further
    columns, which hold the JSON between a list's brackets."""
    pieces: list[Iterable[str]] = []
    count = len(next(iter(columns.values())))
    same = ""  # the text that all rows have next
    for number, (name, cells) in enumerate(columns.items()):
        same += f"{', ' if number else '{'}{json.dumps(name)}: "
        is_constant = count and cells[-1] == cells[0] and cells.count(cells[0]) == count
        distinct = [*dict.fromkeys(cells[:1] if is_constant else cells)]
        values = [blank if each == "" else each for each in distinct]
        listed = json.dumps(values, separators=(f"\n{same}", ""), allow_nan=False)
        same += listed[1:-1]
        if not is_constant:
            texts = same.split("\n")  # no value's JSON has a line break in it
            if len(distinct) < count:
                texts = list(map(dict(zip(distinct, texts, strict=True)).__getitem__, cells))
            pieces.append(texts)
            same = ""
    for name, items in lists.items():
        pieces += repeat(f"{same}, {json.dumps(name)}: ["), items
        same = "]"
    return list(map("".join, zip(*pieces, repeat(f"{same}}}", count), strict=False)))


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
