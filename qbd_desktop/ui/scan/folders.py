"""The Folders dialog."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QGridLayout,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QWidget,
)

from qbd_desktop.features.scan.queue import listen_first
from qbd_desktop.library.names import displayable
from qbd_desktop.library.store import folders
from qbd_desktop.library.store.database import Store
from qbd_desktop.library.store.folders import Folder
from qbd_desktop.ui import theme
from qbd_desktop.ui.desktop import choose_folder
from qbd_desktop.ui.scan.scanner import Scanner
from qbd_desktop.ui.widgets.buttons import add_button
from qbd_desktop.ui.widgets.dialogs import Dialog
from qbd_desktop.ui.widgets.layouts import vbox
from qbd_desktop.ui.widgets.plain_text import MutedLabel, confirm


def add_folder(parent: QWidget, scanner: Scanner) -> None:
    if path := choose_folder(parent, "Choose a Music Folder"):
        scanner.add([path])


class FoldersDialog(Dialog):
    def __init__(self, parent: QWidget, scanner: Scanner) -> None:
        super().__init__(parent, "Folders")
        self._scanner = scanner
        self.list = QListWidget()
        self.list.setAccessibleName("Folders")
        self.list.setSpacing(theme.SPACE_XS)
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.buttons: dict[str, QPushButton] = {}
        side = vbox()
        for text, tip, act in (
            ("Add…", "Add a music folder", lambda: add_folder(self, scanner)),
            ("Exclude…", "Leave out a folder inside this one", self._exclude),
            ("Listen First…", "Move a folder to the front of the queue", self._hurry),
            ("This Folder Moved…", "Say where it is now; nothing is heard again", self._move),
            ("Remove", "Take it off this list", self._remove),
        ):
            self.buttons[text] = add_button(side, text, act, hint=tip)
            self.buttons[text].setAutoDefault(False)
        side.addStretch()
        grid = QGridLayout(self)
        grid.addWidget(self.list, 0, 0)
        grid.addLayout(side, 0, 1)
        grid.addWidget(MutedLabel("Nothing here moves, changes or deletes a file."), 1, 0)
        grid.addWidget(self.button_box(), 1, 1)
        grid.setColumnStretch(0, 1)
        self.resize(680, 320)
        scanner.folders_changed.connect(self._fill)
        self._fill()

    def _fill(self) -> None:
        self._folders: list[Folder] = self._scanner.folders or []
        self.list.clear()
        for path, excluded in self._folders:
            icon = theme.icon(
                "mdi6.folder-off-outline" if excluded else "mdi6.folder-music-outline"
            )
            text = displayable(str(path)) + ("  (excluded)" if excluded else "")
            self.list.addItem(QListWidgetItem(icon, text))
        self.list.setCurrentRow(0)
        for button in list(self.buttons.values())[1:]:
            button.setEnabled(bool(self._folders))

    def _current(self) -> Folder:
        return self._folders[self.list.currentRow()]

    def _with_chosen(self, title: str, change: Callable[[Store, Path], object]) -> None:
        if path := choose_folder(self, title, self._current().path):
            self._scanner.change_folders(lambda store: change(store, path))

    def _exclude(self) -> None:
        self._with_chosen("Choose a Folder to Leave Out", folders.exclude_folder)

    def _hurry(self) -> None:
        self._with_chosen("Choose a Folder to Listen to First", listen_first)

    def _move(self) -> None:
        old = self._current().path
        self._with_chosen(
            "Where Is It Now?", lambda store, new: folders.move_folder(store, old, new)
        )

    def _remove(self) -> None:
        path, excluded = self._current()
        question = (
            f"Take the tracks in {displayable(str(path))} out of the library?\n\n"
            "The files stay. So does what QBD heard and was taught, should you add them again."
        )
        if excluded or confirm(self, question, "Remove"):
            self._scanner.change_folders(lambda store: folders.remove_folder(store, path))
