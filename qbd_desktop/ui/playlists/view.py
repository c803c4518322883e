"""One playlist, in the centre of the window."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtWidgets import QMenu, QWidget

from qbd_desktop.features.playlists import editing
from qbd_desktop.formatting import count, total_time
from qbd_desktop.library.library import Library
from qbd_desktop.library.store.playlists import Playlist
from qbd_desktop.ui import theme
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.playlists.exporting import DELIVER_ICON, ask_to_deliver, export_playlist
from qbd_desktop.ui.playlists.manager import KEY, PlaylistManager
from qbd_desktop.ui.playlists.table import SequenceTable
from qbd_desktop.ui.widgets.buttons import add_command, push_button
from qbd_desktop.ui.widgets.layouts import NO_MARGINS, hbox, vbox
from qbd_desktop.ui.widgets.plain_text import Label, MutedLabel
from qbd_desktop.ui.workspace import NO_IDS, Ids

_EMPTY = (
    "This playlist is empty. Drag tracks onto its name in the sidebar, "
    "or choose Track ▸ Add to Playlist."
)


class PlaylistView(QWidget):
    def __init__(self, context: Context, manager: PlaylistManager) -> None:
        super().__init__()
        self._context, space = context, context.workspace
        self._workspace, self._manager, self._playlist = space, manager, Playlist("")
        self.table = table = SequenceTable(context, "Playlist")
        table.setAcceptDrops(True)
        add = partial(add_command, table)
        self.remove = add("Rem&ove from Playlist", self._remove, "Del", "Backspace")
        self.up = add("Move &Up", partial(self._shift, -1), "Alt+Shift+Up")
        self.down = add("Move &Down", partial(self._shift, 1), "Alt+Shift+Down")
        moving = QMenu("Mo&ve", self)
        moving.addActions([self.up, self.down])
        table.own_entries = [self.remove, moving.menuAction()]
        self.summary, self.remarks = Label(), MutedLabel(wrap=True)
        self.play = push_button("Play", table.play, "mdi6.play")
        self.smooth = push_button("Smoothest Order", QMenu(self), "mdi6.sine-wave")
        self.smooth.menu().addAction("By &Sound", partial(self._smooth, False))
        self.smooth.menu().addAction("By Sound, &Tempo and Key", partial(self._smooth, True))
        self.export = push_button("Export…", partial(self._hand_on, export_playlist), "mdi6.export")
        self.deliver = push_button("Deliver…", partial(self._hand_on, ask_to_deliver), DELIVER_ICON)
        self._lay_out()
        table.dropped.connect(self._drop)
        table.redrawn.connect(self._describe)
        table.picked.connect(self._enable)
        for signal in (manager.changed, space.question_changed, space.shown_changed):
            signal.connect(self._follow)
        self._follow()

    def _lay_out(self) -> None:
        buttons = self.play, self.smooth, self.export, self.deliver
        row = hbox(
            (self.summary, 1),
            *buttons,
            margins=(theme.SPACE_L, theme.SPACE_M, theme.SPACE_L, theme.SPACE_XS),
        )
        self.remarks.setContentsMargins(theme.SPACE_L, 0, theme.SPACE_L, 0)
        self.setLayout(vbox(row, self.remarks, (self.table, 1), margins=NO_MARGINS))
        self.setFocusProxy(self.table)

    def _follow(self) -> None:
        space, loaded, question = self._workspace, self._manager.loaded, self._workspace.question
        if not space.place.key.startswith(KEY):
            return
        key = int(space.place.key.removeprefix(KEY))
        is_another, track_ids = key != self._playlist.id, loaded.track_ids.get(key, NO_IDS)
        self._playlist = loaded.playlists.get(key, Playlist(""))
        is_narrowed = question.text.strip() or question.like or space.narrowings
        found = np.flatnonzero(np.isin(track_ids, space.shown_ids)) if is_narrowed else None
        self.table.empty_text = "Nothing in this playlist matches." if len(track_ids) else _EMPTY
        self.table.show_tracks(track_ids, found)
        if is_another:
            self.table.scrollToTop()
            self.table.pick([0])
        self._describe()

    def _describe(self) -> None:
        sequence = self.table.sequence
        size, shown = len(sequence.track_ids), len(sequence.items)
        whole = f"{count(size, 'track')}, {total_time(sequence.starts[-1])}"
        self.summary.setText(whole if shown == size else f"Showing {shown:,} of {whole}")
        self.remarks.setText(" ".join(editing.remarks_on(self._playlist)))
        self.remarks.setVisible(bool(self.remarks.text()))
        for each, least in ((self.play, 1), (self.export, 1), (self.deliver, 1), (self.smooth, 3)):
            each.setEnabled(size >= least)

    def _hand_on(self, ask: Callable[[Context, str, Ids], None]) -> None:
        ask(self._context, self._playlist.name, self.table.sequence.track_ids)

    def _enable(self) -> None:
        for action in (self.remove, self.up, self.down):
            action.setEnabled(self.table.selectionModel().hasSelection())

    def _edit(self, change: Callable[[Library, Playlist], object], then_pick: range) -> None:
        if not self._manager.is_busy:  # as when a key is held down
            playlist = self._playlist
            self._manager.edit(
                lambda library: change(library, playlist), lambda _: self.table.pick(then_pick)
            )

    def _remove(self) -> None:
        if positions := self.table.positions():
            after = min(positions[0], len(self.table.sequence.track_ids) - len(positions) - 1)
            self._edit(partial(editing.remove_tracks, positions=positions), range(after, after + 1))

    def _shift(self, step: int) -> None:
        if positions := self.table.positions():
            self._move(positions, positions[0] + step)

    def _move(self, positions: list[int], first: int) -> None:
        first = min(max(first, 0), len(self.table.sequence.track_ids) - len(positions))
        move = partial(editing.move_tracks, positions=positions, first=first)
        self._edit(move, range(first, first + len(positions)))

    def _drop(self, track_ids: Ids, row: int, is_from_here: bool) -> None:
        shown = self.table.sequence.items
        before = shown[row] if row < len(shown) else len(self.table.sequence.track_ids)
        if is_from_here:
            positions = self.table.positions()
            self._move(positions, before - sum(position < before for position in positions))
        else:
            self._edit(
                lambda library, playlist: editing.add_tracks(
                    library, playlist.id, track_ids, before
                ),
                range(before, before + len(track_ids)),
            )

    def _smooth(self, mix: bool) -> None:
        self._workspace.said.emit(f"“{self._playlist.name}” is being put in its smoothest order.")
        self._edit(partial(editing.smooth_playlist, mix=mix), range(1))
