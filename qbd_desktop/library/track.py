"""One track as the rest of the program sees it."""

import json
import os
import sqlite3
from typing import Literal, NamedTuple

from qbd_desktop.library.names import displayable
from qbd_desktop.tags.fields import Fields

State = Literal["ready", "waiting", "offline", "failed"]


class Track(NamedTuple):
    id: int
    file_id: int
    path: str
    start: float
    end: float | None
    title: str
    artist: str
    album: str
    album_artist: str
    genre: str
    year: int | None
    disc: int | None
    number: int | None
    side: int  # of a record: 1 for A, and 0 for none
    release: str
    compilation: bool
    readings: int  # of its tags; it tells of changes to those that are not held here
    # The rest changes with listening, not with tags.
    recording_id: int | None
    duration: float | None
    state: State
    reason: str | None

    @property
    def is_span(self) -> bool:
        """True for one of several tracks that a CUE sheet marks in a file."""
        return self.start > 0 or self.end is not None

    @property
    def folder(self) -> str:
        return self.path.rpartition(os.sep)[0]

    @property
    def telling_title(self) -> str:
        """The title, with its folder if no tag says what it belongs to: "track14 (Demos)"."""
        if self.artist or self.album or not (name := os.path.basename(self.folder)):
            return self.title
        return f"{self.title} ({displayable(name)})"


TAG_COLUMNS = Track._fields.index("recording_id")


def fields_of(db: sqlite3.Connection, track_id: int) -> Fields:
    """Every tag of a track, as last read from its file."""
    found = db.execute("SELECT fields FROM track_fields WHERE track_id = ?", (track_id,)).fetchone()
    return json.loads(found[0]) if found else {}
