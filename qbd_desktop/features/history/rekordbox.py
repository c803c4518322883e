"""Reading Rekordbox's XML."""

import sys
from collections.abc import Iterable

from qbd_desktop.features.history.other_library import (
    OtherLibrary,
    OtherPlaylist,
    OtherTrack,
    check_playlists,
)
from qbd_desktop.features.teach.track_lists import path_in
from qbd_desktop.features.teach.xml_reader import XmlReader

Attributes = dict[str, str]


def read_rekordbox(chunks: Iterable[bytes]) -> OtherLibrary:
    reader = _Reader()
    reader.read(chunks)
    library = reader.library
    key_at = {path_in(track.location): key for key, track in library.tracks.items()}
    for line, keys in reader.by_location:
        for place, location in enumerate(keys):
            path = path_in(location)
            if path not in key_at:  # a playlist may name a file that the collection lacks
                library.add_track(key_at.setdefault(path, location), OtherTrack(line, location))
            keys[place] = key_at[path]
    return library


class _Reader(XmlReader):
    def __init__(self) -> None:
        super().__init__()
        self.library = OtherLibrary("Rekordbox")
        self.by_location: list[tuple[int, list[str]]] = []  # playlists' lines and their entries
        self._open: list[tuple[str, str]] = [("", "")]  # tags, and their Name attributes
        self._keys: list[str] = []
        self._entries = 0

    def start(self, tag: str, attributes: Attributes) -> None:
        parent = self._open[-1][0]
        if tag == "TRACK" and parent == "COLLECTION":
            self.library.add_track(attributes.get("TrackID", ""), self._track(attributes))
        elif tag == "TRACK" and parent == "NODE":
            self._keys.append(sys.intern(attributes.get("Key", "")))
            self._entries += 1
        elif tag == "NODE":
            self._start_node(attributes)
        self._open.append((tag, attributes.get("Name", "")))
        self.check_depth(len(self._open))
        check_playlists(len(self.library.playlists), self._entries)

    def end(self, tag: str) -> None:
        self._open.pop()
        self.take_text()

    def _start_node(self, attributes: Attributes) -> None:
        self._keys = []
        if attributes.get("Type") == "1":
            folders = tuple(name for tag, name in self._open if tag == "NODE")[1:]  # below ROOT
            self.library.playlists.append(
                OtherPlaylist(attributes.get("Name", ""), folders, self._keys)
            )
            if attributes.get("KeyType") == "1":
                self.by_location.append((self.line, self._keys))

    def _track(self, attributes: Attributes) -> OtherTrack:
        library, get = self.library, attributes.get
        return OtherTrack(
            self.line,
            get("Location", ""),
            sys.intern(get("Artist", "")),
            sys.intern(get("Album", "")),
            get("Name", ""),
            library.number("TotalTime", get("TotalTime")),
            stars=library.stars("Rating", get("Rating"), 255),
            plays=library.count("PlayCount", get("PlayCount")),
            last_played=library.time("LastPlayed", get("LastPlayed")),
            added=library.time("DateAdded", get("DateAdded")),
        )
