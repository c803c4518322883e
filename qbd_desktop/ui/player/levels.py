"""Gives the seek bar its waveform: at once from the catalog, and finer once the track plays on."""

import threading

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QObject, QTimer

from qbd_desktop.library.catalog.shapes import heard_levels
from qbd_desktop.runtime.children import ChildOnly, in_child
from qbd_desktop.ui.player.controller import MediaItem, PlayerController
from qbd_desktop.ui.player.sliders import NO_LEVELS, SeekBar
from qbd_desktop.ui.workspace import Workspace

_FINE_LEVELS = ChildOnly("qbd_desktop.audio.levels:fine_levels")
_LINGER_MILLISECONDS = 1500  # skipping through tracks decodes none
_MOST_SECONDS = 30 * 60
_KEY = "waveform"


class LevelLoader(QObject):
    def __init__(self, bar: SeekBar, player: PlayerController, workspace: Workspace) -> None:
        super().__init__(bar)
        self._bar, self._player, self._workspace = bar, player, workspace
        self._item: MediaItem | None = None
        self._is_fine = False
        self._linger = QTimer(self, singleShot=True, interval=_LINGER_MILLISECONDS)
        self._linger.timeout.connect(self._measure)
        for signal in (player.item_changed, player.playing_changed, player.duration_changed):
            signal.connect(self._follow)

    def _follow(self) -> None:
        item = self._player.item
        # A whole file starts where its first track does.
        if not (item and self._item and item.same_track(self._item) and item.end == self._item.end):
            self._item, self._is_fine = item, False
            self._bar.show_levels(self._stored(item))
        # A pause lets go of the file, which Windows needs before its tags can be written.
        self._workspace.tasks.cancel(_KEY)
        self._linger.stop()
        if self._player.playing and not self._is_fine:
            self._linger.start()

    def _stored(self, item: MediaItem | None) -> NDArray[np.number]:
        catalog = self._workspace.catalog
        rows = catalog.rows_of([item.track_id] if item and item.track_id else [])
        if not (item and len(rows)) or catalog.tracks[rows[0]].end != item.end:
            return NO_LEVELS
        return heard_levels(catalog, rows[0]).copy()

    def _measure(self) -> None:
        if not (item := self._item) or (self._player.duration or np.inf) > _MOST_SECONDS:
            return

        def work(cancel: threading.Event) -> NDArray[np.number]:
            return in_child(_FINE_LEVELS, item.path, item.start, item.end, cancel=cancel)

        # If the file is bad, the player says so.
        self._workspace.tasks.run(work, self._take, failed=lambda _: None, key=_KEY, pool="bulk")

    def _take(self, levels: NDArray[np.number]) -> None:
        self._is_fine = True
        self._bar.show_levels(levels)
