"""The playlists that are kept, with the history that undoes their edits."""

import os
import sqlite3
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.errors import QbdError
from qbd_desktop.library.names import displayable
from qbd_desktop.library.store.database import Store
from qbd_desktop.library.track import Track

MOST_NAME_LETTERS = 200
MOST_ENTRIES = 500_000
_MOST_UNDONE = 50
_CURRENT = """SELECT id, playlist, name, source, unordered, briefs FROM playlist_versions
    WHERE name NOT NULL
    AND id IN (SELECT max(id) FROM playlist_versions WHERE NOT undone GROUP BY playlist)"""
# An entry's own file comes first, unless that is away, or now holds other audio, and its recording
# is elsewhere. A corrected CUE sheet may move a track's start a little. An entry for a whole file
# that has since been split, by a sheet or by its chapters, stands for each part.
_ENTRIES = """SELECT e.file_id, coalesce(part.start, e.start),
    iif(part.id, part.recording_id, e.recording_id), coalesce(
        part.id,
        iif(own.recording_id IS e.recording_id AND presence = 'here', own.id, NULL),
        (SELECT t.id FROM tracks t JOIN files f ON f.id = t.file_id
         WHERE t.recording_id = e.recording_id AND f.presence = 'here'),
        iif(own.recording_id IS e.recording_id OR presence = 'here', own.id, NULL),
        (SELECT id FROM tracks t WHERE t.recording_id = e.recording_id),
        own.id,
        (SELECT id FROM tracks t WHERE t.file_id = e.file_id AND abs(t.start - e.start) < 5),
        0)
    FROM playlist_entries e JOIN files ON files.id = e.file_id
    LEFT JOIN tracks own ON own.file_id = e.file_id AND own.start = e.start
    LEFT JOIN tracks part ON part.file_id = e.file_id AND (part.start > 0 OR part."end" NOT NULL)
        AND files.fingerprint = (SELECT fingerprint FROM recordings WHERE id = e.recording_id)
    WHERE version = ? ORDER BY position, part.start"""


class PlaylistEntry(NamedTuple):
    file_id: int
    start: float
    recording_id: int | None
    track_id: int  # 0 while the library has no such track

    @classmethod
    def of(cls, track: Track) -> "PlaylistEntry":
        return cls(track.file_id, track.start, track.recording_id, track.id)


class Sourced(NamedTuple):
    id: int
    source: str
    is_edited: bool  # or deleted, since it was imported


@dataclass(frozen=True)
class Playlist:
    name: str
    entries: tuple[PlaylistEntry, ...] = ()
    source: str | None = None  # the file, or the other program's playlist, that it came from
    id: int = 0  # 0 until it is kept
    version: int = 0
    is_unordered: bool = False
    briefs: tuple[str, ...] = ()  # the searches that filled it

    @property
    def track_ids(self) -> NDArray[np.int64]:
        """In order, with repeats, and without the entries that have left the library."""
        return np.array([entry.track_id for entry in self.entries if entry.track_id], np.int64)


def all_playlists(store: Store) -> list[Playlist]:
    with store.reading() as db:
        found = [_read(db, row) for row in db.execute(_CURRENT).fetchall()]
    return sorted(found, key=lambda playlist: playlist.name.casefold())


def find_playlist(store: Store, which: str | int) -> Playlist | None:
    """By its id, or by its name in any letter case."""
    with store.reading() as db:
        rows = db.execute(_CURRENT).fetchall()
        if isinstance(which, int):
            rows = [row for row in rows if row[1] == which]
        else:
            rows = [row for row in rows if folded(row[2]) == folded(which)]
            rows.sort(key=lambda row: row[2] != which)
        return _read(db, rows[0]) if rows else None


def get_playlist(store: Store, which: str | int) -> Playlist:
    if playlist := find_playlist(store, which):
        return playlist
    if isinstance(which, int):
        raise QbdError("That playlist has been deleted.")
    raise QbdError(f"There is no playlist called “{_tidy(which)}”. `qbd playlist` lists them.")


def free_name(store: Store, name: str) -> str:
    with store.reading() as db:
        return take_name(name, {folded(row[2]) for row in db.execute(_CURRENT)})


