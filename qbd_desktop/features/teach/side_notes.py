"""Reviews and notes that lie beside albums, as .txt, .nfo and .md files."""

import os
import re
import threading
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from qbd_desktop.disk import is_placeholder
from qbd_desktop.errors import QbdError
from qbd_desktop.library.catalog.catalog import TAGS, Catalog, rows_by_folder
from qbd_desktop.library.names import displayable, fold
from qbd_desktop.library.scope import EVERYTHING, Scope
from qbd_desktop.library.store.database import Store
from qbd_desktop.runtime.memo import memo
from qbd_desktop.runtime.pools import check
from qbd_desktop.textfiles import read_text

SUFFIXES = (b".txt", b".nfo", b".md")
MOST_NOTE_BYTES = 200_000
# A note in a folder of this many tracks is about them all, even if they share no album or artist.
_MOST_MIXED_TRACKS = 40
# Among more notes than this, one that is not named like a song is about nothing in particular.
_MOST_LOOSE_NOTES = 100
_IN_CLOUD = -1  # in place of a note's size, so that it is read when it arrives
_NOT_NOTES = re.compile(
    rb"\.|(?:licen[cs]e|copying|copyright|authors|credits|lyrics|checksums?|md5|ffp|fingerprints?"
    rb"|foo_dr|dr\d*|track ?list\w*|torrent\w*)\b",
    re.IGNORECASE,
)
# A "read me" file may be a review, but not if it speaks of these.
_LEGAL = re.compile(r"licen[cs]|copyright|creative commons|redistribut", re.IGNORECASE)
_COARSE_NANOSECONDS = 10_000_000
_SAVE = f"""REPLACE INTO side_notes (path, size, modified, text) VALUES (?1, ?2, ?3,
    coalesce((SELECT text FROM side_notes WHERE path = ?1 AND ?2 = {_IN_CLOUD}), ?4))"""
NoteStamps = dict[bytes, tuple[int, int]]


def note_folders(catalog: Catalog, roots: Iterable[Path]) -> list[bytes]:
    """Each track's folder and the one above it, which may be the artist's or a box set's."""
    tops = {str(root) for root in roots}
    own = {os.path.dirname(folder + os.sep) for folder in rows_by_folder(catalog)}
    return sorted(map(os.fsencode, own | {os.path.dirname(folder) for folder in own - tops}))


def stored_stamps(store: Store) -> NoteStamps:
    with store.reading() as db:
        found = db.execute("SELECT path, size, modified FROM side_notes")
        return {path: (size, modified) for path, size, modified in found}


def notes_changed(
    store: Store, record: bytes, cancel: threading.Event | None, scope: Scope = EVERYTHING
) -> bool:
    """Costs one `stat` for each folder and each note, while nothing is added to the folders."""
    before = stored_stamps(store)
    for path, stamp in before.items():
        folder = os.path.dirname(path)
        if scope.holds(folder) and _stamp(path) != stamp and _notes_in(folder) is not None:
            return True
    for folder, then in _times_in(record).items():
        if not scope.holds(folder):
            continue
        check(cancel)
        now = _modified(folder)
        # FAT and exFAT, known by their coarse times, do not date a folder when it gains a file.
        if (now != then or now % _COARSE_NANOSECONDS == 0) and any(
            before.get(path) != stamp for path, stamp in (_notes_in(folder) or {}).items()
        ):
            return True
    return False


def refresh_side_notes(
    store: Store, folders: list[bytes], scope: Scope = EVERYTHING, record: bytes = b""
) -> bytes:
    """Returns a record of the folders. One that is in the last `record` and outside the scope
    keeps the notes that it had, and so does one that cannot be read."""
    before, then = stored_stamps(store), _times_in(record)
    times = {
        folder: then[folder] for folder in folders if folder in then and not scope.holds(folder)
    }
    now: NoteStamps = {}
    unread = set(times)
    for folder in folders:
        if folder not in times:
            times[folder] = _modified(folder)  # first, so that a later note counts as a change
            if (found := _notes_in(folder)) is None:
                unread.add(folder)
            now |= found or {}
    now |= {path: stamp for path, stamp in before.items() if os.path.dirname(path) in unread}
    changed = [path for path, stamp in now.items() if before.get(path) != stamp]
    for start in range(0, len(changed), 500):
        records = [(path, *now[path], _text_of(path)) for path in changed[start : start + 500]]
        with store.writing() as db:
            db.executemany(_SAVE, records)
    if gone := before.keys() - now.keys():
        with store.writing() as db:
            db.executemany("DELETE FROM side_notes WHERE path = ?", ((path,) for path in gone))
    return zlib.compress(b"\0".join(b"%b\0%d" % pair for pair in times.items()), 1)


