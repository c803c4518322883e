"""Measuring the covers that are new or changed, in a child process."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image

from qbd_desktop.features.browse.pictures import decoded_picture
from qbd_desktop.meaning.covers import SIDE, picture_figures
from qbd_desktop.tags.covers import picture_files
from qbd_desktop.tags.reading import read_cover

_BATCH = 100
Seen = tuple[int, str, str | None, bytes | None]  # file id, state, digest and figures


def look_at(files: list[tuple[int, str, str]]) -> Iterator[tuple[int, list[Seen]]]:
    """Takes file ids, paths and last states. Yields how many are done, and those that changed."""
    folders: dict[str, str] = {}
    known: dict[str, bytes | None] = {}
    for start in range(0, len(files), _BATCH):
        seen: list[Seen] = []
        for file_id, path, last_state in files[start : start + _BATCH]:
            with suppress(OSError):  # an unplugged drive keeps what was seen
                if (folder := os.path.dirname(path)) not in folders:
                    folders[folder] = _pictures_state(folder)
                if (state := _state(os.stat(path)) + folders[folder]) != last_state:
                    data = read_cover(Path(path)) or b""
                    if (digest := _digest(data)) not in known:
                        known[digest] = _figures(data)
                    seen.append((file_id, state, digest if known[digest] else None, known[digest]))
        yield min(start + _BATCH, len(files)), seen


def _state(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns} "


def _pictures_state(folder: str) -> str:
    states = [
        [(picture.name, _state(picture.stat())) for picture in pictures if picture.is_file()]
        for pictures in picture_files(Path(folder))
    ]
    return _digest(ascii(states).encode())


def _digest(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=12).hexdigest()


def _figures(data: bytes) -> bytes | None:
    if (picture := decoded_picture(data, SIDE)) is None:
        return None
    small = picture.resize((SIDE, SIDE), Image.Resampling.BOX)
    return picture_figures(np.asarray(small), np.asarray(small.convert("HSV"))[..., 0]).tobytes()