def keep_playlist(store: Store, playlist: Playlist, action: str) -> Playlist:
    """Make it, or make this its next version. `action` completes "Undo …"."""
    if not (name := _tidy(playlist.name)):
        raise QbdError("A playlist needs a name.")
    if len(name) > MOST_NAME_LETTERS:
        raise QbdError(f"A playlist's name can have up to {MOST_NAME_LETTERS} characters.")
    if len(playlist.entries) > MOST_ENTRIES:
        raise QbdError(f"A playlist can have up to {MOST_ENTRIES:,} tracks.")
    with store.writing() as db:
        for _, other_id, other, *_ in db.execute(_CURRENT).fetchall():
            if other_id != playlist.id and folded(other) == folded(name):
                raise QbdError(f"There is already a playlist called “{other}”.")
        version, playlist_id = _add_version(db, playlist.id, name, playlist.source, action)
        update = "UPDATE playlist_versions SET briefs = ? WHERE id = ?"
        db.execute(update, ("\n".join(playlist.briefs), version))
        _write_entries(db, version, playlist.entries)
    return replace(playlist, name=name, id=playlist_id, version=version, is_unordered=False)


def keep_imported(
    store: Store, source: str, name: str, tracks: Iterable[Track], run_id: int
) -> None:
    """Takes the place of the playlist that the same file became before."""
    with store.writing() as db:
        earlier = db.execute(f"{_CURRENT} AND source = ?", (os.fsencode(source),)).fetchone()
        playlist_id, name = earlier[1:3] if earlier else (0, free_name(store, name))
        playlist = Playlist(name, tuple(map(PlaylistEntry.of, tracks)), source, playlist_id)
        version = keep_playlist(store, playlist, f"importing “{name}”").version
        db.execute("UPDATE playlist_versions SET run_id = ? WHERE id = ?", (run_id, version))


def keeper_for(store: Store, run_id: int) -> Callable[[Playlist], str]:
    """Keeps a library's playlists in the caller's transaction, and gives the name that each got.

    These are not edits, so any number of them leaves the earlier edits to be undone.
    """
    with store.reading() as db:
        names = {row[1]: folded(row[2]) for row in db.execute(_CURRENT)}
    taken = set(names.values())

    def keep(playlist: Playlist) -> str:
        taken.discard(names.get(playlist.id, ""))
        name = take_name(playlist.name, taken)
        db.execute("DELETE FROM playlist_versions WHERE playlist = ? AND undone", (playlist.id,))
        version = _insert_version(db, playlist.id, name, playlist.source, None, run_id)
        _write_entries(db, version, playlist.entries[:MOST_ENTRIES])
        return name

    return keep


def with_sources(store: Store, start: str) -> list[Sourced]:
    """The playlists whose source has this start, deleted or not."""
    query = """SELECT playlist, CAST(source AS TEXT), run_id IS NULL FROM playlist_versions
        WHERE instr(source, ?) = 1
        AND id IN (SELECT max(id) FROM playlist_versions WHERE NOT undone GROUP BY playlist)"""
    with store.reading() as db:
        return list(map(Sourced._make, db.execute(query, (start.encode(),))))


def drop_imported(db: sqlite3.Connection, run_id: int) -> None:
    """Each is again what it was before that import, unless it has been edited since."""
    db.execute("DELETE FROM playlist_versions WHERE run_id = ?", (run_id,))


def forget_deleted(db: sqlite3.Connection, start: str) -> None:
    """Lets an import bring them again."""
    update = (
        "UPDATE playlist_versions SET source = NULL WHERE name IS NULL AND instr(source, ?) = 1"
    )
    db.execute(update, (start.encode(),))


def keep_recovered_order(store: Store, playlist: Playlist) -> None:
    """Not an edit, so there is nothing to undo."""
    with store.writing() as db:
        settle = "UPDATE playlist_versions SET unordered = 0 WHERE id = ? AND unordered"
        if db.execute(settle, (playlist.version,)).rowcount:
            db.execute("DELETE FROM playlist_entries WHERE version = ?", (playlist.version,))
            _write_entries(db, playlist.version, playlist.entries)


def delete_playlist(store: Store, which: str | int) -> None:
    with store.writing() as db:
        playlist = get_playlist(store, which)
        _add_version(db, playlist.id, None, playlist.source, f"deleting “{playlist.name}”")


def playlist_edits(store: Store, after: int = 0, undone: bool = False) -> dict[int, str]:
    """The versions that can be undone, or else redone, and what made each. Oldest first."""
    query = """SELECT id, action FROM playlist_versions
               WHERE id > ? AND undone = ? AND action NOT NULL ORDER BY id"""
    with store.reading() as db:
        return dict(db.execute(query, (after, undone)))


def set_undone(store: Store, versions: Collection[int], undone: bool = True) -> None:
    """Takes back some edits, or makes them again, unless later ones were built on them."""
    chosen = "SELECT value FROM json_each(?1)"
    query = f"""SELECT count(*) FROM playlist_versions v WHERE id IN ({chosen}) AND action NOT NULL
        AND NOT EXISTS (SELECT 1 FROM playlist_versions WHERE playlist = v.playlist AND id > v.id
                        AND NOT undone AND id NOT IN ({chosen}))"""
    with store.writing() as db:
        if db.execute(query, (listed := str([*versions]),)).fetchone()[0] < len(versions):
            raise QbdError("That can no longer be taken back: the playlist has changed since.")
        change = f"UPDATE playlist_versions SET undone = ?2 WHERE id IN ({chosen})"
        db.execute(change, (listed, undone))


