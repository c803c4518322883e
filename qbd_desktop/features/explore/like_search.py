"""Searches that may have examples. With them they are similar music, which heeds Never in Mixes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from qbd_desktop.features.explore.never_in_mixes import Mask, never_in_mixes
from qbd_desktop.features.search.ranking import search
from qbd_desktop.features.search.results import Results
from qbd_desktop.formatting import count
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.library import Library


def search_like(
    library: Library,
    catalog: Catalog,
    text: str,
    like: Sequence[int],
    allowed: Mask | None,
    **options: Any,
) -> Results:
    """The `options` are those of `search`."""
    if not (like or options.get("like_sounds")):
        return search(library, catalog, text, allowed=allowed, **options)
    allowed = np.ones(len(catalog), bool) if allowed is None else allowed
    left_out = allowed & unless_asked_for(library, catalog, text)
    results = search(library, catalog, text, like, allowed=allowed & ~left_out, **options)
    if left_out.any() and not results.notice:
        results.notice = f"Never in Mixes leaves out {count(int(left_out.sum()), 'track')}."
    return results


def unless_asked_for(library: Library, catalog: Catalog, text: str) -> Mask:
    """What is never in mixes, or nothing if that is mostly what the text finds."""
    left_out = never_in_mixes(library, catalog)
    if left_out.any() and text.strip() and len(rows := search(library, catalog, text).good_rows):
        return left_out & (left_out[rows].mean() < (1 + left_out.mean()) / 2)
    return left_out
