"""A catalog as one file that is mapped into memory, so that starting reads no tracks.

It is only a cache. The store names the one file that it vouches for, after that file is whole, so
a crash or another library in this folder leaves none to trust, and a checksum shows later damage.
No file is ever changed or replaced, which Windows would refuse while it is mapped. Later changes
are caught up with as usual.
"""

import hashlib
import importlib
import json
import logging
import mmap
import os
import pkgutil
import sqlite3
import sys
import time
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import BinaryIO

import numpy as np

import qbd_desktop
from qbd_desktop.bundled import RESOURCES
from qbd_desktop.errors import QbdError
from qbd_desktop.hearing.figures import Sounds
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.catalog.track_columns import Arrays, TrackColumns
from qbd_desktop.library.store.database import Store
from qbd_desktop.runtime.locks import file_lock
from qbd_desktop.runtime.memo import ON_DISK, Function, Memo
from qbd_desktop.runtime.shared_pages import (
    StoredTable,
    file_of,
    is_by_column,
    mapped_table,
    write_table,
)

FEWEST_TRACKS = 5000  # fewer are read in no time
LEAST_SECONDS_BETWEEN = 60
_ALIGNMENT = 64
_PAGE = 4096
_log = logging.getLogger(__name__)


def load(db: sqlite3.Connection, folder: Path) -> Catalog | None:
    if not (named := _named(db)):
        return None
    try:
        parts = _mapped(folder / named[0])
        own = parts["catalog"]
        tracks = TrackColumns(parts["tracks"], own["pool"], own["bounds"])
        sounds = Sounds(**parts["sounds"])
        flags = own["heard"], own["provisional"], own["offline"]
        catalog = Catalog(named[1], tracks, *flags, sounds, own["shapes"])
        for holder, results in _memos(catalog).items():
            for label, arrays in parts.items():
                if label.startswith(f'["{holder}"'):
                    _, name, key = json.loads(label)
                    value = arrays[""] if "" in arrays else tuple(arrays.values())
                    results.put(_declared()[name][0], tuple(key), value)
        return catalog
    except (OSError, ValueError) as error:
        _log.info("The kept catalog was not used: %s", error)
        return None


def keep(store: Store, catalog: Catalog, was_loaded: bool) -> None:
    """Does nothing if the file is current or was just written. Failing to write is no error.

    A file that `was_loaded` need not be checked for damage again.
    """
    if len(catalog) < FEWEST_TRACKS or not _is_due(store, catalog, was_loaded):
        return
    folder, name = store.path.parent, f"catalog-{os.urandom(8).hex()}.cache"
    try:
        with file_lock(folder / "catalog.lock", timeout=0):
            try:
                _write(folder / name, _parts(store, catalog))
                with store.writing(tells_mirrors=False) as db:
                    db.execute("DELETE FROM snapshot")
                    record = name, catalog.revision, edition()
                    insert = "INSERT INTO snapshot (name, revision, edition) VALUES (?, ?, ?)"
                    db.execute(insert, record)
            finally:
                _remove_others(store)
    except (OSError, QbdError) as error:
        _log.info("The catalog was not kept: %s", error)


def share(db: sqlite3.Connection, folder: Path, catalog: Catalog) -> None:
    """Swaps the catalog's tables for the file's, if those are the same. Later catalogs can then
    share their pages."""
    named = _named(db)
    if not named or named[1] != catalog.revision or file_of(catalog.shapes) == folder / named[0]:
        return
    if kept := load(db, folder):
        catalog.sounds, catalog.shapes = kept.sounds, kept.shapes
        for result in kept.rows_memo.results():
            catalog.rows_memo.put(*result)


def is_shared(catalog: Catalog) -> bool:
    """False once its tables had to be copied: a row has gone, or many have come or changed."""
    return file_of(catalog.sounds.directions) is not None


@cache
def edition() -> str:
    """Differs whenever the program does, and so might derive something else from one store."""
    files = sorted({*_stamps(os.path.dirname(qbd_desktop.__file__)), *_stamps(str(RESOURCES))})
    facts = qbd_desktop.__version__, sys.platform, sys.getfilesystemencoding(), files
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def _stamps(folder: str) -> Iterator[tuple[str, int, int]]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if not entry.is_dir():
                yield entry.name, entry.stat().st_size, entry.stat().st_mtime_ns
            elif entry.name not in ("__pycache__", "ui", "cli"):
                yield from _stamps(entry.path)


