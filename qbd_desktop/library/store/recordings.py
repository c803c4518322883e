"""Which recording a file holds.

Audio is named by a sample of its bytes, so that a first scan need not read them all. A clean edit
can have the sample of the explicit one, so all of a file is read when another has its sample, or
when people have attached something to it. The first audio to be read whole owns the bare sample.
Any other is named `sample+digest`.
"""

import os
import sqlite3
import threading
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from qbd_desktop.errors import QbdError, Unreadable
from qbd_desktop.library.store import files, imports, tracks
from qbd_desktop.library.store.database import Store
from qbd_desktop.library.store.figures import recording_for
from qbd_desktop.runtime.change_times import change_time
from qbd_desktop.runtime.children import Child
from qbd_desktop.runtime.progress import Progress, Report, unwatched

_AND_ITS_SPANS = "(fingerprint = ?1 OR fingerprint BETWEEN ?1 || '@' AND ?1 || 'A')"
_HOLDING = "id IN (SELECT file_id FROM tracks WHERE recording_id IN ({}))"
_SECONDS_A_FILE = 600


class Hashes(NamedTuple):
    sample: str
    digest: str | None
    state: str  # of the file when it was read


Read = Callable[[Path, bool], Hashes]
_Row = dict[str, Any]
Handed = list[tuple[str, _Row, _Row | None]]  # a table, a row that it had, and what that became


def read_hashes(path: Path, whole: bool) -> Hashes:
    """For a child process, which alone pays for importing the decoder."""
    from qbd_desktop.audio import identity

    state, sample = _state_of(path), identity.fingerprint(path)
    digest = identity.whole_digest(path) if whole or identity.is_quick_to_read(path) else None
    if state != _state_of(path):
        raise Unreadable("Another program was still writing the file. The next scan tries again.")
    return Hashes(sample, digest, state)


def reading_in(child: Child, cancel: threading.Event | None) -> Read:
    return lambda *file: child.call(read_hashes, *file, cancel=cancel, timeout=_SECONDS_A_FILE)


def name_audio(store: Store, path: Path, read: Read, whole: bool = False) -> str:
    """The name of a file's audio. The file need not be in the library."""
    with store.reading() as db:
        query = "SELECT sample, digest, digested FROM files WHERE path = ? AND digested = ?"
        kept = db.execute(query, (bytes(path), _state_of(path))).fetchone()
    own = Hashes(*kept) if kept else read(path, whole)
    # In one transaction, so that of two lookalikes that are named at once, one sees the other.
    with store.writing() as db:
        rivals = [] if (owner := _owner(db, own.sample)) else _rivals(db, own.sample, path)
        if not rivals and own.digest:
            return _settle(db, path, own)
        files.set_sample(db, bytes(path), own.sample)
        needs_proof = bool(owner) or _has_attachments(db, own.sample)
    for rival in rivals:
        if (theirs := _read_if_possible(read, rival)) and theirs.sample == own.sample:
            with store.writing() as db:
                _settle(db, rival, theirs)
            needs_proof = True
            break
    if not own.digest and not needs_proof:
        return own.sample
    own = own if own.digest else read(path, True)
    with store.writing() as db:
        return _settle(db, path, own)


def check_lookalikes(store: Store, report: Report, cancel: threading.Event | None) -> None:
    """Read whole the files that share a recording unchecked, and queue those that differ."""
    doubtful = """sample IN (SELECT sample FROM sample_owners) OR sample IN (
        SELECT sample FROM files GROUP BY sample HAVING count(*) > 1 AND count(fingerprint) > 1)"""
    _read_whole(store, doubtful, report, cancel)
    protect_attached(store, report, cancel)


def protect_attached(
    store: Store, report: Report = unwatched, cancel: threading.Event | None = None
) -> None:
    """Read whole what people attached things to, while it is there to be read. Only then can
    a later retag be told from an edit of the audio, or a move from a lookalike."""
    with store.reading() as db:
        recordings = " UNION ".join(f"SELECT recording_id FROM {t}" for t in attached_tables(db))
    _read_whole(store, _HOLDING.format(recordings), report, cancel)


def protect_findings(store: Store, report: Report, cancel: threading.Event | None) -> None:
    """The same for copies and transcripts, which a clean edit must not inherit."""
    recordings = """SELECT first FROM likenesses WHERE verdict != 'other'
        UNION SELECT second FROM likenesses WHERE verdict != 'other'
        UNION SELECT recording_id FROM lyrics WHERE recording_id NOT NULL"""
    _read_whole(store, _HOLDING.format(recordings), report, cancel)


