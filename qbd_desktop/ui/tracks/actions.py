"""What can be done with the listed tracks: play, find more like them, copy, export."""

from functools import partial

import numpy as np
from PySide6.QtCore import QModelIndex, QObject, QPoint
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication

from qbd_desktop.features.search.thumbs import heard_recordings
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.desktop import show_in_folder
from qbd_desktop.ui.places import TRACKS
from qbd_desktop.ui.player.controller import MediaItem
from qbd_desktop.ui.playlists.exporting import export_listed
from qbd_desktop.ui.tracks.model import COLUMNS, STARS, STRIP
from qbd_desktop.ui.tracks.stars import add_star_actions, rate
from qbd_desktop.ui.tracks.table import TrackTable
from qbd_desktop.ui.workspace import Question


class TrackActions(QObject):
    def __init__(self, context: Context, table: TrackTable) -> None:
        super().__init__(table)
        workspace, player = context.workspace, context.player
        self._context, self._workspace = context, workspace
        self._player, self._table = player, table
        add, add_for_tracks = context.shell.add_action, context.shell.add_track_action
        add_for_tracks("Play", self._play_selected)
        add_for_tracks("Play from the Start", partial(self._play_selected, False), "Shift+Return")
        add_for_tracks("More Like This", self._more_like_this, "Ctrl+L")
        add_for_tracks("Show in Folder", self._show_in_folder)
        add_for_tracks("Copy Files", self._copy, QKeySequence.StandardKey.Copy)
        add("Export Playlist…", partial(export_listed, context), "Ctrl+E")
        add("Select All", table.selectAll, QKeySequence.StandardKey.SelectAll)
        context.shell.add_menu(table.columns.menu)
        context.shell.add_menu(table.columns.sort_menu)
        add_star_actions(context)
        table.stars.rated.connect(partial(rate, context))
        table.customContextMenuRequested.connect(self._open_menu)
        table.doubleClicked.connect(self._play_row)
        table.strips.pointed_at.connect(self.play)
        context.play, context.export_playlist = self.play, partial(export_listed, context)
        workspace.selection_changed.connect(player.prepare)
        player.pressed_while_empty.connect(self._play_selected)
        player.item_changed.connect(self._mark_playing)

    def play(self, track_id: int, seconds: float | None = None) -> None:
        """From its best passage, unless told where."""
        answer, library = self._table.tracks.answer, self._workspace.library
        rows = answer.catalog.rows_of([track_id])
        if not len(rows):
            return
        ids = self._table.tracks.ids
        places = np.flatnonzero(ids == track_id)
        if not len(places):
            ids, places = np.array([track_id]), np.zeros(1, np.intp)
        # A list may hold a track twice.
        place = int(places[np.abs(places - self._table.currentIndex().row()).argmin()])
        results = answer.results if seconds is None and answer.strengths is not None else None
        self._workspace.tasks.run(
            lambda _: results.best_passage(library, int(rows[0])) if results else seconds or 0.0,
            lambda offset: self._player.play_tracks(ids, place, offset),
            key="play",
        )

    def _play_selected(self, at_match: bool = True) -> None:
        if track := self._workspace.current_track():
            self.play(track.id, None if at_match else 0.0)

    def _play_row(self, index: QModelIndex) -> None:
        if index.column() not in map(COLUMNS.index, (STRIP, STARS)):  # the first click acted
            self.play(self._table.tracks.track(index.row()).id)

    def _mark_playing(self, item: MediaItem | None) -> None:
        self._table.tracks.playing_id = item.track_id if item else None
        self._table.viewport().update()

    def _more_like_this(self) -> None:
        catalog, rows = self._workspace.catalog, self._workspace.selected_rows()
        if like := tuple(heard_recordings(catalog, rows)):
            self._context.shell.show_tab(TRACKS)
            self._workspace.ask(Question(like=like))
        else:
            self._workspace.said.emit("QBD has not listened to that yet.")

    def _show_in_folder(self) -> None:
        if track := self._workspace.current_track():
            show_in_folder(self._workspace, track.path)

    def _copy(self) -> None:
        QApplication.clipboard().setMimeData(self._table.dragged())

    def _open_menu(self, point: QPoint) -> None:
        self._context.shell.menus["Track"].popup(self._table.viewport().mapToGlobal(point))
