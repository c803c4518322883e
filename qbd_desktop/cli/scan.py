"""`qbd scan`, `tracks`, `folders` and `problems`."""

from itertools import repeat
from pathlib import Path
from typing import get_args

import numpy as np

from qbd_desktop.cli.common import (
    Commands,
    Options,
    between,
    emit,
    open_library,
    progress_bar,
    tell,
)
from qbd_desktop.errors import QbdError
from qbd_desktop.features.upkeep.problems import count_states, problems, retry
from qbd_desktop.formatting import clock, count
from qbd_desktop.library.catalog.albums import in_order
from qbd_desktop.library.catalog.fields import records_of
from qbd_desktop.library.library import Library
from qbd_desktop.library.store import folders
from qbd_desktop.library.track import State


def register(commands: Commands) -> None:
    scan = commands.add("scan", "add folders, refresh the library and listen to what is new", _scan)
    scan.add_argument("folders", nargs="*", type=Path, metavar="FOLDER")
    scan.add_argument("--workers", type=between(1, 64), metavar="N", help="tracks at a time")
    scan.add_argument(
        "--cpu", type=between(1, 100), metavar="PERCENT", help="use at most this much processor"
    )

    tracks = commands.add("tracks", "list the library", _tracks)
    tracks.add_argument("--state", choices=get_args(State), help="only tracks in this state")

    listing = commands.add("folders", "list or change the library's folders", _folders)
    change = listing.add_mutually_exclusive_group()
    for option, summary in (
        ("--remove", "forget a folder or an exclusion; no file is touched"),
        ("--exclude", "leave out a folder inside another"),
        ("--first", "listen to this folder before the others"),
    ):
        change.add_argument(option, type=Path, metavar="FOLDER", help=summary)
    change.add_argument(
        "--moved", nargs=2, type=Path, metavar=("OLD", "NEW"), help="say where a folder went"
    )

    trouble = commands.add("problems", "list failed and offline files, with reasons", _problems)
    trouble.add_argument("--retry", action="store_true", help="scan, trying failed files again")
    trouble.add_argument(
        "--forget-missing", action="store_true", help="take all offline tracks off the list"
    )
    trouble.set_defaults(folders=[], workers=None, cpu=None)


def _scan(options: Options) -> None:
    library = open_library(options)
    if not options.folders and not folders.list_folders(library.store):
        raise QbdError("The library has no folders yet. Name one: qbd scan FOLDER")
    _run_scan(library, options)
    states = count_states(library.store)
    for path, reason in folders.unreadable(library.store):
        tell(f"{path}: {reason}")
    summary = ", ".join(f"{number:,} {state}" for state, number in states.items() if number)
    advice = " `qbd problems` says why." if states["failed"] or states["offline"] else ""
    found = f"{count(sum(states.values()), 'track')}: {summary}.{advice}"
    emit(options, dict(states), found if summary else "No music was found.")


def _run_scan(library: Library, options: Options) -> None:
    from qbd_desktop.features.scan.scan import scan
    from qbd_desktop.features.scan.workers import Pace

    pace = Pace(options.workers or Pace().workers)
    if options.cpu:
        pace = Pace.of_processor(options.cpu, options.workers)
    with progress_bar() as show:
        scan(library, options.folders, pace, lambda now: show(str(now), now.done, now.total))


def _tracks(options: Options) -> None:
    catalog = (library := open_library(options)).catalog()
    rows = in_order(
        catalog, np.flatnonzero(catalog.tracks.where("state", lambda s: options.state in (None, s)))
    )
    records = records_of(library.store, catalog, rows) if options.json else repeat({})
    for row, fields in zip(rows.tolist(), records, strict=False):
        track = catalog.tracks[row]
        record = {"path": track.path, "state": track.state, "reason": track.reason}
        record |= {name: None if value == "" else value for name, value in fields.items()}
        name = " – ".join(filter(None, (track.artist, track.title)))
        line = f"{track.state:7} {clock(track.duration):>7}  {name}  {track.path}"
        reason = [f"{'':17}{track.reason}"] if track.reason else []
        emit(options, record | {"start": track.start, "end": track.end}, line, *reason)


def _folders(options: Options) -> None:
    store = open_library(options).store
    if options.remove:
        folders.remove_folder(store, options.remove)
    elif options.exclude:
        folders.exclude_folder(store, options.exclude)
    elif options.moved:
        from qbd_desktop.features.scan.listing import list_files

        folders.move_folder(store, *options.moved)
        list_files(store)
    elif options.first:
        tell(f"{count(folders.listen_first(store, options.first), 'track')} moved to the front.")
    for path, excluded in folders.list_folders(store):
        line = f"{path}  (excluded)" if excluded else str(path)
        emit(options, {"path": str(path), "excluded": excluded}, line)


def _problems(options: Options) -> None:
    library = open_library(options)
    track_ids = [found.track_id for found in problems(library.store, library.catalog())]
    if options.retry:
        retry(library.store, filter(None, track_ids))
        _run_scan(library, options)
    if options.forget_missing:
        forgotten = folders.forget_missing(library.store, filter(None, track_ids))
        tell(f"{count(forgotten, 'missing file')} taken off the list.")
    for path, state, reason, _ in problems(library.store, library.catalog()):
        emit(options, {"path": path, "state": state, "reason": reason}, f"{path}: {reason}")
