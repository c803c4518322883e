"""The Playback page of Preferences: the device, the loudness, and what mixes leave out."""

from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QWidget
from shiboken6 import isValid
from superqt.utils import qdebounced

from qbd_desktop.features.explore.never_in_mixes import (
    checked_count,
    set_standing_search,
    standing_search,
)
from qbd_desktop.formatting import count
from qbd_desktop.meaning.query.parsing import MOST_CHARACTERS
from qbd_desktop.ui import theme
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.player.devices import SoundDevices
from qbd_desktop.ui.player.queue_controller import QueueController
from qbd_desktop.ui.widgets.plain_text import MutedLabel

_ABOUT = "When QBD picks tracks itself, as for a journey, it skips those that this search finds."
_TYPING_PAUSE = 250  # ms


class PlaybackPreferences(QWidget):
    def __init__(self, context: Context, queue: QueueController, devices: SoundDevices) -> None:
        super().__init__()
        self._undo, self._workspace, self._devices = context.undo, context.workspace, devices
        self.device, self.even = QComboBox(), QCheckBox("&Even out loudness between tracks")
        self.device.activated.connect(lambda: devices.choose(self.device.currentData()))
        self.even.setChecked(queue.evens_out)
        self.even.toggled.connect(queue.set_evens_out)
        self.never = QLineEdit(placeholderText="such as: christmas or length:>20")
        self.never.setEnabled(False)  # until it holds the search that stands
        self.never.setMaxLength(MOST_CHARACTERS)
        self.verdict, self._standing = MutedLabel(wrap=True), ""
        form = QFormLayout(self, verticalSpacing=theme.SPACE_L)
        form.addRow("Sound &device:", self.device)
        form.addRow("", self.even)
        form.addRow("&Never in mixes:", self.never)
        form.addRow("", MutedLabel(_ABOUT, wrap=True))
        form.addRow("", self.verdict)
        self._count_soon = qdebounced(self._count, _TYPING_PAUSE, parent=self)
        self.never.textEdited.connect(lambda: self._count_soon())
        self.never.editingFinished.connect(self._save)
        devices.changed.connect(self._list_devices)
        devices.look()
        self._list_devices()
        store = self._workspace.library.store
        self._workspace.tasks.run(lambda _: standing_search(store), self._fill, pool="writes")

    def hideEvent(self, event: QHideEvent) -> None:
        self._save()

    def _list_devices(self) -> None:
        self.device.clear()
        for name, text in self._devices.texts().items():
            self.device.addItem(text, name)
        self.device.setCurrentIndex(self.device.findData(self._devices.chosen))

    def _fill(self, text: str) -> None:
        if isValid(self):
            self._standing = text
            self.never.setEnabled(True)
            self.never.setText(text)
            self._count()

    def _count(self) -> None:
        space, text = self._workspace, self.never.text()
        space.tasks.run(
            lambda _: checked_count(space.library, space.catalog, text),
            lambda found: self._tell(f"Mixes leave out {count(found, 'track')}." if text else ""),
            failed=self._tell,
            key="never in mixes",
        )

    def _tell(self, verdict: str) -> None:
        if isValid(self):
            self.verdict.setText(verdict)

    def _save(self) -> None:
        if (text := self.never.text()) == self._standing:
            return
        self._standing, library = text, self._workspace.library

        def save() -> None:
            checked_count(library, library.catalog(), text)
            set_standing_search(library.store, text)

        self._undo.edit(
            "changing what mixes leave out",
            save,
            lambda: {"search": standing_search(library.store)},
            lambda kept: set_standing_search(library.store, kept.get("search") or ""),
        )
