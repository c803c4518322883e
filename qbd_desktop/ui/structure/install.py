"""Puts the Structure tab and its commands in the window. Nothing heavy loads until one is used."""

from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from qbd_desktop.features.structure.source import Source
from qbd_desktop.ui.frame import Frame
from qbd_desktop.ui.player.deck import Deck
from qbd_desktop.ui.workspace import Workspace

if TYPE_CHECKING:
    from qbd_desktop.ui.structure.previews import Previews
    from qbd_desktop.ui.structure.view import StructureView

TITLE = "Structure"
MOST_EXCERPTS = 10_000


def install(frame: Frame, workspace: Workspace, deck: Deck) -> None:
    feature = _Feature(frame, workspace, deck)
    frame.add_tab(TITLE, feature.build, wide=True)
    workspace.file_dropped.connect(lambda path: feature.view().open(Source.of_file(path)))
    add = frame.add_action
    add("Track", "Play Pre&view", feature.play_preview, "Ctrl+P", "mdi6.play-box-outline")
    add("Track", "S&how Structure", feature.show_selected, icon="mdi6.view-week-outline")
    add("Track", "Save Excerpts…", lambda: feature.save_excerpts(False), icon="mdi6.content-cut")
    add("File", "Save E&xcerpts of This List…", lambda: feature.save_excerpts(True))
    add("Track", "Compare Selected Trac&ks", lambda: feature.view().compare_selection())
    add("Track", "Compare Tracks of Al&bum", lambda: feature.view().compare_album())


class _Feature(QObject):
    def __init__(self, frame: Frame, workspace: Workspace, deck: Deck) -> None:
        super().__init__(frame)
        self._frame, self._workspace, self._deck = frame, workspace, deck
        self._previews: Previews | None = None

    def build(self) -> QWidget:
        from qbd_desktop.ui.structure.session import Session

        # First, so that the track is being read while pyqtgraph loads.
        session = Session(self._workspace, self._deck, self)
        session.follow_selection()
        from qbd_desktop.ui.structure.view import StructureView

        return StructureView(session)

    def view(self) -> "StructureView":
        return cast("StructureView", self._frame.show_tab(TITLE))

    def show_selected(self) -> None:
        if track := self._workspace.current_track():
            self.view().open(Source.of_track(track))

    def save_excerpts(self, of_list: bool) -> None:
        from qbd_desktop.ui.structure.excerpts import ExcerptDialog

        space = self._workspace
        rows = space.shown_rows() if of_list else space.selected_rows()
        if not 0 < len(rows) <= MOST_EXCERPTS:
            space.said.emit(f"Excerpts are saved of 1 to {MOST_EXCERPTS:,} tracks at a time.")
            return
        sources = [Source.of_track(space.catalog.tracks[row]) for row in rows]
        ExcerptDialog(self._frame.window, space, sources, {}).open()

    def play_preview(self) -> None:
        from qbd_desktop.ui.structure.previews import Previews

        self._previews = self._previews or Previews(self._workspace, self._deck, self)
        if track := self._workspace.current_track():
            self._previews.play(track)
