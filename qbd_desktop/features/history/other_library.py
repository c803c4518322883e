"""What another program's library says, whichever program it is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from qbd_desktop.errors import QbdError
from qbd_desktop.features.teach.track_lists import check_length

MOST_PLAYLISTS = 10_000
MOST_PLAYLIST_ENTRIES = 2_000_000
_MOST_NUMBER = 10**11  # more than any count, length or date


class OtherTrack(NamedTuple):
    line: int  # or its id, in a database
    location: str = ""
    artist: str = ""
    album: str = ""
    title: str = ""
    seconds: float | None = None
    start: float | None = None  # for a part of a file
    stars: int | None = None
    plays: int = 0
    skips: int = 0
    last_played: float | None = None
    added: float | None = None


class OtherPlaylist(NamedTuple):
    name: str
    folders: tuple[str, ...]  # that it is in, from the outermost
    keys: Sequence[str]  # of its tracks, in order
    id: str = ""  # if the program gives one that lasts


@dataclass
class OtherLibrary:
    program: str
    id: str = ""  # tells two libraries of one program apart
    tracks: dict[str, OtherTrack] = field(default_factory=dict)
    playlists: list[OtherPlaylist] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)  # values that were left out

    def add_track(self, key: str, track: OtherTrack) -> None:
        is_free = key and key not in self.tracks
        self.tracks[key if is_free else f"\0{len(self.tracks)}"] = track
        check_length(len(self.tracks))

    def number(
        self, name: str, text: object, parse: Callable[[str], float] = float
    ) -> float | None:
        """None for nothing, for 0, and for nonsense, which is noted."""
        if not text:
            return None
        try:
            if 0 <= (value := parse(str(text))) < _MOST_NUMBER:
                return value or None
        except (ValueError, OverflowError, OSError):
            pass
        self.unreadable.append(f"{name} “{str(text)[:40]}”")
        return None

    def count(self, name: str, text: object) -> int:
        return int(self.number(name, text) or 0)

    def time(self, name: str, text: object) -> float | None:
        return self.number(name, text, _seconds_since_1970)

    def stars(self, name: str, text: object, best: float) -> int | None:
        """Half a star is rounded up."""
        if (rating := self.number(name, text)) and rating > best:
            self.unreadable.append(f"{name} “{rating:g}”")
            return None
        return max(1, int(5 * rating / best + 0.5)) if rating else None


def check_playlists(playlists: int, entries: int) -> None:
    if playlists > MOST_PLAYLISTS or entries > MOST_PLAYLIST_ENTRIES:
        raise QbdError(
            f"it has more than the limit of {MOST_PLAYLISTS:,} playlists, or of "
            f"{MOST_PLAYLIST_ENTRIES:,} entries in them"
        )


def _seconds_since_1970(text: str) -> float:
    """Programs write 1904 or the year 1 for "never"."""
    if "-" not in text:
        return float(text)
    moment = datetime.fromisoformat(text)
    return moment.timestamp() if moment.year > 1970 else 0
