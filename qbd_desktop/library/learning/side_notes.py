"""Reviews and notes that lie beside albums, as .txt, .nfo and .md files."""

import os
import re
import threading
from collections.abc import Iterable
from pathlib import Path

from qbd_desktop.errors import QbdError
from qbd_desktop.library.catalog import Catalog
from qbd_desktop.library.names import fold
from qbd_desktop.library.pools import check
from qbd_desktop.library.store import Store
from qbd_desktop.textfiles import read_text

SUFFIXES = (b".txt", b".nfo", b".md")
MOST_NOTE_BYTES = 200_000
# A note in a folder of this many tracks is about them all, even if they share no album or artist.
_MOST_MIXED_TRACKS = 40
_NOT_NOTES = re.compile(
    rb"\.|(?:licen[cs]e|copying|copyright|authors|credits|lyrics|checksums?|md5|ffp|fingerprints?"
    rb"|foo_dr|dr\d*|track ?list\w*|torrent\w*)\b",
    re.IGNORECASE,
)
NoteStamps = dict[bytes, tuple[int, int]]


def note_folders(catalog: Catalog, roots: Iterable[Path]) -> list[bytes]:
    """Each track's folder and the one above it, which may be the artist's or a box set's."""
    tops = {str(root) for root in roots}
    own = {os.path.dirname(track.path) for track in catalog.tracks}
    return sorted(map(os.fsencode, own | {os.path.dirname(folder) for folder in own - tops}))


def stored_stamps(store: Store) -> NoteStamps:
    with store.reading() as db:
        found = db.execute("SELECT path, size, modified FROM side_notes")
        return {path: (size, modified) for path, size, modified in found}


def stamps_on_disk(
    folders: Iterable[bytes], before: NoteStamps, cancel: threading.Event | None = None
) -> NoteStamps:
    """A folder that cannot be read keeps the notes that it had."""
    stamps, unreadable = {}, set()
    for folder in folders:
        check(cancel)
        try:
            names = os.listdir(folder)
        except OSError:
            unreadable.add(folder)
            continue
        for name in names:
            if name.lower().endswith(SUFFIXES) and not _NOT_NOTES.match(name):
                path = os.path.join(folder, name)
                if os.path.isfile(path) and (stamp := _stamp(path)):
                    stamps[path] = stamp
    return stamps | {
        path: old for path, old in before.items() if os.path.dirname(path) in unreadable
    }


def refresh_side_notes(store: Store, folders: list[bytes]) -> None:
    before = stored_stamps(store)
    now = stamps_on_disk(folders, before)
    changed = [path for path, stamp in now.items() if before.get(path) != stamp]
    for start in range(0, len(changed), 500):
        records = [(path, *now[path], _text_of(path)) for path in changed[start : start + 500]]
        with store.writing() as db:
            db.executemany("REPLACE INTO side_notes VALUES (?, ?, ?, ?)", records)
    if gone := before.keys() - now.keys():
        with store.writing() as db:
            db.executemany("DELETE FROM side_notes WHERE path = ?", ((path,) for path in gone))


class Shelves:
    """Tells which tracks a note is about."""

    def __init__(self, catalog: Catalog) -> None:
        self._tracks = catalog.tracks
        self._inside: dict[str, list[int]] = {}
        self._below: dict[str, list[int]] = {}
        for row, track in enumerate(catalog.tracks):
            self._inside.setdefault(os.path.dirname(track.path), []).append(row)
        for folder, rows in self._inside.items():
            self._below.setdefault(os.path.dirname(folder), []).extend(rows)

    def rows_for(self, note: bytes) -> list[int]:
        """The file of the same name; else the album or artist that it names or lies with."""
        folder, name = os.path.split(os.path.splitext(os.fsdecode(note))[0])
        inside, stem = self._inside.get(folder, []), os.path.join(folder, name)
        tracks, named = self._tracks, fold(name)
        if same := [row for row in inside if os.path.splitext(tracks[row].path)[0] == stem]:
            return same
        everything = inside + self._below.get(folder, [])
        for field in ("album", "album_artist", "artist"):
            values = {getattr(tracks[row], field) for row in everything}
            if len(values) == 1 and "" not in values:
                return everything
            if chosen := {value for value in values if fold(value) == named}:
                return [row for row in everything if getattr(tracks[row], field) in chosen]
        return inside if len(inside) <= _MOST_MIXED_TRACKS else []


def _stamp(path: bytes) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def _text_of(path: bytes) -> str:
    try:
        return read_text(Path(os.fsdecode(path)), MOST_NOTE_BYTES).replace("\0", " ")
    except QbdError:  # too long to be a review, or not text
        return ""
