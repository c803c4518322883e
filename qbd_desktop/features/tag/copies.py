"""The steps of a batch that run in a child process. None touches the original file."""

from pathlib import Path
from typing import Any

from qbd_desktop.errors import QbdError
from qbd_desktop.tags.edits import Edit, Prepared
from qbd_desktop.tags.fields import PROVENANCE, by_people

NOT_THE_FILE = "It is not the file that was written."

# mutagen and FFmpeg are imported inside the functions, so that only the child pays for them.


def written(path: Path, temporary: Path, *arguments: Any) -> Prepared:
    from qbd_desktop.tags.writing import prepare_write

    return prepare_write(path, temporary, *arguments)


def audio_of(path: Path) -> str:
    from qbd_desktop.audio.identity import fingerprint

    return fingerprint(path)


def undone(path: Path, temporary: Path, edit: Edit, is_sure: bool) -> Prepared:
    """Unless it is sure to be the file that was written, its tags must show that it is."""
    from qbd_desktop.tags.reading import read_tags
    from qbd_desktop.tags.writing import prepare_undo

    if not is_sure:
        fields = read_tags(path).fields
        telling = [PROVENANCE] if PROVENANCE in edit.after else edit.after
        if any(fields.get(name, []) != edit.after[name] for name in telling):
            raise QbdError(NOT_THE_FILE)
    return prepare_undo(path, temporary, edit)


def stripped(path: Path, temporary: Path) -> Prepared:
    from qbd_desktop.tags.reading import read_tags
    from qbd_desktop.tags.writing import prepare_write

    fields = read_tags(path).fields
    kept = by_people(fields)
    return prepare_write(path, temporary, {name: kept.get(name, []) for name in fields}, fields)
