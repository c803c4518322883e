"""A preview of writes that a person asked for: each change, and the button that makes them."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from qbd_desktop.features.tag.edits import FileWrite, title_of
from qbd_desktop.formatting import count
from qbd_desktop.library.names import displayable
from qbd_desktop.tags.fields import TRACK_FIELDS
from qbd_desktop.ui.tag.jobs import TagWriteRunner
from qbd_desktop.ui.widgets.buttons import add_button
from qbd_desktop.ui.widgets.plain_text import confirm
from qbd_desktop.ui.widgets.table_page import TablePage
from qbd_desktop.ui.widgets.tables import RowModel
from qbd_desktop.ui.workspace import Workspace

_HEADINGS = {"File": "", "Tag": "", "Now": "", "New": ""}
_ROLES = ("new", "wiped", "uncovered", "repeated")


class ChangeLine(NamedTuple):
    write: FileWrite
    role: str  # the part of the write that it comes from
    field: str
    is_first: bool  # of its file

    @property
    def cells(self) -> tuple[str, str, str]:
        """The tag, what it is now, and what it will be."""
        write, role, field, _ = self
        if role == "repeated":
            old, new = "(in the old tag)", write.repeated[field]
        elif role == "wiped":
            old, new = "; ".join(write.wiped[field]), "(cleared in the old tag)"
        elif role == "uncovered":
            old, new = "(hidden in another tag)", "; ".join(write.uncovered[field])
        elif write.old[field] == write.new[field]:
            old, new = "(other stars in QBD)", "; ".join(write.new[field]) or "(cleared)"
        else:
            old, new = "; ".join(write.old[field]), "; ".join(write.new[field]) or "(cleared)"
        title = title_of(field) if field in TRACK_FIELDS else field.capitalize()
        return title, displayable(old), new


def change_lines(writes: Sequence[FileWrite]) -> list[ChangeLine]:
    """For a worker thread."""
    lines = []
    for write in writes:
        parts = [(role, field) for role in _ROLES for field in getattr(write, role)]
        lines += [ChangeLine(write, *part, not place) for place, part in enumerate(parts)]
    return lines


def may_write(parent: QWidget, what: str) -> bool:
    safety = "Each file is copied and checked before it is replaced. You can undo this later."
    return confirm(parent, f"{what}\n\n{safety}", "Write")


def start_writing(
    parent: QWidget, jobs: TagWriteRunner, verb: str, writes: Sequence[FileWrite]
) -> bool:
    """It asks first about more than one file."""
    if agreed := len(writes) == 1 or may_write(parent, f"{verb} {count(len(writes), 'file')}?"):
        jobs.write(len(writes), lambda: writes)
    return agreed


class ChangeList(TablePage[ChangeLine]):
    id_field: str | None = None  # an editor is about the tracks that it was opened on
    started = Signal()

    def __init__(self, workspace: Workspace, jobs: TagWriteRunner) -> None:
        super().__init__(workspace, "Changes", RowModel(_HEADINGS), {1: "Sort album artist"})
        self._jobs = jobs
        self._writes: list[FileWrite] = []  # those that are shown
        self.buttons.addStretch()
        self.write_button = add_button(self.buttons, "Write", self._write)
        self.model.modelReset.connect(self._list_writes)
        for signal in (jobs.began, jobs.ended):
            signal.connect(self.update_controls)

    def cells(self, item: ChangeLine) -> tuple[str, ...]:
        name = displayable(PurePath(item.write.path).name) if item.is_first else ""
        return name, *item.cells

    def key_of(self, item: ChangeLine) -> tuple[int, str, str]:
        return item.write.file_id, item.role, item.field

    def show_changes(self, note: str, lines: Sequence[ChangeLine] = ()) -> None:
        self.show_items(lines)
        self.say(note)

    def _list_writes(self) -> None:
        self._writes = [line.write for line in self.items if line.is_first]

    def _write(self) -> None:
        if start_writing(self, self._jobs, "Write", self._writes):
            self.started.emit()

    def update_controls(self) -> None:
        files = len(self._writes)
        self.write_button.setText(f"Write {count(files, 'File')}" if files else "Write")
        self.write_button.setEnabled(bool(files) and not self._jobs.busy)
