"""The order in which results are listed, for the window and for saved searches."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from qbd_desktop.features.search.results import Results
from qbd_desktop.library.catalog.albums import in_order
from qbd_desktop.library.catalog.catalog import Rows
from qbd_desktop.library.catalog.fields import Values, numbers_of
from qbd_desktop.meaning.query.objects import LEAST, MOST
from qbd_desktop.meaning.query.query import Query
from qbd_desktop.tags.fields import TRACK_FIELDS, fields_for

MATCH = "Match"
FIELDS = {
    each.heading: each for each in (*fields_for("column"), *TRACK_FIELDS.values()) if each.heading
}


class Sort(NamedTuple):
    column: str = ""  # none: album after album
    descending: bool = False


BEST_FIRST, BY_ALBUM = Sort(MATCH, descending=True), Sort()


def asked_sort(query: Query) -> Sort | None:
    """ "Most played" and "played lately" also say which tracks come first."""
    for each in query.filters:
        is_count = each.field in ("plays", "skips") and each.text in (MOST, LEAST)
        if not each.negated and (is_count or (each.field == "played" and each.low > 0)):
            return Sort(TRACK_FIELDS[each.field].heading, descending=each.text != LEAST)
    return None


def sorted_rows(
    results: Results,
    chosen: Sort | None,
    columns: Mapping[str, Values],
    given: Rows | None = None,
    browsing: Sort = BY_ALBUM,
) -> tuple[Rows, Sort]:
    """By the `chosen` sort, else best first, else as `given` (by a playlist, say), else by the sort
    for `browsing`. `columns` holds the values under headings that the caller adds."""
    catalog, rows = results.catalog, results.rows
    if given is not None and not (chosen or results.ranked):
        return given[np.isin(given, rows, kind="table")], BY_ALBUM
    sort = chosen or (BEST_FIRST if results.ranked else asked_sort(results.query) or browsing)
    if sort.column == MATCH and results.ranked:
        return rows if sort.descending else rows[::-1], sort
    values = columns.get(sort.column)
    if values is None and sort.column in FIELDS:
        values = numbers_of(results.match.context.library.store, catalog, FIELDS[sort.column])
    return in_order(catalog, rows, values, sort.descending), sort
