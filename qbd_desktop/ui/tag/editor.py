"""Track ▸ Edit Tags: one editor for one track or many, with each old value beside the new."""

import threading
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import PurePath
from typing import TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QFormLayout,
    QLineEdit,
    QPushButton,
    QToolButton,
)
from superqt.utils import qdebounced

from qbd_desktop.features.tag.edits import (
    BPM_SCALES,
    scaled_bpm,
    shared_values,
    title_of,
    typed_edits,
    writable,
)
from qbd_desktop.formatting import count
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.names import displayable
from qbd_desktop.library.track import Track
from qbd_desktop.runtime.pools import check
from qbd_desktop.tags.fields import LIST_FIELDS
from qbd_desktop.ui import theme
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.tag.changes import ChangeLine, ChangeList, change_lines
from qbd_desktop.ui.tag.jobs import TagWriteRunner
from qbd_desktop.ui.widgets.dialogs import Dialog
from qbd_desktop.ui.widgets.layouts import NO_MARGINS, ScrollingColumn, hbox
from qbd_desktop.ui.widgets.plain_text import heading, tip
from qbd_desktop.ui.workspace import Ids

T = TypeVar("T")
# Any other editable field follows these.
_FIRST = (
    *("title", "artist", "album", "albumartist", "tracknumber", "discnumber", "date"),
    *("genre", "mood", "composer", "rating", "bpm", "key", "comment"),
)
_HINTS = {
    **dict.fromkeys(LIST_FIELDS, "Put ; between several"),
    **dict.fromkeys(("date", "originaldate"), "1999 or 1999-03-27"),
    "tracknumber": "3 or 3/12",
    "rating": "1 to 5, or “library” for those given in QBD",
    "key": "Am or 8A",
    "language": "French or fra",
}
_TYPING_PAUSE = 200  # ms
_INVITATION = "Change a value, and it is previewed here. Other fields stay as they are."


class ValueBox(QLineEdit):
    """One field. `typed` is None until a person changes it."""

    changed = Signal()

    def __init__(self, name: str, shared: str | None, tracks: int) -> None:
        """`shared` is None if the tracks differ."""
        super().__init__()
        self._name, self._shared, self._hint = name, shared, _HINTS.get(name, "")
        if shared is None:
            self._hint = f"Different across {count(tracks, 'track')}"
        self.typed: str | None = None
        self.setAccessibleName(title_of(name))
        end = QLineEdit.ActionPosition.TrailingPosition
        self.erase = self.addAction(theme.icon("mdi6.close"), end)
        self.revert = self.addAction(theme.icon("mdi6.undo"), end)
        self.erase.setText("Clear this tag")
        self.revert.setText("Leave it as it is")
        self.erase.triggered.connect(lambda: self.put(""))
        self.revert.triggered.connect(lambda: self.put(None))
        # Deleting what one typed must not wipe values that were never shown.
        self.textEdited.connect(lambda text: self._take(text if text or shared else None))
        self.put(None)

    def put(self, text: str | None) -> None:
        self.setText((self._shared or "") if text is None else text)
        self.setCursorPosition(0)
        self._take(text)

    def _take(self, text: str | None) -> None:
        # The tag's own stars, typed again, take the place of others in the library.
        self.typed = None if text == self._shared and self._name != "rating" else text
        is_changed, font = self.typed is not None, self.font()
        font.setBold(is_changed)
        self.setFont(font)
        self.setPlaceholderText("Will be cleared" if is_changed else self._hint)
        self.setToolTip(tip(f"Now: {self._shared}") if self._shared else "")
        self.revert.setVisible(is_changed)
        self.erase.setVisible(not is_changed and self._shared != "")
        self.changed.emit()


