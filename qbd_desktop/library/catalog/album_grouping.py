"""The rule that tells which tracks make an album, whose it is, and the order of its tracks."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from functools import cache
from typing import NamedTuple

import numpy as np

from qbd_desktop.library.catalog.catalog import Rows
from qbd_desktop.library.catalog.track_columns import NO_NUMBER, TrackColumns
from qbd_desktop.library.names import (
    NAMELESS,
    VARIOUS,
    artist_name_key,
    artists_in,
    displayable,
    name_key,
    without_guests,
)
from qbd_desktop.library.track import Track
from qbd_desktop.tags.discs import without_disc

_VARIOUS_ARTISTS = "Various artists"
_SHARE_OF_AN_OWNER = 0.75  # of an album's tracks
_UNNUMBERED = 10**9  # above any track number
_DIGITS = re.compile(r"\d+")


class Album(NamedTuple):
    title: str  # its folder's name, if its tracks have no album tag
    artist: str
    year: int | None
    is_tagged: bool


class _Run(NamedTuple):
    """Tracks that agree in all that the album rule asks. Names are keys."""

    serial: int
    source: TrackColumns
    rows: Rows
    first: Track
    title: str
    folder: str
    disc: int  # by its title or folder
    artist: str
    album_artist: str
    year: int | None
    release: str
    is_various: bool

    @property
    def tracks(self) -> list[Track]:
        return self.source.take(self.rows) if len(self.rows) > 1 else [self.first]

    def place(self, track: Track) -> tuple[int, int, int | None]:
        return track.disc or self.disc or 1, track.side, track.number


def group_albums(tracks: TrackColumns) -> tuple[list[Album], Rows, Rows]:
    """The albums by artist and title, each row's place among them, and all rows in order.

    An album is one title in one folder, with its disc folders. The tags may show that a folder
    holds several of that title, or that several folders hold one."""
    asked = "album", "folder", "artist", "album_artist", "year", "release", "compilation"
    run_of, alike = tracks.distinct(*asked)
    by_run = np.argsort(run_of, kind="stable")
    ends = [0, *np.bincount(run_of).cumsum().tolist()]
    firsts = tracks.take(by_run[ends[:-1]])
    host_key, title_of, folder_of = cache(_host_key), cache(_title_and_disc), cache(_above_disc)
    in_folders: dict[tuple[str, str], list[_Run]] = defaultdict(list)
    for index, (album, folder, artist, owner, year, release, flag) in enumerate(alike):
        (title, disc), (folder, folder_disc) = title_of(album), folder_of(folder)
        owner = host_key(owner)
        credit = host_key(artist), owner, year, release, flag or owner in VARIOUS
        rows, disc = by_run[ends[index] : ends[index + 1]], disc or folder_disc
        run = _Run(index, tracks, rows, firsts[index], title, folder, disc, *credit)
        in_folders[title, folder].append(run)
    candidates: dict[Hashable, list[list[_Run]]] = defaultdict(list)
    for runs in in_folders.values():
        for part in _split(runs) if len(runs) > 1 and runs[0].title else [runs]:
            candidates[_identity(part)].append(part)
    albums = [album for parts in candidates.values() for album in _joined(parts)]
    named = [_named(runs) for runs in albums]
    keys = [
        (not a.artist, host_key(a.artist), runs[0].title, a.year or 0, runs[0].folder)
        for a, runs in zip(named, albums, strict=True)
    ]
    by_name = sorted(range(len(albums)), key=keys.__getitem__)
    numbers, discs = np.zeros((2, len(alike)), np.intp)
    for number, place in enumerate(by_name):
        for run in albums[place]:
            numbers[run.serial], discs[run.serial] = number, run.disc or 1
    order = _sequence(tracks, numbers[run_of], discs[run_of])
    return [named[place] for place in by_name], numbers[run_of], order


def _host_key(credit: str) -> str:
    return artist_name_key(without_guests(credit))


def _title_and_disc(album: str) -> tuple[str, int]:
    title, disc = without_disc(album)
    key = name_key(title or album)
    return "" if key in NAMELESS else key, disc


def _above_disc(folder: str) -> tuple[str, int]:
    above, separator, name = folder.rpartition(os.sep)
    name, disc = without_disc(name)
    return above + separator + name if name else above, disc


def _split(runs: list[_Run]) -> list[list[_Run]]:
    """The albums of one title in one folder."""
    for tells in (lambda run: run.release, lambda run: "" if run.is_various else run.album_artist):
        if len(set(map(tells, runs)) - {""}) > 1:
            return [album for part in _parts(runs, tells) for album in _split(part)]
    # Artists and years also differ within an album, but then each has not its own track 1.
    parts = _parts(runs, lambda run: (run.album_artist or run.artist, run.year))
    claims: dict[Hashable, set[Hashable]] = defaultdict(set)
    for number, part in enumerate(parts):
        for run in part:
            for track in run.tracks:
                if track.number or (run.year and run.artist == artist_name_key(run.title)):
                    claims[run.place(track)].add(number)
    is_several = any(len(rivals) == len(parts) for rivals in claims.values())
    return parts if is_several and not any(run.is_various for run in runs) else [runs]


def _parts(runs: list[_Run], tells: Callable[[_Run], Hashable]) -> list[list[_Run]]:
    parts = defaultdict(list)
    for run in runs:
        parts[tells(run)].append(run)
    return list(parts.values())


def _identity(runs: list[_Run]) -> Hashable:
    """Equal for the parts of one album in several folders."""
    first = runs[0]
    is_numbered = first.first.number is not None
    if first.title and (release := max(run.release for run in runs)):
        return release
    if first.title and any(run.is_various for run in runs):
        return first.title, None if is_numbered else first.year
    owners = {run.album_artist for run in runs} - {""} or {run.artist for run in runs}
    owner, year = min(owners), max(run.year or 0 for run in runs)
    may_be_namesake = not (year or is_numbered) and owner == artist_name_key(first.title)
    is_known = first.title and owner and len(owners) == 1 and not may_be_namesake
    return (first.title, owner, year) if is_known else id(runs)


def _joined(parts: list[list[_Run]]) -> list[list[_Run]]:
    """Parts are one album unless they give one track number to different songs."""
    if len(parts) == 1 or any(run.release for run in parts[0]):
        return [[run for part in parts for run in part]]
    albums: list[tuple[list[_Run], dict[Hashable, str]]] = []
    for part in parts:
        songs: dict[Hashable, str] = {
            run.place(t): name_key(t.title) for run in part for t in run.tracks if t.number
        }
        for runs, known in albums[-20:]:
            if all(known.get(place, song) == song for place, song in songs.items()):
                runs += part
                known |= songs
                break
        else:
            albums.append((part, songs))
    return [runs for runs, _ in albums]


def _named(runs: list[_Run]) -> Album:
    first, track = runs[0], runs[0].first
    title = (first.disc and without_disc(track.album)[0]) or track.album
    return Album(
        title if first.title else displayable(os.path.basename(first.folder)),
        _owner(runs),
        max(run.year or 0 for run in runs) or None,
        bool(first.title),
    )


def _owner(runs: list[_Run]) -> str:
    """The album artist, or else whoever is on most of the tracks, with guests or without."""
    if len(runs) == 1:
        return runs[0].first.album_artist if runs[0].album_artist else runs[0].first.artist
    credits: Counter[str] = Counter()
    has_owner = any(run.album_artist for run in runs)
    for run in runs:
        if run.album_artist or not has_owner:
            credits[run.first.album_artist if has_owner else run.first.artist] += len(run.rows)
    if len(credits) == 1:
        return credits.popitem()[0]
    tracks_of: dict[str, int] = defaultdict(int)
    for credit, tracks in credits.items():
        for key in {*map(artist_name_key, artists_in(credit))}:
            tracks_of[key] += tracks
    least = credits.total() * (1 if any(run.is_various for run in runs) else _SHARE_OF_AN_OWNER)
    if not (hosts := {key for key, tracks in tracks_of.items() if tracks >= least}):
        return _VARIOUS_ARTISTS
    # Whole credits come first, since "Simon & Garfunkel" is one name.
    usual = [without_guests(credit) for credit in sorted(credits, key=lambda c: (-credits[c], c))]
    for name in (*usual, *(artists_in(credit)[0] for credit in usual)):
        if hosts == {*map(artist_name_key, artists_in(name))}:
            return name
    return _VARIOUS_ARTISTS


def _sequence(tracks: TrackColumns, albums: Rows, usual_discs: Rows) -> Rows:
    """By disc, side and number; without a number, last, and by file name with "2" before "10".
    The tracks of one file stay together, where the first of them belongs."""
    columns = tracks.columns
    discs, sides, numbers, starts = (columns[name] for name in ("disc", "side", "number", "start"))
    discs = np.where(discs == NO_NUMBER, 0, discs)
    places = sides * _UNNUMBERED * 2 + np.where(numbers == NO_NUMBER, _UNNUMBERED, numbers)
    is_span = (starts > 0) | ~np.isnan(columns["end"])
    files, file_of = np.unique(columns["file_id"][is_span], return_inverse=True)
    firsts = np.full(len(files), np.iinfo(np.int64).max)
    np.minimum.at(firsts, file_of, places[is_span].clip(1))  # what precedes track 1 is numbered 0
    places[is_span] = firsts[file_of]
    loose = np.flatnonzero(is_span | (numbers == NO_NUMBER))
    names = [_DIGITS.sub(_padded, path) for path in tracks.values("path", loose)]
    by_name = np.zeros(len(tracks), np.intp)
    ranks = {name: rank for rank, name in enumerate(sorted(names))}
    by_name[loose] = [ranks[name] for name in names]
    return np.lexsort((starts, by_name, places, np.where(discs, discs, usual_discs), albums))


def _padded(digits: re.Match[str]) -> str:
    return digits[0].zfill(9)
