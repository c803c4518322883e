"""How many tags wait for a person to review them."""

import threading

from qbd_desktop.library.library import Library
from qbd_desktop.library.store.database import changes_to
from qbd_desktop.runtime.children import ChildOnly, in_child

_GARBLED = ChildOnly("qbd_desktop.features.tag.garbled:garbled_files")
_ODD = ChildOnly("qbd_desktop.features.explore.odd:odd_ones")
_FEW_TRACKS = 100  # starting a child would take longer than they do


def count_doubts(
    library: Library, known: tuple[str, int], cancel: threading.Event
) -> tuple[str, int]:
    """The state of the library, and its count. `known` is an earlier result, which may stand."""
    catalog = library.catalog()
    state = f"{catalog.revision} {changes_to('examples')(library)}"
    if state == known[0]:
        return known
    is_small = len(catalog) < _FEW_TRACKS
    return state, _count(library) if is_small else in_child(_count, library, cancel=cancel)


def _count(library: Library) -> int:
    return len(_GARBLED(library)) + len(_ODD(library, library.catalog()))
