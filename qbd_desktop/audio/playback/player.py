"""A player whose methods all return at once. A child process makes the sound."""

import threading
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path
from queue import SimpleQueue
from typing import Literal, NamedTuple

from qbd_desktop.audio.playback.devices import DEVICE_LOST
from qbd_desktop.audio.playback.messages import (
    LATENCY,
    Clock,
    Command,
    Device,
    Ended,
    FileClosed,
    Follow,
    Gain,
    Halt,
    Length,
    Loop,
    Measure,
    PlayRange,
    Report,
    Stalled,
    now,
)
from qbd_desktop.errors import Cancelled
from qbd_desktop.runtime.children import Child, ChildCrashed, ChildOnly

Event = Literal["length", "advanced", "finished", "failed"]


class Upcoming(NamedTuple):
    """A span of a file, and the factor that evens out its loudness."""

    path: str
    start: float = 0.0
    end: float | None = None
    level: float = 1.0


SHORTEST_LOOP = 0.05
_LONGEST_GUESS = 0.3  # how far the position runs on past the last report from the device
_CRASHED = "Playing stopped: the file or the sound device made the decoder crash."
_SERVE = ChildOnly("qbd_desktop.audio.playback.engine:serve")


class _SoundProcess(NamedTuple):
    commands: SimpleQueue[Command]
    cancel: threading.Event
    thread: threading.Thread


