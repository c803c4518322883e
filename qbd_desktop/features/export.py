"""Tracks with their words and scores, as CSV or JSON, for those who keep their files untouched."""

import json
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain, pairwise, zip_longest
from pathlib import Path
from typing import Any, TextIO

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
from qbd_desktop.runtime.children import Child, ChildOnly
from qbd_desktop.runtime.heap import uncollected
from qbd_desktop.textfiles import CSV_ENCODING, csv_text, json_objects

FORMATS = ("csv", "json", "m3u8")
JSON_LINES = "jsonl"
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
_CSV_LISTS = {"words": "{word}", "scores": "{score:.2f}"}
_JSON_LISTS = {"words": '{{"word": {quoted}, "score": {score}}}'}
_BLOCK = 4000
_BLOCKS_WORTH_A_PROCESS, _MOST_PROCESSES = 6, 4


def format_of(path: Path) -> str:
    suffix = path.suffix[1:].lower().replace("m3u8", "m3u").replace("m3u", "m3u8")
    if suffix not in FORMATS:
        raise QbdError(f"Cannot tell the format of {path.name}. End it in .csv, .json or .m3u8.")
    return suffix


def export(
    path: Path, kind: str, library: Library, catalog: Catalog, rows: Rows, cores: int = 1
) -> None:
    if kind == "m3u8":
        write_playlist(path, catalog.tracks.take(rows))
        return
    encoding = CSV_ENCODING if kind == "csv" else "utf-8"
    with saving(path) as draft, draft.open("w", encoding=encoding, newline="") as out:
        write_export(out, kind, library, catalog, rows, cores)


def export_tracks(path: Path, library: Library, track_ids: np.ndarray) -> int:
    """The same from a child process, since a large export would hold the window's GIL."""
    rows = (catalog := library.catalog()).rows_of(track_ids)
    export(path, format_of(path), library, catalog, rows)
    return len(rows)


def write_export(
    out: TextIO, kind: str, library: Library, catalog: Catalog, rows: Rows, cores: int = 1
) -> None:
    """`kind` is one of FORMATS, or JSON_LINES."""
    if kind == "m3u8":
        out.write(playlist_text(catalog.tracks.take(rows)))
        return
    texts = filter(None, _shared_out(library, kind, catalog.ids[rows], cores))
    if kind == "json":
        out.write("[")
        for number, text in enumerate(texts):
            out.writelines([",\n" if number else "\n", text])
        out.write("\n]\n")
    else:
        if kind == "csv":
            out.write(csv_text(zip(COLUMNS)))
        out.writelines(texts)


def _shared_out(library: Library, kind: str, track_ids: np.ndarray, cores: int) -> Iterator[str]:
    """Processes take turns at the blocks. Threads would only wait for the GIL."""
    blocks = [track_ids[start : start + _BLOCK] for start in range(0, len(track_ids), _BLOCK)]
    count = min(cores, len(blocks) // _BLOCKS_WORTH_A_PROCESS + 1, _MOST_PROCESSES)
    with ExitStack() as children:
        shares = [_share(library, kind, blocks[::count])]
        for first in range(1, count):
            child = children.enter_context(Child(background=False))
            child.preload(ChildOnly(f"{__name__}:_share"))
            shares.append(child.stream(_share, library, kind, blocks[first::count]))
        yield from chain.from_iterable(zip_longest(*shares, fillvalue=""))


def _share(library: Library, kind: str, blocks: list[np.ndarray]) -> Iterator[str]:
    with uncollected():
        yield from _texts(library, kind, blocks)


def _texts(library: Library, kind: str, blocks: list[np.ndarray]) -> Iterator[str]:
    yield ""  # at once, so that all the processes prepare together
    picker = Picker(library, catalog := library.catalog(), TagSettings())
    between, forms = ("; ", _CSV_LISTS) if kind == "csv" else (", ", _JSON_LISTS)
    tables = {name: _in_form(form, picker.spellings) for name, form in forms.items()}
    for rows in map(catalog.rows_of, blocks):
        if not len(rows):
            yield ""  # its tracks have gone, but it keeps its turn
            continue
        heard, codes, counts = _heard(picker, rows)
        columns = {name: catalog.tracks.values(name, rows) for name in _WHERE}
        columns |= columns_of(library.store, catalog, rows) | heard
        spans, lists = list(pairwise([0, *counts.cumsum().tolist()])), {}
        for name, table in tables.items():
            words = table[codes].tolist()
            lists[name] = [between.join(words[start:end]) for start, end in spans]
        if kind == "csv":
            yield csv_text(map((columns | lists).__getitem__, COLUMNS))
        elif kind == "json":
            yield ",\n".join(json_objects(columns, lists))
        else:
            yield "\n".join([*json_objects(columns, lists), ""])


def _heard(picker: Picker, rows: Rows) -> tuple[Columns, Rows, Rows]:
    """Some columns; the tracks' words as places in `_in_form`; and how many each track has."""
    # By a word's column, and by a pick's number. Both have a last place for NONE.
    spellings, texts = (np.array([*each, None]) for each in (picker.spellings, picker.texts))
    shown = picker.words.of_each(rows)
    picks = picker.from_shown(shown, rows)["genre"]
    genre = texts[picks.words[:, 0]]
    is_shown = (shown.columns != NONE) & (shown.evidence != Evidence.DENIED)
    has_genre = (is_shown & (spellings[shown.columns] == genre[:, None])).any(axis=1)
    is_shown &= is_shown.cumsum(axis=1) <= MOST_WORDS
    columns = {
        "heard_genre": np.where(has_genre, genre, texts[NONE]).tolist(),
        "genre_confidence": rounded(np.where(has_genre, picks.confidences[:, 0], np.nan), 2),
        "provisional": picker.words.catalog.provisional[rows].tolist(),
    }
    scores = np.rint(shown.chances[is_shown].astype(float) * 100).astype(np.intp)
    return columns, shown.columns[is_shown] * _SCORES + scores, is_shown.sum(axis=1)


def _in_form(form: str, words: list[str]) -> NDArray[Any]:
    """Every word with every score, at `column * _SCORES + hundredths`."""
    named = [{"word": word, "quoted": json.dumps(word)} for word in words]
    scores = [hundredths / 100 for hundredths in range(_SCORES)]
    texts = [form.format(**word, score=score) for word in named for score in scores]
    return np.array(texts, object)
