"""The one player that every view shares. Its times are seconds from the start of the track."""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from numpy.typing import ArrayLike
from PySide6.QtCore import QObject, Qt, Signal

from qbd_desktop.audio.playback.messages import Loop
from qbd_desktop.audio.playback.player import Event, Player, Upcoming
from qbd_desktop.library.track import Track

_NOTHING = 0.001  # seconds that may be only rounding
_RESTART_AFTER = 3.0  # later than this in a track, Previous goes back to its start


@dataclass(frozen=True)
class MediaItem:
    """A track (`start` to `end` in its file), to be played from `offset`, and only to `until`."""

    path: str | Path
    title: str
    artist: str = ""
    start: float = 0.0
    end: float | None = None
    offset: float = 0.0
    track_id: int | None = None
    until: float | None = None

    def same_track(self, other: "MediaItem | None") -> bool:
        return other is not None and (str(self.path), self.start) == (str(other.path), other.start)


def item_of(track: Track) -> MediaItem:
    return MediaItem(
        track.path, track.title, track.artist, track.start, track.end, track_id=track.id
    )


class QueueDelegate(Protocol):
    """Knows the queue and the library, which the player does not."""

    @property
    def given_position(self) -> int | None: ...

    def start(self, track_ids: ArrayLike, position: int, offset: float) -> None: ...

    def step(self, direction: int, asked: bool) -> bool: ...

    def plan(self, keep_level: bool = False) -> None:
        """Answers, a moment later, with `PlayerController.set_plan`."""

    def advanced(self) -> None: ...

    def pass_over(self) -> None: ...


