"""`qbd axes`."""

import argparse
from pathlib import Path

import numpy as np

from qbd_desktop.cli.commands import Commands
from qbd_desktop.cli.common import Options, emit, open_library, rows_found, tell
from qbd_desktop.cli.explore.common import add_limit, heard_rows_in, track_line, track_record
from qbd_desktop.errors import QbdError
from qbd_desktop.features.explore import axes
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.library import Library


def register(commands: Commands) -> None:
    parser = commands.add("axes", _axes)
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="tracks to place")
    change = parser.add_mutually_exclusive_group()
    change.add_argument("--add", nargs="+", metavar="WORD", help="a word, and its opposite")
    change.add_argument("--remove", metavar="AXIS", help="an axis is named by either word")
    parser.add_argument("--sort", metavar="WORD", help="list tracks, from this end of an axis")
    parser.add_argument(
        "--where",
        type=_range,
        action="append",
        default=[],
        metavar="AXIS=FROM..TO",
        help="list tracks in this range, such as loud=70..100; may be repeated",
    )
    parser.add_argument("--search", metavar="WORDS", help="list only tracks that match")
    add_limit(parser, 0)


def _range(text: str) -> tuple[str, int, int]:
    name, _, span = text.rpartition("=")
    least, dots, most = span.partition("..")
    ends = least.strip() or "0", most.strip() or "100"
    if name and dots and all(map(str.isdecimal, ends)) and int(ends[0]) <= int(ends[1]) <= 100:
        return name, int(ends[0]), int(ends[1])
    raise argparse.ArgumentTypeError("must be like loud=70..100, from 0 to 100")


def _axes(options: Options) -> None:
    library = open_library(options)
    catalog = library.catalog()
    if options.add:
        if len(options.add) > 2:
            raise QbdError("--add takes one or two words. Put quotes around a phrase.")
        tell(f"Added {axes.add_axis(library, catalog, *options.add)}.")
    elif options.remove is not None:
        axes.remove_axis(library, unwanted := axes.find_axis(library, options.remove))
        tell(f"Removed {unwanted}.")
    if options.files or options.where or options.sort is not None or options.search is not None:
        _place_tracks(options, library, catalog)
        return
    for axis in axes.list_axes(library):
        poles = axes.poles_of(library, catalog, axis)
        record = {"axis": str(axis), **vars(axis), "poles": [pole._asdict() for pole in poles]}
        emit(options, record, f"{axis!s:26}{'; '.join(map(str, poles))}")


def _place_tracks(options: Options, library: Library, catalog: Catalog) -> None:
    allowed = catalog.heard.copy()
    if options.files:
        allowed &= catalog.mask_of(heard_rows_in(catalog, options.files))
    for name, least, most in options.where:
        allowed &= axes.find_axis(library, name).between(library, catalog, least, most)
    rows = rows_found(library, catalog, options.search or None, strict=False)
    rows = rows[allowed[rows]]
    if options.sort is not None:
        rows = axes.sorted_from(library, catalog, rows, options.sort)
    places = {str(axis): axis.places(library, catalog) for axis in axes.list_axes(library)}
    if not options.json:
        emit(options, {}, "  ".join(places))
    for row in rows[: options.limit or None]:
        track = catalog.tracks[row]
        found = {
            name: None if np.isnan(each[row]) else round(float(each[row]), 1)
            for name, each in places.items()
        }
        cells = (f"{each[row]:^{len(name)}.0f}" for name, each in places.items())
        emit(
            options,
            {**track_record(track), "places": found},
            "  ".join([*cells, track_line(track)]),
        )