def _read_whole(store: Store, which: str, report: Report, cancel: threading.Event | None) -> None:
    with store.reading() as db:
        query = f"""SELECT path FROM files WHERE ({which}) AND digest IS NULL
                    AND fingerprint NOT NULL AND presence = 'here' ORDER BY id"""
        paths = [Path(os.fsdecode(path)) for (path,) in db.execute(query)]
    with Child() as child:
        for done, path in enumerate(filter(os.path.exists, paths)):
            report(Progress("Telling recordings apart", done, len(paths)))
            if hashes := _read_if_possible(reading_in(child, cancel), path):
                with store.writing() as db:
                    _settle(db, path, hashes)


def _state_of(path: Path) -> str:
    with suppress(OSError):
        status = path.stat()
        changed = change_time(path) or status.st_ctime_ns
        return f"{status.st_size} {status.st_mtime_ns} {changed} {status.st_ino}"
    return ""


def _read_if_possible(read: Read, path: Path) -> Hashes | None:
    try:
        return read(path, True)
    except QbdError:
        return None  # it stays unchecked, so the next scan tries again


def _owner(db: sqlite3.Connection, sample: str) -> str | None:
    found = db.execute("SELECT digest FROM sample_owners WHERE sample = ?", (sample,)).fetchone()
    return found[0] if found else None


def _rivals(db: sqlite3.Connection, sample: str, path: Path) -> list[Path]:
    """The other files with this sample. A newcomer is no rival to one that goes by it already."""
    query = """SELECT path, fingerprint IS sample FROM files WHERE sample = ? AND presence = 'here'
               ORDER BY 2 DESC, id"""
    is_named = dict(db.execute(query, (sample,)))
    least = is_named.pop(bytes(path), 0)
    return [Path(os.fsdecode(other)) for other, named in is_named.items() if named >= least]


def attached_tables(db: sqlite3.Connection) -> list[str]:
    """What people attach to a recording, as opposed to what can be computed again."""
    query = """SELECT name FROM sqlite_master, pragma_foreign_key_list(name)
        WHERE type = 'table' AND "from" = 'recording_id' AND on_delete = 'RESTRICT' """
    return [table for (table,) in db.execute(query)]


def _has_attachments(db: sqlite3.Connection, sample: str) -> bool:
    has = " OR ".join(f"id IN (SELECT recording_id FROM {table})" for table in attached_tables(db))
    query = f"SELECT 1 FROM recordings WHERE {_AND_ITS_SPANS} AND ({has})"
    return db.execute(query, (sample,)).fetchone() is not None


def _settle(db: sqlite3.Connection, path: Path, hashes: Hashes) -> str:
    """Name a file that has been read whole."""
    sample, digest, _ = hashes
    if not (owner := _owner(db, sample)):
        owner = digest
        db.execute("INSERT INTO sample_owners (sample, digest) VALUES (?, ?)", (sample, owner))
        if _has_attachments(db, sample):
            db.execute(
                """REPLACE INTO sample_heirs (sample, path, modified)
                   SELECT sample, path, modified FROM files
                   WHERE sample = ?1 AND fingerprint = ?1""",
                (sample,),
            )
    name = sample if digest == owner else f"{sample}+{digest}"
    query = "SELECT id, fingerprint, digest, modified FROM files WHERE path = ?"
    if not (listed := db.execute(query, (bytes(path),)).fetchone()):
        return name
    file_id, old_name, old_digest, modified = listed
    files.set_digest(db, file_id, *hashes)
    # By its path, or else by its time, since it may have moved while it was away.
    is_heir = db.execute(
        """DELETE FROM sample_heirs WHERE sample = ?1 AND path = (
               SELECT path FROM sample_heirs WHERE sample = ?1 AND (path = ?2 OR modified = ?3)
               ORDER BY path != ?2)""",
        (sample, bytes(path), modified),
    ).rowcount
    if name != sample and (is_heir or (old_name == sample and not old_digest)):
        _come_apart(db, file_id, sample, name, inherits=bool(is_heir))
    if old_name not in (None, name):
        tracks.queue_again(db, file_id)
    return name


def _come_apart(
    db: sqlite3.Connection, file_id: int, sample: str, name: str, inherits: bool
) -> None:
    """Nobody knows which of two merged files a note was meant for, so an heir gets a copy."""
    shared = f"SELECT id, fingerprint FROM recordings WHERE {_AND_ITS_SPANS}"
    for old_id, old_name in db.execute(shared, (sample,)).fetchall():
        new_id = recording_for(db, name + old_name.removeprefix(sample))
        if inherits:
            _copy_attached(db, attached_tables(db), new_id, old_id)
        split = "INSERT INTO recording_splits (old_id, new_id, file_id) VALUES (?, ?, ?)"
        db.execute(split, (old_id, new_id, file_id))


