"""`qbd duplicates` and `qbd check`."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from qbd_desktop.cli.commands import Commands
from qbd_desktop.cli.common import (
    Options,
    between,
    emit,
    open_library,
    progress_bar,
    tell,
)
from qbd_desktop.disk import AUDIO_SUFFIXES
from qbd_desktop.errors import QbdError
from qbd_desktop.features.scan.queue import Queue, request
from qbd_desktop.features.scan.workers import Pace, work_on_requests
from qbd_desktop.features.upkeep import checking, groups
from qbd_desktop.features.upkeep.checking import Finding, faulty_files
from qbd_desktop.features.upkeep.duplicates import count_unheard, find_duplicates
from qbd_desktop.features.upkeep.groups import regroup
from qbd_desktop.features.upkeep.quality import Copy
from qbd_desktop.formatting import clock, count
from qbd_desktop.hearing.analysers import CHECK
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.catalog.copies import copies_of
from qbd_desktop.library.library import Library
from qbd_desktop.library.track import Track


def register(commands: Commands) -> None:
    add = commands.add("duplicates", _duplicates).add_argument
    add("--versions", action="store_true", help="also list single copies that have an edit")
    add("--export", type=Path, metavar="FILE", help="write the lesser copies as CSV")
    add(
        "--not-same",
        nargs=2,
        type=Path,
        metavar="FILE",
        help="take the first out of the other's group",
    )
    add("--forget-not-same", action="store_true", help="take back every --not-same")

    add = commands.add("check", _check).add_argument
    add("paths", nargs="*", type=Path, metavar="FILE or FOLDER")
    add("--again", action="store_true", help="also decode files that were checked before")
    add("--known", action="store_true", help="decode nothing, and list the faults found so far")
    add("--workers", type=between(1, 64), metavar="N", help="files at a time")


def _duplicates(options: Options) -> None:
    store = (library := open_library(options)).store
    if options.forget_not_same:
        groups.forget_not_the_same(store)
    with progress_bar() as show:
        found = find_duplicates(library, lambda now: show(str(now), now.done, now.total))
    catalog = library.catalog()
    if options.not_same:
        own, other = (catalog.rows_at(path) for path in options.not_same)
        if not (catalog.heard[own[0]] and catalog.heard[other[0]]):
            raise QbdError("Both files must have been heard. Scan first.")
        if catalog.recording_ids[own[0]] == catalog.recording_ids[other[0]]:
            raise QbdError(groups.SAME_AUDIO)
        fellows = copies_of(store, catalog).of(other[:1]).nonzero()[0]
        groups.say_not_the_same(store, catalog.tracks[own[0]], [catalog.tracks[r] for r in fellows])
        found = groups.regroup(store, catalog)
    doubled = [group for group in found if len(group.copies) > 1]
    for copies, versions, reason in found if options.versions else doubled:
        record = {
            "paths": [copy.track.path for copy in copies],
            "reason": reason,
            "copies": list(map(_record, copies)),
            "versions": list(map(_record, versions)),
        }
        lines = [_line("best" if c is copies[0] and reason else "copy", c) for c in copies]
        lines += [f"{_line('version', copy)} ({copy.difference})" for copy in versions]
        title = copies[0].track.telling_title + (f" (best: {reason})" if reason else "")
        emit(options, record, title, *lines, "")
    tell(f"{count(len(doubled), 'piece')} of music held twice or more.")
    if not options.versions and (edited := len(found) - len(doubled)):
        tell(f"--versions also lists {count(edited, 'track')} with an edit but no copy.")
    if unheard := count_unheard(store, catalog):
        tell(f"{count(unheard, 'track')} could not be compared yet. Run `qbd scan` first.")
    if options.export:
        written = groups.export_lesser_copies(options.export, doubled)
        tell(f"{count(written, 'lesser track')} listed in {options.export}.")


def _record(copy: Copy) -> dict[str, Any]:
    track = copy.track
    place = {"path": track.path, "start": track.start, "duration": track.duration}
    facts = {"state": track.state, "format": copy.format, "bit_rate": copy.kilobits or None}
    return place | facts | {"faults": copy.finding.kinds, "difference": copy.difference or None}


def _line(role: str, copy: Copy) -> str:
    track = copy.track
    notes = [*copy.finding.kinds, *["offline"] * (track.state == "offline")]
    facts = f"{copy.format:10} {copy.kilobits:5} kb/s {clock(track.duration):>7}"
    return f"  {role:7} {facts}  {track.path}" + (f"  [{', '.join(notes)}]" if notes else "")


def _check(options: Options) -> None:
    catalog = (library := open_library(options)).catalog()
    if not options.paths and not len(catalog):
        raise QbdError("The library is empty. Scan a folder, or name one: qbd check FOLDER")
    paths = list(dict.fromkeys(file for path in options.paths for file in _files_in(path)))
    if options.known:
        wanted, known = set(map(str, paths)), faulty_files(library.store, catalog)
        found = iter([(t.path, each) for t, each in known if not wanted or t.path in wanted])
    else:
        found = _checked(library, catalog, paths, options)
    files = faulty = unread = 0
    for path, finding in found:
        files, faulty = files + 1, faulty + bool(finding.faults)
        details = [fault._asdict() | {"text": finding.told(fault)} for fault in finding.faults]
        figures = finding.figures or {}
        record: dict[str, Any] = {"path": path, "faults": finding.kinds, "details": details}
        record |= {"lufs": figures.get("lufs"), "true_peak": figures.get("truepeak")}
        lines = [f"{path}: {each['kind']}. {each['text']}" for each in details]
        if finding.problem and not lines:
            unread += 1
            lines = [f"{path}: not checked. {finding.problem}"]
        elif not lines and len(options.paths) == len(paths) > 0:
            lines = [f"{path}: no fault."]
        emit(options, record | {"problem": finding.problem}, *lines)
    regroup(library.store, catalog)  # a fault can make another copy the best
    summary = f"{count(files - unread, 'file')} checked, {faulty:,} with faults"
    tell(f"{count(faulty, 'file')} with faults so far." if options.known else f"{summary}.")


def _files_in(path: Path) -> list[Path]:
    if not (path := Path(os.path.abspath(path))).exists():
        raise QbdError(f"There is no file or folder at {path}.")
    if not path.is_dir():
        return [path]
    music = (file for file in path.rglob("*") if file.suffix[1:].lower() in AUDIO_SUFFIXES)
    seen = (f for f in music if not any(p.startswith(".") for p in f.relative_to(path).parts))
    if not (files := sorted(filter(Path.is_file, seen))):
        raise QbdError(f"There is no music in {path}.")
    return files


def _checked(
    library: Library, catalog: Catalog, paths: list[Path], options: Options
) -> Iterator[tuple[str, "Finding"]]:
    """Files that the library has as they are now go through its queue, which can be resumed."""
    store = library.store
    by_path: dict[Path, Track] = {Path(t.path): t for t in catalog.tracks}
    if offline := 0 if paths else sum(track.state == "offline" for track in by_path.values()):
        tell(f"{count(offline, 'offline file')} left out.")
    paths = paths or sorted(path for path, track in by_path.items() if track.state != "offline")
    tracks = [by_path[path] for path in paths if path in by_path]
    tracks = [t for t in tracks if t.state != "waiting" and checking.is_as_listed(store, t)]
    if options.paths and len(Queue(store, CHECK)) > len(tracks):
        tracks = []  # or they would wait for the end of a larger check that was interrupted
    if options.again:
        checking.forget_checks(store, tracks)
    with progress_bar() as show:
        if request(store, CHECK, [track.id for track in tracks]):
            pace = Pace(options.workers or Pace().workers)
            work_on_requests(library, pace, lambda at: show(str(at), at.done, at.total), only=CHECK)
    findings = zip(tracks, checking.findings_of(store, tracks), strict=True)
    done = {Path(t.path): each for t, each in findings if each.figures or each.problem}
    others = checking.check_unlisted(path for path in paths if path not in done)
    for path in paths:
        yield str(path), done.get(path) or next(others)
    others.close()
