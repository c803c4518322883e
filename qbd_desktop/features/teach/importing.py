"""Imported playlists, whose names are words, and imported tables of captions."""

import os
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from qbd_desktop.errors import QbdError
from qbd_desktop.features.teach.track_finder import NoMatch, TrackFinder
from qbd_desktop.features.teach.track_lists import MOST_BYTES, parse_playlist, parse_table
from qbd_desktop.formatting import count
from qbd_desktop.library.library import Library
from qbd_desktop.library.names import displayable
from qbd_desktop.library.store.imports import delete_import, save_import
from qbd_desktop.library.store.playlists import keep_imported
from qbd_desktop.meaning.spelling import key_of
from qbd_desktop.runtime.children import Child
from qbd_desktop.textfiles import read_text

PLAYLIST_SUFFIXES = (".m3u", ".m3u8", ".pls", ".xspf", ".wpl")
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt")
_WORKBOOK_SUFFIXES = (".xls", ".xlsx", ".ods", ".numbers")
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
    kind: str  # "playlist" or "caption"
    texts: int
    tracks: int
    skipped: Sequence[Skipped] = ()

    @property
    def name(self) -> str:
        return displayable(os.path.basename(self.path))

    def summary(self) -> str:
        what = "a playlist of" if self.kind == "playlist" else f"{count(self.texts, 'caption')} for"
        return f"{self.name}: {what} {count(self.tracks, 'track')}."

    def complaint(self, most: int = 5) -> str:
        """Which rows were left out and why, or nothing."""
        if not self.skipped:
            return ""
        more = f"; and {len(self.skipped) - most:,} more" if len(self.skipped) > most else ""
        rows = "; ".join(map(str, self.skipped[:most]))
        return f"{self.name}: {count(len(self.skipped), 'row')} left out: {rows}{more}."


def import_file(library: Library, path: Path) -> Import:
    """Takes the place of an earlier import of the same file. The next update learns from it."""
    path, suffix = Path(os.path.abspath(path)), path.suffix.lower()
    if suffix not in PLAYLIST_SUFFIXES + TABLE_SUFFIXES:
        is_workbook = suffix in _WORKBOOK_SUFFIXES
        advice = "Save it as CSV" if is_workbook else "Use M3U, M3U8, PLS, XSPF, WPL or CSV"
        raise QbdError(f"Cannot import {path.name}: QBD does not read this format. {advice}.")
    kind, text = (
        "playlist" if suffix in PLAYLIST_SUFFIXES else "caption",
        read_text(path, MOST_BYTES),
    )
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
        texts = {text: map(catalog.tracks.__getitem__, rows) for text, rows in rows_by_text.items()}
        save_import(db, bytes(path), kind, texts)
        if kind == "playlist":
            keep_imported(library.store, str(path), path.stem, (catalog.tracks[r] for r in in_turn))
    return result


def import_files(
    library: Library, paths: Sequence[Path], cancel: threading.Event | None = None
) -> list[Import | QbdError]:
    """The same for several files, in a child process. One that fails does not stop the rest."""
    with Child() as child:
        return list(child.stream(_import_each, library, paths, cancel=cancel))


def list_imports(library: Library) -> list[Import]:
    query = """
        SELECT path, kind, count(DISTINCT text_id), count(DISTINCT file_id || '@' || start)
        FROM imports i JOIN imported_texts t ON import_id = i.id JOIN subjects ON text_id = t.id
        GROUP BY i.id ORDER BY path"""
    with library.store.reading() as db:
        return [Import(os.fsdecode(path), *rest) for path, *rest in db.execute(query)]


def remove_import(library: Library, path: Path) -> None:
    """By its path, or by its name if no other import has that. The file need not exist."""
    known = [found.path for found in list_imports(library)]
    named = [each for each in known if os.path.basename(each) == str(path)]
    wanted = [each for each in known if each == os.path.abspath(path)] or named
    if len(wanted) != 1:
        raise QbdError(f"{path} is not one of the imported files, or is the name of several.")
    with library.store.writing() as db:
        delete_import(db, os.fsencode(wanted[0]))


def _import_each(library: Library, paths: list[Path]) -> Iterator[Import | QbdError]:
    for path in paths:
        try:
            yield import_file(library, path)
        except QbdError as error:
            yield error
