"""What the writer does with one file, in its child process. None of it touches the original."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from qbd_desktop.audio.identity import fingerprint
from qbd_desktop.errors import QbdError
from qbd_desktop.tags.edits import Edit, Prepared, changes_to_undo, shows
from qbd_desktop.tags.fields import Fields, by_people
from qbd_desktop.tags.reading import read_tags
from qbd_desktop.tags.replacing import CHANGED_ELSEWHERE, Stamp
from qbd_desktop.tags.writing import prepare_undo, prepare_write


def examine(path: Path) -> tuple[str, Fields]:
    return fingerprint(path), read_tags(path).fields


def write(
    path: Path,
    temporary: Path,
    audio: str | None,
    values: Fields,
    old: Fields,
    chosen: Collection[str],
    stamp: Stamp,
    convert_id3v22: bool,
) -> Prepared:
    """Size and time do not tell two files apart, so it must also hold the expected audio."""
    if audio and not audio.startswith(fingerprint(path)):
        raise QbdError(CHANGED_ELSEWHERE)
    copy = prepare_write(path, temporary, values, old, chosen, stamp, convert_id3v22, thorough=True)
    if "rating" in values and values["rating"] == old.get("rating"):
        # Only the library's stars change, but that is undone with the batch too.
        edit, same = copy.edit or Edit({}, {}, "", [], []), {"rating": values["rating"]}
        copy = replace(copy, edit=replace(edit, before=edit.before | same, after=edit.after | same))
    if copy.edit and not audio:
        with suppress(QbdError):
            return replace(copy, edit=replace(copy.edit, fingerprint=fingerprint(path)))
    return copy


undo = prepare_undo


def strip(path: Path, temporary: Path, histories: list[list[Edit]], may_guess: bool) -> Prepared:
    """Without QBD's values. A copy of a written file gets back what that file's history holds."""
    fields, pasts = read_tags(path).fields, []
    for edits in histories:
        past = fields
        for edit in edits:
            past = past | changes_to_undo(past, edit)[0] if shows(past, edit) else past
        if past != fields and past not in pasts:
            pasts.append(past)
    if len(pasts) > 1 and not may_guess:
        raise QbdError("It may be one of several written files that are missing.")
    kept = by_people(pasts[0] if len(pasts) == 1 else fields)
    return prepare_write(path, temporary, {f: kept.get(f, []) for f in fields | kept}, fields)
