"""Library ▸ Odd Ones Out: tracks whose tags disagree with their sound, to hear and to judge."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QDialog,
    QHBoxLayout,
    QHeaderView,
    QPushButton,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
)

from qbd_desktop.features.explore.odd import USUAL_LENGTH, Oddity, confirm, odd_ones
from qbd_desktop.library.wording import count
from qbd_desktop.ui.frame import Frame
from qbd_desktop.ui.plain import Label
from qbd_desktop.ui.workspace import Workspace

_COLUMNS = ("Title", "Artist", "Tagged", "Sounds", "Odds")


class OddOnes(QDialog):
    def __init__(self, frame: Frame, workspace: Workspace) -> None:
        super().__init__(frame.window)
        self.setWindowTitle("Odd Ones Out")
        self._frame, self._workspace = frame, workspace
        self.found: list[Oddity] = []
        self.note = Label(wrap=True)
        self.table = QTreeWidget()
        self.table.setRootIsDecorated(False)
        self.table.setUniformRowHeights(True)
        self.table.setAccessibleName("Odd ones out")
        self.table.setHeaderLabels(_COLUMNS)
        self.table.setAlternatingRowColors(True)
        self.table.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.table.headerItem().setToolTip(
            4, "How much more often this sound comes without the tag"
        )
        header = self.table.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        header.setSectionResizeMode(4, QHeaderView.ResizeMode.Fixed)
        header.resizeSection(4, self.fontMetrics().horizontalAdvance("00,000 to 1") + 12)
        buttons = QHBoxLayout()
        self.play_button, self.right_button, self.list_button, close = (
            QPushButton(text, autoDefault=False)
            for text in ("&Play", "The Tag Is &Right", "&List in Tracks", "Close")
        )
        self.right_button.setToolTip("Counts as a thumb up for the tag. No file is changed.")
        for button in (self.play_button, self.right_button, self.list_button, close):
            buttons.addWidget(button)
        buttons.insertStretch(2)
        column = QVBoxLayout(self)
        column.addWidget(self.note)
        column.addWidget(self.table)
        column.addLayout(buttons)
        self.resize(860, 460)
        self.table.itemActivated.connect(self._play)
        self.table.itemSelectionChanged.connect(self._follow_choice)
        self.play_button.clicked.connect(self._play)
        self.right_button.clicked.connect(self._confirm)
        self.list_button.clicked.connect(self._list)
        close.clicked.connect(self.close)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not event.spontaneous():
            space = self._workspace
            self._show([])
            self.note.setText("Comparing tags with sound…")
            work = partial(odd_ones, space.library, space.catalog, USUAL_LENGTH)
            space.tasks.run(work, self._show, failed=self.note.setText, key="odd ones")

    def _show(self, found: list[Oddity], place: int = -1) -> None:
        self.table.clear()
        self.found = found
        for track, field, tags, odds, heard in found:
            cells = track.title, track.artist, f"{'; '.join(tags)} ({field})", ", ".join(heard)
            item = QTreeWidgetItem(self.table, [*cells, f"{odds:,.0f} to 1"])
            item.setTextAlignment(4, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        if next_one := self.table.topLevelItem(min(place, len(found) - 1)):
            self.table.setCurrentItem(next_one)
        self.note.setText(
            f"{count(len(found), 'track')} whose genre or mood does not fit, oddest first. "
            "Listen before you change a tag: QBD may be the one that is wrong."
            if found
            else "No track has a genre or mood tag that clearly disagrees with its sound."
        )
        self.list_button.setEnabled(bool(found))
        self._follow_choice()

    def _places(self) -> list[int]:
        return sorted(index.row() for index in self.table.selectionModel().selectedRows())

    def _follow_choice(self) -> None:
        ids = [self.found[place].track.id for place in self._places()]
        self.play_button.setEnabled(bool(ids))
        self.right_button.setEnabled(bool(ids))
        if ids:
            self._workspace.selection_wanted.emit(np.array(ids, np.int64))

    def _play(self) -> None:
        for place in self._places()[:1]:
            self._workspace.play_wanted.emit(self.found[place].track.id)

    def _confirm(self) -> None:
        space, places = self._workspace, self._places()
        work = partial(confirm, space.library, [self.found[place] for place in places])
        space.tasks.run(lambda _: work(), lambda _: space.words_changed.emit(), pool="writes")
        self._show([each for at, each in enumerate(self.found) if at not in places], places[0])

    def _list(self) -> None:
        self._frame.show_tab("Tracks")
        ids = list(dict.fromkeys(oddity.track.id for oddity in self.found))
        self._workspace.show_only("odd ones out", ids)
        self.close()
