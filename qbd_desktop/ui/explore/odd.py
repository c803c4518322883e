"""Upkeep ▸ Odd Ones Out: tracks whose tags disagree with their sound, to hear, judge and fix."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from qbd_desktop.features.explore.odd import USUAL_LENGTH, Oddity, confirm, odd_ones, retagged
from qbd_desktop.formatting import count
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.shell import TRACKS
from qbd_desktop.ui.widgets.plain_text import Label, details_box
from qbd_desktop.ui.widgets.tables import RowModel, select_positions, selected_positions
from qbd_desktop.ui.widgets.view_updater import ViewUpdater

_HEADINGS = {
    "Verdict": "",
    "Title": "",
    "Artist": "",
    "Tagged": "",
    "Sounds": "",
    "Odds": "How much more often this sound comes without the tag",
}


class OddOnes(QWidget):
    def __init__(self, context: Context, title: str) -> None:
        super().__init__()
        self._context, self._workspace, self._title = context, context.workspace, title
        self.found: list[Oddity] = []
        self.note = Label("Comparing tags with sound…", wrap=True)
        self.model = RowModel(_HEADINGS, [5])
        self.table = self.model.table("Odd ones out", {0: "Somewhat odd", 5: "00,000 to 1"})
        self.details = details_box(self.table, [5])
        buttons = QHBoxLayout()
        self.play_button, self.right_button, self.fix_button, self.list_button = (
            QPushButton(text)
            for text in ("Play", "The Tag Is Right", "Change the Tag…", "List in Tracks")
        )
        self.right_button.setToolTip("Counts as a thumb up for the tag. No file is changed.")
        for button, run in (
            (self.play_button, self._play),
            (self.right_button, self._confirm),
            (self.fix_button, self._fix),
            (self.list_button, self._list),
        ):
            buttons.addWidget(button)
            button.setEnabled(False)
            button.clicked.connect(run)
        buttons.insertStretch(3)
        buttons.insertWidget(4, self.details)
        column = QVBoxLayout(self)
        column.addWidget(self.note)
        column.addWidget(self.table)
        column.addLayout(buttons)
        self.table.activated.connect(self._play)
        self.table.selectionModel().selectionChanged.connect(self._follow_choice)
        ViewUpdater(self, context.workspace, self._load)

    def _load(self) -> None:
        space = self._workspace
        work = partial(odd_ones, space.library, space.catalog, USUAL_LENGTH)
        space.tasks.run(work, self._show, failed=self.note.setText, key="odd ones")

    def _show(self, found: list[Oddity]) -> None:
        """What was selected stays so. If it has been dealt with, the next one is."""
        chosen = {(each.track.id, each.field) for each in self._chosen()}
        following = selected_positions(self.table)[:1].clip(max=len(found) - 1)[: len(found)]
        places = np.flatnonzero([(each.track.id, each.field) in chosen for each in found])
        scrolled = self.table.verticalScrollBar().value()
        self.found = found
        self.model.show(found, _cells)
        select_positions(self.table, places if len(places) else following)
        self.table.verticalScrollBar().setValue(scrolled)
        self.note.setText(
            f"{count(len(found), 'track')} whose genre or mood does not fit, oddest first. "
            "Listen before you change a tag: QBD may be the one that is wrong."
            if found
            else "No track has a genre or mood tag that clearly disagrees with its sound."
        )
        self.list_button.setEnabled(bool(found))
        self._context.shell.set_count(self._title, len(found))
        self._follow_choice()

    def _chosen(self) -> list[Oddity]:
        return [self.found[place] for place in selected_positions(self.table)]

    def _follow_choice(self) -> None:
        ids = [each.track.id for each in self._chosen()]
        for button in (self.play_button, self.right_button, self.fix_button):
            button.setEnabled(bool(ids))
        if ids and self.isVisible():
            self._context.select(np.array(ids, np.int64))

    def _play(self) -> None:
        for each in self._chosen()[:1]:
            self._context.play(each.track.id)

    def _confirm(self) -> None:
        space, chosen = self._workspace, self._chosen()
        work = partial(confirm, space.library, chosen)
        space.tasks.run(lambda _: work(), lambda _: space.words_changed.emit(), pool="writes")
        self._show([each for each in self.found if each not in chosen])

    def _fix(self) -> None:
        space, chosen = self._workspace, self._chosen()
        ids = np.array([each.track.id for each in chosen], np.int64)
        space.tasks.run(
            lambda _: retagged(space.library, chosen), partial(self._context.edit_tags, ids)
        )

    def _list(self) -> None:
        self._context.shell.show_tab(TRACKS)
        ids = list(dict.fromkeys(oddity.track.id for oddity in self.found))
        self._workspace.show_only("odd ones out", ids)


def _cells(oddity: Oddity) -> tuple[str, ...]:
    track, field, tags, odds, heard = oddity
    names = track.telling_title, track.artist, f"{'; '.join(tags)} ({field})", ", ".join(heard)
    return oddity.verdict.capitalize(), *names, f"{odds:,.0f} to 1"
