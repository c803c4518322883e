"""A saved search's axis ranges and sort, applied without the window."""

from dataclasses import replace

import numpy as np

from qbd_desktop.features.explore.axes import Axis, AxisRange
from qbd_desktop.features.search.filtering import Mask
from qbd_desktop.features.search.results import Results
from qbd_desktop.features.search.saved import SavedSearch
from qbd_desktop.library.catalog.albums import in_order
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.catalog.fields import Values, numbers_of
from qbd_desktop.library.library import Library
from qbd_desktop.tags.fields import TRACK_FIELDS


def within_ranges(library: Library, catalog: Catalog, search: SavedSearch) -> Mask | None:
    masks = [AxisRange.from_saved(library, saved)(catalog) for saved in search.ranges]
    return np.logical_and.reduce(masks) if masks else None


def in_saved_order(library: Library, results: Results, search: SavedSearch) -> Results:
    if not search.sort:
        return results
    catalog = results.catalog
    scores = np.zeros(len(catalog), np.float32)
    scores[results.rows] = results.scores
    values: Values = scores
    if field := next((each for each in TRACK_FIELDS.values() if each.heading == search.sort), None):
        values = numbers_of(library.store, catalog, field)
    elif axis := Axis.from_heading(search.sort):
        values = axis.places(library, catalog)
    rows = in_order(catalog, results.rows, values, search.descending)
    return replace(results, rows=rows, scores=scores[rows])
