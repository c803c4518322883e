"""Checking files, and what checks and scans have found wrong with them."""

import json
import os
import sqlite3
import threading
from collections.abc import Generator, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from qbd_desktop.disk import AUDIO_SUFFIXES
from qbd_desktop.errors import QbdError
from qbd_desktop.features.scan.queue import Queue, request
from qbd_desktop.features.scan.walk import is_as_listed, is_hidden
from qbd_desktop.features.scan.workers import STUCK_SECONDS, Pace, work_on_requests
from qbd_desktop.formatting import clock, moment
from qbd_desktop.hearing.analysers import CHECK, Result, TrackToRead
from qbd_desktop.hearing.checks.faults import BREAKS, Fault, falls_short
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.library import Library
from qbd_desktop.library.names import displayable
from qbd_desktop.library.store.database import Store
from qbd_desktop.library.store.results import FILE_STATE, make_due, outcomes_of
from qbd_desktop.library.store.tracks import spans_of
from qbd_desktop.library.track import Track
from qbd_desktop.runtime.children import Child, ChildOnly
from qbd_desktop.runtime.progress import Report

# How the decoder's refusals begin when the file is at fault, and not its format or its drive.
_BROKEN = ("No sound could be decoded", "The file is empty", "The decoder cannot cope")
_CHECKED = f"""results CROSS JOIN files ON files.id = subject AND state = {FILE_STATE}
               AND analyser = '{CHECK.name}'"""


class Finding(NamedTuple):
    """What is known of one file."""

    faults: tuple[Fault, ...] = ()
    figures: dict[str, Any] | None = None  # None until it has been checked
    problem: str | None = None  # why it could not be decoded

    @classmethod
    def of(cls, data: Any, problem: str | None = None) -> "Finding":
        if problem:
            return cls((Fault("damaged"),) if problem.startswith(_BROKEN) else (), None, problem)
        return cls(tuple(Fault(*fault) for fault in data["faults"]), data)

    @property
    def kinds(self) -> list[str]:
        return [fault.kind for fault in self.faults]

    def told(self, fault: Fault) -> str:
        if fault.kind == "truncated" and self.figures and self.figures.get("stops_dead"):
            at = moment(fault.at or 0)
            return f"The sound stops dead at {at}, and silence follows. Its end may be missing."
        return self.problem or _in_words(fault)


class FileFault(NamedTuple):
    path: str
    fault: Fault
    reason: str
    track: Track
    track_ids: list[int]  # all that the file holds


def _in_words(fault: Fault) -> str:
    kind, at, figure = fault.kind, moment(fault.at or 0), fault.figure or 0
    if kind == "truncated":
        stated = (
            f"Its header says {clock(figure)}." if figure else "The end of the file is missing."
        )
        return f"The sound breaks off at {at}. {stated}"
    if kind == "clipped":
        share = f"{figure:.1%}" if figure >= 0.001 else "Under 0.1%"
        return f"{share} of the samples are cut flat, most of all at {at}."
    if kind == "lossy source":
        return f"Nothing is left above {figure / 1000:.1f} kHz, as after MP3 or similar coding."
    if fault.at is None:
        return "The sound does not match the file's own checksum."
    more = f", the first of {figure:,} places" if figure > 1 else ""
    return f"Some of the sound cannot be decoded at {at}{more}."


def check_file(child: Child, path: Path, cancel: threading.Event | None = None) -> Result:
    """Outside the queue, for a file that is wanted now or is not in the library."""
    task = ChildOnly(CHECK.function), TrackToRead(path, 0.0, None, None)
    *_, last = child.stream(*task, cancel=cancel, timeout=STUCK_SECONDS)
    return last


def check_unlisted(paths: Iterable[Path]) -> Generator[Finding, None, None]:
    with Child() as child:
        for path in paths:
            try:
                yield Finding.of(check_file(child, path).data)
            except (QbdError, RuntimeError) as error:
                yield Finding.of(None, displayable(str(error)))


def files_to_check(store: Store, tracks: Iterable[Track], again: bool) -> list[Track]:
    """A track of each file that is online. With `again`, their checks fall due."""
    online = _one_for_each_file(track for track in tracks if track.state != "offline")
    if again:
        with store.writing() as db:
            make_due(db, CHECK, [track.file_id for track in online])
    return online


def check_files(
    library: Library, paths: list[Path], again: bool, pace: Pace, report: Report
) -> Iterator[tuple[str, Finding]]:
    """These, or else all that are online. Files that the library has as they are now go through
    its queue, which can be resumed."""
    store = library.store
    by_path = {Path(track.path): track for track in library.catalog().tracks}
    wanted = paths or sorted(path for path, track in by_path.items() if track.state != "offline")
    tracks = [by_path[path] for path in wanted if path in by_path]
    tracks = [track for track in tracks if track.state != "waiting" and is_unchanged(store, track)]
    if paths and len(Queue(store, CHECK)) > len(tracks):
        tracks = []  # or they would wait for the end of a larger check that was interrupted
    if request(store, CHECK, [track.id for track in files_to_check(store, tracks, again)]):
        work_on_requests(library, pace, report, only=CHECK)
    findings = zip(tracks, findings_of(store, tracks), strict=True)
    done = {Path(track.path): each for track, each in findings if each.figures or each.problem}
    others = check_unlisted(path for path in wanted if path not in done)
    return ((str(path), done.get(path) or next(others)) for path in wanted)


