"""Which tracks pass a filter."""

import os
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.features.search.query_context import LibraryContext
from qbd_desktop.library.catalog import Catalog, Rows
from qbd_desktop.library.fields import TEXT_KINDS, distinct_values, numbers_of
from qbd_desktop.library.names import fold
from qbd_desktop.library.store import Store
from qbd_desktop.meaning.query.objects import NAME_COLUMNS, Filter, Name
from qbd_desktop.tags.fields import TRACK_FIELDS

Mask = NDArray[np.bool_]


def passing(condition: Filter, around: LibraryContext) -> Mask:
    """A track that lacks the figure fails, and so passes the filter's negation."""
    return _meeting(condition, around) != condition.negated


def _meeting(condition: Filter, around: LibraryContext) -> Mask:
    field, text = TRACK_FIELDS[condition.field], condition.text
    if field.kind == "folder":
        return _in_folder(around, text)
    if field.name == "mood":  # also the words that were taught
        return around.carrying(text)
    if field.name in NAME_COLUMNS:
        name = Name(text, (field.name,))
        return around.mask(name if around.has(name) else replace(name, unfinished=True))
    if field.kind in TEXT_KINDS:
        found = around.having(field, text)
        return found if found.any() else around.having(field, text, unfinished=True)
    values = numbers_of(around.library.store, around.catalog, field)
    if field.kind == "key":
        return np.isin(values, condition.keys)
    shown = np.floor(values) if field.kind == "number" else np.rint(values)
    within = (shown >= condition.low) & (shown <= condition.high)
    return within | around.mask(Name(text)) if text else within  # "1999" may be a name


def folders_of(store: Store, catalog: Catalog) -> tuple[Rows, list[str]]:
    """The number of each track's folder, and each folder once, folded and with slashes."""
    return distinct_values(store, catalog, TRACK_FIELDS["folder"], _as_folder)


def _as_folder(path: str) -> str:
    return _comparable(path) + "/"


def _comparable(path: str) -> str:
    return fold(path).replace("\\", "/")


def _in_folder(around: LibraryContext, text: str) -> Mask:
    """A whole path means that folder and those in it; anything else is part of a folder's path."""
    of_track, folders = folders_of(around.library.store, around.catalog)
    if text.startswith(("~/", "~\\")):
        text = os.path.expanduser("~") + text[1:]
    wanted = _comparable(text)
    if os.path.isabs(text):
        wanted = wanted.rstrip("/") + "/"
    return np.array([wanted in folder for folder in folders], bool)[of_track]
