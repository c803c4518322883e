"""`qbd albums` and `qbd covers`."""

from pathlib import Path

import numpy as np

from qbd_desktop.cli.common import (
    Commands,
    Options,
    emit,
    open_library,
    progress_bar,
    rows_found,
    tell,
)
from qbd_desktop.errors import QbdError
from qbd_desktop.formatting import count, total_time
from qbd_desktop.library.catalog.albums import album_index, in_order
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.library import Library
from qbd_desktop.library.names import displayable


def register(commands: Commands) -> None:
    albums = commands.add("albums", "list the albums", _albums)
    albums.add_argument("--query", metavar="WORDS", help="only those that this search finds")
    summary = "list the words for covers, find albums by one, or teach one"
    add = commands.add("covers", summary, _covers).add_argument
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
    from qbd_desktop.features.browse.cover_words import gallery_of

    library = open_library(options)
    gallery = gallery_of(library)
    if options.word is None:
        if options.yes or options.no or options.forget:
            raise QbdError("Name the word first: qbd covers WORD --yes FILE...")
        taught = gallery.taught_words()
        for word in gallery.words():
            examples = taught.get(word, 0)
            line = f"{word}  ({count(examples, 'example')})" if examples else word
            emit(options, {"word": word, "examples": examples}, line)
    elif options.forget:
        gallery.forget(displayable(options.word))
    else:
        _find(options, library, displayable(options.word))


def _find(options: Options, library: Library, word: str) -> None:
    from qbd_desktop.features.browse.cover_words import gallery_of

    gallery, catalog = gallery_of(library), library.catalog()
    yes, no = _rows_at(catalog, options.yes), _rows_at(catalog, options.no)
    with progress_bar() as show:
        gallery.look(catalog, lambda done, total: show("Looking at covers", done, total))
    if options.yes or options.no:
        tell(f"Taught “{word}” on {count(gallery.teach(catalog, word, yes, no), 'cover')}.")
    _list(options, catalog, in_order(catalog, np.flatnonzero(gallery.having(catalog, word))))


def _rows_at(catalog: Catalog, paths: list[Path]) -> Rows:
    found = [catalog.rows_under(path) if path.is_dir() else catalog.rows_at(path) for path in paths]
    return np.concatenate([np.zeros(0, np.intp), *found])


def _list(options: Options, catalog: Catalog, rows: Rows) -> None:
    from qbd_desktop.features.browse.cover_words import first_rows
    from qbd_desktop.features.browse.facets import albums_among

    album_order, firsts = album_index(catalog), first_rows(catalog)
    sizes = np.bincount(album_order.numbers).tolist()
    seconds = np.bincount(album_order.numbers, np.nan_to_num(catalog.durations)).tolist()
    for number in albums_among(catalog, rows).tolist():
        title, artist, year, is_tagged = album_order.albums[number]
        record = {"title": title, "artist": artist, "year": year, "tracks": sizes[number]}
        record |= {"duration": round(seconds[number], 3), "tagged": is_tagged}
        record["folder"] = catalog.tracks[firsts[number]].folder
        name = " – ".join(filter(None, (artist, title))) + (f" ({year})" if year else "")
        size = f"{count(sizes[number], 'track')}, {total_time(seconds[number])}"
        emit(options, record, f"{name}  {size}")