def music_at(path: Path) -> list[Path]:
    """The file itself, or the music in a folder and under it."""
    if not (path := Path(os.path.abspath(path))).exists():
        raise QbdError(f"There is no file or folder at {path}.")
    if not path.is_dir():
        return [path]
    music = (file for file in path.rglob("*") if file.suffix[1:].lower() in AUDIO_SUFFIXES)
    seen = (file for file in music if not any(map(is_hidden, file.relative_to(path).parts)))
    if not (files := sorted(filter(Path.is_file, seen))):
        raise QbdError(f"There is no music in {path}.")
    return files


def _one_for_each_file(tracks: Iterable[Track]) -> list[Track]:
    return list({track.file_id: track for track in tracks}.values())


def findings_of(store: Store, tracks: list[Track]) -> list[Finding]:
    """From the file's check, or else from what the scan noticed."""
    ids = [track.id for track in tracks]
    with store.reading() as db:
        outcomes, short = outcomes_of(db, CHECK, ids), _short_files(db, ids)

    def finding(track: Track) -> Finding:
        if outcome := outcomes.get(track.id):
            found = Finding.of(outcome.data, outcome.problem)
            return found if outcome.version == CHECK.version else found._replace(figures=None)
        if track.state == "failed" and track.reason and track.reason.startswith(_BROKEN):
            return Finding.of(None, track.reason)
        return Finding((short[track.id],) if track.id in short else ())

    return [finding(track) for track in tracks]


def faulty_files(store: Store, catalog: Catalog) -> list[tuple[Track, Finding]]:
    """A track of each file that has a fault, the worst kinds first."""
    query = f"""SELECT tracks.id FROM {_CHECKED} JOIN tracks ON file_id = files.id
        WHERE results.problem NOT NULL OR data NOT LIKE '{{"faults": []%'
        UNION SELECT id FROM tracks WHERE problem NOT NULL"""
    with store.reading() as db:
        ids = sorted({*(found for (found,) in db.execute(query)), *_short_files(db)})
    tracks = _one_for_each_file(catalog.tracks[row] for row in catalog.rows_of(ids))
    found = [
        pair for pair in zip(tracks, findings_of(store, tracks), strict=True) if pair[1].faults
    ]
    return sorted(found, key=lambda pair: (not is_broken(pair[1]), pair[0].path))


def file_faults(store: Store, catalog: Catalog) -> list[FileFault]:
    """Each fault, but for those that `problems` lists as the reason why a track failed."""
    found = faulty_files(store, catalog)
    with store.reading() as db:
        return [
            FileFault(t.path, fault, finding.told(fault), t, [*spans_of(db, t.file_id).values()])
            for t, finding in found
            for fault in finding.faults
            if not (finding.problem and t.state == "failed")
        ]


def is_broken(finding: Finding) -> bool:
    return any(fault.kind in BREAKS for fault in finding.faults)


def count_checked(store: Store) -> tuple[int, int, int]:
    """Of the files that are online: those that were checked, all, and those that wait for it."""
    current = f"{_CHECKED} AND (version = {CHECK.version} OR results.problem NOT NULL)"
    queries = (f"SELECT count(*) FROM {of} WHERE presence = 'here'" for of in (current, "files"))
    with store.reading() as db:
        checked, total = (db.execute(query).fetchone()[0] for query in queries)
    return checked, total, len(Queue(store, CHECK))


def is_unchanged(store: Store, track: Track) -> bool:
    with store.reading() as db:
        query = "SELECT size, modified FROM files WHERE id = ?"
        return is_as_listed(track.path, *db.execute(query, (track.file_id,)).fetchone())


def _short_files(db: sqlite3.Connection, track_ids: list[int] | None = None) -> dict[int, Fault]:
    """By the id of their last track: those in which listening found less than the header says."""
    among = "1" if track_ids is None else "t.id IN (SELECT value FROM json_each(?))"
    query = f"""SELECT t.id, start + figures.duration, start + t.duration, fields, size
        FROM tracks t CROSS JOIN figures USING (recording_id) CROSS JOIN files ON files.id = file_id
        CROSS JOIN track_fields ON track_id = t.id
        WHERE {among} AND "end" IS NULL AND turn IS NULL AND figures.duration < t.duration - 1"""
    short = {}
    asked = [] if track_ids is None else [json.dumps(track_ids)]
    for track_id, found, stated, fields, size in db.execute(query, asked):
        format, kilobits = ("".join(json.loads(fields).get(n, ())) for n in ("format", "bitrate"))
        if falls_short(found, stated, format, float(kilobits or 0), size):
            short[track_id] = Fault("truncated", found, stated)
    return short
