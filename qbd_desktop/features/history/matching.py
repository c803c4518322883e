"""Which of this library's tracks each track of another program is."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from qbd_desktop.features.history.other_library import OtherTrack
from qbd_desktop.features.teach.track_finder import WHOLE_PATH, NoMatch, TrackFinder
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.names import artist_name_key, artists_in

# Rekordbox drops the fraction, and decoders differ about an MP3's padding.
_SAME_SECONDS = 2.0
_TELLING_NAMES = 3  # an artist's, an album's and a file's


class Match(NamedTuple):
    rows: list[int]  # several for the whole of a CUE image
    shared: int  # names at the end of the path; 0 for a match by tags

    @property
    def how(self) -> str:
        ways = {WHOLE_PATH: "path", 1: "file name", 0: "tags and length"}
        return ways.get(self.shared, "end of path")


def match_tracks(
    catalog: Catalog, tracks: Mapping[str, OtherTrack], folder: Path
) -> tuple[dict[str, Match], dict[str, str]]:
    """By their keys: the matches, and for the others the reasons."""
    matcher, matches, reasons = _Matcher(catalog, folder), dict[str, Match](), dict[str, str]()
    rivals: dict[int, list[str]] = defaultdict(list)
    for key, track in tracks.items():
        try:
            matches[key] = matcher.match(track)
            rivals[matches[key].rows[0]].append(key)
        except NoMatch as reason:
            reasons[key] = str(reason)
    # Of two namesakes, the library may have only one. The other must not give it its stars.
    for row, keys in rivals.items():
        if len(keys) == 1:
            continue
        best = max(matches[key].shared for key in keys)
        places = {tracks[key].location or key for key in keys if matches[key].shared == best}
        is_settled = best >= _TELLING_NAMES or len(places) == 1
        for key in keys:
            if not (
                (is_settled and matches[key].shared == best) or matcher.has_tags(row, tracks[key])
            ):
                del matches[key]
                reasons[key] = "the only file like it fits another track at least as well"
    return matches, reasons


class _Matcher:
    def __init__(self, catalog: Catalog, folder: Path) -> None:
        self._tracks, self._finder = catalog.tracks, TrackFinder(catalog, folder)
        self._seconds = catalog.tracks.getter("duration")

    def match(self, track: OtherTrack) -> Match:
        try:
            if not track.location:
                raise NoMatch("it has no file")
            rows, shared = self._finder.at(track.location)
            if shared < _TELLING_NAMES and self._is_another(rows, shared, track):
                raise NoMatch("the file of that name has another artist or length")
            return Match(self._parts_meant(rows, track) if len(rows) > 1 else rows, shared)
        except NoMatch:
            if rows := self._by_tags(track):
                return Match(rows, 0)
            raise

    def has_tags(self, row: int, track: OtherTrack) -> bool:
        """All of them, as a second copy of the same file has."""
        return row in self._tagged_alike(track) and row in self._finder.having("album", track.album)

    def _is_another(self, rows: list[int], shared: int, track: OtherTrack) -> bool:
        own = self._tracks[rows[0]]
        ours, theirs = _artists(own.artist) | _artists(own.album_artist), _artists(track.artist)
        if len(rows) == 1 and ours and theirs and ours.isdisjoint(theirs):
            return True
        is_known = shared == len(rows) == 1 and track.seconds and own.duration
        return bool(is_known) and not _same_length(own.duration, track.seconds)

    def _parts_meant(self, rows: list[int], track: OtherTrack) -> list[int]:
        """Some programs list each track of a CUE image, and others only the image."""
        rows = sorted(rows, key=lambda row: self._tracks[row].start)
        last = self._tracks[rows[-1]]
        if begun := [row for row in rows if _same_length(self._tracks[row].start, track.start)]:
            return begun[:1]
        if _same_length(last.start + (last.duration or 0), track.seconds):
            return rows
        titled = [row for row in rows if row in self._finder.having("title", track.title)]
        if len(titled) == 1:
            return titled
        fitting = [row for row in titled or rows if _same_length(self._seconds(row), track.seconds)]
        if len(fitting) == 1:
            return fitting
        if titled or fitting:
            raise NoMatch("several tracks in that file could be meant")
        return rows

    def _by_tags(self, track: OtherTrack) -> list[int]:
        rows = self._tagged_alike(track)
        if len(rows) > 1:
            rows = rows & self._finder.having("album", track.album) or rows
        if len(rows) > 1:
            raise NoMatch("several tracks in the library have its tags and length")
        return list(rows)

    def _tagged_alike(self, track: OtherTrack) -> set[int]:
        """A title, an artist and a length. The album can stand in for one of the last two."""
        if not track.title or sum(map(bool, (track.artist, track.album, track.seconds))) < 2:
            return set()
        having = self._finder.having
        rows = having("title", track.title)
        if rows and track.artist:
            rows = rows & having("artist", track.artist)
        if rows and not (track.artist and track.seconds):
            rows = rows & having("album", track.album)
        return {
            r for r in rows if not track.seconds or _same_length(self._seconds(r), track.seconds)
        }


def _artists(credit: str) -> set[str]:
    return set(map(artist_name_key, artists_in(credit))) - {""}


def _same_length(one: float | None, other: float | None) -> bool:
    return one is not None and other is not None and abs(one - other) <= _SAME_SECONDS
