"""Agreeing to look-ups, once or for all new music, beside what is sent and under what terms."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import (
    QCheckBox,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QVBoxLayout,
    QWidget,
)
from shiboken6 import isValid

from qbd_desktop.errors import QbdError
from qbd_desktop.features.community.settings import (
    LookupSettings,
    change_settings,
    mirror_address,
    settings_of,
)
from qbd_desktop.ui import theme
from qbd_desktop.ui.widgets.buttons import push_button
from qbd_desktop.ui.widgets.dialogs import Button, Dialog
from qbd_desktop.ui.widgets.layouts import hbox, vbox
from qbd_desktop.ui.widgets.plain_text import Label, MutedLabel, heading
from qbd_desktop.ui.workspace import Workspace

_PURPOSE = (
    "QBD fetches the public's tags for artists and albums, and each artist's introduction, and "
    "learns from them. No music file is changed."
)
_SENT = (
    "To MusicBrainz: artists' names, album titles, and the MusicBrainz IDs in your files.\n"
    "To ListenBrainz, Wikidata and Wikipedia: those artists' IDs, and their articles' titles.\n"
    "Each sees your network address. Paths, notes, plays and audio are never sent."
)
_TERMS = (
    "MusicBrainz's tags are under CC BY-NC-SA 3.0, which does not allow commercial use. "
    "Wikipedia's text is under CC BY-SA 4.0."
)


class ConsentDialog(Dialog):
    def __init__(self, parent: QWidget, news: str) -> None:
        super().__init__(parent, "Look Up Artists and Albums")
        self.note, buttons = MutedLabel(news, wrap=True), self.button_box(Button.Cancel)
        self.go = buttons.addButton("Look Up", QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self.accept)
        parts = Label(_PURPOSE, wrap=True), _conditions(), self.note
        self.setLayout(column := vbox(*parts, None, buttons, spacing=theme.SPACE_L))
        width = self.fontMetrics().averageCharWidth() * 92
        self.resize(width, column.totalHeightForWidth(width))


class LookupPreferences(QWidget):
    def __init__(self, workspace: Workspace, forget: Callable[[], None]) -> None:
        super().__init__()
        self._tasks, self._store, self._forget = workspace.tasks, workspace.library.store, forget
        self.keeps_up = QCheckBox("Look up &new music after each scan, without asking")
        self.keeps_up.clicked.connect(lambda: self._save(keeps_up=self.keeps_up.isChecked()))
        self.mirror = QLineEdit(placeholderText="None: use musicbrainz.org")
        self.mirror.editingFinished.connect(self._save_mirror)
        self.note, form = MutedLabel(wrap=True), QFormLayout()
        form.addRow("MusicBrainz &mirror:", self.mirror)
        forgetting = hbox(push_button("&Forget What Was Looked Up…", self._ask_to_forget), None)
        parts = self.keeps_up, _conditions(), form, self.note, None, forgetting
        self.setLayout(vbox(*parts, spacing=theme.SPACE_L))
        self._load()

    def _save_mirror(self) -> None:
        try:
            self._save(mirror=mirror_address(self.mirror.text()))
            self.note.clear()
        except QbdError as error:
            self.note.setText(f"Not saved. {error}")

    def _ask_to_forget(self) -> None:
        self._forget()
        self._load()

    def _save(self, **changes: Any) -> None:
        self._tasks.run(lambda _: change_settings(self._store, **changes), pool="writes")

    def _load(self) -> None:
        def show(settings: LookupSettings) -> None:
            if isValid(self):
                self.keeps_up.setChecked(bool(settings.keeps_up))
                self.mirror.setText(settings.mirror)
                self.setEnabled(True)

        self.setEnabled(False)  # or what stands would replace what is being chosen
        self._tasks.run(lambda _: settings_of(self._store), show, pool="writes")


def _conditions() -> QVBoxLayout:
    sent = vbox(heading("What is sent"), Label(_SENT, wrap=True), spacing=theme.SPACE_XS)
    terms = vbox(heading("Terms"), Label(_TERMS, wrap=True), spacing=theme.SPACE_XS)
    return vbox(sent, terms, spacing=theme.SPACE_L)
