"""Brings back the queue at the next start, paused where it was."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QObject, QTimer

from qbd_desktop.features.playlists.play_queue import read_entries, save_entries
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.player.controller import item_of
from qbd_desktop.ui.player.queue_controller import QueueController

_EVERY_MILLISECONDS = 15_000  # so that little is lost if the computer stops


class KeptQueue(QObject):
    """The tracks have a file of their own, since 100,000 of them would slow every setting."""

    def __init__(self, context: Context, controller: QueueController) -> None:
        super().__init__(controller)
        self._workspace, self._player = context.workspace, context.player
        self._controller, self._refresher = controller, context.refresher
        self._path = context.workspace.library.folder / "queue.npy"
        self._is_read = self._has_changed = False
        controller.changed.connect(self._note_change)
        self._refresher.refreshed.connect(self._read)
        self._player.closing.connect(self._save)
        timer = QTimer(self, interval=_EVERY_MILLISECONDS)
        timer.timeout.connect(self._save)
        timer.start()

    def _note_change(self) -> None:
        self._has_changed = True

    def _read(self) -> None:
        self._refresher.refreshed.disconnect(self._read)
        self._workspace.tasks.run(lambda _: read_entries(self._path), self._restore)

    def _restore(self, entries: np.ndarray) -> None:
        self._is_read = True
        if self._has_changed or not len(entries):
            return
        position, seconds, queue = -1, -1.0, self._controller.queue
        with suppress(ValueError):
            place, time = str(self._workspace.settings.value("player/at", "")).split()
            position, seconds = int(place), float(time)
        queue.restore(entries, position)
        self._controller.changed.emit()
        self._has_changed = False
        track = self._controller.track(queue.current_id or 0)
        if track and seconds >= 0 and track.state != "offline" and not self._player.item:
            self._player.load(replace(item_of(track), offset=seconds))

    def _save(self) -> None:
        space, queue = self._workspace, self._controller.queue
        if self._has_changed:
            entries = queue.entries()
            space.tasks.run(lambda _: save_entries(self._path, entries), pool="writes")
        elif not (self._is_read and len(queue)):
            return
        self._has_changed = False
        seconds = self._player.position if self._controller.is_current else -1
        space.settings.setValue("player/at", f"{queue.position} {seconds:.2f}")
        space.settings.sync()
