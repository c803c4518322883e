"""Between the window's state and a saved search: words, examples, axis ranges and sort."""

from functools import partial
from typing import cast

from qbd_desktop.features.explore.axes import Axis, AxisRange
from qbd_desktop.features.search.saved import SavedSearch
from qbd_desktop.ui.search.answers import FIELDS, MATCH, Answers, Sort
from qbd_desktop.ui.workspace import ValueColumn, Workspace


def axis_ranges(workspace: Workspace) -> list[AxisRange]:
    return [each for each in workspace.narrowings.values() if isinstance(each, AxisRange)]


def current_search(workspace: Workspace, name: str) -> SavedSearch:
    question, sort = workspace.question, _answers(workspace).latest.sort
    ranges = tuple(each.saved for each in axis_ranges(workspace))
    order = Sort() if sort == Sort(MATCH, descending=True) else sort
    return SavedSearch(name, question.text, question.like, ranges, *order)


def restore_view(workspace: Workspace, search: SavedSearch) -> None:
    """Its axis ranges and its sort. Call it after asking, since a new question drops the sort."""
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
        _answers(workspace).sort_by(Sort(search.sort, search.descending))


def _answers(workspace: Workspace) -> Answers:
    return cast(Answers, workspace.findChild(Answers))
