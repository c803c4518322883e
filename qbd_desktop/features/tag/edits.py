"""What is to be written to a file, whether proposed or typed, and what came of it."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from qbd_desktop.errors import QbdError
from qbd_desktop.library.store import Store
from qbd_desktop.library.track import Track
from qbd_desktop.tags.edits import Edit
from qbd_desktop.tags.fields import (
    LIST_FIELDS,
    PROVENANCE,
    TRACK_FIELDS,
    Fields,
    fields_for,
    split_list,
)
from qbd_desktop.tags.replacing import Stamp

MOST_VALUE_LETTERS = 1000
MOST_BPM = 999


class Change(NamedTuple):
    field: str
    old: list[str]
    new: list[str]


class FileWrite(NamedTuple):
    file_id: int
    path: str
    stamp: Stamp  # as the preview knew the file
    old: Fields
    new: Fields
    chosen: Collection[str] = ()  # marks of the values that QBD picked, and no person typed
    recording_id: int | None = None  # that they were picked for

    @property
    def changes(self) -> list[Change]:
        return [Change(name, self.old[name], new) for name, new in self.new.items()]


class Outcome(NamedTuple):
    path: str
    changes: list[Change]
    skipped: str | None = None  # why the file was left alone
    spared: tuple[str, ...] = ()  # fields in which an undo kept someone's later edit

    @property
    def remark(self) -> str | None:
        """What a person should be told about this file."""
        if self.skipped:
            return f"Skipped. {self.skipped}"
        names = ", ".join(map(title_of, self.spared))
        return f"Later edits were kept: {names}." if names else None


def title_of(name: str) -> str:
    """Among tags, no heading needs to say that it is one."""
    return TRACK_FIELDS[name].heading.removesuffix(" tag")


def changes_in(edit: Edit) -> list[Change]:
    return [Change(f, edit.before[f], new) for f, new in edit.after.items() if f != PROVENANCE]


def typed_edits(
    store: Store, tracks: Iterable[Track], typed: Mapping[str, str]
) -> Iterator[FileWrite]:
    """The writes that give tracks a person's own values. An empty text clears its field."""
    editable = [field.name for field in fields_for("editable")]
    if wrong := [name for name in typed if name not in editable]:
        raise QbdError(f"“{wrong[0]}” cannot be edited. These can: {', '.join(editable)}.")
    values = {name: typed_values(name, text) for name, text in typed.items()}
    query = "SELECT fields, size, modified FROM track_fields, files WHERE track_id = ? AND id = ?"
    for track in tracks:
        if track.is_span:
            raise QbdError(f"{track.path} is an album image. Its CUE sheet names its tracks.")
        with store.reading() as db:
            stored = db.execute(query, (track.id, track.file_id)).fetchone()
        if not stored:
            raise QbdError(f"{track.path} is no longer in the library.")
        fields = json.loads(stored[0])
        if new := {name: given for name, given in values.items() if given != fields.get(name, [])}:
            old = {name: fields.get(name, []) for name in new}
            yield FileWrite(track.file_id, track.path, Stamp(*stored[1:]), old, new)


def typed_values(name: str, text: str) -> list[str]:
    """What a person typed for a field, as values that every format can hold."""
    text = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    if len(text) > MOST_VALUE_LETTERS:
        raise QbdError(f"A value can have at most {MOST_VALUE_LETTERS:,} characters.")
    if name == "bpm" and text:
        try:
            bpm = round(float(text.replace(",", ".")))
        except (ValueError, OverflowError):
            bpm = 0
        if not 1 <= bpm <= MOST_BPM:
            raise QbdError(f"BPM must be a number from 1 to {MOST_BPM}.")
        return [str(bpm)]
    return split_list(text) if name in LIST_FIELDS else [text] if text else []