def _named(db: sqlite3.Connection) -> tuple[str, int] | None:
    query = """SELECT name, revision FROM snapshot
        WHERE edition = ? AND name GLOB 'catalog-*.cache' AND name NOT GLOB '*[/\\]*'"""
    is_any = db.execute("SELECT 1 FROM snapshot").fetchone()
    return is_any and db.execute(query, (edition(),)).fetchone()


def _is_due(store: Store, catalog: Catalog, was_loaded: bool) -> bool:
    with store.reading() as db:
        named = _named(db)
        if not named or not (was_loaded or load(db, store.path.parent)):
            return True
    try:
        age = time.time() - (store.path.parent / named[0]).stat().st_mtime
    except OSError:
        return False  # another process has just written the next
    return named[1] < catalog.revision and abs(age) >= LEAST_SECONDS_BETWEEN


def _remove_others(store: Store) -> None:
    with store.reading() as db:
        named = {name for (name,) in db.execute("SELECT name FROM snapshot")}
    for path in store.path.parent.glob("catalog-*.cache"):
        if path.name not in named:
            with suppress(OSError):  # on Windows it waits for a time when nobody has it mapped
                path.unlink()


@cache
def _declared() -> dict[str, tuple[Function, Function | None]]:
    """Whatever says `on_disk` in this package."""
    for module in pkgutil.iter_modules([os.path.dirname(__file__)]):
        importlib.import_module(f"{__package__}.{module.name}")
    return {name: each for name, each in ON_DISK.items() if name.startswith(str(__package__))}


def _memos(catalog: Catalog) -> dict[str, Memo]:
    return {"tags": catalog.tags_memo, "rows": catalog.rows_memo, "catalog": catalog.memo}


def _parts(store: Store, catalog: Catalog) -> dict[str, Arrays]:
    tracks = catalog.tracks.compacted()
    own = {name: getattr(catalog, name) for name in ("heard", "provisional", "offline", "shapes")}
    parts: dict[str, Arrays] = {
        "catalog": {"pool": tracks.pool, "bounds": tracks.bounds, **own},
        "tracks": tracks.columns,
        "sounds": vars(catalog.sounds),
    }
    names = {}
    for name, (function, ask) in _declared().items():
        names[function] = name
        if ask:
            ask(store, catalog)
        else:
            function(catalog)
    for holder, results in _memos(catalog).items():
        for function, key, value in results.results():
            if function in names:
                arrays = enumerate(value) if isinstance(value, tuple) else [("", value)]
                label = json.dumps([holder, names[function], key])
                parts[label] = {str(place): array for place, array in arrays}
    return parts


def _write(path: Path, parts: dict[str, Arrays]) -> None:
    """The arrays, a line of JSON that says where each is and fills its page, and a checksum."""
    index = []
    with path.open("x+b") as file:
        for part, arrays in parts.items():
            for name, array in arrays.items():
                file.write(bytes(-file.tell() % _ALIGNMENT))
                start, room, order = file.tell(), 0, "F" if is_by_column(array) else "C"
                if array.ndim == 2 and array.size:
                    room = write_table(file, array)
                else:
                    file.write(array.ravel().data)
                index.append((part, name, array.shape, array.dtype.str, start, room, order))
        file.write(b"\n" + json.dumps(index).encode())
        file.write(b" " * (-file.tell() % _PAGE))
        file.flush()
        file.write(_checksum(file))
        file.flush()
        os.fsync(file.fileno())


def _mapped(path: Path) -> dict[str, Arrays]:
    with path.open("rb") as file:
        memory = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
        end = len(memory) // _PAGE * _PAGE
        if memory[end:] != _checksum(file):
            raise ValueError(f"{path.name} is damaged")
    parts: dict[str, Arrays] = {}
    index = json.loads(memory[memory.rfind(b"\n", 0, end) : end])
    for part, name, shape, kind, start, room, order in index:
        if room:
            array = mapped_table(StoredTable(path, start, (room, shape[1]), kind, order), shape[0])
        else:
            array = np.frombuffer(memory, kind, int(np.prod(shape)), start).reshape(shape)
        parts.setdefault(part, {})[name] = array
    return parts


def _checksum(file: BinaryIO) -> bytes:
    """Of the whole pages. Summing each first is five times as quick as a CRC of every byte."""
    # A mapping of its own, so that the pages which nobody uses do not stay in this process.
    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as memory:
        sums = np.ndarray((len(memory) // _PAGE, _PAGE // 8), np.uint64, memory).sum(axis=1)
    return zlib.crc32(sums.data).to_bytes(4)
