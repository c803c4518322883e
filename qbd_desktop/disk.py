"""People's files on disk: which are music, which are only in the cloud, and saving beside them."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import StrEnum
from pathlib import Path

from qbd_desktop.errors import QbdError, Unreadable

AUDIO_SUFFIXES = frozenset(
    {
        *("aac", "ac3", "aif", "aifc", "aiff", "alac", "ape", "au", "caf", "dff", "dsf", "dts"),
        *("eac3", "flac", "m4a", "m4b", "m4p", "mka", "mp2", "mp3", "mp4", "mpc", "ofr", "ofs"),
        *("oga", "ogg", "oggflac", "opus", "rf64", "shn", "spx", "tak", "tta", "w64", "wav"),
        *("wave", "weba", "webm", "wma", "wv"),
    }
)
IN_CLOUD = "The file is not on this computer. Download it from its cloud drive."
PLACEHOLDER = -2  # what the library keeps in place of such a file's change time
_RECALLED_ON_WINDOWS = 0x400000 | 0x1000  # FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS and _OFFLINE
_DATALESS_ON_MACOS = 0x40000000  # SF_DATALESS


class Kind(StrEnum):
    """What a file is, as far as saving over it goes."""

    MUSIC = "a music file"
    LIBRARY = "a library"
    BACKUP = "a backup"
    CUE_SHEET = "a CUE sheet"
    LYRICS = "a lyrics file"
    PICTURE = "a picture"
    OTHER = "a file"  # such as a table or a playlist: any output may replace it


_KINDS_BY_NAME = {
    Kind.MUSIC: rf".*\.({'|'.join(AUDIO_SUFFIXES)})",
    Kind.LIBRARY: r"library\.sqlite3(-wal|-shm|-journal)?",
    Kind.BACKUP: r".*\.qbdbackup",
    Kind.CUE_SHEET: r".*\.cue",
    Kind.LYRICS: r".*\.lrc",
    Kind.PICTURE: r".*\.(png|jpe?g|webp|gif|bmp)",
}
_KINDS_BY_START = {
    Kind.MUSIC: rb"ID3[\2-\4]|\xff[\xe0-\xfd]|fLaC|OggS|RIFF|RF64|FORM.{4}AIF|FRM8|MAC .\x0f|wvpk"
    rb"|MPCK|TTA1|tBaK|caff\0|DSD \x1c|.{4}ftyp|0&\xb2u|\x1aE\xdf\xa3",
    Kind.BACKUP: rb"SQLite format 3\0.{52}QBDL",
    Kind.LIBRARY: rb"SQLite format 3\0",  # another program's
}


def is_placeholder(status: os.stat_result) -> bool:
    """True for a cloud drive's stand-in for a file. Opening one downloads it; `stat` does not."""
    return bool(
        getattr(status, "st_file_attributes", 0) & _RECALLED_ON_WINDOWS
        or getattr(status, "st_flags", 0) & _DATALESS_ON_MACOS
    )


def local(path: Path | str) -> Path:
    """The path, if opening it downloads nothing. Everything that opens people's files asks."""
    if is_placeholder(os.stat(path)):
        raise Unreadable(IN_CLOUD)
    return Path(path)


@contextmanager
def saving(path: Path, kind: Kind = Kind.OTHER) -> Iterator[Path]:
    """A temporary path to write to, which takes the place of `path` only if all goes well.

    Every output goes through here. None takes the place or the name of another kind of file, and
    nothing replaces music. A file's other hard links keep what they held.
    """
    target = Path(os.path.realpath(path))
    draft = target.parent / f".qbd-export-{os.urandom(6).hex()}{path.suffix}"
    try:
        if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
            yield path
            return
        for found in (_kind_by_name(path), _kind_by_name(target), _kind_by_content(target)):
            if found not in (kind, Kind.OTHER) or (found is Kind.MUSIC and target.exists()):
                what = "is the name of" if target.name == path.name else f"leads to {target},"
                raise QbdError(f"{path.name} {what} {found}. Choose another name.")
        yield draft
        draft.replace(target)
    except OSError as error:
        raise QbdError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def write_text(path: Path, text: str) -> None:
    with saving(path) as draft:
        draft.write_bytes(text.encode(errors="replace"))


def _kind_by_name(path: Path) -> Kind:
    if os.path.exists(f"{path}-wal"):  # under any name, an open library has its log beside it
        return Kind.LIBRARY
    names = _KINDS_BY_NAME.items()
    return next(
        (kind for kind, name in names if re.fullmatch(f"(?is){name}", path.name)), Kind.OTHER
    )


def _kind_by_content(path: Path) -> Kind:
    """A backup may have any name, and so may the file that a song in the library links to."""
    # Closing the open library here, or a hard link to it, would drop its locks.
    if not path.exists() or _kind_by_name(path) is Kind.LIBRARY:
        return Kind.OTHER
    if (status := path.stat()).st_nlink > 1 or is_placeholder(status):
        return Kind.OTHER
    with path.open("rb") as file:
        start = file.read(100)
    starts = _KINDS_BY_START.items()
    return next((kind for kind, mark in starts if re.match(mark, start, re.DOTALL)), Kind.OTHER)