def _times_in(record: bytes) -> dict[bytes, int]:
    fields = zlib.decompress(record).split(b"\0") if record else []
    return dict(zip(fields[::2], map(int, fields[1::2]), strict=False))


class _FolderRows(NamedTuple):
    by_file: dict[str, list[int]]
    by_name: dict[str, list[int]]  # of an album or an artist
    otherwise: list[int]


class NoteMatcher:
    """Tells which tracks a note is about."""

    def __init__(self, catalog: Catalog) -> None:
        self._tracks = catalog.tracks
        self._inside: dict[str, list[int]] = {}
        self._below: dict[str, list[int]] = {}
        self._folders: dict[str, _FolderRows] = {}
        for folder, runs in rows_by_folder(catalog).items():
            self._inside[os.path.dirname(folder + os.sep)] = [row for run in runs for row in run]
        for folder, rows in self._inside.items():
            self._below.setdefault(os.path.dirname(folder), []).extend(rows)

    def rows_for(self, note: bytes) -> list[int]:
        """The file of the same name; else the album or artist that it names or lies with."""
        folder, name = os.path.split(os.path.splitext(os.fsdecode(note))[0])
        if folder not in self._folders:
            self._folders[folder] = self._rows_in(folder)
        by_file, by_name, otherwise = self._folders[folder]
        return by_file.get(displayable(name)) or by_name.get(fold(name)) or otherwise

    def _rows_in(self, folder: str) -> _FolderRows:
        inside = self._inside.get(folder, [])
        by_file: dict[str, list[int]] = {}
        for row in inside:
            name = displayable(os.path.basename(self._tracks[row].path))
            for key in (name, os.path.splitext(name)[0]):
                by_file.setdefault(key, []).append(row)
        everything = inside + self._below.get(folder, [])
        by_name: dict[str, list[int]] = {}
        for field in ("album", "album_artist", "artist"):
            named: dict[str, list[int]] = {}
            value_of = self._tracks.getter(field)
            for row in everything:
                named.setdefault(fold(value_of(row)), []).append(row)
            if len(named) == 1 and "" not in named:
                return _FolderRows(by_file, by_name, everything)
            by_name = named | by_name
        return _FolderRows(by_file, by_name, inside if len(inside) <= _MOST_MIXED_TRACKS else [])


def _notes_in(folder: bytes) -> NoteStamps | None:
    try:
        names = os.listdir(folder)
    except OSError:
        return None
    notes = {n for n in names if n.lower().endswith(SUFFIXES) and not _NOT_NOTES.match(n)}
    if len(notes) > _MOST_LOOSE_NOTES:
        others = {key for name in {*names} - notes for key in (name, os.path.splitext(name)[0])}
        notes = {name for name in notes if os.path.splitext(name)[0] in others}
    paths = (os.path.join(folder, name) for name in sorted(notes))
    return {path: stamp for path in paths if os.path.isfile(path) and (stamp := _stamp(path))}


def _modified(folder: bytes) -> int:
    return (_stamp(folder) or (0, -1))[1]


def _stamp(path: bytes) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return _IN_CLOUD if is_placeholder(status) else status.st_size, status.st_mtime_ns


def _text_of(path: bytes) -> str:
    try:
        text = read_text(Path(os.fsdecode(path)), MOST_NOTE_BYTES).replace("\0", " ")
    except QbdError:  # too long to be a review, not text, or only in the cloud
        return ""
    is_terms = os.path.basename(path).lower().startswith(b"read") and _LEGAL.search(text)
    return "" if is_terms else text


@memo(TAGS)
def note_matcher(catalog: Catalog) -> NoteMatcher:
    return NoteMatcher(catalog)
