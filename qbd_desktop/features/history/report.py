"""What importing another program's library did, for the window and the command alike."""

import os
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from qbd_desktop.features.teach.importing import Skipped
from qbd_desktop.formatting import count
from qbd_desktop.library.names import displayable

_FEW = 3


class LooseMatch(NamedTuple):
    """One that no folder's name vouches for."""

    name: str
    how: str
    path: str

    def __str__(self) -> str:
        return f"{self.name} is {displayable(self.path)}, by {self.how}"


class PlaylistOutcome(NamedTuple):
    name: str
    tracks: int
    listed: int
    outcome: str

    def __str__(self) -> str:
        return f"{self.name}: {self.tracks:,} of {count(self.listed, 'track')}, {self.outcome}"


class LibraryImport(NamedTuple):
    path: str
    program: str
    tracks: int  # that were matched
    matched: dict[str, int]  # by how
    rated: int
    plays: int
    playlists: Sequence[PlaylistOutcome]
    loose: Sequence[LooseMatch]
    skipped: Sequence[Skipped]
    unreadable: Sequence[str]
    folders: Sequence[str]  # that hold tracks which were not matched, and could be added
    folders_away: Sequence[str]
    run: int | None  # for `undo_import`; None if nothing changed

    @property
    def name(self) -> str:
        return displayable(os.path.basename(self.path))

    def summary(self) -> str:
        listed = count(self.tracks + len(self.skipped), "track")
        if not self.tracks:
            lines = [f"{self.name} lists {listed}, and none is in the library yet."]
        else:
            ways = ", ".join(f"{number:,} by {how}" for how, number in self.matched.items())
            lines = [f"{self.name}: {self.tracks:,} of {listed} matched: {ways}.", self._brought()]
        if self.folders_away:
            lines.append(f"Files that it names were not found in {_some(self.folders_away)}.")
        if self.unreadable:
            lines.append(f"Left out, because not understood: {_some(self.unreadable)}.")
        if self.folders:
            lines.append(f"It names {count(len(self.folders), 'folder')} that can be added.")
        return "\n".join(lines)

    def _brought(self) -> str:
        if self.run is None:
            return "Nothing is new in it."
        outcomes = Counter(playlist.outcome for playlist in self.playlists)
        lists = ", ".join(f"{number:,} {outcome}" for outcome, number in outcomes.items())
        history = f"It has stars for {self.rated:,} of them, and {count(self.plays, 'play')}."
        return f"{history} Playlists: {lists}." if lists else history


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _FEW:,} more" if len(names) > _FEW else ""
    return displayable(", ".join(names[:_FEW])) + more