class Player:
    """Times are seconds in the file. `notify(event, message)` is called on another thread."""

    def __init__(self, notify: Callable[[Event, str], None] = lambda *_: None) -> None:
        self.path: str | None = None
        self.length: float | None = None
        self.loop: Loop | None = None
        self._notify = notify
        self._lock = threading.RLock()
        self._process: _SoundProcess | None = None
        self._serials = count()
        self._passage: PlayRange | None = None
        self._clock: Clock | None = None
        self._resting_at = 0.0
        self._end: float | None = None
        self._gain = 1.0
        self._file_closed = threading.Event()
        self._level: float | None = 1.0
        self._device = ""
        self._upcoming: Upcoming | None = None
        self._is_planned = True  # whether `_upcoming` has been said yet
        self._offered: dict[int, Upcoming] = {}  # as followers of this passage, by their serials
        self.device_failed = False  # whether the device was the cause of the last failure

    @property
    def playing(self) -> bool:
        return self._passage is not None

    @property
    def has_advanced(self) -> bool:
        """True from when a follower begins until the next `plan`."""
        return not self._is_planned and self._level is not None

    @property
    def position(self) -> float:
        """What is leaving the speaker now."""
        with self._lock:
            if not self._passage:
                return self._resting_at
            clock = self._clock
            seconds = clock.seconds + min(now() - clock.at, _LONGEST_GUESS) if clock else 0.0
            position = self._passage.position_after(seconds)
            return position if self.length is None else min(position, self.length)

    def prepare(self) -> None:
        """Start the sound process ahead of need, so that the first play is instant."""
        with self._lock:
            self._send(Gain(self._gain))

    def load(
        self, path: Path | str, start: float = 0.0, end: float | None = None, planned: bool = False
    ) -> None:
        """Rest at `start` in a file. Playing will finish at `end`. If it is `planned`, no sound
        begins before `plan` is called."""
        with self._lock:
            if str(path) == self.path:
                self.pause()
            else:
                self.release()
                self.length = None
            self.path, self.loop, self._resting_at, self._end = str(path), None, start, end
            self._level, self._upcoming = None if planned else 1.0, None
            self._is_planned = not planned
            self._measure()

    def plan(self, level: float | None, upcoming: Upcoming | None) -> None:
        """Say this track's level (None leaves it), and what follows it without a gap. After each
        "advanced" the latter has to be said again."""
        with self._lock:
            same = self._is_planned and upcoming == self._upcoming
            self._upcoming, self._is_planned = upcoming, True
            if level not in (None, self._level):
                self._level = level
                self._move(self.position)
            elif not same:
                self._offer()

    def set_device(self, name: str) -> None:
        """No name means the system's default. Music that is playing moves there."""
        with self._lock:
            self._device = name
            if self._process:
                self._send(Device(name))
            self._move(self.position)

    def play(self) -> None:
        with self._lock:
            if self.path is not None and not self._passage:
                if self._process is None:  # the last process may have ended before it answered
                    self._measure()
                self._begin(self._resting_at)

    def pause(self) -> None:
        with self._lock:
            self._rest()
            if self._process:
                self._send(Halt())

    def stop(self) -> None:
        """Unlike a pause, it gives the device back."""
        with self._lock:
            self.release()
            self.set_device(self._device)
            self.path = self.length = self.loop = None
            self._resting_at = 0.0

    def release(self, timeout: float = 0.0) -> None:
        """Pause and close the file, waiting at most `timeout` for that. Playing opens it again."""
        with self._lock:
            self._rest()
            if not self._process:
                return
            self._file_closed.clear()
            self._send(Halt(close_file=True))
        self._file_closed.wait(timeout)

    def seek(self, seconds: float) -> None:
        """A seek out of the loop ends the loop."""
        with self._lock:
            if self.loop and not self.loop[0] <= seconds < self.loop[1]:
                self.loop = None
            self._move(max(0.0, seconds))

    def set_loop(self, loop: Loop | None) -> None:
        """Playing goes on from where it is if that is in the loop, else from the loop's start."""
        with self._lock:
            position = self.position
            self.loop = loop if loop and loop[1] - loop[0] >= SHORTEST_LOOP else None
            if self.loop and not self.loop[0] <= position < self.loop[1]:
                position = self.loop[0]
            self._move(position)

    def set_volume(self, volume: float) -> None:
        """From 0 to 1, in steps that sound about even."""
        with self._lock:
            self._gain = min(1.0, max(0.0, volume)) ** 2
            if self._process:
                self._send(Gain(self._gain))

    def close(self) -> None:
        with self._lock:
            self._rest()
            process = self._process
            self._end_process()
        if process:
            process.thread.join(1.0)

    def _measure(self) -> None:
        if self.path is not None and self.length is None:
            self._send(Measure(self.path))

    def _move(self, position: float) -> None:
        if self._passage:
            self._begin(position)
        else:
            self._resting_at = position

    def _begin(self, start: float) -> None:
        assert self.path is not None
        self._clock, self._offered = None, {}
        serial = next(self._serials)
        self._passage = PlayRange(serial, self.path, start, self._end, self.loop, self._level)
        if self._level is not None:
            self._send(self._passage)
            self._offer()

    def _offer(self) -> None:
        if self._passage and self._is_planned:
            follower = None
            if upcoming := self._upcoming:
                path, start, end, level = upcoming
                follower = PlayRange(next(self._serials), path, start, end, None, level)
                self._offered[follower.serial] = upcoming
            self._send(Follow(self._passage.serial, follower))

    def _advance(self, clock: Clock) -> tuple[Event, str]:
        reached, self._offered = self._offered[clock.serial], {}
        if reached != self._upcoming:  # the plan changed in the last seconds
            self.release()
            return "finished", ""
        if reached.path != self.path:
            self.length = None
        self.path, start, self._end, self._level = reached
        self._passage = PlayRange(clock.serial, self.path, start, self._end, None, self._level)
        self._clock, self._upcoming, self._is_planned = clock, None, False
        self._measure()
        return "advanced", ""

    def _rest(self) -> None:
        self._resting_at, self._passage = self.position, None

    def _send(self, command: Command) -> None:
        if self._process is None:
            commands, cancel = SimpleQueue[Command](), threading.Event()
            thread = threading.Thread(
                target=self._supervise, args=(commands, cancel), name="player", daemon=True
            )
            self._process = _SoundProcess(commands, cancel, thread)
            commands.put(Gain(self._gain))
            commands.put(Device(self._device))
            thread.start()
        self._process.commands.put(command)

    def _end_process(self) -> None:
        if self._process:
            self._process.cancel.set()
        self._process = None

    def _supervise(self, commands: SimpleQueue[Command], cancel: threading.Event) -> None:
        try:
            with suppress(Cancelled, ChildCrashed, OSError), Child(background=False) as child:
                for report in child.stream(_SERVE, commands=commands, cancel=cancel):
                    self._receive(report, cancel)
        finally:
            self._receive(None, cancel)

    def _receive(self, report: Report | None, cancel: threading.Event) -> None:
        with self._lock:
            news = None if cancel.is_set() else self._take_in(report)
        if news:
            self._notify(*news)

    def _take_in(self, report: Report | None) -> tuple[Event, str] | None:
        """None says that the process has died."""
        serial = self._passage.serial if self._passage else None
        if report is None or isinstance(report, Stalled):
            return self._lost(report)
        if isinstance(report, FileClosed):
            self._file_closed.set()
        elif isinstance(report, Length):
            if report.path == self.path:
                self.length = report.seconds
                return "length", ""
        elif isinstance(report, Clock) and self._passage and report.serial in self._offered:
            return self._advance(report)
        elif report.serial != serial:
            return None
        elif isinstance(report, Clock):
            self._clock = report
        else:
            return self._ended(report)
        return None

    def _lost(self, stalled: Stalled | None) -> tuple[Event, str] | None:
        self._end_process()
        if not self._passage:
            return None
        if stalled and stalled.can_resume:
            self._measure()
            self._begin(self.position)
            return None
        self.device_failed = stalled is not None
        return self._fail(DEVICE_LOST if stalled else _CRASHED)

    def _ended(self, report: Ended) -> tuple[Event, str]:
        self.device_failed = report.device_at_fault
        if report.device_at_fault:  # its stream may be stuck, and PortAudio with it
            self._end_process()
        if report.problem:
            return self._fail(report.problem)
        self.release()
        return "finished", ""

    def _fail(self, problem: str) -> tuple[Event, str]:
        if self._passage and (clock := self._clock):
            # What the device still held was never heard.
            self._resting_at = self._passage.position_after(clock.seconds - LATENCY)
        elif self._passage:
            self._resting_at = self._passage.start
        self._passage = None
        self.release()
        return "failed", problem
