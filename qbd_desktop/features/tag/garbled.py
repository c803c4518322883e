"""Names that were read in the wrong encoding, such as "CÃ©line Dion", and their likely repair."""

import contextlib
import re
from collections.abc import Iterable
from functools import cache
from itertools import groupby
from operator import attrgetter

import numpy as np

from qbd_desktop.features.tag.edits import EDITABLE, FileWrite, file_write, stored_files
from qbd_desktop.library.library import Library
from qbd_desktop.tags.old_tags import decoded

_TEXTS = [field.name for field in EDITABLE if field.kind in ("text", "list")]
# No Western language writes four such letters in a row, a whole word of three, or a control code.
_UNREADABLE = re.compile(r"[\x80-\x9f]|[\xa1-\xff]{4}|(?<!\w)[\xc0-\xff]{3}(?!\w)")
_NO_LATIN = re.compile(r"[^A-Za-z]*[\xc0-\xff][^A-Za-z]*")
_OTHER_SCRIPT = re.compile(r"[\u0370-\u1cff\u3040-\ud7ff]")


def garbled_files(library: Library) -> list[FileWrite]:
    """A write for each file that would mend it. A folder's names are judged together."""
    import ftfy

    catalog, unmangled = library.catalog(), cache(ftfy.fix_encoding)
    with library.store.reading() as db:
        query = r"""SELECT track_id FROM track_fields
            WHERE instr(fields, '\u00') OR instr(fields, '\u04')"""
        rows = catalog.rows_of(np.array([number for (number,) in db.execute(query)], np.int64))
    tracks = catalog.tracks.take(rows[~catalog.offline[rows]])
    tracks = sorted((t for t in tracks if not t.is_span), key=attrgetter("folder", "path"))
    writes = []
    for _, beside in groupby(stored_files(library.store, tracks), lambda each: each[0].folder):
        files = list(beside)
        texts = {text for *_, fields in files for name in _TEXTS for text in fields.get(name, ())}
        mended = {text: unmangled(text) for text in sorted(texts) if not text.isascii()}
        # ftfy knows misread UTF-8. It also turns control codes into Western punctuation.
        mended |= _in_code_page(text for text, new in mended.items() if len(new) == len(text))
        for track, stamp, fields in files:
            values = {
                name: list(dict.fromkeys(mended.get(text, text).strip() for text in fields[name]))
                for name in _TEXTS
                if name in fields
            }
            if write := file_write(track, stamp, fields, values):
                writes.append(write)
    return writes


def _in_code_page(texts: Iterable[str]) -> dict[str, str]:
    """Cyrillic, Greek, Japanese and the like, read as Latin-1."""
    raw = {}
    for text in texts:
        for encoding in ("cp1252", "latin-1"):
            with contextlib.suppress(UnicodeEncodeError):
                raw[text] = text.encode(encoding)
    suspects = [text for text in raw if _UNREADABLE.search(text)]
    if not suspects:
        return {}
    short = [text for text in raw if text not in suspects and _NO_LATIN.fullmatch(text)]
    pairs, sure = decoded([(text, raw[text]) for text in suspects + short])
    return {old: new for old, new in pairs if sure and _OTHER_SCRIPT.search(new)}
