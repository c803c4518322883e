"""Writing a playlist as Rekordbox XML, with tempo, key, markers and stars.

It has no plays, since an import from Rekordbox would add them to the library's own again.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

import numpy as np

from qbd_desktop import __version__
from qbd_desktop.disk import saving
from qbd_desktop.features.playlists.cue_sheet import MARKER_FIELDS
from qbd_desktop.features.structure.markers import NAMES
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.catalog.fields import cells_of, numbers_of, records_of
from qbd_desktop.library.store.database import Store
from qbd_desktop.library.track import Track
from qbd_desktop.tags.fields import TRACK_FIELDS

Record = dict[str, Any]

_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_A_STAR = 51
_CUE, _MEMORY = 0, -1  # a mark's Type and Num
_FOLDER, _PLAYLIST, _BY_ID = 0, 1, 0  # a node's Type and KeyType
# Rekordbox's attributes, and the exported fields that they take as they are.
_OF_AN_ALBUM = {
    "Album": "album",
    "Genre": "genre",
    "Year": "year",
    "Label": "label",
    "DiscNumber": "disc",
    "DateAdded": "added",
    "BitRate": "bit_rate",
    "SampleRate": "sample_rate",
}
_OF_A_TRACK = _OF_AN_ALBUM | {
    "Name": "title",
    "Artist": "artist",
    "Composer": "composer",
    "Grouping": "grouping",
    "TrackNumber": "number",
    "Tonality": "key",
    "Comments": "comment",
}


def write_rekordbox(path: Path, store: Store, catalog: Catalog, name: str, rows: Rows) -> None:
    """Rekordbox knows only files, so a CUE image is one entry, with a cue at each listed track."""
    root = Element("DJ_PLAYLISTS", Version="1.0.0")
    _add(root, "PRODUCT", Name="QBD", Version=__version__, Company="")
    collection, entries = SubElement(root, "COLLECTION"), dict[int, Element]()
    for track, record in _described(store, catalog, np.unique(rows)):
        if track.file_id not in entries:
            facts = _image_facts(catalog, track, record) if track.is_span else _facts(record)
            where = {"TrackID": track.file_id, "Location": _address(track.path)}
            entries[track.file_id] = _add(collection, "TRACK", **where, **facts)
        for label, seconds in _marks(track, record):
            start = f"{track.start + seconds:.3f}"
            mark = {"Name": label, "Type": _CUE, "Start": start, "Num": _MEMORY}
            _add(entries[track.file_id], "POSITION_MARK", **mark)
    collection.set("Entries", str(len(entries)))
    top = _add(SubElement(root, "PLAYLISTS"), "NODE", Type=_FOLDER, Name="ROOT", Count=1)
    keys: list[int] = []
    for track in catalog.tracks.take(rows):
        if not (track.is_span and keys[-1:] == [track.file_id]):
            keys.append(track.file_id)
    playlist = _add(top, "NODE", Name=name, Type=_PLAYLIST, KeyType=_BY_ID, Entries=len(keys))
    for file_id in keys:
        _add(playlist, "TRACK", Key=file_id)
    indent(root)
    with saving(path) as draft:
        ElementTree(root).write(draft, encoding="UTF-8", xml_declaration=True)


def _described(store: Store, catalog: Catalog, rows: Rows) -> Iterator[tuple[Track, Record]]:
    """People's own tags come first. Rekordbox cannot show a doubt, so a guess is only a comment."""
    tempos = numbers_of(store, catalog, TRACK_FIELDS["tempo"])
    tempo, key = (cells_of(store, catalog, TRACK_FIELDS[name]) for name in ("tempo", "tonality"))
    ending = cells_of(store, catalog, TRACK_FIELDS["ending"])
    for row, record in zip(rows.tolist(), records_of(store, catalog, rows), strict=True):
        record["bpm"], record["key"], guesses = np.nan_to_num(tempos[row]), key(row), []
        if tempo(row).endswith("?"):
            record["bpm"], guesses = 0, [tempo(row).replace("?", " BPM?")]
        if key(row).endswith("?"):
            record["key"], guesses = "", [*guesses, key(row)]
        if ending(row).endswith("?"):
            record["fade_start"] = None
        record["comment"] = " ".join([record["comment"], *guesses]).strip()
        yield catalog.tracks[row], record


def _facts(record: Record) -> Record:
    return {attribute: record[name] for attribute, name in _OF_A_TRACK.items()} | {
        "Kind": f"{record['format'] or 'Audio'} File",
        "TotalTime": round(record["duration"] or 0),
        "AverageBpm": f"{record['bpm']:.2f}",
        "Rating": _A_STAR * int((record["rating"] or 0) + 0.5),
    }


def _image_facts(catalog: Catalog, track: Track, record: Record) -> Record:
    parts = catalog.tracks.take(catalog.rows_at(Path(track.path)))
    return {attribute: record[name] for attribute, name in _OF_AN_ALBUM.items()} | {
        "Name": track.album or Path(track.path).stem,
        "Artist": track.album_artist or track.artist,
        "TotalTime": round(max(part.start + (part.duration or 0) for part in parts)),
    }


def _marks(track: Track, record: Record) -> Iterator[tuple[str, float]]:
    if track.is_span:
        yield track.title, 0.0
    for label, name in zip(NAMES.values(), MARKER_FIELDS, strict=True):
        if record[name] is not None:
            yield label if record["markers_exact"] else f"{label} (rough)", record[name]


def _address(path: str) -> str:
    slashed = os.fsencode(Path(path).as_posix())
    return f"file://localhost/{quote(slashed.removeprefix(b'/'), safe='/:')}"


def _add(parent: Element, tag: str, **attributes: object) -> Element:
    known = {name: str(value) for name, value in attributes.items() if value is not None}
    return SubElement(parent, tag, {name: _NOT_IN_XML.sub(" ", known[name]) for name in known})
