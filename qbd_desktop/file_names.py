"""Names for the files that are made from tracks."""

import os
import re
from pathlib import Path

from qbd_desktop.errors import QbdError

_NOT_IN_NAMES = re.compile(r'[\0-\x1f<>:"/\\|?*]')  # what Windows and FAT drives refuse
_MOST_NAME_BYTES = 150


def numbered_paths(folder: Path, names: list[str]) -> list[Path]:
    """Makes the folder. An error if any of them is taken."""
    digits = max(2, len(str(len(names))))
    paths = [folder / f"{number:0{digits}} {name}" for number, name in enumerate(names, 1)]
    if taken := next(filter(os.path.lexists, paths), None):
        raise QbdError(f"{taken} already exists, so nothing was saved. Choose another folder.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise QbdError(f"Cannot make the folder {folder}: {error.strerror}.") from error
    return paths


def file_stem(text: str) -> str:
    name = _NOT_IN_NAMES.sub("_", " ".join(text.split()))
    return name.encode()[:_MOST_NAME_BYTES].decode(errors="ignore").strip(" .") or "_"
