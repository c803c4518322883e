"""The one player that every view shares. Its times are seconds from the start of the track."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal

from qbd_desktop.audio.playback import Event, Loop, Player

_RESTART_AFTER = 3.0  # later than this in a track, Previous goes back to its start


@dataclass(frozen=True)
class Cue:
    """A track (`start` to `end` in its file), to be played from `offset`, and only to `until`."""

    path: str | Path
    title: str
    artist: str = ""
    start: float = 0.0
    end: float | None = None
    offset: float = 0.0
    track_id: int | None = None
    until: float | None = None

    def same_track(self, other: "Cue | None") -> bool:
        return other is not None and (str(self.path), self.start) == (str(other.path), other.start)


Neighbour = Callable[[Cue, int], Cue | None]


class Deck(QObject):
    cue_changed = Signal(object)  # Cue or None
    playing_changed = Signal(bool)
    duration_changed = Signal()
    loop_changed = Signal()
    moved = Signal()  # the position jumped
    failed = Signal(str)
    play_wanted = Signal()  # Play was pressed with nothing loaded
    _reported = Signal(str, str)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.cue: Cue | None = None
        self.playing = False
        self._neighbour: Neighbour | None = None
        self._to_audition: list[Cue] = []
        self._player = Player(self._reported.emit)
        self._reported.connect(self._take_report, Qt.ConnectionType.QueuedConnection)

    @property
    def position(self) -> float:
        return max(0.0, self._player.position - self.cue.start) if self.cue else 0.0

    @property
    def duration(self) -> float | None:
        if not self.cue:
            return None
        end = self._player.length if self.cue.end is None else self.cue.end
        return None if end is None else end - self.cue.start

    @property
    def loop(self) -> Loop | None:
        if not self.cue or not (loop := self._player.loop):
            return None
        return loop[0] - self.cue.start, loop[1] - self.cue.start

    def prepare(self) -> None:
        """Call when playing becomes likely, so that it starts without delay."""
        self._player.prepare()

    def play(self, cue: Cue, neighbour: Neighbour | None = None, loop: Loop | None = None) -> None:
        """`neighbour` gives the cue after (+1) or before (-1) a cue."""
        self.load(cue, neighbour)
        if loop:
            self.set_loop(loop)
        self.resume()

    def load(self, cue: Cue, neighbour: Neighbour | None = None) -> None:
        """As `play`, but paused."""
        if neighbour or not cue.same_track(self.cue):
            self._neighbour = neighbour
        self._to_audition = []
        self._load(cue)
        self._announce()

    def audition(self, excerpts: Sequence[Cue]) -> None:
        """Play each cue up to its `until`, one after another, and then pause."""
        self.play(excerpts[0])
        self._to_audition = list(excerpts[1:])

    def resume(self) -> None:
        self._player.play()
        self._announce()

    def pause(self) -> None:
        self._player.pause()
        self._announce()

    def toggle(self) -> None:
        if self.cue is None:
            self.play_wanted.emit()
        elif self.playing:
            self.pause()
        else:
            self.resume()

    def stop(self) -> None:
        self._player.stop()
        self.cue, self._neighbour, self._to_audition = None, None, []
        self._announce()
        self.cue_changed.emit(None)
        self.loop_changed.emit()

    def next(self) -> None:
        self._step(+1)

    def previous(self) -> None:
        if self.position > _RESTART_AFTER or not self._step(-1):
            self.seek(0.0)

    def seek(self, seconds: float) -> None:
        if not self.cue:
            return
        self._end_audition()
        seconds = min(max(0.0, seconds), self.duration or float("inf"))
        self._player.seek(self.cue.start + seconds)
        self.loop_changed.emit()
        self.moved.emit()

    def set_loop(self, loop: Loop | None) -> None:
        if not self.cue or loop == self.loop:
            return
        self._end_audition()
        self._player.set_loop(loop and (self.cue.start + loop[0], self.cue.start + loop[1]))
        self.loop_changed.emit()
        self.moved.emit()

    def set_volume(self, volume: float) -> None:
        self._player.set_volume(volume)

    def release(self, path: str | Path) -> None:
        """Let a file be replaced. Only Windows needs it closed; elsewhere the music plays on."""
        if sys.platform == "win32" and self.cue and Path(self.cue.path) == Path(path):
            self._player.release(timeout=0.5)
            self._announce()

    def close(self) -> None:
        self._player.close()
        self._announce()

    def _load(self, cue: Cue) -> None:
        end = cue.end if cue.until is None else cue.start + cue.until
        self._player.load(cue.path, cue.start + cue.offset, end)
        self.cue = cue
        self.cue_changed.emit(cue)
        self.loop_changed.emit()
        self.moved.emit()

    def _end_audition(self) -> None:
        self._to_audition = []
        if self.cue and self.cue.until is not None:
            playing = self._player.playing
            self._load(replace(self.cue, offset=self.position, until=None))
            if playing:
                self._player.play()

    def _step(self, direction: int) -> bool:
        cue = self._neighbour(self.cue, direction) if self.cue and self._neighbour else None
        if cue:
            self.play(cue, self._neighbour)
        return cue is not None

    def _take_report(self, event: Event, message: str) -> None:
        if event == "length":
            self.duration_changed.emit()
        elif self.cue and not self._player.playing:  # else something newer has been started
            if event == "failed":
                self._announce()
                self.failed.emit(f"Cannot play “{self.cue.title}”. {message}")
            elif self._to_audition:
                self.audition(self._to_audition)
            elif self.cue.until is not None:
                self._end_audition()
            elif not self._step(+1):
                self.seek(0.0)
            self._announce()

    def _announce(self) -> None:
        if self.playing != self._player.playing:
            self.playing = not self.playing
            self.playing_changed.emit(self.playing)
