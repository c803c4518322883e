"""Decoding covers. It is meant for a child process, which keeps the window's frames even."""

import hashlib
import io
import os
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from PIL import Image, ImageOps

from qbd_desktop.tags.covers import picture_files
from qbd_desktop.tags.reading import read_cover

MOST_PIXELS = 50_000_000
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP")
_BATCH = 100
Pixels = tuple[int, int, bytes]  # width, height and RGB
Seen = tuple[int, str, str | None, bytes | None]  # file id, state, digest and figures


def thumbnail(path: str, side: int) -> Pixels | None:
    """None for a cover that is missing, damaged or too large."""
    picture = _decoded(read_cover(Path(path)), side)
    if picture is None:
        return None
    scale = side / max(picture.size)
    size = max(round(picture.width * scale), 1), max(round(picture.height * scale), 1)
    return *size, picture.resize(size, Image.Resampling.BICUBIC, reducing_gap=2).tobytes()


def thumbnails(paths: list[str], side: int) -> list[Pixels | None]:
    return [thumbnail(path, side) for path in paths]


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
    # Here, since the child that only makes thumbnails stays alive beside the window.
    import numpy as np

    from qbd_desktop.meaning.covers import SIDE, picture_figures

    if (picture := _decoded(data, SIDE)) is None:
        return None
    small = picture.resize((SIDE, SIDE), Image.Resampling.BOX)
    return picture_figures(np.asarray(small), np.asarray(small.convert("HSV"))[..., 0]).tobytes()


def _decoded(data: bytes | None, side: int) -> Image.Image | None:
    # Pillow's readers fail on damage with errors of many kinds.
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        picture = Image.open(io.BytesIO(data or b""), formats=_FORMATS)
        if picture.width * picture.height <= MOST_PIXELS:
            picture.draft("RGB", (side, side))
            upright = ImageOps.exif_transpose(picture)
            if not upright.has_transparency_data:
                return upright.convert("RGB")
            paper = Image.new("RGBA", upright.size, "white")
            return Image.alpha_composite(paper, upright.convert("RGBA")).convert("RGB")
    return None
