"""Which picture is a track's cover: one in the file, or one in its album's folders."""

import base64
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from mutagen import FileType, id3
from mutagen.apev2 import BINARY, APEv2
from mutagen.asf import ASFTags
from mutagen.flac import Picture
from mutagen.mp4 import MP4Tags

from qbd_desktop.disk import local
from qbd_desktop.errors import Unreadable
from qbd_desktop.tags.discs import without_disc

MOST_COVER_BYTES = 32_000_000
_UNLABELLED, _FRONT, _BACK = 0, 3, 4  # ID3's kinds of picture, which the other formats share
_APE_KINDS = {"cover art": _UNLABELLED, "cover art (other)": _UNLABELLED}
_APE_KINDS |= {"cover art (front)": _FRONT}
_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".gif", ".bmp")
_ART_FOLDERS = ("art", "artwork", "cover", "covers", "scan", "scans")
_USUAL_NAMES = ("cover", "folder", "front", "album", "albumart", "albumartsmall")
_FRONT_WORDS = {"front", "cover", "folder", "frontcover", "albumart", "albumcover", "artwork"}
_BACK_WORDS = {"back", "backcover", "rear", "inlay", "inside", "inner", "tray", "booklet", "spine"}
_OTHER_WORDS = {"cd", "disc", "disk", "artist", "logo"}
_WORD = re.compile(r"[A-Z]?[a-z]+|[^\W\d_a-z]+(?![a-z])")


def embedded_pictures(audio: FileType) -> Iterator[tuple[int, bytes]]:
    """The kind and the bytes of each."""
    yield from ((picture.type, picture.data) for picture in getattr(audio, "pictures", ()))
    tags = audio.tags
    if isinstance(tags, id3.ID3):
        yield from ((frame.type, frame.data) for frame in tags.getall("APIC"))
    elif isinstance(tags, MP4Tags):
        yield from ((_FRONT, bytes(cover)) for cover in tags.get("covr", ()))
    elif isinstance(tags, ASFTags):
        for attribute in tags.get("WM/Picture", ()):
            # A kind, a length, two strings, and then that many bytes of image.
            length = int.from_bytes(attribute.value[1:5], "little")
            yield attribute.value[0], attribute.value[-length:]
    elif isinstance(tags, APEv2):
        for name, value in tags.items():
            if name.lower().startswith("cover art") and value.kind == BINARY:
                yield _APE_KINDS.get(name.lower(), _BACK), value.value.partition(b"\0")[2]
    elif tags is not None:
        for text in tags.get("metadata_block_picture", ()):
            picture = Picture(base64.b64decode(text))
            yield picture.type, picture.data
        yield from ((_UNLABELLED, base64.b64decode(text)) for text in tags.get("coverart", ()))


def choose_cover(track: Path, album: str, embedded: list[tuple[int, bytes]]) -> bytes | None:
    """A front, wherever it is, comes before a back or a photograph of the artist."""
    by_kind = {kind: data for kind, data in embedded[::-1] if 0 < len(data) <= MOST_COVER_BYTES}
    if front := by_kind.get(_FRONT) or by_kind.get(_UNLABELLED):
        return front
    folders = list(picture_files(track.parent))
    fronts = [image for images in folders for image in _fronts(images, track, album)]
    fronts += [plain[0] for images in folders if len(plain := _unlabelled(images)) == 1]
    alone = [images[0] for images in folders[:1] if len(images) == 1]
    others = by_kind.values()
    return next(filter(None, map(_read, fronts)), None) or next(
        filter(None, [*others, *map(_read, alone)]), None
    )


def picture_files(folder: Path) -> Iterator[list[Path]]:
    """Those of each folder that may hold the cover of a track in this one, nearest first."""
    album, disc = without_disc(folder.name)
    # Above "Hits CD1" there may be the artist's folder, with the artist's picture.
    is_inside_album = disc and album.lower() in folder.parent.name.lower()
    for each in (folder, folder.parent) if is_inside_album else (folder,):
        names = _names_in(each)
        yield _pictures_among(each, names)
        for art in (each / name for name in names if name.lower() in _ART_FOLDERS):
            yield _pictures_among(art, _names_in(art))


def _names_in(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _pictures_among(folder: Path, names: list[str]) -> list[Path]:
    return sorted(folder / n for n in names if n.lower().endswith(_SUFFIXES) and n[0] != ".")


def _fronts(images: list[Path], track: Path, album: str) -> list[Path]:
    """Those whose names say so, best first. A long name is better for the track's words in it."""
    exact = [track.stem.lower(), *_USUAL_NAMES, album.lower(), track.parent.name.lower()]
    by_stem = {image.stem.lower(): image for image in images}
    own = set(_words(f"{track.stem} {album}"))
    longer = (each for each in images if _FRONT_WORDS.intersection(_words(each.stem)))
    longer = (each for each in longer if not _is_back(each.stem))
    return [by_stem[stem] for stem in exact if stem in by_stem] + sorted(
        longer, key=lambda image: -len(own.intersection(_words(image.stem)))
    )


def _unlabelled(images: list[Path]) -> list[Path]:
    others = _BACK_WORDS | _OTHER_WORDS
    return [image for image in images if others.isdisjoint(_label(image.stem))]


def _is_back(stem: str) -> bool:
    sides = [word for word in _label(stem) if word == "front" or word in _BACK_WORDS]
    return bool(sides) and sides[-1] != "front"


def _label(stem: str) -> list[str]:
    """The last words of a name, without the album's in "Back in Black - cover"."""
    return _words(stem.rpartition(" - ")[2])[-2:]


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name.replace("AlbumArt", "albumart"))]


def _read(image: Path) -> bytes | None:
    with suppress(OSError, Unreadable):
        if image.is_file() and image.stat().st_size <= MOST_COVER_BYTES:
            return local(image).read_bytes()
    return None
