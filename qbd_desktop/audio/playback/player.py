"""A player whose methods all return at once, and its link to the sound process."""

import multiprocessing
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from queue import SimpleQueue
from typing import Literal, NamedTuple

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
    now,
)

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


class Link:
    """One life of the sound process. `receive` gets each report, and None if the process dies."""

    def __init__(self, receive: Callable[["Link", Report | None], None]) -> None:
        self._receive = receive
        self._commands: SimpleQueue[Command | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._run, name="player", daemon=True)
        self._thread.start()

    def send(self, command: Command) -> None:
        self._commands.put(command)

    def close(self, wait: bool = False) -> None:
        self._commands.put(None)
        if wait:
            self._thread.join(1.0)

    def _run(self) -> None:
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        process: BaseProcess = context.Process(target=_serve, args=(theirs,), daemon=True)
        try:
            with theirs:
                process.start()
        except OSError:
            self._receive(self, None)
            return
        reader = threading.Thread(target=self._read, args=(ours,), name="player", daemon=True)
        reader.start()
        with suppress(OSError):
            while command := self._commands.get():
                ours.send(command)
        process.kill()
        process.join(0.5)
        reader.join(0.5)
        if not reader.is_alive():
            ours.close()

    def _read(self, pipe: Connection) -> None:
        with suppress(EOFError, OSError):
            while True:
                self._receive(self, pipe.recv())
        self._receive(self, None)


def _serve(pipe: Connection) -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    from qbd_desktop.audio.playback.engine import serve

    serve(pipe)
    os._exit(0)  # the parent has gone; PortAudio's exit handler can hang on an open stream


class Player:
    """Times are seconds in the file. `notify(event, message)` is called on another thread."""

    def __init__(self, notify: Callable[[Event, str], None] = lambda *_: None) -> None:
        self.path: str | None = None
        self.length: float | None = None
        self.loop: Loop | None = None
        self._notify = notify
        self._lock = threading.RLock()
        self._link: Link | None = None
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
                self.stop()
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
                was_waiting, self._level = self._level is None, level
                self._move(self.position, afresh=was_waiting)
            elif not same:
                self._offer()

    def set_device(self, name: str) -> None:
        """No name means the system's default. Music that is playing moves there."""
        with self._lock:
            self._device = name
            self._move(self.position, afresh=True)

    def play(self) -> None:
        with self._lock:
            if self.path is not None and not self._passage:
                if self._link is None:  # the last process may have ended before it answered
                    self._measure()
                self._begin(self._resting_at, afresh=True)

    def pause(self) -> None:
        with self._lock:
            self._rest()
            if self._link:
                self._send(Halt())

    def stop(self) -> None:
        with self._lock:
            self.release()
            self.path = self.length = self.loop = None
            self._resting_at = 0.0

    def release(self, timeout: float = 0.0) -> None:
        """Pause and close the file, waiting at most `timeout` for that. Playing opens it again."""
        with self._lock:
            self._rest()
            if not self._link:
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
            if self._link:
                self._send(Gain(self._gain))

    def close(self) -> None:
        with self._lock:
            self._rest()
            link, self._link = self._link, None
        if link:
            link.close(wait=True)

    def _measure(self) -> None:
        if self.path is not None and self.length is None:
            self._send(Measure(self.path))

    def _move(self, position: float, afresh: bool = False) -> None:
        if self._passage:
            self._begin(position, afresh)
        else:
            self._resting_at = position

    def _begin(self, start: float, afresh: bool) -> None:
        assert self.path is not None
        self._clock, self._offered = None, {}
        serial = next(self._serials)
        self._passage = PlayRange(serial, self.path, start, self._end, self.loop, self._level)
        if self._level is not None:
            if afresh:
                self._send(Device(self._device, afresh))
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
        if self._link is None:
            self._link = Link(self._receive)
            self._link.send(Gain(self._gain))
        self._link.send(command)

    def _receive(self, link: Link, report: Report | None) -> None:
        with self._lock:
            news = self._take_in(link, report) if link is self._link else None
        if news:
            self._notify(*news)

    def _take_in(self, link: Link, report: Report | None) -> tuple[Event, str] | None:
        serial = self._passage.serial if self._passage else None
        if report is None:
            self._link, self.device_failed = None, False
            link.close()
            return None if serial is None else self._fail(_CRASHED)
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
            return self._ended(link, report)
        return None

    def _ended(self, link: Link, report: Ended) -> tuple[Event, str]:
        self.device_failed = report.device_at_fault
        if report.device_at_fault:
            # Its stream may be stuck, and PortAudio cannot start again under it.
            self._link = None
            link.close()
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
