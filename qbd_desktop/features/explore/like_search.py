"""Searches that may have examples. With them they are similar music, which heeds Never in Mixes."""

from collections.abc import Sequence
from typing import Any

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
    avoided = never_in_mixes(library, catalog)
    results = search(library, catalog, text, like, allowed=allowed, avoided=avoided, **options)
    if results.avoided and not results.notice:
        results.notice = f"Never in Mixes leaves out {count(results.avoided, 'track')}."
    return results
