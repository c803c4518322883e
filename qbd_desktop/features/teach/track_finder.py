"""Finding the tracks that the rows of a playlist or a table mean."""

import os
import posixpath
import re
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from qbd_desktop.features.teach.track_lists import FILE_ADDRESS, STREAM_ADDRESS, Mention
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.names import fold
from qbd_desktop.meaning.spelling import key_of

_DRIVE = re.compile(r"/*([a-z]:/.*)", re.IGNORECASE)
_NUMBERED = re.compile(r"(?:\W|\d|_|track|audio|intro|outro|untitled)*\.\w+")
_DEEPEST = 4  # a file's name, and its disc, album and artist


class NoMatch(Exception):
    """Its message completes "line 7 was left out because …"."""


class TrackFinder:
    def __init__(self, catalog: Catalog, folder: Path) -> None:
        """Relative paths start from `folder`."""
        self._tracks, self._folder = catalog.tracks, folder
        self._by_ending: dict[int, dict[str, list[int]]] = {}

    def rows_for(self, mention: Mention) -> list[int]:
        if mention.fault:
            raise NoMatch(mention.fault)
        has_names = mention.artist or mention.album or mention.title
        if not mention.path and not has_names:
            raise NoMatch("it names no track")
        if mention.path:
            try:
                return self._in_file(mention)
            except NoMatch:
                if not (mention.artist and mention.title):
                    raise
        return self._named(mention)

    def _in_file(self, mention: Mention) -> list[int]:
        path = mention.path
        if address := FILE_ADDRESS.match(path):
            path = unquote(path[address.end() :], errors="surrogateescape")
        elif STREAM_ADDRESS.match(path):
            raise NoMatch("it is an address on the network, not a file")
        rows = self._at(path)
        if not rows and "%" in path:  # some players write addresses without "file:"
            rows = self._at(unquote(path))
        if not rows:
            raise NoMatch("no such file is in the library")
        if self._tracks[rows[0]].path != self._tracks[rows[-1]].path:
            raise NoMatch("several files in the library could be meant")
        if mention.start is not None:
            return [min(rows, key=lambda row: abs(self._tracks[row].start - (mention.start or 0)))]
        titled = [row for row in rows if key_of(self._tracks[row].title) == key_of(mention.title)]
        return titled or rows

    def _at(self, path: str) -> list[int]:
        """A list from another computer or drive still ends in the same folders and names."""
        path = path.replace("\\", "/")
        on_drive = _DRIVE.fullmatch(path)
        whole = on_drive[1] if on_drive else posixpath.join(self._folder.as_posix(), path)
        whole = posixpath.normpath(whole)
        if exact := self._by_path.get(whole):
            return exact
        for depth in range(_DEEPEST, 1, -1):
            if rows := self._ending_in(whole, depth):
                return rows
        namesakes = self._ending_in(whole, 1)
        # Another album's "01 Intro.mp3", or a file that is here but not in the library.
        if "/" in path and (_NUMBERED.fullmatch(_ending(whole, 1)) or os.path.isfile(whole)):
            return [row for row in namesakes[:20] if _is_same_file(whole, self._tracks[row].path)]
        return namesakes

    def _ending_in(self, path: str, depth: int) -> list[int]:
        if depth not in self._by_ending:
            found = self._by_ending.setdefault(depth, {})
            for known, rows in self._by_path.items():
                found.setdefault(_ending(known, depth), []).extend(rows)
        return self._by_ending[depth].get(_ending(path, depth), [])

    def _named(self, mention: Mention) -> list[int]:
        title = (
            ""
            if mention.title.isdigit() and not self._with("title", mention.title)
            else mention.title
        )
        wanted = {"artist": mention.artist, "album": mention.album, "title": title}
        rows: set[int] | None = None
        for field, name in wanted.items():
            if name:
                rows = self._with(field, name) if rows is None else rows & self._with(field, name)
                if not rows:
                    whose = (
                        "that artist has" if mention.artist and field != "artist" else "there is"
                    )
                    raise NoMatch(f"{whose} no such {field} in the library")
        if title != mention.title:  # a "Track" column that holds numbers
            rows = {
                row
                for row in rows or ()
                if str(self._tracks[row].number) == mention.title.lstrip("0")
            }
        if not rows:
            raise NoMatch("there is no such track in the library")
        if not mention.artist and len({self._owner(row) for row in rows}) > 1:
            raise NoMatch("several artists have one of that name. Add an “artist” column")
        return sorted(rows)

    def _with(self, field: str, name: str) -> set[int]:
        return self._by_name.get((field, _name_key(name)), set())

    def _owner(self, row: int) -> str:
        track = self._tracks[row]
        return track.album_artist or track.artist

    @cached_property
    def _by_path(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for row, path in enumerate(self._tracks.values("path")):
            found.setdefault(path.replace("\\", "/"), []).append(row)
        return found

    @cached_property
    def _by_name(self) -> dict[tuple[str, str], set[int]]:
        found: dict[tuple[str, str], set[int]] = {}
        for row, track in enumerate(self._tracks):
            artists = {track.artist, track.album_artist, *track.artist.split("; ")}
            names = [("album", track.album), ("title", track.title)]
            for field, name in names + [("artist", artist) for artist in artists]:
                found.setdefault((field, _name_key(name)), set()).add(row)
        return found


def _ending(path: str, depth: int) -> str:
    return fold("/".join(path.split("/")[-depth:]))


def _name_key(name: str) -> str:
    return key_of(fold(name)).removeprefix("the ").removesuffix(" the") or name


def _is_same_file(one: str, other: str) -> bool:
    return os.path.isfile(one) and os.path.isfile(other) and os.path.samefile(one, other)
