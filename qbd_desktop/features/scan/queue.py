"""The tracks that wait for analysers, and what is recorded when one has had its turn.

New and changed tracks wait by `tracks.turn`, and go first. Upgrades and requests wait in `wanted`,
analyser by analyser.
"""

import json
import os
import sqlite3
import threading
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from qbd_desktop.disk import PLACEHOLDER
from qbd_desktop.hearing.analysers import ANALYSERS, Analyser, Result, default_analysers, edition
from qbd_desktop.library.store import files, tracks
from qbd_desktop.library.store.database import Store
from qbd_desktop.library.store.figures import (
    is_heard,
    keep_summaries_current,
    recording_for,
    save_edition,
    save_outcomes,
    span_fingerprint,
)
from qbd_desktop.library.store.files import INSIDE, span_of
from qbd_desktop.library.store.folders import spelt
from qbd_desktop.library.store.recordings import inherit
from qbd_desktop.library.store.results import (
    FILE_STATE,
    ResultKey,
    is_due,
    retry_failed,
    save_outcome,
    subject_sql,
)

Outcomes = Mapping[Analyser, Result | str]  # a string says why there is no result

# With no more unheard tracks than these, one pass is soon over. The share is of those heard in
# full: after a first listen, all of the library's words are learnt anew.
_FEW_TRACKS, _SMALL_SHARE = 50, 0.01
_TRACKS = "tracks JOIN files ON files.id = file_id"
_NEW = f"{_TRACKS} WHERE turn IS NOT NULL AND presence = 'here'"
_WANTED = f"""wanted CROSS JOIN {_TRACKS} WHERE tracks.id = track_id AND turn IS NULL
              AND presence = 'here' AND analyser IN (SELECT value FROM json_each(?))"""
_PROVISIONAL = f"""figures CROSS JOIN {_TRACKS} WHERE is_provisional AND presence = 'here'
    AND tracks.recording_id = figures.recording_id AND tracks.id IN (SELECT track_id FROM wanted)"""
_JOB = f"""tracks.id, file_id, path, touched, start, "end", turn IS NOT NULL, recording_id, size,
           modified, {FILE_STATE}"""


class Job(NamedTuple):
    track_id: int
    file_id: int
    raw_path: bytes
    touched: int
    start: float
    end: float | None
    is_new: bool  # or changed: which recording it holds is not known yet
    recording_id: int | None
    size: int
    modified: int
    file_state: str

    @property
    def path(self) -> Path:
        return Path(os.fsdecode(self.raw_path))

    def subject(self, analyser: Analyser) -> ResultKey:
        if analyser.needs == "file":
            return ResultKey(self.file_id, self.file_state)
        return ResultKey(self.recording_id or 0)


def request(store: Store, analyser: Analyser, track_ids: Iterable[int], first: bool = True) -> int:
    """Ask for an analyser on these tracks, and count those that wait. The latest go `first`.

    What it has done is not done again, unless that failed.
    """
    chosen = json.dumps(list(map(int, track_ids)))
    among = "tracks.id IN (SELECT value FROM json_each(?))"
    with store.writing() as db:
        retry_failed(db, analyser, chosen)
        (place,) = db.execute("SELECT coalesce(max(place), 0) + 1 FROM wanted").fetchone()
        return _want(db, analyser, among, chosen, place=place * first)


def listen_first(store: Store, folder: Path) -> int:
    """Move a folder's waiting tracks to the front of the queue, and count them."""
    with store.writing() as db:
        folder = spelt(store, folder)
        moved = db.execute(
            f"""UPDATE wanted SET place = (SELECT max(place) + 1 FROM wanted)
                WHERE track_id IN (SELECT tracks.id FROM {_TRACKS} WHERE turn IS NULL AND {INSIDE})
                RETURNING track_id""",
            span_of(folder),
        )
        return len(set(moved)) + tracks.queue_first(db, folder)


def withdraw(store: Store, analyser: Analyser) -> None:
    """Forget what was requested of an analyser and is not done yet."""
    with store.writing() as db:
        db.execute("DELETE FROM wanted WHERE analyser = ?", (analyser.name,))


def requested(store: Store) -> list[Analyser]:
    """The analysers that scans do not run, and that tracks wait for."""
    others = [analyser for analyser in ANALYSERS.values() if not analyser.by_default]
    return [analyser for analyser in others if len(Queue(store, analyser))]


