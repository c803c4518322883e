"""The page of artists who share a name with others, and the dialog that picks among them."""

import threading

import numpy as np
from PySide6.QtCore import QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import (
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QPushButton,
    QTableView,
    QWidget,
)

from qbd_desktop.features.community.artists import (
    TAGS_SOURCE,
    Profile,
    best_tags,
    in_doubt,
    musicbrainz_page,
)
from qbd_desktop.library.store.community import GUESSES, Artist
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.widgets.buttons import add_button, push_button
from qbd_desktop.ui.widgets.dialogs import Button, Dialog
from qbd_desktop.ui.widgets.layouts import hbox, vbox
from qbd_desktop.ui.widgets.plain_text import Label, MutedLabel
from qbd_desktop.ui.widgets.table_page import TablePage
from qbd_desktop.ui.widgets.tables import RowModel, select_rows, selected_positions
from qbd_desktop.ui.widgets.view_updater import ViewUpdater

_Item = tuple[Profile, list[int]]  # with the ids of the artist's tracks
_STATES = {None: "Unsure", "you": "Picked by you"} | dict.fromkeys(GUESSES, "Guessed")


class NamesakesPage(TablePage[_Item]):
    def __init__(self, context: Context) -> None:
        model = RowModel(dict.fromkeys(("Artist", "State", "Tracks", "Taken to be"), ""), [2])
        widths = {0: "The Nitty Gritty Dirt Band", 1: "Picked by you  ", 2: "Tracks  "}
        super().__init__(context.workspace, "Namesakes", model, widths)
        self._context = context
        self.table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.buttons.addStretch()
        add_button(self.buttons, "Look Up Artists and Albums…", context.look_up)
        self.play = add_button(self.buttons, "Play", self._play)
        self.pick = add_button(self.buttons, "Pick the Artist…", self._pick)
        self.table.activated.connect(self._pick)
        ViewUpdater(self, context.workspace, self._load)
        self.update_controls()

    def cells(self, item: _Item) -> tuple[str, ...]:
        (credit, identity, artist, _), track_ids = item
        state = _STATES[identity.settled_by if identity else None]
        taken = "; ".join(filter(None, (artist.about, best_tags(artist)))) if artist else "Nobody"
        return credit.name, state, f"{len(track_ids):,}", taken

    def ids_of(self, item: _Item) -> list[int]:
        return item[1]

    def update_controls(self) -> None:
        for button in (self.play, self.pick):
            button.setEnabled(self.current is not None)
        advice = "Each of these names may mean another artist. Where QBD is unsure, it takes none."
        self.say(advice if self.items else "No artist that was looked up is in doubt.")

    def _load(self) -> None:
        store, catalog = self._workspace.library.store, self._workspace.catalog

        def read(_: threading.Event) -> list[_Item]:
            return in_doubt(store, catalog)

        self._workspace.tasks.run(read, self.show_items, key="namesakes")

    def _play(self) -> None:
        if self.current:
            self._context.play(self.current[1][0])

    def _pick(self) -> None:
        if self.current:
            self._context.pick_namesake(self.current[0])


class PickDialog(Dialog):
    picked = Signal(object)  # an ID or an address, or None for nobody

    def __init__(self, parent: QWidget, profile: Profile) -> None:
        super().__init__(parent, "Pick the Artist")
        self._model = RowModel(dict.fromkeys(("Name", "About", "Tags"), ""))
        self._model.show(profile.candidates, lambda each: (each.name, each.about, best_tags(each)))
        self.table = self._model.table("Artists of this name", {0: "The Nitty Gritty Band"})
        self.table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.address = QLineEdit(placeholderText="Address of a MusicBrainz page")
        form = QFormLayout()
        form.addRow("Or &another:", self.address)
        self._browse = push_button("Open in MusicBrainz", self._open)
        buttons = self.button_box(Button.Cancel)
        self.pick = buttons.addButton("Pick", QDialogButtonBox.ButtonRole.AcceptRole)
        self.none = buttons.addButton("None of These", QDialogButtonBox.ButtonRole.ActionRole)
        self.none.clicked.connect(lambda: self._answer(None))
        buttons.accepted.connect(self._pick)
        question = Label(f"Who is “{profile.credit.name[:200]}” in your library?", wrap=True)
        note = MutedLabel(f"From {TAGS_SOURCE}. Picking an artist looks up its introduction.", True)
        self.setLayout(vbox(question, self.table, form, note, hbox(self._browse, None, buttons)))
        self.resize(self.fontMetrics().averageCharWidth() * 110, self.fontMetrics().height() * 22)
        select_rows(self.table, np.flatnonzero([a == profile.artist for a in profile.candidates]))
        self.table.selectionModel().selectionChanged.connect(self._enable)
        self.table.doubleClicked.connect(self._pick)
        self.address.textChanged.connect(self._enable)
        for button in self.findChildren(QPushButton):
            button.setAutoDefault(False)
        self.pick.setDefault(True)
        self._enable()

    def _selected(self) -> Artist | None:
        return next((self._model.items[row] for row in selected_positions(self.table)), None)

    def _enable(self) -> None:
        self._browse.setEnabled(self._selected() is not None)
        self.pick.setEnabled(bool(self._selected() or self.address.text().strip()))

    def _open(self) -> None:
        if artist := self._selected():
            QDesktopServices.openUrl(QUrl(musicbrainz_page(artist)))

    def _pick(self) -> None:
        artist = self._selected()
        if choice := self.address.text().strip() or (artist and artist.id):
            self._answer(choice)

    def _answer(self, choice: str | None) -> None:
        self.picked.emit(choice)
        self.accept()
