"""A preview at a glance: how often each word is proposed, and its lines album by album."""

from typing import NamedTuple

import numpy as np

from qbd_desktop.features.tag.heard_values import NONE
from qbd_desktop.features.tag.preview import Flags, Lines, Preview
from qbd_desktop.features.tag.tag_settings import FIELDS
from qbd_desktop.library.catalog.albums import album_index


class Tally(NamedTuple):
    field: str
    word: str | None  # None: the whole field
    wanted: int  # the tracks that would get it
    proposed: int


def tallies(preview: Preview, counted: Flags) -> list[Tally]:
    """Of the `counted` lines: each field, and then its words, commonest first."""
    size, found = len(preview.texts), []
    is_word = (preview.words != NONE) & counted[:, None]
    is_wanted = is_word & ~preview.rejected & preview.ticked[:, None]
    for line, values in preview.typed.copy().items():
        is_wanted[line] &= [preview.texts[word] in values for word in preview.words[line]]
    pairs = preview.fields[:, None].astype(np.intp) * size + preview.words
    proposed, wanted = (
        np.bincount(pairs[which], minlength=len(FIELDS) * size).reshape(len(FIELDS), size)
        for which in (is_word, is_wanted)
    )
    lines, written = (
        np.bincount(preview.fields[which], minlength=len(FIELDS)).tolist()
        for which in (counted, counted & preview.ticked & preview.standing())
    )
    for at, field in enumerate(FIELDS):
        found += [Tally(field, None, written[at], lines[at])] if lines[at] else []
        found += [
            Tally(field, preview.texts[word], int(wanted[at, word]), int(proposed[at, word]))
            for word in np.argsort(-proposed[at], kind="stable")[: np.count_nonzero(proposed[at])]
        ]
    return found


def album_bounds(preview: Preview, lines: Lines) -> Lines:
    """For lines in album order: where each album's begin, and where the last one's end."""
    albums = album_index(preview.catalog).numbers[preview.rows[lines]]
    return np.append(np.flatnonzero(np.diff(albums, prepend=-1)), len(lines))


def commonest_words(preview: Preview, lines: Lines, most: int) -> list[str]:
    """Of those that would be written, tempos and keys aside."""
    measured = np.isin(preview.fields[lines], [FIELDS.index("bpm"), FIELDS.index("key")])
    lines = lines[preview.ticked[lines] & ~measured]
    words = preview.words[lines][~preview.rejected[lines]]
    numbers, counts = np.unique(words[words != NONE], return_counts=True)
    return [preview.texts[word] for word in numbers[np.argsort(-counts, kind="stable")[:most]]]
