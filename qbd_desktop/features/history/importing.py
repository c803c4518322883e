"""Importing any file, and above all another program's library, whole or not at all."""

import os
import re
import threading
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from qbd_desktop.disk import local
from qbd_desktop.errors import QbdError
from qbd_desktop.features.history.beets import read_beets
from qbd_desktop.features.history.itunes import read_itunes
from qbd_desktop.features.history.matching import Match, match_tracks
from qbd_desktop.features.history.named_folders import named_folders
from qbd_desktop.features.history.other_library import OtherLibrary, OtherTrack
from qbd_desktop.features.history.other_playlists import bring_playlists
from qbd_desktop.features.history.rekordbox import read_rekordbox
from qbd_desktop.features.history.report import LibraryImport, LooseMatch, PlaylistOutcome
from qbd_desktop.features.scan.listing import list_files
from qbd_desktop.features.teach.importing import (
    PLAYLIST_SUFFIXES,
    TABLE_SUFFIXES,
    Import,
    Skipped,
    import_list,
)
from qbd_desktop.features.teach.track_lists import path_in
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.catalog.history import imported_from
from qbd_desktop.library.library import Library
from qbd_desktop.library.names import displayable
from qbd_desktop.library.store import imports
from qbd_desktop.library.store.database import Store
from qbd_desktop.library.store.folders import add_folders, list_folders
from qbd_desktop.library.store.history import Imported, add_imported
from qbd_desktop.runtime.children import Child
from qbd_desktop.runtime.locks import turn_at
from qbd_desktop.runtime.progress import Progress, Report, unwatched

SUFFIXES = (".xml", ".db", ".blb", *PLAYLIST_SUFFIXES, *TABLE_SUFFIXES)
MOST_XML_BYTES = 1_000_000_000
_CHUNK_BYTES = 1 << 20
_ADVICE = {
    r".*\.(itl|musicdb|musiclibrary)": "Use File ▸ Library ▸ Export Library in iTunes or Music",
    r".*\.mbl": "Have MusicBee export its library as iTunes XML",
    r"master\.db|.*\.(pdb|edb)": "Have Rekordbox export its collection as XML",
    r".*\.(xlsx?|ods|numbers)": "Save it as CSV",
}
_FORMATS = (
    "It reads the XML of iTunes, Apple Music, MusicBee and Rekordbox, beets' database, "
    "M3U, PLS, XSPF, WPL and CSV"
)
_ROOT = re.compile(rb"<(plist|DJ_PLAYLISTS|!ENTITY)\b")  # either reader refuses the last
Result = Import | LibraryImport


def is_for_importing(path: Path) -> bool:
    """By its name alone. It may be one that is only answered with advice."""
    return path.suffix.lower() in SUFFIXES or bool(_advice_on(path))


def import_file(library: Library, path: Path) -> Result:
    """The next update learns from it."""
    if path.suffix.lower() in PLAYLIST_SUFFIXES + TABLE_SUFFIXES:
        return import_list(library, path)
    path = Path(os.path.abspath(path))
    try:
        other = read_library(path)
    except OSError as error:
        advice = _advice_on(path) if path.is_dir() else ""  # Music's library is a folder
        raise QbdError(f"Cannot read {path}: {advice or error.strerror}.") from error
    except QbdError as error:
        raise QbdError(f"Cannot import {path.name}: {str(error).rstrip('.')}.") from error
    if not other.tracks:
        raise QbdError(f"Nothing was imported. {path.name} lists no tracks.")
    return _bring(library, path, other)


def import_files(
    library: Library,
    paths: Sequence[Path],
    cancel: threading.Event,
    folders: Sequence[Path] = (),
    report: Report = unwatched,
) -> list[Result | QbdError]:
    """The same for several files, in a child process. One that fails does not stop the rest.

    Tracks can be matched once they are listed, so that comes first for these new `folders`, and
    for any that are being listed.
    """
    if folders:
        add_folders(library.store, folders)
        list_files(library.store, report, cancel)
    with turn_at("listing", library.folder, report, cancel):
        report(Progress("Matching"))
    with Child(background=False) as child:  # a person waits for it
        return list(child.stream(_import_each, library, paths, cancel=cancel))


