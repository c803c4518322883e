"""Which tracks make an album, which are by one artist, and the one order of tracks."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.errors import QbdError
from qbd_desktop.library.catalog.catalog import TAGS, Catalog, Rows
from qbd_desktop.library.catalog.track_columns import NO_NUMBER, TrackColumns
from qbd_desktop.library.names import displayable, fold
from qbd_desktop.library.track import Track
from qbd_desktop.runtime.memo import memo

Level = Literal["track", "album", "artist"]
T = TypeVar("T", bound=Hashable)
_VARIOUS_ARTISTS = "Various artists"
_VARIOUS = frozenset({"various", "various artists", "va"})
_NAMELESS = frozenset({"", "unknown", "unknown artist", "unknown album"})
# At the end of a title or a folder: "CD1", "Name (Disc 2)", "Name - disk 2 of 3: Live".
_DISC = re.compile(r"(?<![a-z])(?:cd|dis[ck])[\s_.-]*(\d{1,2})(?!\d)", re.IGNORECASE)
_BEFORE_DISC = " _.,:-–([/\\"
_UNNUMBERED = 10**9  # above any track number
_ALBUMS_IN_A_LINE = 2000  # other threads wait while one is parsed
_DIGITS = re.compile(r"\d+")


class Album(NamedTuple):
    title: str  # its folder's name, if its tracks have no album tag
    artist: str
    year: int | None
    is_tagged: bool


@dataclass(frozen=True, eq=False)
class AlbumIndex:
    """Every album, by artist and title. An album's number is its place here."""

    numbers: Rows  # for each row of the catalog
    order: Rows  # every row: album after album, each in its own order
    _albums: NDArray[np.uint8]  # lines of JSON, since listing tracks needs no album's name

    @cached_property
    def albums(self) -> list[Album]:
        lines = self._albums.tobytes().splitlines()
        return [Album(*album) for line in lines for album in json.loads(line)]


@dataclass(frozen=True, eq=False)
class Groups:
    level: Level
    numbers: NDArray[np.intp]  # for each row of the catalog; -1 for a track without an artist

    def __len__(self) -> int:
        return int(self.numbers.max(initial=-1)) + 1

    def rows(self, number: int) -> Rows:
        return np.flatnonzero(self.numbers == number)


@dataclass(frozen=True, eq=False)
class Subject:
    """A track, an album or an artist."""

    level: Level
    number: int
    rows: Rows
    name: str
    by: str

    def __str__(self) -> str:
        """An album without a tag has its folder's name, which is often the artist's."""
        is_new = self.by and _key(self.by) != _key(self.name)
        return f"{self.name} – {self.by}" if is_new else self.name


@memo(TAGS)
def album_index(catalog: Catalog) -> AlbumIndex:
    return AlbumIndex(*_shelved(catalog))


def groups_of(catalog: Catalog, level: Level) -> Groups:
    if level == "album":
        return Groups(level, album_index(catalog).numbers)
    return Groups(level, artist_numbers(catalog) if level == "artist" else np.arange(len(catalog)))


@memo(TAGS, on_disk=True)
def artist_numbers(catalog: Catalog) -> Rows:
    numbers, spellings = distinct(catalog, "artist")
    keys = ("" if key in _VARIOUS else key for key in map(_artist_key, ["", *spellings]))
    return numbered(keys)[0][1:][numbers] - 1


def in_order(
    catalog: Catalog, rows: Rows, values: NDArray[Any] | None = None, descending: bool = False
) -> Rows:
    """Album after album, or by `values` (one for each row of the catalog) with NaN always last."""
    wanted = np.zeros(len(catalog), bool)
    wanted[rows] = True
    order = album_index(catalog).order
    rows = order[wanted[order]]
    if values is None:
        return rows
    return rows[np.argsort(-values[rows] if descending else values[rows], kind="stable")]


@memo(TAGS)
def tagged_albums(catalog: Catalog) -> Rows:
    """Album numbers where only a tag makes an album: a folder is too weak a reason to write."""
    return _or_alone(_tagged(catalog))


@memo(TAGS, on_disk=True)
def learning_artists(catalog: Catalog) -> Rows:
    """What a test keeps apart: the artist, or else the album, or else the track."""
    artists, albums = groups_of(catalog, "artist"), _tagged(catalog)
    by_album = np.where(albums >= 0, albums + len(artists), -1)
    known = np.where(artists.numbers >= 0, artists.numbers, by_album)
    # In order of appearance, so that a new artist leaves the others in their folds.
    known[known >= 0] = numbered(known[known >= 0].tolist())[0]
    return _or_alone(known)


