"""The XML of iTunes, Apple Music and MusicBee.

plistlib would hold every value of every track at once. Here each is let go as its track ends.
"""

import re
import sys
from collections.abc import Iterable
from typing import Any

from qbd_desktop.errors import QbdError
from qbd_desktop.features.history.other_library import (
    OtherLibrary,
    OtherPlaylist,
    OtherTrack,
    check_playlists,
)
from qbd_desktop.features.teach.xml_reader import MOST_DEPTH, XmlReader

_TRACK, _PLAYLIST = ["", "Tracks"], ["", "Playlists"]
_ITEM = [*_PLAYLIST, "", "Playlist Items"]
_READ = {
    *("Track ID", "Location", "Name", "Artist", "Album Artist", "Album", "Total Time"),
    *("Start Time", "Rating", "Rating Computed", "Loved", "Favorited", "Play Count", "Skip Count"),
    *("Play Date UTC", "Date Added", "Master", "Distinguished Kind", "Folder"),
    *("Library Persistent ID", "Playlist Persistent ID", "Parent Persistent ID"),
}
# A plain value that is not read, with its key on the same line or on the one before.
_UNREAD = rf"<key>(?!(?:{'|'.join(sorted(_READ))})<)[^<&\n]*</key>%s<(\w+)>[^<&\n]*</\1>"
_ON_ONE_LINE, _ON_TWO = (re.compile((_UNREAD % gap).encode()) for gap in ("", r"\r?\n\t*"))
Values = dict[str, str]


def read_itunes(chunks: Iterable[bytes]) -> OtherLibrary:
    reader = _Reader()
    # Most values are not wanted, and a pattern drops them sooner than the handlers would.
    reader.read(_ON_TWO.sub(b"\n", _ON_ONE_LINE.sub(b"", chunk)) for chunk in chunks)
    if not reader.has_tracks:
        raise QbdError("it is a property list, but not a music library: it has no “Tracks”")
    by_id = {values.get("Playlist Persistent ID"): values for values, _ in reader.playlists}
    for values, keys in reader.playlists:
        if not values.get("Folder"):  # which lists the tracks of all its playlists
            name, lasting_id = values.get("Name", ""), values.get("Playlist Persistent ID", "")
            playlist = OtherPlaylist(name, _folders_of(values, by_id), keys, lasting_id)
            reader.library.playlists.append(playlist)
    return reader.library


def _folders_of(values: Values, by_id: dict[Any, Values]) -> tuple[str, ...]:
    names: list[str] = []
    while len(names) < MOST_DEPTH and (
        values := by_id.get(values.get("Parent Persistent ID", ""), {})
    ):
        names.insert(0, values.get("Name", ""))
    return tuple(names)


class _Reader(XmlReader):
    def __init__(self) -> None:
        super().__init__()
        self.library, self.has_tracks = OtherLibrary("iTunes"), False
        self.playlists: list[tuple[Values, list[str]]] = []
        self._items: list[str] = []
        self._entries = 0
        self._is_in_value = self._has_root = False
        # For each open dict or array: its key, its first line, and the values of the one around it.
        self._keys: list[str] = []
        self._outer: list[tuple[int, Values]] = []
        self._key = ""
        self._values: Values = {}

    # These two run millions of times for 100,000 tracks, so they call as little as they can.
    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self.parts.clear()
        if self._is_in_value:
            raise QbdError(f"its XML is broken on line {self.line} (an element inside a value)")
        if tag == "dict" or tag == "array":
            self._keys.append(self._key)
            self._outer.append((self.line, self._values))
            self._key, self._values = "", {}
            self.check_depth(len(self._keys))
        elif tag != "plist" or self._has_root:
            self._is_in_value = True
        else:
            self._has_root = True

    def end(self, tag: str) -> None:
        self._is_in_value = False
        if tag == "key":
            self._key = "".join(self.parts)
        elif tag == "dict" or tag == "array":
            values, (line, self._values) = self._values, self._outer.pop()
            self._key = ""
            self._finish(self._keys.pop(), line, values)
        elif self._key in _READ:
            self._values[self._key] = tag if tag == "true" else self.take_text()

    def _finish(self, key: str, line: int, values: Values) -> None:
        if self._keys == _TRACK:
            self.library.add_track(values.get("Track ID", key), self._track(line, values))
        elif self._keys == _ITEM:
            self._items.append(sys.intern(values.get("Track ID", "")))
        elif self._keys == _PLAYLIST:
            items, self._items = self._items, []
            if not (values.get("Master") or values.get("Distinguished Kind")):
                self.playlists.append((values, items))
                self._entries += len(items)
        elif not self._keys:
            self.library.id = values.get("Library Persistent ID", "")
        elif [*self._keys, key] == _TRACK:
            self.has_tracks = True
        check_playlists(len(self.playlists), self._entries + len(self._items))

    def _track(self, line: int, values: Values) -> OtherTrack:
        library, get = self.library, values.get
        length = library.number("Total Time", get("Total Time"))
        start = library.number("Start Time", get("Start Time"))
        # A computed rating is only the album's.
        stars = None if get("Rating Computed") else library.stars("Rating", get("Rating"), 100)
        return OtherTrack(
            line,
            get("Location", ""),
            sys.intern(get("Artist") or get("Album Artist", "")),
            sys.intern(get("Album", "")),
            get("Name", ""),
            length and length / 1000,
            start and start / 1000,
            stars or (5 if get("Loved") or get("Favorited") else None),
            library.count("Play Count", get("Play Count")),
            library.count("Skip Count", get("Skip Count")),
            library.time("Play Date UTC", get("Play Date UTC")),
            library.time("Date Added", get("Date Added")),
        )
