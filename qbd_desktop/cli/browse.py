"""`qbd albums` and `qbd covers`."""

from pathlib import Path

import numpy as np

from qbd_desktop.cli.commands import Commands
from qbd_desktop.cli.common import (
    Options,
    emit,
    open_library,
    progress_bar,
    rows_found,
    rows_under,
    tell,
)
from qbd_desktop.errors import QbdError
from qbd_desktop.features.browse.cover_words import cover_words_of, first_rows
from qbd_desktop.features.browse.facets import albums_among
from qbd_desktop.formatting import count, total_time
from qbd_desktop.library.catalog.albums import album_index, in_order
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.library import Library
from qbd_desktop.library.names import displayable


def register(commands: Commands) -> None:
    albums = commands.add("albums", _albums)
    albums.add_argument("--query", metavar="WORDS", help="only those that this search finds")
    add = commands.add("covers", _covers).add_argument
    add("word", nargs="?", metavar="WORD")
    for answer, verb in (("--yes", "fits"), ("--no", "does not fit")):
        hint = f"tracks or folders whose covers the word {verb}"
        add(answer, nargs="+", action="extend", type=Path, default=[], metavar="PATH", help=hint)
    add("--forget", action="store_true", help="take back all that the word was taught")


def _albums(options: Options) -> None:
    library = open_library(options)
    catalog = library.catalog()
    found = rows_found(library, catalog, options.query, strict=False)
    _list(options, catalog, found if options.query else in_order(catalog, found))


def _covers(options: Options) -> None:
    library = open_library(options)
    cover_words = cover_words_of(library)
    if options.word is None:
        if options.yes or options.no or options.forget:
            raise QbdError("Name the word first: qbd covers WORD --yes FILE...")
        taught = cover_words.taught_words()
        for word in cover_words.words():
            examples = taught.get(word, 0)
            line = f"{word}  ({count(examples, 'example')})" if examples else word
            emit(options, {"word": word, "examples": examples}, line)
    elif options.forget:
        cover_words.forget(displayable(options.word))
    else:
        _find(options, library, displayable(options.word))


def _find(options: Options, library: Library, word: str) -> None:
    cover_words, catalog = cover_words_of(library), library.catalog()
    yes, no = rows_under(catalog, options.yes), rows_under(catalog, options.no)
    with progress_bar() as show:
        cover_words.look(catalog, show)
    if options.yes or options.no:
        tell(f"Taught “{word}” on {count(cover_words.teach(catalog, word, yes, no), 'cover')}.")
    _list(options, catalog, in_order(catalog, np.flatnonzero(cover_words.having(catalog, word))))


def _list(options: Options, catalog: Catalog, rows: Rows) -> None:
    by_album, firsts = album_index(catalog), first_rows(catalog)
    sizes = np.bincount(by_album.numbers).tolist()
    seconds = np.bincount(by_album.numbers, np.nan_to_num(catalog.durations)).tolist()
    for number in albums_among(catalog, rows).tolist():
        title, artist, year, is_tagged = by_album.albums[number]
        record = {"title": title, "artist": artist, "year": year, "tracks": sizes[number]}
        record |= {"duration": round(seconds[number], 3), "tagged": is_tagged}
        record["folder"] = catalog.tracks[firsts[number]].folder
        name = " – ".join(filter(None, (artist, title))) + (f" ({year})" if year else "")
        size = f"{count(sizes[number], 'track')}, {total_time(seconds[number])}"
        emit(options, record, f"{name}  {size}")
