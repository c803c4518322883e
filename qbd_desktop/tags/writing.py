"""Making a verified copy of a file with new tags. Nothing here touches the original.

The caller journals the result, and then has `replacing.replace` put the copy in place.
"""

import contextlib
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from qbd_desktop.containers.base import Item, damaged, read_at
from qbd_desktop.containers.formats import format_of, open_container
from qbd_desktop.containers.id3 import Id3Container, id3v1_texts
from qbd_desktop.containers.remnants import Remnant, remnants
from qbd_desktop.containers.riff import text_chunks
from qbd_desktop.disk import local
from qbd_desktop.errors import QbdError
from qbd_desktop.tags import checking
from qbd_desktop.tags.clearing import goes_with, repeats
from qbd_desktop.tags.edits import Edit, Prepared, changes_to_undo, changes_to_write, value_hashes
from qbd_desktop.tags.fields import WRITTEN_NAMES, Fields, field_named
from qbd_desktop.tags.names import TagNames, joined
from qbd_desktop.tags.old_tags import INFO_EXTRAS, decoded
from qbd_desktop.tags.reading import collect, read_open
from qbd_desktop.tags.replacing import (
    CHANGED_ELSEWHERE,
    Stamp,
    check_replaceable,
    explain,
    new_copy,
    stamp_of,
)

NEEDS_CONSENT = (
    "Its ID3v2.2 tag can be written only if you allow converting it to ID3v2.3, "
    "in Preferences or with --convert-id3v22."
)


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

    `thorough`: older kinds of tag follow where their value would show.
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
        items = original.tag.items + seeded
        for field, new in changes.items():
            items = original.names.with_field(items, field, new)
        return original.copy_with(temporary, items, changes, seeded, thorough)