class PlayerController(QObject):
    item_changed = Signal(object)  # MediaItem or None
    playing_changed = Signal(bool)
    duration_changed = Signal()
    loop_changed = Signal()
    moved = Signal()  # the position jumped
    failed = Signal(str)
    pressed_while_empty = Signal()  # Play, with nothing loaded
    # A track's id, and a stretch of it that has played through, in no loop and no audition.
    heard = Signal(int, float, float)
    left = Signal(bool)  # the track, and whether by Next
    closing = Signal()
    _reported = Signal(str, str)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.item: MediaItem | None = None
        self.playing = False
        self.delegate: QueueDelegate | None = None
        self._upcoming: MediaItem | None = None
        self._to_audition: list[MediaItem] = []
        self._heard_to = 0.0
        self._is_skipping = False
        self._player = Player(self._reported.emit)
        self._reported.connect(self._take_report, Qt.ConnectionType.QueuedConnection)

    @property
    def position(self) -> float:
        return max(0.0, self._player.position - self.item.start) if self.item else 0.0

    @property
    def duration(self) -> float | None:
        if not self.item:
            return None
        end = self._player.length if self.item.end is None else self.item.end
        return None if end is None else end - self.item.start

    @property
    def loop(self) -> Loop | None:
        if not self.item or not (loop := self._player.loop):
            return None
        return loop[0] - self.item.start, loop[1] - self.item.start

    @property
    def queue_position(self) -> int | None:
        """Where the track that plays stood in the list that `play_tracks` was given."""
        return self.delegate.given_position if self.delegate else None

    def prepare(self) -> None:
        """Call when playing becomes likely, so that it starts without delay."""
        self._player.prepare()

    def play(self, item: MediaItem, loop: Loop | None = None) -> None:
        self.load(item)
        if loop:
            self.set_loop(loop)
        self.resume()

    def play_tracks(self, track_ids: ArrayLike, position: int = 0, offset: float = 0.0) -> None:
        """Make these the queue, in this order, and play the one at `position`."""
        if self.delegate:
            self.delegate.start(track_ids, position, offset)

    def load(self, item: MediaItem) -> None:
        """As `play`, but paused."""
        self._to_audition = []
        self._load(item)
        self._announce()

    def set_plan(self, level: float | None, upcoming: MediaItem | None, its_level: float) -> None:
        """The factor for this track's loudness (None leaves it), and what follows without a gap."""
        if self._upcoming and self._player.has_advanced:
            return  # too late: another plan is asked for once the report is in
        self._upcoming = item = upcoming if self.item and self.item.until is None else None
        span = Upcoming(str(item.path), item.start, item.end, its_level) if item else None
        self._player.plan(level, span)

    def set_device(self, name: str) -> None:
        self._player.set_device(name)

    def audition(self, excerpts: Sequence[MediaItem]) -> None:
        """Play each item up to its `until`, one after another, and then pause."""
        self.play(excerpts[0])
        self._to_audition = list(excerpts[1:])

    def resume(self) -> None:
        self._player.play()
        self._announce()

    def pause(self) -> None:
        self._player.pause()
        self._note_heard()
        self._announce()

    def toggle(self) -> None:
        if self.item is None:
            self.pressed_while_empty.emit()
        elif self.playing:
            self.pause()
        else:
            self.resume()

    def stop(self) -> None:
        self._leave()
        self._player.stop()
        self.item, self._to_audition = None, []
        self._announce()
        self.item_changed.emit(None)
        self.loop_changed.emit()

    def next(self) -> None:
        self._is_skipping = self._is_listening
        self._step(+1)
        self._is_skipping = False

    def previous(self) -> None:
        if self.position > _RESTART_AFTER or not self._step(-1):
            self.seek(0.0)

    def seek(self, seconds: float) -> None:
        if not self.item:
            return
        self._end_audition()
        seconds = min(max(0.0, seconds), self.duration or float("inf"))
        self._note_heard()
        self._player.seek(self.item.start + seconds)
        self._heard_to = seconds
        self.loop_changed.emit()
        self.moved.emit()

    def set_loop(self, loop: Loop | None) -> None:
        if not self.item or loop == self.loop:
            return
        self._end_audition()
        self._note_heard()
        self._player.set_loop(loop and (self.item.start + loop[0], self.item.start + loop[1]))
        self._heard_to = self.position
        self.loop_changed.emit()
        self.moved.emit()

    def set_volume(self, volume: float) -> None:
        self._player.set_volume(volume)

    def release(self, path: str | Path) -> None:
        """Let a file be replaced. Only Windows needs it closed; elsewhere the music plays on."""
        if sys.platform == "win32" and self.item and Path(self.item.path) == Path(path):
            self._player.release(timeout=0.5)
            self._announce()

    def close(self) -> None:
        self.closing.emit()
        self._leave()
        self._player.close()
        self._announce()

    @property
    def _is_listening(self) -> bool:
        return self.item is not None and self.item.until is None and not self.loop

    def _note_heard(self, to_the_end: bool = False) -> None:
        """Call it before the position jumps."""
        has_ended = to_the_end or (self._upcoming and self._player.has_advanced)
        start, end = self._heard_to, math.inf if has_ended else self.position
        self._heard_to = max(start, end)
        if self.item and self.item.track_id and self._is_listening and end > start + _NOTHING:
            self.heard.emit(self.item.track_id, start, end)

    def _leave(self, has_ended: bool = False) -> None:
        self._note_heard(has_ended)
        self.left.emit(self._is_skipping)

    def _load(self, item: MediaItem) -> None:
        if item.same_track(self.item) and not self._is_skipping:
            self._note_heard()  # playing it from another moment is only a seek
        else:
            self._leave()
        end = item.end if item.until is None else item.start + item.until
        self._player.load(
            item.path, item.start + item.offset, end, planned=self.delegate is not None
        )
        self._upcoming = None
        self._show(item)
        if self.delegate:
            self.delegate.plan()

    def _show(self, item: MediaItem) -> None:
        self.item, self._heard_to = item, item.offset
        self.item_changed.emit(item)
        self.loop_changed.emit()
        self.moved.emit()

    def _end_audition(self) -> None:
        self._to_audition = []
        if self.item and self.item.until is not None:
            playing = self._player.playing
            self._load(replace(self.item, offset=self.position, until=None))
            if playing:
                self._player.play()

    def _step(self, direction: int, asked: bool = True) -> bool:
        return self.delegate is not None and self.delegate.step(direction, asked)

    def _take_report(self, event: Event, message: str) -> None:
        if event == "length":
            self.duration_changed.emit()
        elif event == "advanced":
            self._catch_up()
        elif self.item and not self._player.playing:  # else something newer has been started
            if event == "failed":
                self._announce()
                blame = "" if self._player.device_failed else f"Cannot play “{self.item.title}”. "
                self.failed.emit(blame + message)
                if self.delegate and not self._player.device_failed:
                    self.delegate.pass_over()
            elif self._to_audition:
                self.audition(self._to_audition)
            elif self.item.until is not None:
                self._end_audition()
            else:
                self._leave(has_ended=True)
                if not self._step(+1, asked=False):
                    self.seek(0.0)
            self._announce()

    def _catch_up(self) -> None:
        """Follow the player into the next track, if it has gone there."""
        if self.delegate and (item := self._upcoming) and self._player.has_advanced:
            self._leave(has_ended=True)
            self._upcoming = None
            self.delegate.advanced()
            self._show(item)
            self.delegate.plan(keep_level=True)

    def _announce(self) -> None:
        if self.playing != self._player.playing:
            self.playing = not self.playing
            self.playing_changed.emit(self.playing)
