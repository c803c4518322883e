"""The steps of a batch that run in a child process. Each leaves a verified copy of a file."""

from pathlib import Path
from typing import Any

from qbd_desktop.errors import QbdError
from qbd_desktop.tags.edits import Edit, Prepared
from qbd_desktop.tags.fields import PROVENANCE, by_people

# mutagen and FFmpeg are imported inside the functions, so that only the child pays for them.


def written(path: Path, temporary: Path, *arguments: Any) -> Prepared:
    from qbd_desktop.tags.writing import prepare_write

    return prepare_write(path, temporary, *arguments)


def undone(path: Path, temporary: Path, edit: Edit, audio: str | None, is_twin: bool) -> Prepared:
    """A twin has the audio of a written file that is gone, and may or may not be its copy."""
    from qbd_desktop.audio.identity import fingerprint
    from qbd_desktop.tags.reading import read_tags
    from qbd_desktop.tags.writing import prepare_undo

    if audio and fingerprint(path) != audio:
        raise QbdError("It now holds other audio. If the file has moved, scan and try again.")
    if is_twin:
        fields = read_tags(path).fields
        telling = [PROVENANCE] if PROVENANCE in edit.after else edit.after
        if any(fields.get(name, []) != edit.after[name] for name in telling):
            raise QbdError("It is not the file that was written.")
    return prepare_undo(path, temporary, edit)


def stripped(path: Path, temporary: Path) -> Prepared:
    from qbd_desktop.tags.reading import read_tags
    from qbd_desktop.tags.writing import prepare_write

    fields = read_tags(path).fields
    kept = by_people(fields)
    return prepare_write(path, temporary, {name: kept.get(name, []) for name in fields}, fields)
