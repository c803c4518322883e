"""The dialog that says what a look-up sends, to whom, and under what terms."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QFormLayout, QLineEdit, QWidget

from qbd_desktop.errors import QbdError
from qbd_desktop.features.community.settings import LookupSettings, mirror_address
from qbd_desktop.ui import theme
from qbd_desktop.ui.widgets.dialogs import Button, Dialog
from qbd_desktop.ui.widgets.layouts import vbox
from qbd_desktop.ui.widgets.plain_text import Label, MutedLabel, heading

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
    agreed = Signal(str, bool)  # the mirror, and whether to keep it up
    declined_upkeep = Signal()  # at once, so that stopping needs no further look-up

    def __init__(self, parent: QWidget, settings: LookupSettings, news: str) -> None:
        super().__init__(parent, "Look Up Artists and Albums")
        self.keeps_up = QCheckBox("Also look up &new music after each scan, without asking")
        self.keeps_up.setChecked(bool(settings.keeps_up))
        self.keeps_up.toggled.connect(lambda is_on: None if is_on else self.declined_upkeep.emit())
        self.mirror = QLineEdit(settings.mirror, placeholderText="None: use musicbrainz.org")
        self.note, form = MutedLabel(news, wrap=True), QFormLayout()
        form.addRow("MusicBrainz &mirror:", self.mirror)
        buttons = self.button_box(Button.Cancel)
        self.go = buttons.addButton("Look Up", QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self._agree)
        sent = vbox(heading("What is sent"), Label(_SENT, wrap=True), spacing=theme.SPACE_XS)
        terms = vbox(heading("Terms"), Label(_TERMS, wrap=True), spacing=theme.SPACE_XS)
        parts = Label(_PURPOSE, wrap=True), sent, terms, self.keeps_up, form, self.note
        self.setLayout(column := vbox(*parts, None, buttons, spacing=theme.SPACE_L))
        width = self.fontMetrics().averageCharWidth() * 92
        self.resize(width, column.totalHeightForWidth(width))

    def _agree(self) -> None:
        try:
            mirror = mirror_address(self.mirror.text())
        except QbdError as error:
            self.note.setText(str(error))
            self.mirror.setFocus()
            return
        self.agreed.emit(mirror, self.keeps_up.isChecked())
        self.accept()