def _want(
    db: sqlite3.Connection, analyser: Analyser, among: str, *values: object, place: int = 0
) -> int:
    subject, state = subject_sql(analyser)
    readable = "1" if analyser.needs == "file" else "tracks.problem IS NULL"
    return db.execute(
        f"""INSERT INTO wanted (track_id, analyser, place) SELECT tracks.id, ?, ? FROM {_TRACKS}
            WHERE {among} AND {readable} AND NOT EXISTS (SELECT 1 FROM results
                WHERE (subject, state, analyser, tried) = ({subject}, {state}, ?, ?))
            ON CONFLICT DO UPDATE SET place = max(place, excluded.place)""",
        (analyser.name, place, *values, analyser.name, analyser.version),
    ).rowcount


class Queue:
    """The work of a scan, of only its `first_listen`, or else of one analyser that was `asked_for`.

    The order lives in the store, so it survives a restart and can be changed from outside.
    """

    def __init__(
        self, store: Store, asked_for: Analyser | None = None, first_listen: bool = False
    ) -> None:
        self._store, self.asked_for, self.first_listen = store, asked_for, first_listen
        self.analysers = [asked_for] if asked_for else default_analysers()
        self._names = json.dumps([analyser.name for analyser in self.analysers])
        self._taken: set[int] = set()
        self._lock = threading.Lock()

    def add_outdated(self) -> int:
        """Queue what was heard without today's analysers, and count it. Once for each edition is
        enough, since a track that is linked to a recording later is queued then."""
        keep_summaries_current(self._store)
        with self._store.reading() as db:
            if db.execute("SELECT edition FROM hearing_stamps").fetchone() == (edition(),):
                return 0
        with self._store.writing() as db:
            save_edition(db, edition())
            return sum(_want(db, each, "recording_id IS NOT NULL") for each in self.analysers)

    def __len__(self) -> int:
        new = 0 if self.asked_for else self._count(f"1 FROM {_NEW}")
        if self.first_listen:
            return new
        return new + self._count(f"DISTINCT track_id FROM {_WANTED}", self._names)

    def has_many_unheard(self) -> bool:
        """Whether a first listen is worth its while."""
        unheard = self._count(f"1 FROM {_NEW} AND recording_id IS NULL")
        return unheard > _FEW_TRACKS and unheard > _SMALL_SHARE * self._complete

    def has_provisional(self) -> bool:
        """Whether a first listen is yet to be completed."""
        return bool(self._count(f"1 FROM {_PROVISIONAL} LIMIT 1"))

    @cached_property
    def _complete(self) -> int:
        return self._count("1 FROM figures") - self._count("1 FROM figures WHERE is_provisional")

    def _count(self, what: str, *values: str) -> int:
        with self._store.reading() as db:
            query = f"SELECT count(*) FROM (SELECT {what})"
            return int(db.execute(query, values).fetchone()[0])

    def take(self) -> Job | None:
        """A job that is not released is passed over for as long as this queue lasts."""
        lines: list[tuple[str, list[str]]] = []
        if not self.asked_for:
            lines.append((f"{_NEW} ORDER BY turn DESC, tracks.id", []))
        if not self.first_listen:
            lines.append((f"{_WANTED} ORDER BY place DESC, track_id", [self._names]))
        with self._lock, self._store.reading() as db:
            most = (len(self._taken) + 1) * len(self.analysers)
            for line, values in lines:
                found = db.execute(f"SELECT {_JOB} FROM {line} LIMIT {most}", values).fetchall()
                for job in map(Job._make, found):
                    if job.track_id not in self._taken:
                        self._taken.add(job.track_id)
                        return job
        return None

    def release(self, job: Job) -> None:
        with self._lock:
            self._taken.discard(job.track_id)

    def knows(self, job: Job, file_fingerprint: str) -> bool:
        with self._store.reading() as db:
            return is_heard(db, span_fingerprint(file_fingerprint, job.start, job.end))

    def heard(
        self, job: Job, file_fingerprint: str, duration: float | None, outcomes: Outcomes
    ) -> None:
        """Link a new track to its recording. One that was heard before has no outcomes."""
        with self._store.writing() as db:
            name = span_fingerprint(file_fingerprint, job.start, job.end)
            recording_id = recording_for(db, name)
            is_new = not is_heard(db, name)
            save_outcomes(db, recording_id, duration, outcomes)
            if _still_stands(db, job):
                tracks.end_turn(db, job.track_id, recording_id)
                _identify(db, job, file_fingerprint)
                if name != file_fingerprint and recording_id != job.recording_id:
                    inherit(db, job.track_id, file_fingerprint, is_new)
                for analyser in self.analysers:
                    _want(db, analyser, "tracks.id = ?", job.track_id)

    def due(self, job: Job) -> dict[Analyser, Any]:
        """The analysers that a track waits for, each with the data to resume from, or None."""
        with self._store.reading() as db:
            query = "SELECT analyser, checkpoint FROM wanted WHERE track_id = ?"
            wanted = dict(db.execute(query, (job.track_id,)))
            due = {}
            for analyser in self.analysers:
                subject = job.subject(analyser)
                if analyser.name in wanted and subject.id and is_due(db, analyser, subject):
                    *made_for, data = json.loads(wanted[analyser.name] or "[null]")
                    due[analyser] = data if made_for == [analyser.version, *subject] else None
            return due

    def save_checkpoint(self, job: Job, analyser: Analyser, data: Any) -> None:
        checkpoint = json.dumps([analyser.version, *job.subject(analyser), data])
        with self._store.writing() as db:
            db.execute(
                "UPDATE wanted SET checkpoint = ? WHERE track_id = ? AND analyser = ?",
                (checkpoint, job.track_id, analyser.name),
            )

    def analysed(
        self, job: Job, duration: float | None, outcomes: Outcomes, is_final: bool = True
    ) -> None:
        """Keep what was found out about a track that was not new."""
        with self._store.writing() as db:
            if not _still_stands(db, job):
                return
            for analyser, outcome in outcomes.items():
                if analyser.needs == "file":
                    save_outcome(db, analyser, job.subject(analyser), outcome)
            rest = {each: outcome for each, outcome in outcomes.items() if each.needs != "file"}
            save_outcomes(db, job.recording_id or 0, duration, rest)
            if is_final:
                db.executemany(
                    "DELETE FROM wanted WHERE track_id = ? AND analyser = ?",
                    [(job.track_id, analyser.name) for analyser in self.analysers],
                )

    def failed(self, job: Job, reason: str, file_fingerprint: str | None, may_pass: bool) -> None:
        """Trouble that `may_pass`, such as a dropped connection, gets another try next scan."""
        with self._store.writing() as db:
            if _still_stands(db, job):
                tracks.end_turn(db, job.track_id, None, reason)
                if may_pass:
                    files.mark_stale(db, job.raw_path)
                elif file_fingerprint:
                    _identify(db, job, file_fingerprint)

    def vanished(self, job: Job) -> None:
        with self._store.writing() as db:
            if _still_stands(db, job):
                files.mark_missing(db, [job.raw_path])


