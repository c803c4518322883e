"""Imported playlists, whose names are words, and imported tables of captions.

Also listing and taking back imports of any kind.
"""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from qbd_desktop.errors import QbdError
from qbd_desktop.features.teach.track_finder import NoMatch, TrackFinder
from qbd_desktop.features.teach.track_lists import MOST_BYTES, parse_playlist, parse_table
from qbd_desktop.formatting import count
from qbd_desktop.library.library import Library
from qbd_desktop.library.names import displayable
from qbd_desktop.library.store import history, imports, playlists
from qbd_desktop.meaning.spelling import key_of
from qbd_desktop.textfiles import read_text

PLAYLIST_SUFFIXES = (".m3u", ".m3u8", ".pls", ".xspf", ".wpl")
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt")
_MOST_SUBJECTS = 2_000_000


class Skipped(NamedTuple):
    line: int
    name: str
    reason: str

    def __str__(self) -> str:
        name = f" ({self.name[-120:]})" if self.name else ""
        return f"line {self.line}{name}: {self.reason}"


class Import(NamedTuple):
    path: str
    kind: str  # "playlist", "caption", or another program's "library"
    texts: int
    tracks: int
    skipped: Sequence[Skipped] = ()
    run: int | None = None  # for `undo_import`

    @property
    def name(self) -> str:
        return displayable(os.path.basename(self.path))

    @property
    def holds(self) -> str:
        return count(self.texts, "caption") if self.kind == "caption" else f"a {self.kind}"

    def summary(self) -> str:
        joint = "for" if self.kind == "caption" else "of"
        return f"{self.name}: {self.holds} {joint} {count(self.tracks, 'track')}."

    def complaint(self, most: int = 5) -> str:
        """Which rows were left out and why, or nothing."""
        if not self.skipped:
            return ""
        more = f"; and {len(self.skipped) - most:,} more" if len(self.skipped) > most else ""
        rows = "; ".join(map(str, self.skipped[:most]))
        return f"{self.name}: {count(len(self.skipped), 'row')} left out: {rows}{more}."


def import_list(library: Library, path: Path) -> Import:
    """Takes the place of an earlier import of the same file. The next update learns from it."""
    path, suffix = Path(os.path.abspath(path)), path.suffix.lower()
    kind = "playlist" if suffix in PLAYLIST_SUFFIXES else "caption"
    text = read_text(path, MOST_BYTES)
    try:
        mentions = parse_playlist(text) if kind == "playlist" else parse_table(text)
    except QbdError as error:
        raise QbdError(f"Cannot import {path.name}: {error}.") from error
    if kind == "playlist" and not key_of(path.stem):
        raise QbdError(f"Cannot import {path.name}: its name is to be a word, but has no letters.")

    catalog, skipped, in_turn = library.catalog(), [], list[int]()
    matcher = TrackFinder(catalog, path.parent)
    rows_by_text: dict[str, set[int]] = defaultdict(set)
    for mention in mentions:
        try:
            if not (words := displayable(path.stem) if kind == "playlist" else mention.text):
                raise NoMatch("it has no caption")
            rows = matcher.rows_for(mention)
        except NoMatch as reason:
            skipped.append(Skipped(mention.line, displayable(mention.name), str(reason)))
            continue
        in_turn += rows
        if len(in_turn) > _MOST_SUBJECTS:
            raise QbdError(
                f"{path.name} gives over {_MOST_SUBJECTS:,} captions to tracks. Split it."
            )
        rows_by_text[words].update(rows)
    tracks = len(set().union(*rows_by_text.values()))
    result = Import(str(path), kind, len(rows_by_text), tracks, skipped)
    if not tracks:
        why = result.complaint() or f"{path.name} lists no tracks."
        raise QbdError(f"Nothing was imported. {why}")

    with library.store.writing() as db:
        run = imports.begin_run(db, str(path), kind, str(path), tracks)
        texts = {text: map(catalog.tracks.__getitem__, rows) for text, rows in rows_by_text.items()}
        imports.save_texts(db, run, texts, is_all=True)
        if kind == "playlist":
            in_order = map(catalog.tracks.__getitem__, in_turn)
            playlists.keep_imported(library.store, str(path), path.stem, in_order, run.id)
    return result._replace(run=run.id)


def list_imports(library: Library) -> list[Import]:
    query = """
        SELECT path, kind, count(DISTINCT text_id), count(DISTINCT file_id || '@' || start)
        FROM imports i JOIN imported_texts t ON import_id = i.id JOIN subjects ON text_id = t.id
        WHERE replaced_by IS NULL
        AND i.id NOT IN (SELECT import_id FROM import_runs WHERE library NOT NULL)
        GROUP BY i.id ORDER BY path"""
    with library.store.reading() as db:
        latest = {run.name: run for run in imports.runs(db) if run.library is not None}
        libraries = [Import(run.path, "library", 0, run.tracks) for run in latest.values()]
        return libraries + [Import(os.fsdecode(path), *rest) for path, *rest in db.execute(query)]


def remove_import(library: Library, path: Path) -> None:
    """By its path, or by its name if no other import has that. The file need not exist.

    Of another program's library, all goes that any of its exports brought, except the playlists
    that were edited here.
    """
    with library.store.writing() as db:
        runs = imports.runs(db)
        known = {found.path: found.path for found in list_imports(library)}
        known |= {run.path: run.name for run in runs}
        named = {name for each, name in known.items() if os.path.basename(each) == str(path)}
        wanted = {name for each, name in known.items() if each == os.path.abspath(path)} or named
        if len(wanted) != 1:
            raise QbdError(f"{path} is not one of the imported files, or is the name of several.")
        (name,) = wanted
        _take_back(library, [run for run in runs if run.name == name and run.library is not None])
        playlists.forget_deleted(db, f"{name}/")
        imports.delete_import(db, name)


def undo_import(library: Library, run_id: int | None = None) -> str:
    """Puts back what was there before the latest import, or before this one. Names its file."""
    with library.store.writing() as db:
        runs = imports.runs(db)
        if not (chosen := [run for run in runs if run.changed and run_id in (None, run.id)]):
            raise QbdError("There is no import to undo.")
        run = chosen[-1]
        later = [each for each in runs if each.name == run.name and each.id > run.id]
        if any(each.changed for each in later):
            raise QbdError("That can no longer be taken back: it has been imported again since.")
        _take_back(library, [run, *later])
    return displayable(os.path.basename(run.path))


def _take_back(library: Library, runs: list[imports.Run]) -> None:
    with library.store.writing() as db:
        for run in runs:
            history.drop_imported(db, run.source)
            playlists.drop_imported(db, run.id)
            imports.delete_run(db, run)
