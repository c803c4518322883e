"""Plays a track's summary: the section that stands for it best."""

from PySide6.QtCore import QObject
from superqt.utils import qdebounced

from qbd_desktop.features.structure.forms import form_of
from qbd_desktop.features.structure.reader import Reader
from qbd_desktop.features.structure.source import Source
from qbd_desktop.formatting import moment
from qbd_desktop.library.track import Track
from qbd_desktop.structure.form import Form
from qbd_desktop.ui.player.controller import PlayerController
from qbd_desktop.ui.structure.session import IDLE_MILLISECONDS, item_of
from qbd_desktop.ui.workspace import Workspace


class Previews(QObject):
    def __init__(self, workspace: Workspace, player: PlayerController, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace, self._player = workspace, player
        self._reader = Reader()
        self._rest_soon = qdebounced(self._rest, IDLE_MILLISECONDS, parent=self)

    def _rest(self) -> None:
        self._workspace.tasks.run(lambda _: self._reader.close())

    def play(self, track: Track) -> None:
        space, source = self._workspace, Source.of_track(track)
        space.said.emit(f"Finding the summary of “{source.title}”…")
        self._rest_soon()
        space.tasks.run(
            lambda cancel: form_of(space.library, self._reader, source, None, cancel),
            lambda form: self._play(source, form),
            failed=lambda reason: space.warned.emit(f"Cannot play “{source.title}”. {reason}"),
            key="play",  # shared with the track list, so that the later request wins
        )

    def _play(self, source: Source, form: Form) -> None:
        if not (summary := form.summary):
            self._workspace.said.emit(form.note)
            self._player.audition([item_of(source)])
            return
        span = f"{moment(summary.start)} to {moment(summary.end)}"
        self._workspace.said.emit(f"Summary: section {summary.title}, {span}.")
        self._player.audition([item_of(source, summary.start, summary.end)])