@memo(TAGS, on_disk=True)
def learning_albums(catalog: Catalog) -> Rows:
    """One artist's tracks on one album, or all of that artist's that name no album."""
    albums = _tagged(catalog) + 1
    pairs = learning_artists(catalog) * (albums.max(initial=0) + 1) + albums
    return np.unique(pairs, return_inverse=True)[1]


def subject_of(catalog: Catalog, level: Level, row: int) -> Subject:
    """The album or the artist of a track, or the track itself."""
    groups, track = groups_of(catalog, level), catalog.tracks[row]
    if (number := int(groups.numbers[row])) < 0:
        raise QbdError(f"“{track.title}” has no artist tag.")
    rows = in_order(catalog, groups.rows(number))
    return Subject(level, number, rows, *_names(catalog, level, row))


def subjects_named(catalog: Catalog, level: Level, name: str) -> list[Subject]:
    """Those with just this name, or else those with it somewhere in theirs."""
    numbers, firsts = np.unique(groups_of(catalog, level).numbers, return_index=True)
    key_of = _artist_key if level == "artist" else _key
    names = {row: key_of(_names(catalog, level, row)[0]) for row in firsts[numbers >= 0].tolist()}
    wanted = key_of(name)
    rows = [row for row, key in names.items() if key == wanted]
    rows = rows or [row for row, key in names.items() if wanted and wanted in key]
    return [subject_of(catalog, level, row) for row in rows[:100]]


def distinct_rows(catalog: Catalog, rows: Rows | None = None) -> Rows:
    """The heard ones, with one row for a recording that has several copies."""
    rows = np.flatnonzero(catalog.heard) if rows is None else rows[catalog.heard[rows]]
    return rows[np.sort(np.unique(catalog.recording_ids[rows], return_index=True)[1])]


def heard_rows(catalog: Catalog, subject: Subject) -> Rows:
    if not len(rows := distinct_rows(catalog, subject.rows)):
        reason = catalog.tracks[subject.rows[0]].reason or "Let the scan finish first."
        raise QbdError(f"QBD has not listened to “{subject.name}”. {reason}")
    return rows


def sample_of(rows: Rows, most: int) -> Rows:
    """The same each time."""
    return rows if len(rows) <= most else np.sort(np.random.default_rng(0).permutation(rows)[:most])


def numbered(keys: Iterable[T]) -> tuple[NDArray[np.intp], list[T]]:
    """A number for each key, and each distinct key once."""
    numbers: dict[T, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.intp), list(numbers)


def distinct(catalog: Catalog, *fields: str) -> tuple[Rows, list[Any]]:
    """`numbered` for a field of every track, or for tuples of several."""
    firsts = catalog.tracks.runs(*fields)
    values = [catalog.tracks.values(field, firsts) for field in fields]
    numbers, found = numbered(zip(*values, strict=True) if len(fields) > 1 else values[0])
    return np.repeat(numbers, np.diff(firsts, append=len(catalog))), found


def _names(catalog: Catalog, level: Level, row: int) -> tuple[str, str]:
    track = catalog.tracks[row]
    if level == "album":
        album_order = album_index(catalog)
        album: Album = album_order.albums[album_order.numbers[row]]
        return album.title, album.artist
    return (track.artist, "") if level == "artist" else (track.title, track.artist)


def _tagged(catalog: Catalog) -> Rows:
    album_order = album_index(catalog)
    is_tagged = np.array([album.is_tagged for album in album_order.albums], bool)
    return np.where(is_tagged[album_order.numbers], album_order.numbers, -1)


def _or_alone(numbers: Rows) -> Rows:
    return np.where(numbers >= 0, numbers, numbers.max(initial=-1) + np.cumsum(numbers < 0))


def _key(name: str) -> str:
    return " ".join(fold(name).split())


def _artist_key(name: str) -> str:
    key = _key(name).removeprefix("the ").removesuffix(", the")
    return "" if key in _NAMELESS else key


def _without_disc(name: str) -> tuple[str, int]:
    last = name.rfind(os.sep) + 1
    lower = name[last:].lower()
    found = ("cd" in lower or "dis" in lower) and _DISC.search(name, last)
    return (name[: found.start()].rstrip(_BEFORE_DISC), int(found[1])) if found else (name, 0)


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


