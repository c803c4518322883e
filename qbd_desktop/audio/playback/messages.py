"""What the player and its sound process say to each other. Times are seconds in the file."""

import time
from dataclasses import dataclass

Loop = tuple[float, float]

LATENCY = 0.15  # how much sound the device is asked to hold
IDLE_SECONDS = 60.0  # how long a pause keeps the stream open, which keeps a computer awake

# The one clock that is both fine and shared between processes on every platform.
now = time.perf_counter


@dataclass(frozen=True)
class PlayRange:
    """An unbroken stretch of playing. Every seek, resume or new loop starts another."""

    serial: int
    path: str
    start: float
    end: float | None
    loop: Loop | None
    level: float | None = 1.0  # the factor that evens out its loudness; None until that is known

    def position_after(self, seconds: float) -> float:
        position = self.start + max(0.0, seconds)
        if self.loop:
            first, last = self.loop
            return position if position < last else first + (position - last) % (last - first)
        return position if self.end is None else min(position, self.end)


@dataclass(frozen=True)
class Follow:
    """What comes after a passage, without a gap. The end of each waits until this is said."""

    after: int
    passage: PlayRange | None


@dataclass(frozen=True)
class Device:
    """Close the stream, and open the next on this device. No name means the default one."""

    name: str


@dataclass(frozen=True)
class Halt:
    close_file: bool = False


@dataclass(frozen=True)
class Measure:
    path: str


@dataclass(frozen=True)
class Gain:
    factor: float


@dataclass(frozen=True)
class Clock:
    """The sound `seconds` into a passage leaves the speaker at the time `at`."""

    serial: int
    seconds: float
    at: float


@dataclass(frozen=True)
class Length:
    path: str
    seconds: float


@dataclass(frozen=True)
class Ended:
    serial: int
    problem: str | None = None
    device_at_fault: bool = False


@dataclass(frozen=True)
class Stalled:
    """A call into PortAudio has passed its deadline. Only ending the process ends it."""

    can_resume: bool  # no music was being sent to that stream, so a new process may well play


@dataclass(frozen=True)
class FileClosed:
    pass


Command = PlayRange | Follow | Device | Halt | Gain | Measure
Report = Clock | Length | Ended | Stalled | FileClosed