def _still_stands(db: sqlite3.Connection, job: Job) -> bool:
    """False if a listing changed the file while it was being listened to."""
    query = "SELECT path, touched FROM tracks JOIN files ON files.id = file_id WHERE tracks.id = ?"
    return bool(db.execute(query, (job.track_id,)).fetchone() == (job.raw_path, job.touched))


def _identify(db: sqlite3.Connection, job: Job, fingerprint: str) -> None:
    """A new file with the audio of a missing one is that file, moved: it gets the old row."""
    query = "SELECT fingerprint, size FROM files WHERE id = ?"
    known, size = db.execute(query, (job.file_id,)).fetchone()
    old_id = None if known else _missing_twin(db, fingerprint, size)
    if old_id is not None:
        tracks.move(db, job.file_id, old_id)
        files.take_place(db, old_id, job.file_id)
    elif known != fingerprint:
        files.set_fingerprint(db, job.file_id, fingerprint)


def _missing_twin(db: sqlite3.Connection, fingerprint: str, size: int) -> int | None:
    query = f"""SELECT id, path, size FROM files WHERE presence != 'here' AND fingerprint = ?
                AND (touched != {PLACEHOLDER} OR presence = 'removed')"""
    for file_id, path, old_size in db.execute(f"{query} ORDER BY size != ?", (fingerprint, size)):
        # While its whole drive is away, a twin with other tags is more likely a second copy.
        if old_size == size or not _is_unplugged(db, path):
            return int(file_id)
    return None


def _is_unplugged(db: sqlite3.Connection, path: bytes) -> bool:
    for (root,) in db.execute("SELECT path FROM folders WHERE NOT excluded").fetchall():
        first, last = span_of(Path(os.fsdecode(root)))
        query = f"SELECT 1 FROM files WHERE {INSIDE} AND presence = 'here'"
        if first <= path < last and not db.execute(query, (first, last)).fetchone():
            return True
    return False
