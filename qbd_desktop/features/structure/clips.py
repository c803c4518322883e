"""Saving a part of a track as a file of its own."""

import math
from dataclasses import dataclass
from pathlib import Path

from qbd_desktop.disk import Kind, saving
from qbd_desktop.errors import QbdError
from qbd_desktop.features.structure.forms import find_structure, form_of
from qbd_desktop.features.structure.reader import Cancel, Reader
from qbd_desktop.features.structure.source import Source
from qbd_desktop.features.structure.words import voice_of
from qbd_desktop.formatting import seconds_in
from qbd_desktop.library.library import Library
from qbd_desktop.library.track import fields_of
from qbd_desktop.structure.form import sections_named
from qbd_desktop.structure.sections import best_passage
from qbd_desktop.structure.similarity import Span

FORMATS = ("wav", "flac", "mp3")
LONGEST_FADE = 60.0


@dataclass(frozen=True)
class Cut:
    """The `best` so many seconds, or a `section`, or else from `start` to `end` of the track."""

    start: float = 0.0
    end: float | None = None
    section: str = ""  # a role, a label or "summary"
    best: float | None = None
    fades: tuple[float, float] = (0.0, 0.0)
    detail: int | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.start < (math.inf if self.end is None else self.end):
            raise QbdError("A clip must start at 0 s or later, and end after it starts.")
        if not all(0 <= fade <= LONGEST_FADE for fade in self.fades):
            raise QbdError(f"A fade may last from 0 to {LONGEST_FADE:g} s.")


def typed_cut(start: str, length: str) -> Cut:
    """With no start, the best stretch of that length. With no length, all from the start on."""
    first, seconds = seconds_in(start), seconds_in(length)
    if start.strip() and first is None:
        raise QbdError("Give the start as a time, such as 90.5 or 1:30.5.")
    if (length.strip() or first is None) and not seconds:
        raise QbdError("Give the length as a time over 0, such as 30 or 1:30.5.")
    return Cut(best=seconds) if first is None else Cut(first, seconds and first + seconds)


def save_clip(
    library: Library, reader: Reader, source: Source, cut: Cut, path: Path, cancel: Cancel = None
) -> Span:
    """The ending of `path` gives the format. Returns the seconds of the track that were saved."""
    if (kind := path.suffix[1:].lower()) not in FORMATS:
        raise QbdError(f"{path.name} must end in .wav, .flac or .mp3.")
    fields = None
    if source.track_id and (source.start or source.end):  # its names are in a CUE sheet
        with library.store.reading() as db:
            fields = fields_of(db, source.track_id)
    with saving(path, Kind.MUSIC) as draft:
        span = _span(library, reader, source, cut, cancel)
        return reader.cut(source, span, cut.fades, fields, draft, kind, cancel)


def _span(library: Library, reader: Reader, source: Source, cut: Cut, cancel: Cancel) -> Span:
    if cut.best:
        features = reader.read(source, cancel)
        name = reader.identify(library.store, source, cancel)
        voice = voice_of(reader, library, source, features.duration, cancel)
        found = find_structure(library, source, name, features, cut.detail).with_roles(voice)
        return best_passage(found.form, found.analysis.typicality, features.duration, cut.best)
    if cut.section:
        form = form_of(library, reader, source, cut.detail, cancel, roles=True)
        named = sections_named(form.sections, cut.section)
        if form.summary and (form.summary in named or (not named and cut.section == "summary")):
            return form.summary.start, form.summary.end
        if not named:
            known = ", ".join(dict.fromkeys(section.title for section in form.sections))
            raise QbdError(form.note or f"No section is called “{cut.section}”. It has {known}.")
        return named[0].start, named[0].end
    return cut.start, math.inf if cut.end is None else cut.end
