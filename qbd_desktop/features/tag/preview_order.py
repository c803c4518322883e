"""Sorting and filtering the lines of a preview."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.features.tag.picking import NONE
from qbd_desktop.features.tag.preview import Flags, Lines, Preview
from qbd_desktop.features.tag.tag_settings import FIELDS
from qbd_desktop.library.albums import tagged_albums
from qbd_desktop.library.fields import numbers_of
from qbd_desktop.library.library import Library
from qbd_desktop.library.names import fold, tracks_named
from qbd_desktop.tags.fields import TRACK_FIELDS

_DIGITS = 12


class Arrangement(NamedTuple):
    text: str = ""
    field: str | None = None
    rejected: bool = False  # only the lines that have a rejected word
    sort_by: str | None = None  # title, artist, album, field, old, new, confidence or ticked
    descending: bool = False


def arranged(library: Library, preview: Preview, wanted: Arrangement) -> Lines:
    shown = preview.rejected.any(axis=1) if wanted.rejected else preview.standing()
    if wanted.field:
        shown &= preview.fields == FIELDS.index(wanted.field)
    if wanted.text.strip():
        shown &= _mentioning(library, preview, wanted.text.strip())
    lines = np.flatnonzero(shown)
    if wanted.sort_by is None:
        return lines
    keys = _sort_keys(library, preview, wanted.sort_by)[lines].astype(np.float64)
    return lines[np.argsort(-keys if wanted.descending else keys, kind="stable")]


def album_lines(preview: Preview, lines: Lines) -> Lines:
    """Every line of the albums that these lines belong to."""
    albums = preview.catalog.from_tags(tagged_albums)[preview.rows]
    return np.flatnonzero(np.isin(albums, albums[lines]))


def _mentioning(library: Library, preview: Preview, text: str) -> Flags:
    with library.store.reading() as db:
        named = np.isin(preview.catalog.ids, tracks_named(db, text, prefix=True))
    text = fold(text)
    in_word = np.array([*(text in fold(word) for word in preview.texts), False])
    in_old = np.array([text in fold("; ".join(values)) for values in preview.olds])
    found = named[preview.rows] | in_word[preview.words].any(axis=1) | in_old[preview.old]
    for line, values in preview.typed.copy().items():
        found[line] |= text in fold("; ".join(values))
    return found


def _sort_keys(library: Library, preview: Preview, column: str) -> NDArray:
    if column == "field":
        return preview.fields
    if column == "confidence":
        return preview.confidence()
    if column == "repeated":
        return np.isin(preview.rows, list(preview.old_tags))
    if column == "ticked":
        return preview.ticked
    if column == "old":
        return _ranks("; ".join(values) for values in preview.olds)[preview.old]
    if column == "new":
        typed = preview.typed.copy()
        ranks = _ranks([*preview.texts, *(values[0] for values in typed.values())])
        first = ((preview.words != NONE) & ~preview.rejected).argmax(axis=1)
        keys = ranks[preview.words[np.arange(len(preview)), first]]
        keys[list(typed)] = ranks[len(preview.texts) :]
        return keys
    return numbers_of(library.store, preview.catalog, TRACK_FIELDS[column])[preview.rows]


def _ranks(texts: Iterable[str]) -> NDArray[np.intp]:
    keys = [text.zfill(_DIGITS) if text.isdigit() else fold(text) for text in texts]
    rank = {key: number for number, key in enumerate(sorted(set(keys)))}
    return np.array([rank[key] for key in keys], np.intp)
