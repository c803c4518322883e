"""Between the window's state and a saved search: words, examples, axis ranges and sort."""

from functools import partial

from qbd_desktop.features.explore.axes import Axis, AxisRange
from qbd_desktop.features.search.ordering import BEST_FIRST, FIELDS, MATCH, Sort
from qbd_desktop.features.search.saved import SavedSearch
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.workspace import ValueColumn, Workspace


def axis_ranges(workspace: Workspace) -> list[AxisRange]:
    return [each for each in workspace.narrowings.values() if isinstance(each, AxisRange)]


def current_search(context: Context, name: str) -> SavedSearch:
    workspace = context.workspace
    question, sort = workspace.question, context.search.latest.sort
    ranges = tuple(each.saved for each in axis_ranges(workspace))
    order = Sort() if sort == BEST_FIRST else sort
    return SavedSearch(name, question.text, question.like, ranges, *order)


def restore_view(context: Context, search: SavedSearch) -> None:
    """Its axis ranges and its sort. Call it after asking, since a new question drops the sort."""
    workspace = context.workspace
    for each in axis_ranges(workspace):
        workspace.narrow(str(each), None)
    for saved in search.ranges:
        each = AxisRange.from_saved(workspace.library, saved)
        workspace.narrow(str(each), each)
    columns = {MATCH, *FIELDS, *(column.title for column in workspace.columns)}
    if search.sort not in columns and (axis := Axis.from_heading(search.sort)):
        places = partial(axis.places, workspace.library)
        workspace.set_columns([*workspace.columns, ValueColumn(str(axis), places, "{:.0f}".format)])
    if search.sort:
        context.search.sort_by(Sort(search.sort, search.descending))
