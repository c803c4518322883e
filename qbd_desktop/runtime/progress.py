"""What a scan tells whoever is watching it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

Stage = Literal[
    "finding", "reading", "fetching", "queued", "listening", "comparing", "learning", "yielding"
]
_LABELS: dict[Stage, str] = {
    "finding": "Looking for music",
    "reading": "Reading tags",
    "fetching": "Downloading",
    "queued": "Another QBD is scanning this library",
    "listening": "Listening",
    "comparing": "Telling recordings apart",
    "learning": "Learning your words",
    "yielding": "Waiting for the scan",
}


@dataclass(frozen=True)
class Progress:
    stage: Stage
    done: int = 0
    total: int = 0  # 0 when it is not known
    seconds_left: float | None = None
    what: str = ""

    def __str__(self) -> str:
        label = _LABELS[self.stage]
        if self.stage == "fetching":
            return f"{label} {self.what}: {self.done / 1e6:.0f} of {self.total / 1e6:.0f} MB"
        label = self.what or label
        if self.total:
            label += f": {self.done:,} of {self.total:,}"
        elif self.done:
            label += f": {self.done:,} found"
        return (
            label if self.seconds_left is None else f"{label}, {_roughly(self.seconds_left)} left"
        )


Report = Callable[[Progress], None]


def unwatched(progress: Progress) -> None:
    """The report of a scan that nobody watches."""


def _roughly(seconds: float) -> str:
    if seconds < 55:
        return f"about {max(round(seconds / 5), 1) * 5} s"
    minutes = round(seconds / 60)
    return f"about {minutes} min" if minutes < 90 else f"about {minutes // 60} h {minutes % 60} min"
