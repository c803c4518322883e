"""Writes that repair the names which were read in the wrong encoding."""

from collections import defaultdict
from itertools import groupby
from operator import attrgetter

import numpy as np

from qbd_desktop.features.tag.edits import EDITABLE, FileWrite, file_write, stored_files, writable
from qbd_desktop.library.library import Library
from qbd_desktop.tags.fields import Fields
from qbd_desktop.tags.mojibake import repairs

_TEXTS = [field for field in EDITABLE if field.kind in ("text", "list")]


def garbled_files(library: Library) -> list[FileWrite]:
    """A write for each file that would mend it. An album's names are judged together."""
    catalog = library.catalog()
    with library.store.reading() as db:
        query = r"""SELECT track_id FROM track_fields
            WHERE instr(fields, '\u00') OR instr(fields, '\u04')"""
        rows = catalog.rows_of(np.array([number for (number,) in db.execute(query)], np.int64))
    tracks, _ = writable(library.store, catalog.tracks.take(rows[~catalog.offline[rows]]))
    tracks.sort(key=attrgetter("folder", "path"))
    writes = []
    for _, beside in groupby(stored_files(library.store, tracks), lambda each: each[0].folder):
        files = list(beside)
        albums: defaultdict[str, list[set[str]]] = defaultdict(list)
        for *_, fields in files:
            albums[_album_of(fields)].append({v for f in _TEXTS for v in fields.get(f.name, ())})
        mended = {
            album: repairs(set.union(*values), set.intersection(*values))
            for album, values in albums.items()
        }
        for track, stamp, fields in files:
            values = _mended(fields, mended[_album_of(fields)])
            if write := file_write(track, stamp, fields, values):
                writes.append(write)
    return writes


def _album_of(fields: Fields) -> str:
    """The same for files that one program tagged. Unless the album's own name is garbled too,
    a compilation or a folder of loose files may have an encoding for each artist."""
    album = "".join(fields.get("album", ()))
    return "\0".join([album, *fields.get("artist", ())]) if album.isascii() else album


def _mended(fields: Fields, repaired: dict[str, str]) -> Fields:
    """Several comments are in several frames, by language, which one write would merge."""
    return {
        field.name: list(dict.fromkeys(repaired.get(value, value) for value in values))
        for field in _TEXTS
        if repaired.keys() & (values := fields.get(field.name, []))
        and (field.name != "comment" or len(values) == 1)
    }
