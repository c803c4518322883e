"""The library's axes, as the sliders, the map and the table's columns share them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal

from qbd_desktop.features.explore.axes import Axis, add_axis, list_axes, remove_axis
from qbd_desktop.ui.undo import Change, UndoHistory, Work
from qbd_desktop.ui.workspace import ValueColumn, Workspace

_SETTING = "axes/columns"


class AxesModel(QObject):
    changed = Signal()

    def __init__(self, workspace: Workspace, undo: UndoHistory) -> None:
        super().__init__(workspace)
        self._workspace, self._undo = workspace, undo
        self.axes: list[Axis] = []
        self._columns: list[ValueColumn] = []
        self._shown = set(str(workspace.settings.value(_SETTING, "")).splitlines())
        if self._shown:
            self.reload()

    def reload(self) -> None:
        space = self._workspace
        space.tasks.run(lambda _: list_axes(space.library), self._take, key="axes")

    def add(self, low: str, high: str, report: Callable[[str], object]) -> None:
        """`report` gets the refusal, or no text."""
        space = self._workspace

        def added(axis: Axis) -> None:
            add, remove = (self._undo.step(each, self.reload) for each in self._writes(axis))
            self._undo.record(Change(f"adding the axis {axis}", remove, add))
            self.reload()
            report("")

        adding = partial(add_axis, space.library, space.catalog, low, high)
        space.tasks.run(lambda _: adding(), added, failed=report, pool="writes")

    def remove(self, axis: Axis) -> None:
        add, remove = self._writes(axis)
        self._undo.perform(f"removing the axis {axis}", remove, add, self.reload)

    def _writes(self, axis: Axis) -> tuple[Work, Work]:
        library = self._workspace.library
        return (
            lambda: add_axis(library, library.catalog(), axis.low, axis.high),
            lambda: remove_axis(library, axis),
        )

    def has_column(self, axis: Axis) -> bool:
        return str(axis) in self._shown

    def show_column(self, axis: Axis, wanted: bool) -> None:
        (self._shown.add if wanted else self._shown.discard)(str(axis))
        self._workspace.settings.setValue(_SETTING, "\n".join(sorted(self._shown)))
        self._set_columns()

    def _take(self, axes: list[Axis]) -> None:
        if axes != self.axes:
            self.axes = axes
            self._set_columns()
            self.changed.emit()

    def _set_columns(self) -> None:
        space = self._workspace
        mine = {*self._shown, *(column.title for column in self._columns)}
        others = [column for column in space.columns if column.title not in mine]
        self._columns = [
            ValueColumn(str(axis), partial(axis.places, space.library), "{:.0f}".format)
            for axis in filter(self.has_column, self.axes)
        ]
        if self._columns + others != space.columns:
            space.set_columns(self._columns + others)
