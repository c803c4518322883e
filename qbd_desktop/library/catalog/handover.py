"""Giving the stars and plays of copies to the ones that are kept."""

from collections.abc import Mapping

import numpy as np

from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.catalog.fields import numbers_of
from qbd_desktop.library.catalog.history import history_of, rows_by_entry
from qbd_desktop.library.store.database import Store
from qbd_desktop.library.store.history import Edit, move_rows, set_stars
from qbd_desktop.tags.fields import TRACK_FIELDS


def hand_over_history(store: Store, catalog: Catalog, keepers: Mapping[int, int]) -> Edit:
    """`keepers` gives the keeper's row for each lesser copy's row. Plays add up. A keeper with no
    stars gets the most that a copy has, even in its tag. `take_back` undoes it, also after the
    result has been through JSON."""
    stars = np.ceil(np.nan_to_num(numbers_of(store, catalog, TRACK_FIELDS["rating"]))).astype(int)
    best: dict[int, int] = {}
    for lesser, keeper in keepers.items():
        best[keeper] = int(stars[keeper] or max(best.get(keeper, 0), stars[lesser]))
    # Only where a copy brings stars, which might otherwise hide the keeper's.
    has_own = ~np.isnan(history_of(store, catalog).stars)
    rated = {keeper for lesser, keeper in keepers.items() if stars[lesser] or has_own[lesser]}
    with store.writing():
        entries = rows_by_entry(store, catalog).items()
        heirs = {entry: catalog.tracks[keepers[row]] for entry, row in entries if row in keepers}
        added = set_stars(store, [(catalog.tracks[row], best[row]) for row in rated]).added
        return move_rows(store, heirs)._replace(added=added)
