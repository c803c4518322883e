"""Why a track matched a word, in plain words."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from qbd_desktop.features.search.sung import line_for
from qbd_desktop.formatting import clock
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.library import Library
from qbd_desktop.library.names import fold
from qbd_desktop.library.store.figures import load_excerpts
from qbd_desktop.library.track import Track
from qbd_desktop.meaning.chances import Evidence
from qbd_desktop.meaning.detector_odds import detectors_of
from qbd_desktop.meaning.query.objects import Term
from qbd_desktop.meaning.spelling import key_of

_SAID = {
    Evidence.INFERRED: "inferred from the style",
    Evidence.HEARD: "heard",
    Evidence.LEARNT: "learnt from your library",
    Evidence.REVIEW: "in a review",
    Evidence.TAG: "your tag",
    Evidence.TAUGHT: "your thumb",
    Evidence.DENIED: "your thumb",
}
_EVEN = 0.5
_LONGEST_LINE = 200
_PLACES = {"title": "in the title", "artist": "in the artist", "album": "in the album"}
_PLACES |= {"file": "in the file's name"}


class Reason(NamedTuple):
    term: Term
    ground: Evidence
    chance: float
    track: Track
    seconds: float | None = None  # where it is heard best
    line: str = ""  # of the lyrics, where they matched

    @property
    def word(self) -> str:
        return self.term.wording

    @property
    def text(self) -> str:
        if self.ground is Evidence.NAME:
            return self._place()
        if self.line:
            at = "" if self.seconds is None else f" at {clock(self.seconds)}"
            return f"“{self.line[:_LONGEST_LINE]}”{at}"
        if self.term.sung:
            return "in the lyrics" if self.term.kind == "lyrics" else "guessed from the lyrics"
        if self.seconds is not None:
            return f"{'perhaps ' * (self.chance < _EVEN)}heard at {clock(self.seconds)}"
        if self.ground is Evidence.HEARD and self.term.is_down and self.detectors:
            return "none heard"
        return _SAID[self.ground]

    @property
    def is_backed(self) -> bool:
        return self.ground is not Evidence.INFERRED

    @property
    def has_moment(self) -> bool:
        """An instrument or a voice comes and goes, whereas a mood or a genre is the whole."""
        if self.term.sung:
            return self.ground is not Evidence.NAME
        return self.ground is Evidence.HEARD and not self.term.is_down and bool(self.detectors)

    def __str__(self) -> str:
        return self.text if self.term.kind == "lyrics" else f"{self.word} ({self.text})"

    @property
    def detectors(self) -> list[int]:
        entry = self.term.entry
        if entry is None or entry.kind not in ("instrument", "voice") or entry.opposite == "vocals":
            return []
        return detectors_of().get(entry, [])

    def _place(self) -> str:
        name = self.term.name
        if name is None or self.term.negated:
            return "not in the names"
        key = key_of(fold(name.phrase))
        wanted = f" {key}" if key and name.phrase.isascii() else fold(name.phrase)
        for column, place in _PLACES.items():
            is_file = column == "file"
            text = fold(Path(self.track.path).name if is_file else getattr(self.track, column))
            if column in name.columns and wanted in f" {key_of(text)} {text}":
                return place
        return "in the tags"


def with_moments(
    library: Library, catalog: Catalog, row: int, reasons: list[Reason]
) -> list[Reason]:
    """It reads the store, if any of them has a moment."""
    if not any(reason.has_moment for reason in reasons):
        return reasons
    with library.store.reading() as db:
        starts, outputs = load_excerpts(db, int(catalog.recording_ids[row]))

    def timed(reason: Reason) -> Reason:
        if reason.has_moment and reason.term.sung:
            line = line_for(library, reason.track.id, reason.term)
            return reason._replace(line=line.text, seconds=line.start) if line else reason
        if not (reason.has_moment and len(starts)):
            return reason
        heard = np.nansum(outputs[:, reason.detectors], axis=1)
        return reason._replace(seconds=float(starts[heard.argmax()]))

    return list(map(timed, reasons))
