"""Choosing the sound device, and following the system's default."""

import sys

from PySide6.QtCore import QObject, QTimer, Signal

from qbd_desktop.audio.playback.devices import Devices, full_name, list_devices
from qbd_desktop.audio.playback.messages import IDLE_SECONDS
from qbd_desktop.runtime.children import SharedChild
from qbd_desktop.ui.player.controller import PlayerController
from qbd_desktop.ui.workspace import Workspace

_KEY = "player/device"
# Linux's sound servers move a stream themselves, and looking there means opening every device.
WATCHES = sys.platform != "linux"
_WATCH_MILLISECONDS = 2000


class SoundDevices(QObject):
    changed = Signal()

    def __init__(self, workspace: Workspace, player: PlayerController) -> None:
        super().__init__(player)
        self._workspace, self._player = workspace, player
        self.chosen = str(workspace.settings.value(_KEY, ""))
        self._devices: Devices | None = None
        self._is_looking = False
        self._child = SharedChild()  # the sound process cannot look while it plays
        self._watch = QTimer(self, interval=_WATCH_MILLISECONDS)
        self._watch.timeout.connect(self.look)
        # A paused stream stays open on its device for a while, and must follow the default too.
        self._watch_end = QTimer(self, singleShot=True, interval=round(1000 * (IDLE_SECONDS + 1)))
        self._watch_end.timeout.connect(self._watch.stop)
        player.playing_changed.connect(self._follow_player)
        player.set_device(self.chosen)

    def choose(self, name: str) -> None:
        self.chosen = name
        self._workspace.settings.setValue(_KEY, name)
        self._player.set_device(name)

    def look(self) -> None:
        def work(_: object) -> Devices:
            with self._child.turn(None) as child:
                devices = child.call(list_devices, timeout=20)
            if not is_watching:
                self._child.close()
            return devices

        if not self._is_looking:
            self._is_looking, is_watching = True, self._watch.isActive()
            self._workspace.tasks.run(work, self._take, failed=lambda _: self._take(self._devices))

    def _follow_player(self, playing: bool) -> None:
        if not playing:
            self._watch_end.start()
        elif WATCHES:
            if not self._watch.isActive():
                self._devices = None  # a stream has just been opened on the right one
            self._watch_end.stop()
            self._watch.start()
            self.look()

    def _take(self, devices: Devices | None) -> None:
        before, self._devices, self._is_looking = self._devices, devices, False
        if devices and devices != before:
            self.chosen = full_name(self.chosen, devices.names)
            self.changed.emit()
            if before and (old := self._in_use(before)) != self._in_use(devices):
                if old not in devices.names:  # the music must not come out of the speakers
                    self._player.pause()
                self._player.set_device(self.chosen)

    def _in_use(self, devices: Devices) -> str:
        return self.chosen if self.chosen in devices.names else devices.default

    def texts(self) -> dict[str, str]:
        """What there is to choose from, by name."""
        texts = {"": "System Default"}
        texts |= {name: name for name in (self._devices.names if self._devices else ())}
        if self.chosen not in texts:
            texts[self.chosen] = f"{self.chosen} (not connected)" if self._devices else self.chosen
        return texts
