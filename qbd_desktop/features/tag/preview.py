"""A preview: one line for each track and field, held as arrays so that any number stay quick."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.features.tag.edits import FileWrite, repeated_by, typed_values
from qbd_desktop.features.tag.heard_values import NONE
from qbd_desktop.features.tag.tag_settings import FIELDS, TagSettings
from qbd_desktop.library.catalog.albums import album_index
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.catalog.fields import numbers_of
from qbd_desktop.library.library import Library
from qbd_desktop.library.names import fold
from qbd_desktop.library.store.tracks import tracks_named
from qbd_desktop.library.track import Track
from qbd_desktop.meaning.traits import Floats
from qbd_desktop.tags.fields import TRACK_FIELDS, mark
from qbd_desktop.tags.replacing import Stamp

Lines = NDArray[np.intp]
Flags = NDArray[np.bool_]
_DIGITS = 12


@dataclass(eq=False, repr=False)
class Preview:
    catalog: Catalog
    choices: TagSettings
    texts: list[str]  # every word that may be proposed
    olds: list[list[str]]  # every distinct old value
    stamps: NDArray[np.int64]  # for each catalog row
    old_tags: dict[int, str]  # by catalog row: what a first new tag would repeat, as JSON
    notices: list[str]
    # The rest has a row for each line. A track's lines are together.
    # Arrays by slots are in column order, where reducing over the slots is ten times as fast.
    rows: Rows
    fields: NDArray[np.int8]  # index into FIELDS
    old: NDArray[np.int32]  # index into olds
    words: NDArray[np.int32]  # by slots: index into texts, or NONE
    confidences: Floats  # by slots
    rejected: Flags  # by slots
    ticked: Flags
    typed: dict[int, list[str]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.rows)

    def track(self, line: int) -> Track:
        return self.catalog.tracks[self.rows[line]]

    def field_of(self, line: int) -> str:
        return FIELDS[self.fields[line]]

    def old_values(self, line: int) -> list[str]:
        return self.olds[self.old[line]]

    def repeated(self, line: int) -> dict[str, str]:
        """What the write also copies from an older kind of tag."""
        return repeated_by(json.loads(self.old_tags.get(int(self.rows[line]), "[]")))

    def proposed(self, line: int, rejected: bool = False) -> list[str]:
        slots = zip(self.words[line].tolist(), self.rejected[line].tolist(), strict=True)
        return [self.texts[word] for word, out in slots if word != NONE and out == rejected]

    def new_values(self, line: int) -> list[str]:
        """Empty if the line has nothing left to write."""
        if line in self.typed:
            return self.typed[line]
        words = self.proposed(line)
        appending = words and self.choices.policies[self.field_of(line)] == "append"
        return self.old_values(line) + words if appending else words

    def confidence(self, lines: slice | int = slice(None)) -> Floats:
        """That of the best word still standing."""
        return (self.confidences[lines] * ~self.rejected[lines]).max(axis=-1)

    def standing(self) -> Flags:
        """The lines that have something to write."""
        standing = ((self.words != NONE) & ~self.rejected).any(axis=1)
        standing[list(self.typed)] = True
        return standing

    def wanted(self) -> Lines:
        return np.flatnonzero(self.ticked & self.standing())

    def edit(self, line: int, text: str) -> None:
        """Typing nothing, or what the file has already, leaves the field alone."""
        values = typed_values(self.field_of(line), text)
        self.ticked[line] = values not in ([], self.old_values(line))
        if self.ticked[line] and values != self.new_values(line):
            self.typed[line] = values

    def slots_of(self, lines: Lines, word: str | None = None) -> Flags:
        """The proposed words in these lines, or only this word in them."""
        chosen = np.zeros(len(self), bool)
        chosen[lines] = True
        slots = (self.words != NONE) & chosen[:, None]
        if word:
            slots &= np.array([fold(text) == fold(word) for text in self.texts])[self.words]
        return slots

    def judge(self, slots: Flags, accept: bool) -> Flags:
        """Accept or reject these words. Returns those whose standing changed, to be remembered."""
        changed = slots & (self.rejected == accept)
        self.rejected ^= changed
        touched = np.asarray(slots.any(axis=1))
        if accept:
            self.ticked |= touched
        else:
            for line in [line for line in self.typed if touched[line]]:
                gone = self.proposed(line, rejected=True)
                self.typed[line] = [value for value in self.typed[line] if value not in gone]
                if not self.typed[line] or not self.proposed(line):
                    del self.typed[line]
        return changed

    def by_track(self, lines: Lines) -> Iterator[list[int]]:
        for _, together in groupby(map(int, lines), key=self.rows.item):
            yield list(together)

    def file_writes(self, lines: Lines) -> Iterator[FileWrite]:
        for together in self.by_track(lines):
            track = self.track(together[0])
            by_field = {self.field_of(line): line for line in together}
            yield FileWrite(
                track.file_id,
                track.path,
                Stamp(*self.stamps[self.rows[together[0]]].tolist()),
                {name: self.old_values(line) for name, line in by_field.items()},
                {name: self.new_values(line) for name, line in by_field.items()},
                [mark(name, w) for name, line in by_field.items() for w in self.proposed(line)],
                track.recording_id,
            )


class Arrangement(NamedTuple):
    text: str = ""
    field: str | None = None
    word: str | None = None
    rejected: bool = False  # only the lines that have a rejected word
    sort_by: str | None = None  # title, artist, album, field, old, new, confidence or ticked
    descending: bool = False


def arranged(library: Library, preview: Preview, wanted: Arrangement) -> Lines:
    shown = preview.rejected.any(axis=1) if wanted.rejected else preview.standing()
    if wanted.field:
        shown &= preview.fields == FIELDS.index(wanted.field)
    if wanted.word:
        slots = preview.slots_of(np.flatnonzero(shown), wanted.word)
        shown = np.asarray((slots & (preview.rejected == wanted.rejected)).any(axis=1))
    if wanted.text.strip():
        shown &= _mentioning(library, preview, wanted.text.strip())
    lines = np.flatnonzero(shown)
    places = np.empty(len(preview.catalog), np.intp)
    places[album_index(preview.catalog).order] = np.arange(len(places))
    lines = lines[np.argsort(places[preview.rows[lines]], kind="stable")]
    if wanted.sort_by is None:
        return lines
    keys = _sort_keys(library, preview, wanted.sort_by)[lines].astype(np.float64)
    return lines[np.argsort(-keys if wanted.descending else keys, kind="stable")]


def album_lines(preview: Preview, lines: Lines) -> Lines:
    """Every line of the albums that these lines belong to."""
    albums = album_index(preview.catalog).numbers[preview.rows]
    return np.flatnonzero(np.isin(albums, albums[lines]))


def _mentioning(library: Library, preview: Preview, text: str) -> Flags:
    with library.store.reading() as db:
        named = np.isin(preview.catalog.ids, tracks_named(db, text, prefix=True))
    text = fold(text)
    in_word = np.array([*(text in fold(word) for word in preview.texts), False])
    in_old = np.array([text in fold("; ".join(values)) for values in preview.olds])
    found = named[preview.rows] | in_word[preview.words].any(axis=1) | in_old[preview.old]
    for line, values in preview.typed.copy().items():
        found[line] |= text in fold("; ".join(values))
    return found


def _sort_keys(library: Library, preview: Preview, column: str) -> NDArray:
    if column == "field":
        return preview.fields
    if column == "confidence":
        return preview.confidence()
    if column == "repeated":
        return np.isin(preview.rows, list(preview.old_tags))
    if column == "ticked":
        return preview.ticked
    if column == "old":
        return _ranks("; ".join(values) for values in preview.olds)[preview.old]
    if column == "new":
        typed = preview.typed.copy()
        ranks = _ranks([*preview.texts, *(values[0] for values in typed.values())])
        first = ((preview.words != NONE) & ~preview.rejected).argmax(axis=1)
        keys = ranks[preview.words[np.arange(len(preview)), first]]
        keys[list(typed)] = ranks[len(preview.texts) :]
        return keys
    return numbers_of(library.store, preview.catalog, TRACK_FIELDS[column])[preview.rows]


def _ranks(texts: Iterable[str]) -> NDArray[np.intp]:
    keys = [text.zfill(_DIGITS) if text.isdigit() else fold(text) for text in texts]
    rank = {key: number for number, key in enumerate(sorted(set(keys)))}
    return np.array([rank[key] for key in keys], np.intp)