class TagEditor(Dialog):
    def __init__(
        self, context: Context, jobs: TagWriteRunner, ids: Ids, offered: Mapping[str, str]
    ) -> None:
        """`offered` has values to start with."""
        super().__init__(context.window, "Edit Tags")
        self._workspace, self._offered = context.workspace, offered
        self._tracks: Sequence[Track] = ()
        self._refused: Mapping[str, str] = {}
        self._heard_bpm: float | None = None
        self.boxes: dict[str, ValueBox] = {}
        self.scalers: dict[str, QToolButton] = {}
        self._preview_soon = qdebounced(self._preview, _TYPING_PAUSE, parent=self)
        self._fields, self.changes = (
            ScrollingColumn("Tags"),
            ChangeList(context.workspace, jobs),
        )
        cancel = QPushButton("Cancel", autoDefault=False)
        self.changes.buttons.insertWidget(1, cancel)
        self.changes.write_button.setDefault(True)
        self.changes.show_changes("Reading the tags…")
        self.setLayout(hbox((self._fields, 2), (self.changes, 3), margins=NO_MARGINS))
        self.resize(1040, 624)
        cancel.clicked.connect(self.reject)
        self.changes.started.connect(self.accept)
        self.finished.connect(self._stop)
        self._run(partial(self._read, context.workspace.catalog, ids), self._fill)

    def _stop(self) -> None:
        self._preview_soon.cancel()
        self._workspace.tasks.cancel(("edit", id(self)))

    def _run(self, work: Callable[[threading.Event], T], done: Callable[[T], None]) -> None:
        self._workspace.tasks.run(
            work, done, failed=self.changes.show_changes, key=("edit", id(self))
        )

    def _read(self, catalog: Catalog, ids: Ids, cancel: threading.Event) -> dict[str, str | None]:
        rows = list(dict.fromkeys(catalog.rows_of(ids).tolist()))
        store = self._workspace.library.store
        self._tracks, self._refused = writable(store, catalog.tracks.take(rows))
        self._heard_bpm = catalog.bpm(rows[0]) if len(rows) == 1 else None
        return shared_values(store, self._tracks, cancel)

    def _fill(self, shared: dict[str, str | None]) -> None:
        if not (tracks := self._tracks):
            self.changes.show_changes(f"There is nothing to edit.{_left_out(self._refused)}")
            return
        if any(track.is_span for track in tracks):  # the edit is of whole files, not of chapters
            name = count(len(tracks), "file") if tracks[1:] else PurePath(tracks[0].path).name
        else:
            name = count(len(tracks), "track") if tracks[1:] else tracks[0].telling_title
        self._fields.column.addWidget(title := heading(displayable(name)[:80]))
        if len(tracks) == 1:
            title.setToolTip(tip(displayable(tracks[0].path)))
        self._fields.column.addLayout(form := QFormLayout())
        self._fields.column.addStretch(1)
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        form.setVerticalSpacing(theme.SPACE_S)
        for field in dict.fromkeys([*filter(shared.__contains__, _FIRST), *shared]):
            box = self.boxes[field] = ValueBox(field, shared[field], len(tracks))
            box.put(self._offered.get(field))
            box.changed.connect(self._wait_for_typing)
            form.addRow(title_of(field), row := hbox(box))
            for scale, text in (("half", "÷2"), ("double", "×2")) if field == "bpm" else ():
                row.addWidget(button := QToolButton())
                button.setText(text)
                button.setToolTip(f"{scale.capitalize()} the tempo of each track")
                button.clicked.connect(partial(self._scale, scale))
                self.scalers[scale] = button
        first = self.boxes[next(f for f in (*self._offered, *self.boxes) if f in self.boxes)]
        first.show()  # a dialog that is still opening forgets the focus of a hidden widget
        first.setFocus()
        self._preview()

    def _scale(self, scale: str) -> None:
        box = self.boxes["bpm"]
        if box.text() in BPM_SCALES:
            box.put(scale if scale == box.text() else None)
        else:
            bpm = scaled_bpm(box.text() or str(self._heard_bpm), BPM_SCALES[scale])
            box.put(str(bpm) if bpm else box.text() or scale)

    def _wait_for_typing(self) -> None:
        self._stop()
        self.changes.write_button.setEnabled(False)
        self._preview_soon()

    def _preview(self) -> None:
        typed = {name: box.typed for name, box in self.boxes.items() if box.typed is not None}

        store, catalog = self._workspace.library.store, self._workspace.catalog

        def work(cancel: threading.Event) -> tuple[str, list[ChangeLine]]:
            tracks, refused = writable(store, self._tracks if typed else (), typed)
            writes = []
            for write in typed_edits(store, tracks, typed, catalog=catalog):
                check(cancel)
                writes.append(write)
            note = f"{count(len(writes), 'file')} will change. You can undo this later."
            left_out = _left_out({**self._refused, **refused})
            return (note if writes else _INVITATION) + left_out, change_lines(writes)

        self._run(work, lambda shown: self.changes.show_changes(*shown))


def _left_out(refused: Mapping[str, str]) -> str:
    reasons = Counter(refused.values())
    return "".join(f" {count(files, 'file')} left out: {why}" for why, files in reasons.items())