def inherit(db: sqlite3.Connection, track_id: int, name: str, is_new: bool) -> None:
    """For a track that now holds a span of the audio called `name`. It takes over from the track
    that it was before its sheet or chapters were corrected. If it was none and the span `is_new`,
    it gets a copy of what was said of the whole file."""
    query = """SELECT file_id, start, coalesce("end", start + figures.duration), recording_id
                FROM tracks JOIN figures USING (recording_id) WHERE id = ?"""
    if not (track := db.execute(query, (track_id,)).fetchone()):
        return
    file_id, start, end, heir = track
    earlier = _spans_like(db, name, start, end)
    earlier.pop(heir, None)
    for old_id, old_start in earlier.items():
        db.execute(
            """INSERT INTO span_corrections (file_id, old_start, start, recording_id)
               VALUES (?, ?, ?, ?)""",
            (file_id, old_start, start, heir),
        )
        if db.execute("SELECT 1 FROM tracks WHERE recording_id = ?", (old_id,)).fetchone():
            _copy_attached(db, attached_tables(db), heir, old_id)  # a twin has the old sheet
            continue
        for table in attached_tables(db):
            move = f"UPDATE OR IGNORE {table} SET recording_id = ? WHERE recording_id = ?"
            db.execute(move, (heir, old_id))
    whole = db.execute("SELECT id FROM recordings WHERE fingerprint = ?", (name,)).fetchone()
    if whole and is_new and not earlier:
        imports.spread_over_spans(db, whole[0])
        _copy_attached(db, ("notes", "examples"), heir, whole[0])


def _spans_like(db: sqlite3.Connection, name: str, start: float, end: float) -> dict[int, float]:
    """The recordings that share most of their time with a span, latest first, and their starts."""
    query = f"""SELECT id, fingerprint, duration FROM recordings JOIN figures ON recording_id = id
                WHERE {_AND_ITS_SPANS} AND fingerprint != ?1 ORDER BY id DESC"""
    found = {}
    for recording_id, fingerprint, duration in db.execute(query, (name,)):
        first, last = map(float, fingerprint.rpartition("@")[2].split("-"))
        last = last or first + duration
        if min(end, last) - max(start, first) > max(end - start, last - first) / 2:
            found[recording_id] = first
    return found


def _copy_attached(db: sqlite3.Connection, tables: Iterable[str], heir: int, old_id: int) -> None:
    for table in tables:
        others = "SELECT name FROM pragma_table_info(?) WHERE name != 'recording_id'"
        columns = ", ".join(f'"{name}"' for (name,) in db.execute(others, (table,)))
        db.execute(
            f"""INSERT OR IGNORE INTO {table} (recording_id, {columns})
                SELECT ?, {columns} FROM {table} WHERE recording_id = ?""",
            (heir, old_id),
        )


def hand_over(db: sqlite3.Connection, old_id: int, heir: int, but: Collection[str]) -> Handed:
    """Moves what is attached to a recording. The heir's own word stands, but notes are joined."""
    handed: Handed = []
    for table in attached_tables(db) if old_id != heir else ():
        for row in _rows_of(db, table, old_id) if table not in but else ():
            new = row | {"recording_id": heir}
            if table == "notes" and (own := _rows_of(db, table, heir)):
                texts = dict.fromkeys((own[0]["text"], row["text"]))
                new["text"] = "\n\n".join(texts)
                _delete(db, table, own[0])
                handed.append((table, own[0], None))
            if _insert(db, table, new):
                _delete(db, table, row)
                handed.append((table, row, new))
    return handed


def take_back(db: sqlite3.Connection, handed: Handed) -> None:
    """What people have changed since stays as they left it."""
    for table, old, new in reversed(handed):
        if new:
            _delete(db, table, new)
        with suppress(sqlite3.IntegrityError):  # its word has been forgotten
            _insert(db, table, old)


def _rows_of(db: sqlite3.Connection, table: str, recording_id: int) -> list[_Row]:
    found = db.execute(f"SELECT * FROM {table} WHERE recording_id = ?", (recording_id,))
    return [dict(zip((each[0] for each in found.description), row, strict=True)) for row in found]


def _insert(db: sqlite3.Connection, table: str, row: _Row) -> bool:
    columns, marks = '", "'.join(row), ", ".join("?" * len(row))
    insert = f'INSERT OR IGNORE INTO {table} ("{columns}") VALUES ({marks})'
    return db.execute(insert, [*row.values()]).rowcount > 0


def _delete(db: sqlite3.Connection, table: str, row: _Row) -> None:
    same = " AND ".join(f'"{column}" IS ?' for column in row)
    db.execute(f"DELETE FROM {table} WHERE {same}", [*row.values()])
