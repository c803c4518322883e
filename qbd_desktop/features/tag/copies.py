"""The steps of a batch that run in a child process. None touches the original file."""

from pathlib import Path
from typing import Any

from qbd_desktop.errors import QbdError
from qbd_desktop.tags.edits import Edit, Prepared, changes_to_undo, shows
from qbd_desktop.tags.fields import Fields, by_people
from qbd_desktop.tags.replacing import CHANGED_ELSEWHERE

# mutagen and FFmpeg are imported inside the functions, so that only the child pays for them.


def written(path: Path, temporary: Path, audio: str | None, *arguments: Any) -> Prepared:
    """Size and time do not tell two files apart, so it must also hold the expected audio."""
    from qbd_desktop.audio.identity import fingerprint
    from qbd_desktop.tags.writing import prepare_write

    if audio and not audio.startswith(fingerprint(path)):
        raise QbdError(CHANGED_ELSEWHERE)
    return prepare_write(path, temporary, *arguments)


def examined(path: Path) -> tuple[str, Fields]:
    from qbd_desktop.audio.identity import fingerprint
    from qbd_desktop.tags.reading import read_tags

    return fingerprint(path), read_tags(path).fields


def undone(path: Path, temporary: Path, edit: Edit) -> Prepared:
    from qbd_desktop.tags.writing import prepare_undo

    return prepare_undo(path, temporary, edit)


def stripped(path: Path, temporary: Path, histories: list[list[Edit]], may_guess: bool) -> Prepared:
    """Without QBD's values. A copy of a written file gets back what that file's history holds."""
    from qbd_desktop.tags.reading import read_tags
    from qbd_desktop.tags.writing import prepare_write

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
