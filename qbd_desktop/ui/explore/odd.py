"""Upkeep ▸ Odd Ones Out: tracks whose tags disagree with their sound, to hear, judge and fix."""

from functools import partial

import numpy as np

from qbd_desktop.features.explore.odd import Oddity, confirm, odd_ones, retagged
from qbd_desktop.formatting import count
from qbd_desktop.library.catalog.catalog import Rows
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.shell import TRACKS
from qbd_desktop.ui.widgets.buttons import add_button
from qbd_desktop.ui.widgets.plain_text import details_box
from qbd_desktop.ui.widgets.table_page import TablePage
from qbd_desktop.ui.widgets.tables import RowModel
from qbd_desktop.ui.widgets.view_updater import ViewUpdater
from qbd_desktop.ui.workspace import Ids

_HEADINGS = {
    "Verdict": "",
    "Title": "",
    "Artist": "",
    "Tagged": "",
    "Sounds": "",
    "Odds": "How much more often this sound comes without the tag",
}
_WIDTHS = {0: "Somewhat odd", 5: "00,000 to 1"}


class OddOnesPage(TablePage[Oddity]):
    """It has only the oddest few hundred, so each search asks for its own."""

    def __init__(self, context: Context, title: str) -> None:
        super().__init__(context.workspace, "Odd ones out", RowModel(_HEADINGS, [5]), _WIDTHS)
        self._context, self._title = context, title
        self._found: list[Oddity] | None = None
        self.play_button = add_button(self.buttons, "Play", self._play)
        self.right_button = add_button(self.buttons, "The Tag Is Right", self._confirm)
        self.right_button.setToolTip("Counts as a thumb up for the tag. No file is changed.")
        self.fix_button = add_button(self.buttons, "Change the Tag…", self._fix)
        self.buttons.addStretch()
        self.buttons.addWidget(details_box(self.table, [5]))
        self.list_button = add_button(self.buttons, "List in Tracks", self._list)
        self.table.activated.connect(self._play)
        self.table.selectionModel().selectionChanged.connect(self._announce_selection)
        self._among: Rows | None = None
        self._updater = ViewUpdater(self, context.workspace, self._load)
        context.workspace.shown_changed.connect(self._load_for_search)
        self.say("Comparing tags with sound…")

    def cells(self, item: Oddity) -> tuple[str, ...]:
        track, field, tags, odds, heard = item
        names = track.telling_title, track.artist, f"{'; '.join(tags)} ({field})", ", ".join(heard)
        return item.verdict.capitalize(), *names, f"{odds:,.0f} to 1"

    def ids_of(self, item: Oddity) -> list[int]:
        return [item.track.id]

    def key_of(self, item: Oddity) -> tuple[int, str]:
        return item.track.id, item.field

    def update_controls(self) -> None:
        if self._found is not None:
            which = "track" if self._among is None else "listed track"
            self.say(
                f"{count(len(self.items), 'track')} whose genre or mood does not fit, oddest "
                "first. Listen before you change a tag: QBD may be the one that is wrong."
                if self.items
                else f"No {which} has a genre or mood tag that clearly disagrees with its sound."
            )
        self.list_button.setEnabled(bool(self.items))
        for button in (self.play_button, self.right_button, self.fix_button):
            button.setEnabled(self.current is not None)

    def _listed_rows(self) -> Rows | None:
        return self._workspace.matched_rows() if self._workspace.is_narrowed else None

    def _load_for_search(self) -> None:
        if not np.array_equal(self._listed_rows(), self._among):  # type: ignore[arg-type]
            self._updater.now()

    def _load(self) -> None:
        space, self._among = self._workspace, self._listed_rows()
        work = partial(odd_ones, space.library, space.catalog, among=self._among)
        space.tasks.run(lambda stop: work(cancel=stop), self._show, failed=self.say, key="odd ones")

    def _show(self, found: list[Oddity]) -> None:
        self._found = found
        self.show_items(found)
        if self._among is None:
            self._context.shell.set_count(self._title, len(found))

    def _selected_ids(self) -> Ids:
        return np.array([each.track.id for each in self.selected()], np.int64)

    def _announce_selection(self) -> None:
        if self.current and self.isVisible():
            self._context.select(self._selected_ids())

    def _play(self) -> None:
        if self.current:
            self._context.play(self.current.track.id)

    def _confirm(self) -> None:
        space, chosen = self._workspace, self.selected()
        work = partial(confirm, space.library, chosen)
        space.tasks.run(lambda _: work(), lambda _: space.words_changed.emit(), pool="writes")
        self._show([each for each in self._found or () if each not in chosen])

    def _fix(self) -> None:
        space, chosen = self._workspace, self.selected()
        edit = partial(self._context.edit_tags, self._selected_ids())
        space.tasks.run(lambda _: retagged(space.library, chosen), edit)

    def _list(self) -> None:
        self._context.shell.show_tab(TRACKS)
        ids = list(dict.fromkeys(oddity.track.id for oddity in self.items))
        self._workspace.show_only("odd ones out", ids)
