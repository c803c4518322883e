"""Puts the Structure tab and its commands in the window. Nothing heavy loads until one is used."""

from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from qbd_desktop.features.search.alike_passages import wording_of
from qbd_desktop.features.search.thumbs import heard_recordings
from qbd_desktop.features.structure.source import Source
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.lazy import lazy_import
from qbd_desktop.ui.places import TRACKS
from qbd_desktop.ui.workspace import Question

if TYPE_CHECKING:
    from qbd_desktop.ui.structure import previews, session, view
else:
    previews = lazy_import("qbd_desktop.ui.structure.previews")
    session = lazy_import("qbd_desktop.ui.structure.session")
    view = lazy_import("qbd_desktop.ui.structure.view")

TITLE = "Structure"


def install(context: Context) -> None:
    actions = _StructureActions(context)
    context.shell.add_tab(TITLE, actions.build, wide=True)
    context.open_file = lambda path: actions.show().open(Source.of_file(path))
    context.show_moment = actions.show_moment
    add = context.shell.add_track_action
    add("Play Summary", actions.play_preview, "Ctrl+P")
    add("Show Structure", actions.show_selected)
    add("Compare Selected Tracks", lambda: actions.show().compare_selection())
    add("Compare Tracks of the Album", lambda: actions.show().compare_album())


class _StructureActions(QObject):
    def __init__(self, context: Context) -> None:
        super().__init__(context.window)
        self._context, self._workspace, self._player = context, context.workspace, context.player
        self._previews: previews.Previews | None = None

    def build(self) -> QWidget:
        # First, so that the track is being read while pyqtgraph loads.
        opened = session.StructureModel(self._workspace, self._player, self._context.undo, self)
        opened.follow_selection()
        opened.stretch_chosen.connect(lambda *stretch: self.find_alike(opened.source, *stretch))
        return view.StructureView(opened)

    def show(self) -> "view.StructureView":
        return cast("view.StructureView", self._context.shell.show_tab(TITLE))

    def show_moment(self, source: Source, time: float | None, treble: bool) -> None:
        self.show().open(source)
        self.show().point_out(time, treble)

    def show_selected(self) -> None:
        if track := self._workspace.current_track():
            self.show().open(Source.of_track(track))

    def find_alike(self, source: Source | None, start: float, end: float) -> None:
        space = self._workspace
        rows = space.catalog.rows_of([source.track_id] if source and source.track_id else [])
        if like := tuple(heard_recordings(space.catalog, rows)):
            self._context.shell.show_tab(TRACKS)
            space.ask(Question(wording_of(start, end), like))
        else:
            space.said.emit("Only a track that the library has heard can be an example.")

    def play_preview(self) -> None:
        self._previews = self._previews or previews.Previews(self._workspace, self._player, self)
        if track := self._workspace.current_track():
            self._previews.play(track)
