"""Making a verified copy of a file with new tags. Nothing here touches the original.

The caller journals the result, and then has `replacing.replace` put the copy in place.
"""

import contextlib
from collections.abc import Collection, Iterator
from pathlib import Path

from qbd_desktop.containers.base import Item, damaged
from qbd_desktop.containers.formats import format_of, open_container
from qbd_desktop.containers.id3 import Id3Container
from qbd_desktop.disk import local
from qbd_desktop.errors import QbdError
from qbd_desktop.tags import checking
from qbd_desktop.tags.edits import Edit, Prepared, changes_to_undo, changes_to_write
from qbd_desktop.tags.fields import SUPERSEDED, WRITTEN_NAMES, Fields
from qbd_desktop.tags.old_tags import INFO_EXTRAS
from qbd_desktop.tags.reading import read_open
from qbd_desktop.tags.replacing import (
    CHANGED_ELSEWHERE,
    Stamp,
    check_replaceable,
    explain,
    new_copy,
    stamp_of,
)

NEEDS_CONSENT = "Its ID3v2.2 tag can be written only if you allow converting it to ID3v2.3."


def prepare_write(
    path: Path,
    temporary: Path,
    values: Fields,
    expected: Fields,
    chosen: Collection[str] = (),
    stamp: Stamp | None = None,
    convert_id3v22: bool = False,
) -> Prepared:
    """`expected` and `stamp` are the file's fields and stamp as the preview saw them."""
    with _opened(path) as original:
        fields = original.fields
        if all(fields.get(field, []) == new for field, new in values.items()):
            return Prepared(None, original.stamp, fields)
        differs = any(fields.get(field, []) != old for field, old in expected.items())
        if differs or stamp not in (None, original.stamp):
            raise QbdError(CHANGED_ELSEWHERE)
        changes = changes_to_write(fields, values, chosen)
        original.check_version(convert_id3v22)
        seeded = [] if original.tag.items else original.seeds(changes)
        original.check_encoding(changes, begins_tag=not original.tag.items)
        items = original.tag.items + seeded
        for field, new in changes.items():
            items = original.with_field(items, field, new)
        return original.copy_with(temporary, items, changes, seeded)


def prepare_undo(path: Path, temporary: Path, edit: Edit) -> Prepared:
    with _opened(path) as original:
        changes, spared = changes_to_undo(original.fields, edit)
        if not changes:
            return Prepared(None, original.stamp, original.fields, tuple(spared))
        original.check_version(convert_id3v22=False)
        same_scheme = edit.scheme == original.tag.scheme
        exact = [f for f, old in changes.items() if same_scheme and old == edit.before.get(f)]
        items = original.tag.items
        for field, values in changes.items():
            items = original.with_field(items, field, [] if field in exact else values)
        names = original.names_of(exact)
        for place, item in edit.displaced:
            if item.name.lower() in names:
                items.insert(place, item)
        begun_by_us = bool(edit.seeded) and items == edit.seeded
        done = original.copy_with(temporary, [] if begun_by_us else items, changes, [])
        return Prepared(done.edit, done.stamp, done.fields, tuple(spared))


class _Original:
    def __init__(self, path: Path, stack: contextlib.ExitStack) -> None:
        self.path = path
        self.stamp = stamp_of(path)
        self.file = stack.enter_context(path.open("rb"))
        self.kind = format_of(self.file)
        self.read = read_open(self.file, self.kind)
        self.fields = self.read.fields
        self.tag = open_container(self.file, self.kind)
        self.is_id3v22 = isinstance(self.tag, Id3Container) and self.tag.version == 2

    def check_version(self, convert_id3v22: bool) -> None:
        if self.is_id3v22 and not convert_id3v22:
            raise QbdError(NEEDS_CONSENT)

    def check_encoding(self, changes: Fields, begins_tag: bool) -> None:
        for name in sorted(self.read.doubtful):
            kept = {*changes.get(name, ())} & {*self.fields.get(name, ())}
            if kept or (begins_tag and name not in changes):
                raise QbdError(
                    f"Its old tag holds its {name} in an unknown encoding, and a new tag would "
                    "hide or garble that text. Type it in again first."
                )

    def names_of(self, fields: Collection[str]) -> set[str]:
        names = [name for field in fields for name in WRITTEN_NAMES[self.tag.scheme][field]]
        return {other.lower() for name in names for other in (name, SUPERSEDED.get(name, name))}

    def render(self, field: str, values: list[str]) -> list[Item]:
        names = WRITTEN_NAMES[self.tag.scheme][field] if values else []
        return [item for name in names for item in self.tag.render(name, values)]

    def seeds(self, changes: Fields) -> list[Item]:
        repeated = {name: old for name, old in self.read.repeated.items() if name not in changes}
        frames = dict(INFO_EXTRAS.values())
        items = [item for f in repeated if f in self.fields for item in self.render(f, repeated[f])]
        extras = [name for name in repeated if name not in self.fields]
        return items + [item for f in extras for item in self.tag.render(frames[f], repeated[f])]

    def with_field(self, items: list[Item], field: str, values: list[str]) -> list[Item]:
        names = self.names_of([field])
        place = next((i for i, item in enumerate(items) if item.name.lower() in names), len(items))
        kept = [item for item in items if item.name.lower() not in names]
        return kept[:place] + self.render(field, values) + kept[place:]

    def copy_with(
        self, temporary: Path, items: list[Item], changes: Fields, seeded: list[Item]
    ) -> Prepared:
        check_replaceable(self.path)
        with new_copy(self.path, temporary) as copy:
            self.tag.save_as(copy, items)
            copy.flush()
            checking.check_bytes(self.tag, type(self.tag)(copy), items)
            fields = read_open(copy, self.kind).fields
            # Removing a field may uncover the same one in an older tag.
            uncovered = {field: fields.get(field, []) for field in changes if not changes[field]}
            checking.check_fields(fields, self.fields | changes | uncovered)
            checking.check_with_ffmpeg(self.path, temporary, changes, renamed=self.is_id3v22)
        names = self.names_of(changes)
        displaced = [
            (i, item) for i, item in enumerate(self.tag.items) if item.name.lower() in names
        ]
        before = {field: self.fields.get(field, []) for field in changes}
        edit = Edit(before, changes, self.tag.scheme, displaced, seeded)
        return Prepared(edit, self.stamp, fields)


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[_Original]:
    try:
        with contextlib.ExitStack() as stack:
            yield _Original(local(path), stack)
    except QbdError:
        raise
    except Exception as error:  # parsers meet damage with struct.error, IndexError and more
        # mutagen wraps a full disk in an error of its own.
        for cause in (error, error.__context__):
            if isinstance(cause, OSError):
                raise QbdError(explain(cause)) from error
        raise damaged("its tags or headers cannot be followed") from error