def undo_playlist_edit(store: Store, redo: bool = False) -> str:
    """Takes back the latest edit of any playlist, or makes it again, and says which."""
    with store.writing():
        if not (edits := playlist_edits(store, undone=redo)):
            raise QbdError(f"There is no change to a playlist to {'redo' if redo else 'undo'}.")
        version = min(edits) if redo else max(edits)
        set_undone(store, [version], not redo)
    return edits[version]


def hand_over(db: sqlite3.Connection, old: Track, heir: Track) -> list[Sequence[Any]]:
    """Entries that stand for one track come to stand for another, in every version."""
    query = """SELECT file_id, start, recording_id, version, position FROM playlist_entries e
        WHERE iif(file_id = ?1,
            recording_id = ?2
                OR NOT EXISTS (SELECT 1 FROM tracks WHERE recording_id = e.recording_id),
            recording_id = ?2 AND ?2 != ?3)"""
    before = db.execute(query, (old.file_id, old.recording_id, heir.recording_id)).fetchall()
    take_back(db, [(*PlaylistEntry.of(heir)[:3], *entry[3:]) for entry in before])
    return before


def take_back(db: sqlite3.Connection, entries: Iterable[Sequence[Any]]) -> None:
    db.executemany(
        """UPDATE playlist_entries SET (file_id, start, recording_id) = (?, ?, ?)
           WHERE version = ? AND position = ?""",
        entries,
    )


def _add_version(
    db: sqlite3.Connection, playlist_id: int, name: str | None, source: str | None, action: str
) -> tuple[int, int]:
    db.execute("DELETE FROM playlist_versions WHERE undone")
    version = _insert_version(db, playlist_id, name, source, action)
    db.execute(
        """UPDATE playlist_versions SET action = NULL WHERE action NOT NULL
           AND id NOT IN (SELECT id FROM playlist_versions WHERE action NOT NULL
                          ORDER BY id DESC LIMIT ?)""",
        (_MOST_UNDONE,),
    )
    # An import can still be undone, and must not bring back what was deleted.
    db.execute(
        """DELETE FROM playlist_versions WHERE action IS NULL AND (
               (name IS NULL AND source IS NULL) OR id IN (
                   SELECT v.id FROM playlist_versions v
                   JOIN playlist_versions later USING (playlist)
                   WHERE later.id > v.id AND later.action IS NULL AND later.run_id IS NULL))"""
    )
    return version, playlist_id or version


def _insert_version(
    db: sqlite3.Connection,
    playlist_id: int,
    name: str | None,
    source: str | None,
    action: str | None,
    run_id: int | None = None,
) -> int:
    insert = """INSERT INTO playlist_versions (playlist, name, source, action, run_id)
                VALUES (?, ?, ?, ?, ?)"""
    values = playlist_id, name, source and os.fsencode(source), action, run_id
    version = db.execute(insert, values).lastrowid or 0
    db.execute("UPDATE playlist_versions SET playlist = id WHERE playlist = 0")
    return version


def _write_entries(db: sqlite3.Connection, version: int, entries: Iterable[PlaylistEntry]) -> None:
    records = ((version, position, *entry[:3]) for position, entry in enumerate(entries))
    db.executemany(
        """INSERT INTO playlist_entries (version, position, file_id, start, recording_id)
           VALUES (?, ?, ?, ?, ?)""",
        records,
    )


def _read(db: sqlite3.Connection, row: Sequence[Any]) -> Playlist:
    version, id, name, source, unordered, briefs = row
    entries = tuple(map(PlaylistEntry._make, db.execute(_ENTRIES, (version,))))
    path = os.fsdecode(source) if source else None
    return Playlist(name, entries, path, id, version, bool(unordered), (*briefs.splitlines(),))


def take_name(name: str, taken: set[str], suffix: str = "") -> str:
    """The name, or else the name with a number, that is not yet among the `folded` ones."""
    name = _tidy(name)[: MOST_NAME_LETTERS - 10].strip()
    names = (f"{name} ({n}){suffix}" if n > 1 else name + suffix for n in count(1))
    taken.add(folded(free := next(each for each in names if folded(each) not in taken)))
    return free


def _tidy(name: str) -> str:
    return " ".join(displayable(name).split())


def folded(name: str) -> str:
    return _tidy(name).casefold()
