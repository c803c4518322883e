"""How all long work says how far it has got, to the window and the command alike."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    label: str  # what is being done, as people read it: "Reading tags"
    done: int = 0
    total: int = 0  # 0 when it is not known
    seconds_left: float | None = None
    in_bytes: bool = False

    def __str__(self) -> str:
        text = self.label
        if self.in_bytes:
            text += f": {self.done / 1e6:.0f} of {self.total / 1e6:.0f} MB"
        elif self.total:
            text += f": {self.done:,} of {self.total:,}"
        elif self.done:
            text += f": {self.done:,} found"
        return text if self.seconds_left is None else f"{text}, {_roughly(self.seconds_left)} left"


Report = Callable[[Progress], object]


def unwatched(progress: Progress) -> None:
    """The report of work that nobody watches."""


def _roughly(seconds: float) -> str:
    if seconds < 55:
        return f"about {max(round(seconds / 5), 1) * 5} s"
    minutes = round(seconds / 60)
    return f"about {minutes} min" if minutes < 90 else f"about {minutes // 60} h {minutes % 60} min"
