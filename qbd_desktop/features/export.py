"""Tracks with their words and scores, as CSV or JSON, for those who keep their files untouched."""

import json
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.disk import saving
from qbd_desktop.errors import QbdError
from qbd_desktop.features.playlists.m3u import playlist_text, write_playlist
from qbd_desktop.features.tag.heard_values import NONE, Picker
from qbd_desktop.features.tag.tag_settings import TagSettings
from qbd_desktop.library.catalog.catalog import Catalog, Rows, rounded
from qbd_desktop.library.catalog.fields import EXPORTED, Columns, columns_of
from qbd_desktop.library.library import Library
from qbd_desktop.meaning.chances import Evidence
from qbd_desktop.runtime.pools import share_the_gil_promptly
from qbd_desktop.textfiles import CSV_ENCODING, json_members, write_csv

FORMATS = ("csv", "json", "m3u8")
MOST_WORDS = 20
# Programs may read the released columns by position, so every other field comes after them.
_FIRST = """path state title artist album album_artist genre year disc number start end duration
    bpm key heard_genre genre_confidence words scores style mood grouping composer conductor
    performer work label isrc date original_date compilation release_id bpm_tag key_tag rating
    comment format bit_rate sample_rate added bpm_chance other_bpm other_bpm_chance key_chance
    other_key other_key_chance tuning"""
COLUMNS = (*dict.fromkeys([*_FIRST.split(), *(each.exported for each in EXPORTED)]), "provisional")
_WHERE = ("path", "state", "start", "end")
_SCORES = 101  # from 0 to 100 hundredths
_BLOCK = 4000


def format_of(path: Path) -> str:
    suffix = path.suffix[1:].lower().replace("m3u8", "m3u").replace("m3u", "m3u8")
    if suffix not in FORMATS:
        raise QbdError(f"Cannot tell the format of {path.name}. End it in .csv, .json or .m3u8.")
    return suffix


def json_lines(library: Library, catalog: Catalog, rows: Rows) -> Iterator[list[str]]:
    """An object for each track, a block at a time."""
    encoded = cache(lambda word, score: json.dumps({"word": word, "score": score}))
    for columns, words in _blocks(library, catalog, rows):
        objects = json_members(columns), words.joined(", ", encoded)
        yield list(map('{{{}, "words": [{}]}}'.format, *objects))


class _Words(NamedTuple):
    """The words of a block's tracks, one track after another."""

    spellings: list[str]
    codes: NDArray[np.intp]  # a word's column and its score in hundredths, as one number
    counts: NDArray[np.intp]

    def joined(self, between: str, text_of: Callable[[str, float], str]) -> list[str]:
        distinct, places = np.unique(self.codes, return_inverse=True)
        pairs = (divmod(code, _SCORES) for code in distinct.tolist())
        known = [text_of(self.spellings[column], score / 100) for column, score in pairs]
        texts = np.array(known, object)[places].tolist()
        spans = pairwise([0, *self.counts.cumsum().tolist()])
        return [between.join(texts[start:end]) for start, end in spans]


def _blocks(library: Library, catalog: Catalog, rows: Rows) -> Iterator[tuple[Columns, _Words]]:
    picker = Picker(library, catalog, TagSettings())
    # By a word's column, and by a pick's number. Both have a last place for NONE.
    spellings, texts = (np.array([*each, None]) for each in (picker.spellings, picker.texts))

    def heard(block: Rows) -> tuple[Columns, _Words]:
        shown = picker.words.of_each(block)
        picks = picker.from_shown(shown, block)["genre"]
        genre = texts[picks.words[:, 0]]
        is_shown = (shown.columns != NONE) & (shown.evidence != Evidence.DENIED)
        has_genre = (is_shown & (spellings[shown.columns] == genre[:, None])).any(axis=1)
        is_shown &= is_shown.cumsum(axis=1) <= MOST_WORDS
        genres = {
            "heard_genre": np.where(has_genre, genre, texts[NONE]).tolist(),
            "genre_confidence": rounded(np.where(has_genre, picks.confidences[:, 0], np.nan), 2),
            "provisional": catalog.provisional[block].tolist(),
        }
        scores = np.rint(shown.chances[is_shown].astype(float) * 100).astype(np.intp)
        codes = shown.columns[is_shown] * _SCORES + scores
        return genres, _Words(picker.spellings, codes, is_shown.sum(1))

    blocks = [rows[start : start + _BLOCK] for start in range(0, len(rows), _BLOCK)]
    # Scoring is numpy's work, which leaves the GIL to the thread that makes the text.
    share_the_gil_promptly()
    pool = ThreadPoolExecutor(1)
    try:
        for block, (genres, words) in zip(blocks, pool.map(heard, blocks), strict=True):
            where = {name: catalog.tracks.values(name, block) for name in _WHERE}
            yield where | columns_of(library.store, catalog, block) | genres, words
    finally:
        pool.shutdown(cancel_futures=True)


def write_export(out: TextIO, kind: str, library: Library, catalog: Catalog, rows: Rows) -> None:
    if kind == "m3u8":
        out.write(playlist_text(catalog.tracks.take(rows)))
    elif kind == "csv":
        write_csv(out, COLUMNS, _csv_blocks(library, catalog, rows))
    else:
        _write_json(out, library, catalog, rows)


def export(path: Path, kind: str, library: Library, catalog: Catalog, rows: Rows) -> None:
    if kind == "m3u8":
        write_playlist(path, catalog.tracks.take(rows))
        return
    encoding = CSV_ENCODING if kind == "csv" else "utf-8"
    with saving(path) as draft, draft.open("w", encoding=encoding, newline="") as out:
        write_export(out, kind, library, catalog, rows)


def export_tracks(path: Path, library: Library, track_ids: np.ndarray) -> int:
    """The same from a child process, since a large export would hold the window's GIL."""
    rows = (catalog := library.catalog()).rows_of(track_ids)
    export(path, format_of(path), library, catalog, rows)
    return len(rows)


def _csv_blocks(library: Library, catalog: Catalog, rows: Rows) -> Iterator[list[list[Any]]]:
    for columns, words in _blocks(library, catalog, rows):
        columns["words"] = words.joined("; ", lambda word, _: word)
        columns["scores"] = words.joined("; ", lambda _, score: f"{score:.2f}")
        yield [columns[name] for name in COLUMNS]


def _write_json(out: TextIO, library: Library, catalog: Catalog, rows: Rows) -> None:
    out.write("[")
    for number, lines in enumerate(json_lines(library, catalog, rows)):
        out.write(",\n" if number else "\n")
        out.write(",\n".join(lines))
    out.write("\n]\n")
