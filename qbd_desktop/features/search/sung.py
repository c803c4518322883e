"""The parts of a query that ask about lyrics: their chances, their lines and their notice."""

import numpy as np

from qbd_desktop.features.lyrics.lines import line_chances, line_like
from qbd_desktop.features.lyrics.subjects import line_about, subject_chances
from qbd_desktop.features.search.query_context import LibraryContext, guesser_for
from qbd_desktop.library.library import Library
from qbd_desktop.library.store.lyrics import lyrics_of
from qbd_desktop.meaning.query.objects import Term
from qbd_desktop.meaning.traits import Floats
from qbd_desktop.tags.lyrics import Line

_BY_TITLE = 0.6


def sung_chances(around: LibraryContext, term: Term) -> Floats:
    if term.kind == "lyrics":
        chances = line_chances(around.songbook, term.sung)
    else:
        encoder = guesser_for(around.library).encoder
        chances = subject_chances(around.songbook, term.sung, encoder)
    if term.name:
        named = around.rows(term.name)
        chances[named] = _BY_TITLE + (1 - _BY_TITLE) * chances[named]
    return np.float32(1) - chances if term.negated else chances


def line_for(library: Library, track_id: int, term: Term) -> Line | None:
    with library.store.reading() as db:
        lyrics = lyrics_of(db, track_id)
    find = line_like if term.kind == "lyrics" else line_about
    return find(lyrics, term.sung) if lyrics else None
