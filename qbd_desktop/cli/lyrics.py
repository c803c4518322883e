"""`qbd lyrics`."""

import sys
import threading
from contextlib import suppress
from pathlib import Path

import numpy as np

from qbd_desktop.cli.commands import Commands
from qbd_desktop.cli.common import (
    Options,
    between,
    emit,
    open_library,
    progress_bar,
    rows_found,
    rows_under,
    tell,
)
from qbd_desktop.errors import Cancelled, QbdError
from qbd_desktop.features.lyrics.index import lyrics_index
from qbd_desktop.features.lyrics.requests import any_wait, transcription_of
from qbd_desktop.features.scan.queue import request, withdraw
from qbd_desktop.features.scan.workers import Pace, work_on_requests
from qbd_desktop.formatting import clock, count
from qbd_desktop.hearing.analysers import TRANSCRIPT
from qbd_desktop.library.catalog.albums import in_order
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.library import Library
from qbd_desktop.library.store.lyrics import lyrics_of
from qbd_desktop.runtime.progress import Progress
from qbd_desktop.tags.lyrics import origin_of


def register(commands: Commands) -> None:
    command = commands.add("lyrics", _lyrics)
    add = command.add_argument
    add("paths", nargs="*", type=Path, metavar="PATH", help="files or folders; else the library")
    add("--query", metavar="WORDS", help="only what this search finds")
    add("--transcribe", action="store_true", help="first transcribe the tracks that have none")
    add("--workers", type=between(1, 64), metavar="N", help="tracks at a time")
    add("--stop", action="store_true", help="forget the transcriptions that still wait")


def _lyrics(options: Options) -> None:
    library = open_library(options)
    if options.stop:
        withdraw(library.store, TRANSCRIPT)
        return
    catalog = library.catalog()
    rows = rows_found(library, catalog, options.query)
    if options.paths:
        rows = np.intersect1d(rows, rows_under(catalog, options.paths))
    if options.transcribe:
        _transcribe(library, catalog, rows, options.workers)
        track_ids, catalog = catalog.ids[rows], library.catalog()
        rows = catalog.rows_of(track_ids)
    index = lyrics_index(library, catalog)
    for row in in_order(catalog, rows if options.paths else rows[index.has_words[rows]]).tolist():
        track, language = catalog.tracks[row], index.language(row)
        with library.store.reading() as db:
            lyrics = lyrics_of(db, track.id)
        lines = lyrics.lines if lyrics else []
        record = {
            "path": track.path,
            "start": track.start,
            "language": language or None,
            "source": lyrics and lyrics.source,
            "text": lyrics.text if lyrics else "",
            "lines": [line._asdict() for line in lines],
        }
        heading = f"{track.path}: {track.title}" if track.is_span else track.path
        shown = (f"{'' if at is None or not text else clock(at):>6}  {text}" for text, at in lines)
        emit(options, record, heading, f"{'':8}({origin_of(lyrics, language)})", *shown, "")
    if awaited := int(index.awaited[rows].sum()):
        advice = "`qbd problems` or `qbd scan` may say why" if options.transcribe else ""
        tell(f"No lyrics yet for {count(awaited, 'track')}. {advice or 'Add --transcribe'}.")


def _transcribe(library: Library, catalog: Catalog, rows: Rows, workers: int | None) -> None:
    track_ids, _, download = transcription_of(library, catalog, rows)
    if not len(track_ids):
        return
    if download:
        tell(download)
        if sys.stdin and sys.stdin.isatty():
            tell("Go on? [Y/n]")
            if sys.stdin.readline().strip().lower().startswith("n"):
                raise QbdError("Nothing was downloaded.")
    request(library.store, TRANSCRIPT, track_ids)
    done = threading.Event()
    with progress_bar() as show, suppress(Cancelled):

        def report(now: Progress) -> None:
            show(now)
            if not any_wait(library.store, track_ids):
                done.set()  # earlier requests wait for their own command, or for the window

        work_on_requests(library, Pace(workers), report, done, TRANSCRIPT)
