"""What a transcription of some tracks would involve, to be told before it starts."""

import json
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.features.lyrics.index import lyrics_index
from qbd_desktop.hearing.analysers import TRANSCRIPT
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.library import Library
from qbd_desktop.library.store.database import Store

_MOST_UNASKED = 20
_TIMES_AS_FAST = 20  # as the music plays, on one core


class Transcription(NamedTuple):
    track_ids: NDArray[np.int64]  # those that have no lyrics, and were never transcribed
    seconds: float  # of music
    download: str  # a sentence about the model, if it has to be fetched

    @property
    def work_seconds(self) -> float:
        """Of one core, roughly."""
        return max(self.seconds / _TIMES_AS_FAST, 60)

    @property
    def is_small(self) -> bool:
        """Enough so to start without asking."""
        return len(self.track_ids) <= _MOST_UNASKED and not self.download


def transcription_of(library: Library, catalog: Catalog, rows: Rows) -> Transcription:
    rows = np.unique(rows[lyrics_index(library, catalog).awaited[rows]])
    rows = rows[catalog.tracks.where("state", "failed".__ne__)[rows]]
    size = library.models.bytes_to_fetch(TRANSCRIPT.models) if len(rows) else 0
    download = (
        f"This first downloads OpenAI's Whisper model from Hugging Face: {size / 1e6:.0f} MB. "
        "Your music stays on this computer."
    )
    return Transcription(catalog.ids[rows], catalog.seconds_in(rows), download if size else "")


def any_wait(store: Store, track_ids: NDArray[np.int64]) -> bool:
    query = """SELECT 1 FROM json_each(?) CROSS JOIN wanted
               ON track_id = value AND analyser = ? LIMIT 1"""
    with store.reading() as db:
        return bool(db.execute(query, (json.dumps(track_ids.tolist()), TRANSCRIPT.name)).fetchone())