def prepare_undo(path: Path, temporary: Path, edit: Edit) -> Prepared:
    with _opened(path) as original:
        changes, spared = changes_to_undo(original.fields, edit)
        if not changes:
            return Prepared(None, original.stamp, original.fields, tuple(spared))
        original.check_version(convert_id3v22=False)
        done = None
        if edit.scheme == original.tag.scheme:
            with contextlib.suppress(QbdError):  # another program may have taken an old tag away
                items = original.restored(changes, edit)
                done = original.copy_with(temporary, items, changes, undone=edit)
        if done is None:
            items = original.tag.items
            for field, values in changes.items():
                items = original.names.with_field(items, field, values)
            done = original.copy_with(temporary, items, changes, undone=edit)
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
        self.names = TagNames(self.tag, self.read)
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

    def seeds(self, changes: Fields) -> list[Item]:
        extras = {field: [frame] for field, frame in INFO_EXTRAS.values()}
        items, names = [], extras | WRITTEN_NAMES[self.tag.scheme]
        for field, values in self.read.repeated.items():
            if field not in changes:
                for name in names.get(field, ()):
                    items += self.tag.render(name, joined(self.tag, field, values))
        return items

    def restored(self, changes: Fields, edit: Edit) -> list[Item]:
        """The items, with the very ones that a write displaced where nothing has changed since."""
        items, names, keys = self.tag.items, self.names, set()
        displaced = [item for _, item in edit.displaced]
        for field, old in changes.items():
            holders, own = names.holders(field), names.keys_in([*displaced, *edit.added], field)
            if edit.after.get(field) and not edit.added:  # as an earlier release wrote it
                usual = {name.lower() for name in WRITTEN_NAMES[edit.scheme][field]}
                own |= holders if field == "rating" else usual
            # A rating's frame also counts plays, which go on.
            is_played = any(item not in items for item in edit.added if item.name == "POPM")
            if old != edit.before.get(field) or (field == "rating" and is_played):
                items = names.with_field(items, field, old)
            else:
                keys |= {key for key in own if key in holders or not names.values(field, key)}
        items = [item for item in items if self.tag.key(item) not in keys]
        for place, item in edit.displaced:
            if self.tag.key(item) in keys:
                items.insert(place, item)
        if edit.seeded and items == edit.seeded:
            return []
        # The tag that the write began has to stay, and so must repeat these old values too.
        for field, old in changes.items() if edit.seeded and items else ():
            if not names.keys_in(items, field):
                items = names.with_field(items, field, old)
        return items

    def swap_remnants(
        self, copy: BinaryIO, changes: Fields, thorough: bool, undone: Edit | None
    ) -> list[Item]:
        """Returns what it displaced. Undone fields get their earlier bytes back."""
        displaced, earlier = [], dict(undone.blanked if undone else ())
        cleared = [field for field, new in changes.items() if not new]
        for key, remnant in remnants(copy, self.tag).items() if thorough or earlier else ():
            field = field_named(remnant.scheme, remnant.name)[0]
            now = read_at(copy, remnant.span.start, remnant.span.size)
            if field not in changes or len(now) != remnant.span.size:
                continue
            copy.seek(remnant.span.start)
            if undone:
                if key in earlier and now == remnant.holding(undone.after.get(field, [])):
                    copy.write(earlier[key])
            elif now != remnant.blank and (
                goes_with(remnant, cleared, self.fields) or self.is_outdated(remnant, changes)
            ):
                displaced.append(Item(key, now))
                copy.write(remnant.holding(changes[field]))
        return displaced

    def is_outdated(self, remnant: Remnant, changes: Fields) -> bool:
        """Whether ID3v1 or a text chunk holds a value that is replaced. Some players read only
        those, and FFmpeg reads a chunk before ID3."""
        field = field_named(remnant.scheme, remnant.name)[0]
        if not (remnant.is_id3v1 or remnant.scheme == "chunks") or field in self.read.doubtful:
            return False
        texts = [*(id3v1_texts if remnant.is_id3v1 else text_chunks)(self.file)]
        if remnant.is_id3v1 and self.would_misread(texts, field):
            return False
        pairs, _ = decoded(texts)
        held = collect(remnant.scheme, (p for p in pairs if p[0] == remnant.name)).get(field, [])
        shown = self.fields.get(field, [])
        is_shown = all(repeats(field, value, shown) for value in held)
        return is_shown and not {*held} <= {*changes[field]}

    def would_misread(self, texts: list[tuple[str, bytes]], changed: str) -> bool:
        """Whether a change to ID3v1 could alter the guess at the code page of a shown value."""
        held = {field_named("id3v2.3", name)[0]: raw for name, raw in texts}
        hidden = self.read.repeated | collect(self.tag.scheme, self.read.own)
        return any(not held[field].isascii() for field in held.keys() - {changed, *hidden})

    def copy_with(
        self,
        temporary: Path,
        items: list[Item],
        changes: Fields,
        seeded: Sequence[Item] = (),
        thorough: bool = False,
        undone: Edit | None = None,
    ) -> Prepared:
        check_replaceable(self.path)
        cleared = [field for field, new in changes.items() if thorough and not new]
        # Whole names are journalled, since that is how they are put back.
        changed = {self.tag.key(item) for item in {*self.tag.items, *seeded} ^ {*items}}
        changed |= {key for field in changes for key in self.names.holders(field)}
        displaced = [pair for pair in enumerate(self.tag.items) if self.tag.key(pair[1]) in changed]
        with new_copy(self.path, temporary) as copy:
            self.tag.save_as(copy, items)
            copy.flush()
            checking.check_bytes(self.tag, type(self.tag)(copy), items)
            # Before any blanking: FFmpeg takes ID3v1 for the end of a frame that is cut short.
            replaced = None if undone or self.is_id3v22 else len(displaced) + len(cleared)
            checking.check_with_ffmpeg(self.path, temporary, replaced)
            blanked = self.swap_remnants(copy, changes, thorough, undone)
            copy.flush()
            fields = read_open(copy, self.kind).fields
            if stuck := [field for field in cleared if fields.get(field) == self.fields[field]]:
                raise QbdError(f"Its {stuck[0]} cannot be cleared: a stray tag holds it too.")
            # Removing a field may uncover another value, in an older tag or under another name.
            uncovered = {f: fields[f] for f in changes if not changes[f] and f in fields}
            checking.check_fields(fields, self.fields | changes | uncovered)
        before = {field: self.fields.get(field, []) for field in changes}
        added = [item for item in items if self.tag.key(item) in changed]
        raw = self.tag.scheme, displaced, [*seeded], blanked, added
        edit = Edit(before, changes, *raw, uncovered, sorted(value_hashes(fields)))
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
