"""`qbd tracks`, `folders` and `problems`."""

from collections.abc import Iterator
from pathlib import Path
from typing import get_args

import numpy as np

from qbd_desktop.cli.commands import Commands
from qbd_desktop.cli.common import Options, emit, open_library, printable, tell
from qbd_desktop.features.scan.queue import listen_first
from qbd_desktop.features.upkeep.problems import problems, retry
from qbd_desktop.formatting import clock, count
from qbd_desktop.library.catalog.albums import in_order
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.catalog.fields import Columns, columns_of
from qbd_desktop.library.library import Library
from qbd_desktop.library.store import folders
from qbd_desktop.library.track import State
from qbd_desktop.runtime.heap import uncollected
from qbd_desktop.textfiles import json_objects

_BLOCK = 4000


def register(commands: Commands) -> None:
    tracks = commands.add("tracks", _tracks)
    tracks.add_argument("--state", choices=get_args(State), help="only tracks in this state")

    listing = commands.add("folders", _folders)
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

    trouble = commands.add("problems", _problems)
    trouble.add_argument("--retry", action="store_true", help="scan, trying failed files again")
    trouble.add_argument(
        "--forget-missing", action="store_true", help="take all offline tracks off the list"
    )
    trouble.set_defaults(folders=[], workers=None, cpu=None)


@uncollected()
def _tracks(options: Options) -> None:
    catalog = (library := open_library(options)).catalog()
    rows = in_order(
        catalog, np.flatnonzero(catalog.tracks.where("state", lambda s: options.state in (None, s)))
    )
    for start in range(0, len(rows), _BLOCK):
        block = rows[start : start + _BLOCK]
        if options.json:
            print("\n".join(json_objects(_columns(library, catalog, block), {}, blank=None)))
        else:
            print("\n".join(map(printable, _lines(catalog, block))))


def _columns(library: Library, catalog: Catalog, rows: Rows) -> Columns:
    def held(*names: str) -> Columns:
        return {name: catalog.tracks.values(name, rows) for name in names}

    fields = columns_of(library.store, catalog, rows)
    provisional: Columns = {"provisional": catalog.provisional[rows].tolist()}
    return held("path", "state", "reason") | fields | held("start", "end") | provisional


def _lines(catalog: Catalog, rows: Rows) -> Iterator[str]:
    for track in catalog.tracks.take(rows):
        name = " – ".join(filter(None, (track.artist, track.title)))
        yield f"{track.state:7} {clock(track.duration):>7}  {name}  {track.path}"
        if track.reason:
            yield f"{'':17}{track.reason}"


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
        tell(f"{count(listen_first(store, options.first), 'track')} moved to the front.")
    for path, excluded in folders.list_folders(store):
        line = f"{path}  (excluded)" if excluded else str(path)
        emit(options, {"path": str(path), "excluded": excluded}, line)


def _problems(options: Options) -> None:
    library = open_library(options)
    track_ids = [found.track_id for found in problems(library.store, library.catalog())]
    if options.retry:
        from qbd_desktop.cli.scan import run_scan

        retry(library.store, filter(None, track_ids))
        run_scan(library, options)
    if options.forget_missing:
        forgotten = folders.forget_missing(library.store, filter(None, track_ids))
        tell(f"{count(forgotten, 'missing file')} taken off the list.")
    for path, state, reason, _ in problems(library.store, library.catalog()):
        emit(options, {"path": path, "state": state, "reason": reason}, f"{path}: {reason}")
