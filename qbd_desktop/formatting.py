"""Counts and times as text, for the window and the command alike."""

import re
from math import ceil, floor, log10

_TIME = re.compile(r"(?:\d{1,5}:){0,2}(?:\d{1,6}\.?\d*|\.\d+)")
_STEPS = (2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400, 28800)


def round_step(least: float) -> float:
    """The smallest 1, 2 or 5 times a power of ten that is at least this large."""
    power = 10.0 ** floor(log10(least))
    return float(next(step * power for step in (1, 2, 5, 10) if step * power >= least))


def moment(seconds: float, decimals: int = 0) -> str:
    """A place in a track. Unlike a length, it is never rounded up."""
    whole, fraction = divmod(int(max(0.0, seconds) * 10**decimals + 1e-6), 10**decimals)
    return f"{clock(whole)}.{fraction:0{decimals}}" if decimals else clock(whole)


def seconds_in(text: str) -> float | None:
    """Reads "90.5", "90,5 s" or "1:30.5". None for anything else."""
    if not _TIME.fullmatch(text := text.strip().removesuffix("s").strip().replace(",", ".")):
        return None
    return float(sum(float(part) * 60**n for n, part in enumerate(reversed(text.split(":")))))


def time_marks(start: float, end: float, most: int) -> list[tuple[float, str]]:
    least = max(end - start, 1e-4) / max(1, most)
    step = round_step(least) if least <= 1 else next((s for s in _STEPS if s >= least), _STEPS[-1])
    decimals = max(0, -floor(log10(step) + 1e-9))
    counts = range(ceil(start / step), floor(end / step) + 1)
    return [(count * step, moment(count * step, decimals)) for count in counts]


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def clock(seconds: float | None) -> str:
    if seconds is None:
        return ""
    minutes, rest = divmod(round(seconds), 60)
    return (
        f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
    )


def total_time(seconds: float) -> str:
    """The length of many tracks: "42 s", "4 min 5 s", "3 h 12 min" or "12 days 4 h"."""
    if round(seconds) < 3600:
        minutes, rest = divmod(round(seconds), 60)
        return f"{minutes} min {rest} s" if minutes else f"{rest} s"
    if round(seconds / 60) < 48 * 60:
        return "{} h {} min".format(*divmod(round(seconds / 60), 60))
    return "{:,} days {} h".format(*divmod(round(seconds / 3600), 24))
