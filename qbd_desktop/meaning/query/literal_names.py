"""Names that cutting a text into words would destroy: "!!!", and "02 - Take 2 (1999).mp3"."""

import re

from qbd_desktop.disk import AUDIO_SUFFIXES
from qbd_desktop.meaning.query.objects import FILE_NAME, NAME_COLUMNS, Name, Query, Term
from qbd_desktop.meaning.query.phrases import QueryContext
from qbd_desktop.meaning.spelling import tokens_in

_SIGNS = re.compile(r"(?<!\S)(?P<negated>-(?=[^\s-])|not )?(?P<signs>[^\w\s|]+(?: \))?)(?!\S)")


def take_file_name(text: str, query: Query, around: QueryContext) -> bool:
    """Whether the text is a file's name with its extension. If so, it is added to `query`."""
    stem, _, suffix = text.strip('"“” ').rpartition(".")
    if not (suffix.lower() in AUDIO_SUFFIXES and around.has(name := Name(stem, FILE_NAME))):
        return False
    query.terms.append(Term(f"{stem}.{suffix}", "name", [(0, len(text))], name=name))
    return True


def take_signs(text: str, query: Query, around: QueryContext) -> str:
    """Adds the names made only of signs to `query`, and returns the text with bars in their place.
    Among words a sign is mostly punctuation, so there it can only be an artist."""
    columns = ("artist",) if tokens_in(text) else NAME_COLUMNS
    for found in _SIGNS.finditer(text):
        name = Name(found["signs"].strip('"“”'), columns)
        if around.has(name):
            negated, (start, end) = bool(found["negated"]), found.span()
            query.terms.append(
                Term(name.phrase, "name", [(start, end)], name=name, negated=negated)
            )
            text = text[:start] + "|" * (end - start) + text[end:]
    return text
