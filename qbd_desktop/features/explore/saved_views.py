"""A saved search's axis ranges and sort, applied without the window."""

from dataclasses import replace

import numpy as np

from qbd_desktop.features.explore.axes import Axis, AxisRange
from qbd_desktop.features.search.ordering import Sort, sorted_rows
from qbd_desktop.features.search.results import Results
from qbd_desktop.features.search.saved import SavedSearch
from qbd_desktop.library.catalog.catalog import Catalog, Mask
from qbd_desktop.library.library import Library


def within_ranges(library: Library, catalog: Catalog, search: SavedSearch) -> Mask | None:
    masks = [AxisRange.from_saved(library, saved)(catalog) for saved in search.ranges]
    return np.logical_and.reduce(masks) if masks else None


def in_saved_order(library: Library, results: Results, search: SavedSearch) -> Results:
    if not search.sort:
        return results
    catalog = results.catalog
    scores = np.zeros(len(catalog), np.float32)
    scores[results.rows] = results.scores
    axis = Axis.from_heading(search.sort)
    columns = {search.sort: axis.places(library, catalog)} if axis else {}
    rows, _ = sorted_rows(results, Sort(search.sort, search.descending), columns)
    return replace(results, rows=rows, scores=scores[rows])