def read_library(path: Path) -> OtherLibrary:
    """By what the file holds, whatever its name."""
    with local(path).open("rb") as file:
        first = file.read(_CHUNK_BYTES)
        if first.startswith(b"SQLite format 3\0"):
            file.close()  # closing it later would drop SQLite's locks
            return read_beets(path)
        if not (root := _ROOT.search(first[:10_000].replace(b"\0", b""))):  # UTF-16 too
            why = f"QBD does not read this format. {_advice_on(path) or _FORMATS}"
            raise QbdError(why if first.strip() else "it is empty")
        if path.stat().st_size > MOST_XML_BYTES:
            raise QbdError(f"it is larger than the limit of {MOST_XML_BYTES / 1e9:g} GB")
        chunks = chain([first.lstrip()], iter(partial(file.read, _CHUNK_BYTES), b""))
        return read_itunes(chunks) if root[1] == b"plist" else read_rekordbox(chunks)


def _advice_on(path: Path) -> str:
    name = path.name.lower()
    return next((advice for names, advice in _ADVICE.items() if re.fullmatch(names, name)), "")


def _import_each(library: Library, paths: list[Path]) -> Iterator[Result | QbdError]:
    for path in paths:
        try:
            yield import_file(library, path)
        except QbdError as error:
            yield error


def _bring(library: Library, path: Path, other: OtherLibrary) -> LibraryImport:
    store, catalog, tracks = library.store, library.catalog(), other.tracks
    matches, reasons = match_tracks(catalog, tracks, path.parent)
    folders = named_folders((tracks[key].location for key in reasons), list_folders(store))
    run_id, outcomes = None, list[PlaylistOutcome]()
    if matches:
        with store.writing() as db:
            db.execute("PRAGMA cache_size = -60000")  # in KB; the indexes are written all over
            ids = {run.library for run in imports.runs(db) if run.name == other.program}
            run = imports.begin_run(
                db, other.program, "playlist", str(path), len(matches), other.id
            )
            before = db.total_changes
            news = _news(store, catalog, other, matches, may_unrate=ids == {other.id})
            add_imported(store, run.source, news)
            outcomes = bring_playlists(store, catalog, other, matches, run)
            if db.total_changes > before:
                run_id = run.id
            else:
                imports.mark_unchanged(db, run)
    return LibraryImport(
        str(path),
        other.program,
        len(matches),
        dict(Counter(match.how for match in matches.values()).most_common()),
        sum(bool(tracks[key].stars) for key in matches),
        sum(tracks[key].plays for key in matches),
        outcomes,
        [
            LooseMatch(_name(tracks[key]), match.how, catalog.tracks[match.rows[0]].path)
            for key, match in matches.items()
            if match.shared < 2
        ],
        [Skipped(t.line, _name(t), reasons[key]) for key, t in tracks.items() if key in reasons],
        other.unreadable,
        *folders,
        run_id,
    )


def _news(
    store: Store,
    catalog: Catalog,
    other: OtherLibrary,
    matches: Mapping[str, Match],
    may_unrate: bool,
) -> Iterator[Imported]:
    """Only what is more than this program's earlier exports said, so nothing is counted twice."""
    tracks = [other.tracks[key] for key, match in matches.items() for _ in match.rows]
    rows = np.array([row for match in matches.values() for row in match.rows])

    def total(field: str, combine: np.ufunc, blank: float = np.nan) -> np.ndarray:
        values = np.full(len(catalog), blank)
        combine.at(values, rows, np.array([getattr(track, field) for track in tracks], float) // 1)
        return values

    old = imported_from(store, catalog, other.program)
    stars, played, added = (
        total("stars", np.fmax),
        total("last_played", np.fmax),
        total("added", np.fmin),
    )
    plays, skips = total("plays", np.add, 0) - old.plays, total("skips", np.add, 0) - old.skips
    if may_unrate:
        stars[rows[np.isnan(stars[rows]) & (old.stars[rows] > 0)]] = 0
    stars[stars == old.stars] = played[played <= old.played] = added[added >= old.added] = np.nan
    columns = np.column_stack([stars, plays.clip(0), skips.clip(0), played, added])
    changed = np.flatnonzero((stars == 0) | (columns > 0).any(axis=1))
    for row, values in zip(changed.tolist(), columns[changed].tolist(), strict=True):
        yield Imported(catalog.tracks[row], *values)  # SQLite stores NaN as NULL


def _name(track: OtherTrack) -> str:
    names = " – ".join(filter(None, (track.artist, track.title)))
    return displayable(path_in(track.location) or names or track.location)
