"""Covers at the size of the grid. A child process makes them, and the latest are kept."""

import threading
from collections import OrderedDict
from contextlib import suppress

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QImage, QPixmap

from qbd_desktop.runtime.children import ChildCrashed, ChildOnly, SharedChild
from qbd_desktop.ui.tasks import Tasks

MOST_BYTES = 48_000_000
_BYTES_OF_NONE = 2_000
_THUMBNAILS = ChildOnly("qbd_desktop.features.browse.pictures:thumbnails")
_BATCH, _MOST_WANTED = 3, 150
_SECONDS_A_BATCH, _IDLE_MILLISECONDS = 30, 60_000


def image_of(pixels: tuple[int, int, bytes] | None) -> QImage | None:
    if pixels is None:
        return None
    width, height, rgb = pixels
    image = QImage(rgb, width, height, 3 * width, QImage.Format.Format_RGB888)
    return image.convertToFormat(QImage.Format.Format_RGB32)


class Thumbnails(QObject):
    loaded = Signal(object)  # paths

    def __init__(self, tasks: Tasks, parent: QObject) -> None:
        super().__init__(parent)
        self._tasks, self._child = tasks, SharedChild()
        self._kept: OrderedDict[str, QPixmap | None] = OrderedDict()
        self._wanted: dict[str, None] = {}
        self._stale: set[str] = set()
        self._side, self._is_busy = 0, False
        self.bytes = 0
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._load)
        self._idle = QTimer(self, singleShot=True, interval=_IDLE_MILLISECONDS)
        self._idle.timeout.connect(self._rest)

    @property
    def is_loading(self) -> bool:
        return self._is_busy or bool(self._wanted)

    def get(self, path: str, side: int) -> QPixmap | None:
        """The cover of a track, if it is here. If not, it is asked for."""
        if side != self._side:
            self._side = side
            self.renew()
        if path in self._kept:
            self._kept.move_to_end(path)
            if path not in self._stale:
                return self._kept[path]
        self._wanted.pop(path, None)
        self._wanted[path] = None
        if len(self._wanted) > _MOST_WANTED:
            del self._wanted[next(iter(self._wanted))]  # long since scrolled past
        self._soon.start()
        return self._kept.get(path)

    def renew(self) -> None:
        """Each is read again when it is next shown, and serves until then."""
        self._stale = set(self._kept)

    def _load(self) -> None:
        if self._is_busy or not self._wanted:
            return
        self._is_busy, side = True, self._side
        paths = [self._wanted.popitem()[0] for _ in range(min(_BATCH, len(self._wanted)))]

        def work(cancel: threading.Event) -> list[QImage | None]:
            with suppress(ChildCrashed), self._child.turn(cancel) as child:
                made = child.call(_THUMBNAILS, paths, side, cancel=cancel, timeout=_SECONDS_A_BATCH)
                return list(map(image_of, made))
            return [None] * len(paths)

        self._tasks.run(work, lambda images: self._take(paths, images, side), pool="bulk")

    def _take(self, paths: list[str], images: list[QImage | None], side: int) -> None:
        self._is_busy = False
        for path, image in zip(paths, images, strict=True):
            if side == self._side:
                self._wanted.pop(path, None)
                self._stale.discard(path)
                self.bytes -= _size(self._kept[path]) if path in self._kept else 0
                self._kept[path] = None if image is None else QPixmap.fromImage(image)
                self.bytes += _size(self._kept[path])
        while self.bytes > MOST_BYTES:
            self.bytes -= _size(self._kept.popitem(last=False)[1])
        self.loaded.emit(paths)
        self._idle.start()
        self._load()

    def _rest(self) -> None:
        self._tasks.run(lambda _: self._child.close(), pool="bulk")


def _size(picture: QPixmap | None) -> int:
    return _BYTES_OF_NONE if picture is None else 4 * picture.width() * picture.height()
