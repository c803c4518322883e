"""The table of credits and times that goes with a list of tracks."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from qbd_desktop.features.structure.markers import NAMES
from qbd_desktop.formatting import clock
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.catalog.fields import cells_of, records_of
from qbd_desktop.library.store.database import Store
from qbd_desktop.structure.similarity import Span
from qbd_desktop.tags.fields import TRACK_FIELDS
from qbd_desktop.textfiles import save_csv

MARKER_FIELDS = ("sound_start", "voice_start", "fade_start", "sound_end")  # in the order of NAMES
_CREDITS = ("Title", "Artist", "Composer", "Label", "ISRC")
# Programs may read the columns by position, so new ones go last.
_HEADINGS = (
    *(*_CREDITS, "Length", "Starts at", "Album", "Number", *NAMES.values(), "Ending", "Markers"),
    *("Publisher", "File", "Excerpt from", "Excerpt to"),
)


class Cue(NamedTuple):
    number: int
    row: int
    file: Path | None = None  # none: the library's own
    excerpt: Span | None = None  # in seconds of the track


def write_cue_sheet(path: Path, store: Store, catalog: Catalog, cues: Sequence[Cue]) -> None:
    rows = np.array([cue.row for cue in cues], np.intp)
    lines, elapsed, ending = [], 0.0, cells_of(store, catalog, TRACK_FIELDS["ending"])
    for cue, record in zip(cues, records_of(store, catalog, rows), strict=True):
        length = cue.excerpt[1] - cue.excerpt[0] if cue.excerpt else record["duration"]
        credits = [record[credit.lower()] for credit in _CREDITS]
        place = _time(length), _time(elapsed), record["album"], cue.number
        markers = [_time(record[name]) for name in MARKER_FIELDS]
        accuracy = "exact" if record["markers_exact"] else "rough"
        shape = *markers, ending(cue.row).lower(), accuracy if any(markers) else ""
        if cue.excerpt:  # these are the whole track's, and untrue of the file that is sent
            shape = ("",) * len(shape)
        file = os.path.basename(cue.file or catalog.tracks[cue.row].path)
        times = map(_fine_time, cue.excerpt) if cue.excerpt else ("", "")
        lines.append((*credits, *place, *shape, record["publisher"], file, *times))
        elapsed += length or 0
    save_csv(path, _HEADINGS, lines)


def _time(seconds: float | None) -> str:
    """With hours, since a spreadsheet takes "3:20" for three hours."""
    return "" if seconds is None else f"{round(seconds) // 3600}:{clock(round(seconds) % 3600):0>5}"


def _fine_time(seconds: float) -> str:
    whole, tenths = divmod(round(seconds * 10), 10)
    return f"{_time(whole)}.{tenths}"
