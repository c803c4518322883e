"""Decoding covers. It is meant for a child process, which keeps the window's frames even."""

import io
import warnings
from contextlib import suppress
from pathlib import Path

from PIL import Image, ImageOps

from qbd_desktop.tags.reading import read_cover

MOST_PIXELS = 50_000_000
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP")
_KEPT_AS_THEY_ARE = (b"\xff\xd8", b"\x89PNG")
_MOST_EMBEDDED_BYTES, _EMBEDDED_SIDE = 2_000_000, 1200
Pixels = tuple[int, int, bytes]  # width, height and RGB


def thumbnail(path: str, side: int) -> Pixels | None:
    """None for a cover that is missing, damaged or too large."""
    picture = decoded_picture(read_cover(Path(path)), side)
    if picture is None:
        return None
    scale = side / max(picture.size)
    size = max(round(picture.width * scale), 1), max(round(picture.height * scale), 1)
    return *size, picture.resize(size, Image.Resampling.BICUBIC, reducing_gap=2).tobytes()


def thumbnails(paths: list[str], side: int) -> list[Pixels | None]:
    return [thumbnail(path, side) for path in paths]


def cover_to_embed(path: Path) -> bytes | None:
    """As JPEG or PNG, which all players show. A large scan is scaled down."""
    data = read_cover(path)
    if not data or (data.startswith(_KEPT_AS_THEY_ARE) and len(data) <= _MOST_EMBEDDED_BYTES):
        return data
    if (picture := decoded_picture(data, _EMBEDDED_SIDE)) is None:
        return None
    picture.thumbnail((_EMBEDDED_SIDE, _EMBEDDED_SIDE))
    picture.save(smaller := io.BytesIO(), "JPEG", quality=90)
    return smaller.getvalue()


def decoded_picture(data: bytes | None, side: int) -> Image.Image | None:
    if not data:  # Pillow would load every reader that it has to find that out
        return None
    # Pillow's readers fail on damage with errors of many kinds.
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        picture = Image.open(io.BytesIO(data), formats=_FORMATS)
        if picture.width * picture.height <= MOST_PIXELS:
            picture.draft("RGB", (side, side))
            upright = ImageOps.exif_transpose(picture)
            if not upright.has_transparency_data:
                return upright.convert("RGB")
            paper = Image.new("RGBA", upright.size, "white")
            return Image.alpha_composite(paper, upright.convert("RGBA")).convert("RGB")
    return None
