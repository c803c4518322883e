"""A preview of writes that a person asked for: each change, and the button that makes them."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from qbd_desktop.features.tag.edits import FileWrite, title_of
from qbd_desktop.formatting import count
from qbd_desktop.library.names import displayable
from qbd_desktop.tags.fields import TRACK_FIELDS
from qbd_desktop.ui.tag.jobs import TagWriteRunner
from qbd_desktop.ui.widgets.plain_text import Label, confirm
from qbd_desktop.ui.widgets.tables import RowModel, selected_positions

_HEADINGS = {"File": "", "Tag": "", "Now": "", "New": ""}


class ChangeLine(NamedTuple):
    write: FileWrite
    field: str
    is_first: bool  # of its file


def change_lines(writes: Sequence[FileWrite]) -> list[ChangeLine]:
    """For a worker thread."""
    return [
        ChangeLine(write, field, not place)
        for write in writes
        for place, field in enumerate([*write.new, *write.repeated])
    ]


def consent_box() -> QCheckBox:
    box = QCheckBox("Convert ID3v2.2 to 2.3")
    box.setToolTip(
        "Files with this old kind of tag are otherwise skipped. Undo does not convert back."
    )
    return box


def may_write(parent: QWidget, what: str) -> bool:
    safety = "Each file is copied and checked before it is replaced. You can undo this later."
    return confirm(parent, f"{what}\n\n{safety}", "Write")


class ChangeList(QWidget):
    started = Signal()

    def __init__(self, jobs: TagWriteRunner, verb: str) -> None:
        super().__init__()
        self._jobs, self._verb = jobs, verb
        self.writes: Sequence[FileWrite] = ()
        self.model = RowModel(_HEADINGS)
        self.table = self.model.table("Changes", {1: "Album artist"})
        self.note, self.convert = Label(wrap=True), consent_box()
        self.write_button = QPushButton(verb)
        self.write_button.clicked.connect(lambda: self.write(self.writes))
        self.buttons = QHBoxLayout()
        self.buttons.addWidget(self.convert, 1)
        self.buttons.addWidget(self.write_button)
        column = QVBoxLayout(self)
        column.addWidget(self.note)
        column.addWidget(self.table, 1)
        column.addLayout(self.buttons)
        for signal in (jobs.began, jobs.ended):
            signal.connect(self._follow)

    def show_changes(
        self, note: str, writes: Sequence[FileWrite] = (), lines: Sequence[ChangeLine] = ()
    ) -> None:
        self.writes = writes
        self.note.setText(note)
        self.model.show(lines, _cells)
        self._follow()

    def selected_writes(self) -> list[FileWrite]:
        chosen = (self.model.items[place].write for place in selected_positions(self.table))
        return list({write.file_id: write for write in chosen}.values())

    def write(self, writes: Sequence[FileWrite]) -> None:
        if len(writes) == 1 or may_write(self, f"{self._verb} {count(len(writes), 'file')}?"):
            convert = self.convert.isChecked()
            self._jobs.run(
                "Writing tags",
                "written",
                lambda writer: (len(writes), writer.write(writes, convert)),
            )
            self.started.emit()

    def _follow(self) -> None:
        files = len(self.writes)
        self.write_button.setText(f"{self._verb} {count(files, 'File')}" if files else self._verb)
        self.write_button.setEnabled(bool(files) and not self._jobs.busy)


def _cells(line: ChangeLine) -> tuple[str, ...]:
    write, field, is_first = line
    if field in write.new:
        old, new = "; ".join(write.old[field]), "; ".join(write.new[field]) or "(cleared)"
    else:
        old, new = "(in the old tag)", write.repeated[field]
    title = title_of(field) if field in TRACK_FIELDS else field.capitalize()
    return displayable(PurePath(write.path).name) * is_first, title, displayable(old), new
