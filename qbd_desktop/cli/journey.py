"""`qbd journey`."""

import os
from pathlib import Path

from qbd_desktop.cli.commands import Commands
from qbd_desktop.cli.common import (
    Options,
    open_library,
    tell,
)
from qbd_desktop.cli.playlists import add_shared_options, check_export, hand_on, rows_at, rows_in
from qbd_desktop.disk import AUDIO_SUFFIXES
from qbd_desktop.errors import QbdError
from qbd_desktop.features.playlists.editing import new_playlist
from qbd_desktop.features.playlists.journeys import JourneySpec, plan_journey
from qbd_desktop.features.search.selection import check_length
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.names import displayable
from qbd_desktop.library.store import playlists
from qbd_desktop.meaning.query.journeys import journey_in


def register(commands: Commands) -> None:
    journey = commands.add("journey", _journey)
    add = journey.add_argument
    add(
        "stops",
        nargs="+",
        metavar="STOP",
        help="each a description or a file; one for a steady list",
    )
    add("--minutes", type=float, metavar="N", help="how long it should last")
    add("--save", metavar="NAME", help="keep it as a new playlist")
    add("--query", metavar="WORDS", help="choose only from what this search finds")
    add("--without", nargs="+", action="extend", type=Path, metavar="FILE", help="leave these out")
    add("--pin", nargs=2, action="append", metavar=("FILE", "MINUTE"), help="play it about then")
    add_shared_options(journey)


def _journey(options: Options) -> int:
    check_export(options)
    library = open_library(options)
    catalog = library.catalog()
    if options.save is not None and (taken := playlists.find_playlist(library.store, options.save)):
        raise QbdError(f"There is already a playlist called “{taken.name}”. Choose another name.")
    stops, minutes, within = options.stops, options.minutes, options.query or ""
    if len(stops) == 1 and (asked := journey_in(stops[0])):
        stops, within = asked.stops, within or asked.within
        minutes = asked.minutes if minutes is None else minutes
    if minutes is None:
        raise QbdError("Say how long it should last: --minutes 45")
    refused = [row for path in options.without or () for row in rows_in(options, catalog, path)]
    spec = JourneySpec(
        tuple(_stop(options, catalog, stop) for stop in stops),
        minutes,
        options.mix,
        displayable(within),
        dict(_pin(options, catalog, minutes, *pin) for pin in options.pin or ()),
        frozenset(catalog.ids[refused].tolist()),
    )
    journey = plan_journey(library, catalog, spec)
    if options.save is not None:
        tell(f"Saved as “{new_playlist(library, options.save, journey.track_ids).name}”.")
    rows, name = catalog.rows_of(journey.track_ids), displayable(options.save or "Journey")
    return hand_on(options, library, catalog, name, rows, journey.notices, journey.progress)


def _stop(options: Options, catalog: Catalog, text: str) -> str | int:
    check_length(text)
    if os.path.isfile(text) or os.path.splitext(text)[1][1:].lower() in AUDIO_SUFFIXES:
        return int(catalog.ids[rows_at(options, catalog, Path(text))[0]])
    return displayable(text)


def _pin(
    options: Options, catalog: Catalog, minutes: float, file: str, minute: str
) -> tuple[int, float]:
    if not (minute.replace(".", "", 1).isdecimal() and float(minute) <= minutes > 0):
        raise QbdError(f"--pin takes a file, and then a minute from 0 to {minutes:g}.")
    return int(catalog.ids[rows_at(options, catalog, Path(file))[0]]), float(minute) / minutes
