"""Which tracks pass a filter."""

import os
from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.features.search.query_context import LibraryContext
from qbd_desktop.library.catalog import Catalog
from qbd_desktop.library.names import fold
from qbd_desktop.meaning.query.objects import Filter, Name

Mask = NDArray[np.bool_]


def passing(condition: Filter, around: LibraryContext) -> Mask:
    """A track that lacks the figure fails, and so passes the filter's negation."""
    return _meeting(condition, around) != condition.negated


def _meeting(condition: Filter, around: LibraryContext) -> Mask:
    catalog = around.catalog
    match condition.field:
        case "year":
            within = _within(catalog.years, condition)
            return within | around.mask(Name(condition.text)) if condition.text else within
        case "bpm":
            return _within(catalog.sounds.measure("bpm"), condition)
        case "length":
            return _within(catalog.durations, condition)
        case "key":
            return np.isin(catalog.sounds.measure("key"), condition.keys)
        case "folder":
            return _in_folder(catalog, condition.text)
        case "genre":
            found = around.of_genre(condition.text)
            return found if found.any() else around.of_genre(condition.text, unfinished=True)
        case "mood":
            return around.carrying(condition.text)
    name = Name(condition.text, (condition.field,))
    return around.mask(name if around.has(name) else Name(name.phrase, name.columns, False, True))


def _within(values: NDArray[np.float32], condition: Filter) -> Mask:
    shown = np.rint(values)
    return (shown >= condition.low) & (shown <= condition.high)


def folders_of(catalog: Catalog) -> tuple[list[str], NDArray[np.intp]]:
    """Each folder once, folded and with slashes, and the number of each track's folder."""
    numbers: dict[str, int] = defaultdict(lambda: len(numbers))
    of_track = [numbers[track.path.rpartition(os.sep)[0]] for track in catalog.tracks]
    return [_comparable(folder) + "/" for folder in numbers], np.array(of_track, np.intp)


def _comparable(path: str) -> str:
    return fold(path).replace("\\", "/")


def _in_folder(catalog: Catalog, text: str) -> Mask:
    """A whole path means that folder and those in it; anything else is part of a folder's path."""
    folders, of_track = catalog.from_tags(folders_of)
    if text.startswith(("~/", "~\\")):
        text = os.path.expanduser("~") + text[1:]
    wanted = _comparable(text)
    if os.path.isabs(text):
        wanted = wanted.rstrip("/") + "/"
    return np.array([wanted in folder for folder in folders], bool)[of_track]
