"""Making a verified copy of a file with new tags. Nothing here touches the original.

The caller journals the result, and then has `replacing.replace` put the copy in place.
"""

import contextlib
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from qbd_desktop.containers.base import Item, damaged, read_at
from qbd_desktop.containers.formats import format_of, open_container
from qbd_desktop.containers.id3 import Id3Container
from qbd_desktop.containers.remnants import remnants
from qbd_desktop.disk import local
from qbd_desktop.errors import QbdError
from qbd_desktop.tags import checking
from qbd_desktop.tags.edits import Edit, Prepared, changes_to_undo, changes_to_write
from qbd_desktop.tags.fields import LIST_FIELDS, READ_NAMES, SUPERSEDED, WRITTEN_NAMES, Fields
from qbd_desktop.tags.old_tags import INFO_EXTRAS
from qbd_desktop.tags.ratings import rated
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
    thorough: bool = False,
) -> Prepared:
    """`expected` and `stamp` are the file's fields and stamp as the preview saw them.

    `thorough`: an emptied field also goes from under its other names, and from older kinds of tag.
    """
    with _opened(path) as original:
        fields = original.fields
        if all(fields.get(field, []) == new for field, new in values.items()):
            return Prepared(None, original.stamp, fields)
        differs = any(fields.get(field, []) != old for field, old in expected.items())
        if differs or stamp not in (None, original.stamp):
            raise QbdError(CHANGED_ELSEWHERE)
        changes = changes_to_write(fields, values, chosen)
        original.check_version(convert_id3v22)
        begins_tag = not original.tag.items and any(changes.values())
        seeded = original.seeds(changes) if begins_tag else []
        original.check_encoding(changes, begins_tag)
        cleared = [field for field, new in changes.items() if thorough and not new]
        items = original.tag.items + seeded
        for field, new in changes.items():
            items = original.with_field(items, field, new, aliases=field in cleared)
        return original.copy_with(temporary, items, changes, seeded, cleared)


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
            if field in exact:
                items = [item for item in items if not original.holds(item, [field])]
            else:
                items = original.with_field(items, field, values)
        for place, item in edit.displaced:
            if original.holds(item, exact, aliases=True) and (
                original.holds(item, exact) or item not in items
            ):
                items.insert(place, item)
        begun_by_us = bool(edit.seeded) and items == edit.seeded
        done = original.copy_with(
            temporary, [] if begun_by_us else items, changes, [], [], edit.blanked
        )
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

    def holds(self, item: Item, fields: Collection[str], aliases: bool = False) -> bool:
        """Whether writing these fields replaces an item. A rating replaces every player's."""
        scheme, name = self.tag.scheme, item.name.lower()
        name = name.partition(":")[0] if scheme == "vorbis" else name
        if (field := _field_named(scheme, name)) in fields and (aliases or field == "rating"):
            return True
        if name == "tdat":  # ID3v2.3 keeps the day and month apart from the year
            return "date" in fields
        written = [each for field in fields for each in WRITTEN_NAMES[scheme][field]]
        return any(name in (each.lower(), SUPERSEDED.get(each, each).lower()) for each in written)

    def render(self, field: str, values: list[str]) -> list[Item]:
        scheme = self.tag.scheme
        names = WRITTEN_NAMES[scheme][field] if values else []
        # ID3v2.3 has no lists, and iTunes shows only the first value of an MP4 item.
        if (scheme == "id3v2.3" and field in LIST_FIELDS) or (scheme, field) == ("mp4", "grouping"):
            values = ["; ".join(values)]
        return [item for name in names for item in self.tag.render(name, values)]

    def seeds(self, changes: Fields) -> list[Item]:
        repeated = {name: old for name, old in self.read.repeated.items() if name not in changes}
        frames = dict(INFO_EXTRAS.values())
        items = [item for f in repeated if f in self.fields for item in self.render(f, repeated[f])]
        extras = [name for name in repeated if name not in self.fields]
        return items + [item for f in extras for item in self.tag.render(frames[f], repeated[f])]

    def with_field(
        self, items: list[Item], field: str, values: list[str], aliases: bool = False
    ) -> list[Item]:
        old = [item for item in items if self.holds(item, [field], aliases)]
        place = items.index(old[0]) if old else len(items)
        kept = [item for item in items if item not in old]
        if field == "rating":
            old = old or [Item(WRITTEN_NAMES[self.tag.scheme][field][0], b"")]
            number = float(values[0]) if values else 0
            new = [item for each in old for item in rated(self.tag, each, number)]
        else:
            new = self.render(field, values)
        return kept[:place] + new + kept[place:]

    def swap_remnants(
        self,
        copy: BinaryIO,
        cleared: Collection[str],
        undone: Collection[str],
        back: Iterable[Item],
    ) -> list[Item]:
        """Blanks the cleared fields and returns what was there. Undone ones get theirs back."""
        blanked, earlier = [], dict(back)
        for key, remnant in remnants(copy, self.tag).items() if cleared or earlier else ():
            field = _field_named(remnant.scheme, remnant.name)
            now = read_at(copy, remnant.span.start, remnant.span.size)
            copy.seek(remnant.span.start)
            if field in cleared and now != remnant.blank and len(now) == remnant.span.size:
                blanked.append(Item(key, now))
                copy.write(remnant.blank)
            elif field in undone and key in earlier and now == remnant.blank:
                copy.write(earlier[key])
        return blanked

    def copy_with(
        self,
        temporary: Path,
        items: list[Item],
        changes: Fields,
        seeded: list[Item],
        cleared: Collection[str],
        unblanked: Iterable[Item] = (),
    ) -> Prepared:
        check_replaceable(self.path)
        with new_copy(self.path, temporary) as copy:
            self.tag.save_as(copy, items)
            copy.flush()
            checking.check_bytes(self.tag, type(self.tag)(copy), items)
            blanked = self.swap_remnants(copy, cleared, changes, unblanked)
            copy.flush()
            fields = read_open(copy, self.kind).fields
            if stuck := [field for field in cleared if field in fields]:
                raise QbdError(f"Its {stuck[0]} cannot be cleared: a stray tag holds it too.")
            # Removing a field may uncover the same one in an older tag.
            uncovered = {field: fields.get(field, []) for field in changes if not changes[field]}
            checking.check_fields(fields, self.fields | changes | uncovered)
            replaced = len({*self.tag.items} - {*items}) + len(blanked)
            checking.check_with_ffmpeg(self.path, temporary, None if self.is_id3v22 else replaced)
        displaced = [
            (place, item)
            for place, item in enumerate(self.tag.items)
            if self.holds(item, changes) or self.holds(item, cleared, aliases=True)
        ]
        before = {field: self.fields.get(field, []) for field in changes}
        edit = Edit(before, changes, self.tag.scheme, displaced, seeded, blanked)
        return Prepared(edit, self.stamp, fields)


def _field_named(scheme: str, name: str) -> str | None:
    return READ_NAMES[scheme].get(name.lower(), (None,))[0]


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
