"""The record of one write, and the rules for what writing and undoing do to a file's fields."""

import base64
import dataclasses
import json
import zlib
from collections.abc import Collection, Sequence

from qbd_desktop.containers.base import Item
from qbd_desktop.tags.fields import LIST_FIELDS, PROVENANCE, Fields, mark
from qbd_desktop.tags.replacing import Stamp


@dataclasses.dataclass(frozen=True)
class Edit:
    """All that is needed to take a write back."""

    before: Fields  # the changed fields only; an empty list where there was no value
    after: Fields
    scheme: str
    displaced: list[tuple[int, Item]]  # the raw items that were removed, and their places
    seeded: list[Item]  # values of an older kind of tag, repeated in a tag that the write began
    blanked: Sequence[Item] = ()  # what was wiped in older kinds of tag, under the remnants' keys
    added: Sequence[Item] = ()  # the raw items that were put in; old journals do not say
    uncovered: Fields = dataclasses.field(default_factory=dict)  # shown once a field was cleared
    hashes: Sequence[int] = ()  # of every value that the file then had, to tell it from its twins
    fingerprint: str | None = None  # of its audio, if no scan had found that out

    def is_shown(self, name: str, current: Fields) -> bool:
        """Whether a field is as the write left it."""
        return current.get(name, []) in (self.after[name], self.uncovered.get(name))

    def to_json(self) -> str:
        return json.dumps(vars(self), default=lambda data: base64.b64encode(data).decode())

    @classmethod
    def from_json(cls, text: str) -> "Edit":
        stored = json.loads(text)
        stored["displaced"] = [(place, _item(*item)) for place, item in stored["displaced"]]
        for part in ("seeded", "blanked", "added"):
            stored[part] = [_item(*item) for item in stored.get(part, ())]
        return cls(**stored)


@dataclasses.dataclass(frozen=True)
class Prepared:
    edit: Edit | None  # None: nothing needs to change, and no copy was made
    stamp: Stamp  # of the original, when it was read
    fields: Fields  # all of them, once the copy is in place
    spared: tuple[str, ...] = ()


def _item(name: str, data: str) -> Item:
    return Item(name, base64.b64decode(data))


def changes_to_write(current: Fields, values: Fields, chosen: Collection[str]) -> Fields:
    """The fields that differ, with provenance. `chosen` marks the values that QBD picked."""
    changes = {field: new for field, new in values.items() if new != current.get(field, [])}
    added = [
        mark(field, value)
        for field, new in changes.items()
        for value in new
        if mark(field, value) in chosen and value.casefold() not in _folded(current.get(field, []))
    ]
    return _with_provenance(current, changes, [*current.get(PROVENANCE, []), *added])


def changes_to_undo(current: Fields, edit: Edit) -> tuple[Fields, list[str]]:
    """The fields to put back, and the names of those in which a later edit is spared."""
    changes, spared = {}, []
    for field, old in edit.before.items():
        now, written = current.get(field, []), edit.after[field]
        if field == PROVENANCE or now == old:
            continue
        if edit.is_shown(field, current):
            changes[field] = old
            continue
        spared.append(field)
        ours = [value for value in written if value in now and value not in old]
        if ours and field in LIST_FIELDS:
            displaced = [value for value in old if value not in written and value not in now]
            changes[field] = displaced + [value for value in now if value not in ours]
    restored = [m for m in edit.before.get(PROVENANCE, []) if m.partition("=")[0] in changes]
    marks = [*current.get(PROVENANCE, []), *restored]
    return _with_provenance(current, changes, marks, edit.before.get(PROVENANCE)), spared


def value_hashes(fields: Fields) -> set[int]:
    return {zlib.crc32(ascii((name, value)).encode()) for name in fields for value in fields[name]}


def shows(current: Fields, edit: Edit) -> bool:
    """Whether a file bears a trace of a write: one of its marks or, if it made none, a value."""
    if marks := {*edit.after.get(PROVENANCE, ())} - {*edit.before.get(PROVENANCE, ())}:
        return not marks.isdisjoint(current.get(PROVENANCE, ()))
    return any(edit.is_shown(name, current) for name in edit.after if name != PROVENANCE)


def _with_provenance(
    current: Fields, changes: Fields, marks: list[str], earlier: list[str] | None = None
) -> Fields:
    fields = current | changes
    present = _folded([mark(field, value) for field in fields for value in fields[field]])
    marks = [entry for entry in dict.fromkeys(marks) if entry.casefold() in present]
    if earlier is not None and set(earlier) == set(marks):
        marks = earlier  # in its old order, so that an earlier write can be undone exactly
    return changes if marks == current.get(PROVENANCE, []) else changes | {PROVENANCE: marks}


def _folded(values: list[str]) -> set[str]:
    return {value.casefold() for value in values}
