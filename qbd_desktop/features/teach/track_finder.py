"""Finding the tracks that the rows of a playlist or a table mean."""

import os
import posixpath
import re
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from qbd_desktop.features.teach.track_lists import Mention, path_in
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.names import displayable, fold
from qbd_desktop.meaning.spelling import key_of

_NUMBERED = re.compile(r"(?:\W|\d|_|track|audio|intro|outro|untitled)*\.\w+")
_MOST_COMPARED = 20
WHOLE_PATH = 1000  # in place of the number of names that two paths share


class NoMatch(Exception):
    """Its message completes "line 7 was left out because …"."""


class TrackFinder:
    def __init__(self, catalog: Catalog, folder: Path) -> None:
        """Relative paths start from `folder`."""
        self._tracks, self._folder = catalog.tracks, folder.as_posix()
        self._own_path = self._tracks.getter("path")
        self._by_ending: dict[tuple[str, ...], dict[str, list[int]]] = {}
        self._by_name: dict[str, dict[str, set[int]]] = {}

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
        rows, _ = self.at(mention.path)
        if mention.start is not None:
            return [min(rows, key=lambda row: abs(self._tracks[row].start - (mention.start or 0)))]
        titled = [row for row in rows if key_of(self._tracks[row].title) == key_of(mention.title)]
        return titled or rows

    def at(self, location: str) -> tuple[list[int], int]:
        """The tracks of one file, and how many names at the end of its path are the same."""
        if (path := path_in(location)) is None:
            raise NoMatch("it is an address on the network, not a file")
        rows, shared = self._nearest(path)
        if not rows and "%" in path:  # some players write addresses without "file:"
            rows, shared = self._nearest(unquote(path))
        if not rows:
            raise NoMatch("no such file is in the library")
        if not self._is_one_file(rows):
            raise NoMatch("several files in the library could be meant")
        return rows, shared

    def _nearest(self, path: str) -> tuple[list[int], int]:
        """A list from another computer or drive still ends in the same folders and names."""
        whole = path if path[1:3] == ":/" else posixpath.join(self._folder, path)
        whole = posixpath.normpath(whole)
        if not (rows := self._ending_like(names := _backwards(fold(whole)))):
            return [], 0
        few = rows[:_MOST_COMPARED]
        if (shared := _shared(names, fold(self._path(rows[0])))) == 1:
            # Another album's "01 Intro.mp3", or a file that is here but not in the library.
            if "/" in path and (_NUMBERED.fullmatch(names[0]) or os.path.isfile(whole)):
                return [row for row in few if _is_same_file(whole, self._path(row))], WHOLE_PATH
        elif rows == few and not self._is_one_file(rows):  # a case or an accent may tell them apart
            spelt = _backwards(displayable(whole))
            fits = {row: _shared(spelt, displayable(self._path(row))) for row in rows}
            rows = [row for row in rows if fits[row] == max(fits.values())]
        exact = [row for row in rows if self._path(row) == whole] if shared == len(names) else []
        return (exact, WHOLE_PATH) if exact else (rows, shared)

    def _ending_like(self, names: list[str]) -> list[int]:
        """The files of that name, narrowed by each folder above while there are several."""
        rows: list[int] = []
        for depth, name in enumerate(names):
            if (ending := tuple(names[:depth])) not in self._by_ending:
                group = self._by_ending[ending] = {}
                for row in rows or range(len(self._tracks)):
                    own = self._path(row).rsplit("/", depth + 1)
                    if len(own) > depth:
                        group.setdefault(fold(own[-depth - 1]), []).append(row)
            if name not in self._by_ending[ending]:
                break
            if self._is_one_file(rows := self._by_ending[ending][name]):
                break
        return rows

    def _path(self, row: int) -> str:
        return self._own_path(row).replace("\\", "/")

    def _is_one_file(self, rows: list[int]) -> bool:
        return len(rows) == 1 or self._path(rows[0]) == self._path(rows[-1])

    def _named(self, mention: Mention) -> list[int]:
        title = (
            ""
            if mention.title.isdigit() and not self.having("title", mention.title)
            else mention.title
        )
        wanted = {"artist": mention.artist, "album": mention.album, "title": title}
        rows: set[int] | None = None
        for field, name in wanted.items():
            if name:
                rows = self.having(field, name) if rows is None else rows & self.having(field, name)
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

    def having(self, field: str, name: str) -> set[int]:
        """The rows with this "artist", "album" or "title"."""
        if field not in self._by_name:
            self._by_name[field] = self._index(field)
        return self._by_name[field].get(_name_key(name), set())

    def _index(self, field: str) -> dict[str, set[int]]:
        found: dict[str, set[int]] = {}
        key = cache(_name_key) if field == "artist" else _name_key
        for column in ("artist", "album_artist") if field == "artist" else (field,):
            for row, name in enumerate(self._tracks.values(column)):
                for each in {name, *name.split("; ")} if field == "artist" else (name,):
                    found.setdefault(key(each), set()).add(row)
        return found

    def _owner(self, row: int) -> str:
        track = self._tracks[row]
        return track.album_artist or track.artist


def _backwards(path: str) -> list[str]:
    return path.split("/")[::-1]


def _shared(names: list[str], path: str) -> int:
    """How many of them, from the file's name up, the path has too."""
    count = 0
    for one, other in zip(names, _backwards(path), strict=False):
        if one != other:
            break
        count += 1
    return count


def _name_key(name: str) -> str:
    return key_of(fold(name)).removeprefix("the ").removesuffix(" the") or name


def _is_same_file(one: str, other: str) -> bool:
    return os.path.isfile(one) and os.path.isfile(other) and os.path.samefile(one, other)
