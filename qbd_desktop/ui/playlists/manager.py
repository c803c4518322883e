"""Keeps the window's playlists current, and makes changes to them off the UI thread."""

import threading
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from qbd_desktop.features.playlists import editing
from qbd_desktop.library.library import Library
from qbd_desktop.library.store.playlists import (
    Playlist,
    delete_playlist,
    free_name,
    playlist_edits,
    set_undone,
)
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.undo import Change, Finish
from qbd_desktop.ui.widgets.dialogs import ask_name
from qbd_desktop.ui.workspace import NO_IDS, Ids

KEY = "playlist/"  # and its id, for a playlist's place
_CALM_MILLISECONDS = 1500  # a scan changes the catalog many times a second


class LoadedPlaylists(NamedTuple):
    playlists: dict[int, Playlist]
    track_ids: dict[int, Ids]
    edits: dict[int, str]  # by version


class PlaylistManager(QObject):
    changed = Signal()
    made = Signal(int)  # the id of a playlist to open

    def __init__(self, context: Context) -> None:
        super().__init__(context.window)
        self._context, self._workspace = context, context.workspace
        self.loaded = LoadedPlaylists({}, {}, {})
        self._earlier: dict[int, str] | None = None  # the edits from before the start
        self._edits_under_way = 0
        self._soon = QTimer(self, singleShot=True, interval=_CALM_MILLISECONDS)
        self._soon.timeout.connect(self.reload)
        context.workspace.catalog_changed.connect(self.reload_soon)
        context.refresher.store_changed.connect(self.reload)
        self.reload()

    @property
    def is_busy(self) -> bool:
        """Positions that are on the screen may be about to change."""
        return self._edits_under_way > 0

    def reload(self) -> None:
        library = self._workspace.library
        self._workspace.tasks.run(lambda _: _load(library), self._take, key="playlists")

    def reload_soon(self) -> None:
        if not self._soon.isActive():
            self._soon.start()

    def edit(
        self,
        change: Callable[[Library], object],
        then: Callable[[object], object] | None = None,
        finish: Finish = lambda _: None,
    ) -> None:
        space = self._workspace

        def work(_: threading.Event) -> tuple[object, dict[int, str], LoadedPlaylists]:
            store = space.library.store
            last = max([0, *playlist_edits(store), *playlist_edits(store, undone=True)])
            return change(space.library), playlist_edits(store, last), _load(space.library)

        def done(outcome: tuple[object, dict[int, str], LoadedPlaylists]) -> None:
            self._count_edits(-1)
            space.tasks.cancel("playlists")
            self.recall_edits()
            self._earlier = {}
            self._take(outcome[2])
            for edit in outcome[1].items():
                self._context.undo.record(self._change(*edit))
            if then:
                then(outcome[0])
            finish(True)

        def failed(message: str) -> None:
            self._count_edits(-1)
            space.warned.emit(message)
            finish(False)
            self.reload()

        self._count_edits(+1)
        space.tasks.run(work, done, failed=failed, pool="writes")

    def _count_edits(self, more: int) -> None:
        self._edits_under_way += more
        self._context.undo.writes_under_way += more

    def recall_edits(self) -> None:
        """Lets Undo reach those from before the start, once playlists are on a person's mind."""
        if self._earlier:
            self._context.undo.recall([self._change(*edit) for edit in self._earlier.items()])
            self._earlier = {}

    def _change(self, version: int, name: str) -> Change:
        def turn(undone: bool, finish: Finish) -> None:
            self.edit(lambda library: set_undone(library.store, [version], undone), finish=finish)

        return Change(name, partial(turn, True), partial(turn, False))

    def new(self, track_ids: Ids = NO_IDS, name: str = "New Playlist", opens: bool = True) -> None:
        brief = self._workspace.question.text if len(track_ids) else ""

        def show(made: object) -> None:
            if opens and isinstance(made, Playlist):
                self.made.emit(made.id)

        def make(library: Library) -> Playlist:
            return editing.new_playlist(library, free_name(library.store, name), track_ids, brief)

        if name := ask_name(self._context.window, "New Playlist", name):
            self.edit(make, show)

    def add(self, playlist_id: int, track_ids: Ids) -> None:
        brief = self._workspace.question.text
        self.edit(lambda library: editing.add_tracks(library, playlist_id, track_ids, brief=brief))

    def rename(self, playlist: Playlist) -> None:
        name = ask_name(self._context.window, "Rename Playlist", playlist.name)
        if name not in ("", playlist.name):
            self.edit(lambda library: editing.rename_playlist(library, playlist.id, name))

    def delete(self, playlist: Playlist) -> None:
        self.edit(lambda library: delete_playlist(library.store, playlist.id))

    def _take(self, loaded: LoadedPlaylists) -> None:
        before = self.loaded
        # The same array for the same tracks, by which views can tell that nothing has changed.
        for key, playlist in loaded.playlists.items():
            if before.playlists.get(key) == playlist:
                loaded.track_ids[key] = before.track_ids[key]
        self.loaded = loaded
        if self._earlier is None:
            self._earlier = loaded.edits
        self.changed.emit()


def _load(library: Library) -> LoadedPlaylists:
    playlists = {playlist.id: playlist for playlist in editing.list_playlists(library)}
    track_ids = {key: playlist.track_ids for key, playlist in playlists.items()}
    return LoadedPlaylists(playlists, track_ids, playlist_edits(library.store))
