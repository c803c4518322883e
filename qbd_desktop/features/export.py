"""Tracks with their words and scores, as CSV or JSON, for those who keep their files untouched."""

import csv
import json
from collections.abc import Iterable, Iterator
from operator import itemgetter
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from qbd_desktop.disk import saving
from qbd_desktop.errors import QbdError
from qbd_desktop.features.playlists.m3u import playlist_text, write_playlist
from qbd_desktop.features.tag.picking import NONE, Picker
from qbd_desktop.features.tag.tag_settings import TagSettings
from qbd_desktop.features.words.chances import BLOCK
from qbd_desktop.library.catalog import Catalog, Rows
from qbd_desktop.library.fields import EXPORTED, records_of
from qbd_desktop.library.library import Library
from qbd_desktop.library.names import displayable
from qbd_desktop.textfiles import spreadsheet_cell

FORMATS = ("csv", "json", "m3u8")
MOST_WORDS = 20
# Programs may read the first release's columns by position, so every other field comes after them.
_FIRST = """path state title artist album album_artist genre year disc number start end duration
    bpm key heard_genre genre_confidence words scores"""
COLUMNS = tuple(dict.fromkeys([*_FIRST.split(), *(field.exported for field in EXPORTED)]))

Record = dict[str, Any]


def format_of(path: Path) -> str:
    suffix = path.suffix[1:].lower().replace("m3u8", "m3u").replace("m3u", "m3u8")
    if suffix not in FORMATS:
        raise QbdError(f"Cannot tell the format of {path.name}. End it in .csv, .json or .m3u8.")
    return suffix


def track_records(library: Library, catalog: Catalog, rows: Rows) -> Iterator[Record]:
    picker = Picker(library, catalog, TagSettings())
    fields = records_of(library.store, catalog, rows)
    for start in range(0, len(rows), BLOCK):
        block = rows[start : start + BLOCK]
        shown = picker.words.of_each(block)
        genres = picker.from_shown(shown, block)["genre"]
        for place, row in enumerate(block.tolist()):
            track = catalog.tracks[row]
            words = [(picker.spellings[column], chance) for column, chance, _ in shown.of(place)]
            genre = int(genres.words[place, 0])
            has_genre = genre != NONE and picker.texts[genre] in dict(words)
            where = {"path": track.path, "state": track.state, "start": track.start}
            yield (
                where
                | {"end": track.end}
                | next(fields)
                | {
                    "heard_genre": picker.texts[genre] if has_genre else None,
                    "genre_confidence": round(float(genres.confidences[place, 0]), 2)
                    if has_genre
                    else None,
                    "words": [
                        {"word": word, "score": round(chance, 2)}
                        for word, chance in words[:MOST_WORDS]
                    ],
                }
            )


def write_export(out: TextIO, kind: str, library: Library, catalog: Catalog, rows: Rows) -> None:
    if kind == "m3u8":
        out.write(playlist_text(catalog.tracks[row] for row in rows))
    else:
        (_write_csv if kind == "csv" else _write_json)(out, track_records(library, catalog, rows))


def export(path: Path, kind: str, library: Library, catalog: Catalog, rows: Rows) -> None:
    if kind == "m3u8":
        write_playlist(path, (catalog.tracks[row] for row in rows))
        return
    # Excel takes CSV for UTF-8 only if it starts with a byte order mark.
    encoding = "utf-8-sig" if kind == "csv" else "utf-8"
    with saving(path) as draft, draft.open("w", encoding=encoding, newline="") as out:
        write_export(out, kind, library, catalog, rows)


def export_tracks(path: Path, library: Library, track_ids: np.ndarray) -> int:
    """The same from a child process, since a large export would hold the window's GIL."""
    rows = (catalog := library.catalog()).rows_of(track_ids)
    export(path, format_of(path), library, catalog, rows)
    return len(rows)


def _write_csv(out: TextIO, records: Iterable[Record]) -> None:
    # Every cell is quoted, so that a spreadsheet which splits at semicolons finds no formula.
    table = csv.writer(out, quoting=csv.QUOTE_ALL)
    table.writerow(COLUMNS)
    cells_of = itemgetter(*COLUMNS)
    for record in records:
        scored = record["words"]
        record["words"] = "; ".join(each["word"] for each in scored)
        record["scores"] = "; ".join(f"{each['score']:.2f}" for each in scored)
        table.writerow([cell and _inert(cell) for cell in cells_of(record)])


def _inert(value: object) -> object:
    if not isinstance(value, str):
        return value
    # A path keeps its exact accents, unless it is not text at all.
    return spreadsheet_cell(value if value.isprintable() else displayable(value))


def _write_json(out: TextIO, records: Iterable[Record]) -> None:
    out.write("[")
    for number, record in enumerate(records):
        out.write(f"{',' if number else ''}\n{json.dumps(record)}")
    out.write("\n]\n")
