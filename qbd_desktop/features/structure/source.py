"""The audio whose structure is wanted. It need not be in the library."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from qbd_desktop.errors import QbdError
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.names import displayable
from qbd_desktop.library.track import Track


@dataclass(frozen=True)
class Source:
    path: str
    start: float = 0.0
    end: float | None = None
    title: str = ""
    artist: str = ""
    track_id: int | None = None

    @classmethod
    def of_track(cls, track: Track) -> Self:
        return cls(track.path, track.start, track.end, track.title, track.artist, track.id)

    @classmethod
    def of_file(cls, path: os.PathLike[str] | str) -> Self:
        return cls(os.path.abspath(path), title=displayable(os.path.basename(path)))

    @classmethod
    def of_image(cls, catalog: Catalog, path: Path, number: int) -> Self:
        """One track of a scanned album image, counted from 1."""
        tracks = sorted(catalog.tracks.take(catalog.rows_at(path)), key=lambda track: track.start)
        if number > len(tracks):
            raise QbdError(f"{path} has no track {number}: it holds {len(tracks)}.")
        return cls.of_track(tracks[number - 1])

    @property
    def name(self) -> str:
        return " ".join(" – ".join(filter(None, (self.artist, self.title))).split())

    def same_audio(self, other: "Source | None") -> bool:
        span = self.path, self.start, self.end
        return other is not None and span == (other.path, other.start, other.end)