@memo(TAGS, on_disk=True)
def _shelved(catalog: Catalog) -> tuple[Rows, Rows, NDArray[np.uint8]]:
    """An album is one title in one folder, with its disc folders. The tags may show that a folder
    holds several of that title, or that several folders hold one."""
    asked = "album", "folder", "artist", "album_artist", "year", "release", "compilation"
    run_of, alike = distinct(catalog, *asked)
    by_run = np.argsort(run_of, kind="stable")
    ends = [0, *np.bincount(run_of).cumsum().tolist()]
    firsts = catalog.tracks.take(by_run[ends[:-1]])
    artist_key, without_disc = cache(_artist_key), cache(_without_disc)
    key = cache(_key)
    in_folders: dict[tuple[str, str], list[_Run]] = defaultdict(list)
    for index, (album, folder, artist, owner, year, release, flag) in enumerate(alike):
        (title, disc), (folder, folder_disc) = without_disc(album), without_disc(folder)
        title, owner = key(title or album), artist_key(owner)
        title = "" if title in _NAMELESS else title
        credit = artist_key(artist), owner, year, release, flag or owner in _VARIOUS
        rows, disc = by_run[ends[index] : ends[index + 1]], disc or folder_disc
        run = _Run(index, catalog.tracks, rows, firsts[index], title, folder, disc, *credit)
        in_folders[title, folder].append(run)
    candidates: dict[Hashable, list[list[_Run]]] = defaultdict(list)
    for runs in in_folders.values():
        for part in _split(runs) if len(runs) > 1 and runs[0].title else [runs]:
            candidates[_identity(part)].append(part)
    albums = [album for parts in candidates.values() for album in _joined(parts)]
    named = [_named(runs) for runs in albums]
    keys = [
        (not a.artist, artist_key(a.artist), runs[0].title, a.year or 0, runs[0].folder)
        for a, runs in zip(named, albums, strict=True)
    ]
    by_name = sorted(range(len(albums)), key=keys.__getitem__)
    numbers, discs = np.zeros((2, len(alike)), np.intp)
    for number, place in enumerate(by_name):
        for run in albums[place]:
            numbers[run.serial], discs[run.serial] = number, run.disc or 1
    order = _sequence(catalog.tracks, numbers[run_of], discs[run_of])
    listed = [named[place] for place in by_name]
    starts = range(0, len(listed), _ALBUMS_IN_A_LINE)
    lines = "\n".join(json.dumps(listed[at : at + _ALBUMS_IN_A_LINE]) for at in starts)
    return numbers[run_of], order, np.frombuffer(lines.encode(), np.uint8)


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
                if track.number or (run.year and run.artist == _artist_key(run.title)):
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
    may_be_namesake = not (year or is_numbered) and owner == _artist_key(first.title)
    is_known = first.title and owner and len(owners) == 1 and not may_be_namesake
    return (first.title, owner, year) if is_known else id(runs)


def _joined(parts: list[list[_Run]]) -> list[list[_Run]]:
    """Parts are one album unless they give one track number to different songs."""
    if len(parts) == 1 or any(run.release for run in parts[0]):
        return [[run for part in parts for run in part]]
    albums: list[tuple[list[_Run], dict[Hashable, str]]] = []
    for part in parts:
        songs: dict[Hashable, str] = {
            run.place(t): _key(t.title) for run in part for t in run.tracks if t.number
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
    owners = {run.album_artist: run.first.album_artist for run in runs if run.album_artist}
    owners = owners or {run.artist: run.first.artist for run in runs}
    title = (first.disc and _without_disc(track.album)[0]) or track.album
    return Album(
        title if first.title else displayable(os.path.basename(first.folder)),
        _VARIOUS_ARTISTS if len(owners) > 1 else owners.popitem()[1],
        max(run.year or 0 for run in runs) or None,
        bool(first.title),
    )


def _sequence(tracks: TrackColumns, albums: Rows, usual_discs: Rows) -> Rows:
    """By disc, side and number; without a number, last, and by file name with "2" before "10"."""
    discs, sides, numbers = (tracks.columns[name] for name in ("disc", "side", "number"))
    discs = np.where(discs == NO_NUMBER, 0, discs)
    places = sides * _UNNUMBERED * 2 + np.where(numbers == NO_NUMBER, _UNNUMBERED, numbers)
    loose = np.flatnonzero(numbers == NO_NUMBER)
    names = [_DIGITS.sub(_padded, path) for path in tracks.values("path", loose)]
    places[loose[sorted(range(len(loose)), key=names.__getitem__)]] += np.arange(len(loose))
    return np.lexsort((places, np.where(discs, discs, usual_discs), albums))


def _padded(digits: re.Match[str]) -> str:
    return digits[0].zfill(9)
