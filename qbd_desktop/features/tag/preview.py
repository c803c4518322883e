"""A preview: one line for each track and field, held as arrays so that any number stay quick."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.features.tag.edits import FileWrite, typed_values
from qbd_desktop.features.tag.picking import NONE
from qbd_desktop.features.tag.tag_settings import FIELDS, TagSettings
from qbd_desktop.library.catalog import Catalog, Rows
from qbd_desktop.library.names import fold
from qbd_desktop.library.track import Track
from qbd_desktop.meaning.traits import Floats
from qbd_desktop.tags.fields import mark
from qbd_desktop.tags.replacing import Stamp

Lines = NDArray[np.intp]
Flags = NDArray[np.bool_]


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
        entries = json.loads(self.old_tags.get(int(self.rows[line]), "[]"))
        return dict(entry.split("=", 1) for entry in entries)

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
