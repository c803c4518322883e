"""People's files on disk: which are music, which are only in the cloud, and saving beside them."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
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
_LIBRARY_NAME = re.compile(r"library\.sqlite3(-wal|-shm|-journal)?", re.IGNORECASE)
_MUSIC_START = re.compile(
    rb"(?s)ID3[\2-\4]|\xff[\xe0-\xfd]|fLaC|OggS|RIFF|RF64|FORM.{4}AIF|FRM8|MAC .\x0f|wvpk|MPCK"
    rb"|TTA1|tBaK|caff\0|DSD \x1c|.{4}ftyp|0&\xb2u|\x1aE\xdf\xa3"
)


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
def saving(path: Path, is_music: bool = False) -> Iterator[Path]:
    """A temporary path to write to, which takes the place of `path` only if all goes well.

    Every output goes through here. None takes the place of a song or a library, and only music
    may have a song's name. A file's other hard links keep what they held.
    """
    target = Path(os.path.realpath(path))
    draft = target.parent / f".qbd-export-{os.urandom(6).hex()}{path.suffix}"
    try:
        if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
            yield path
            return
        if _is_protected(path, is_music) or _is_protected(target, is_music) or _holds_music(target):
            what = "is the name of" if target.name == path.name else f"leads to {target},"
            raise QbdError(f"{path.name} {what} a music file or a library. Choose another name.")
        yield draft
        draft.replace(target)
    except OSError as error:
        raise QbdError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def write_text(path: Path, text: str, encoding: str = "utf-8") -> None:
    with saving(path) as draft:
        draft.write_bytes(text.encode(encoding, "replace"))


def _is_protected(path: Path, is_music: bool) -> bool:
    if path.suffix[1:].lower() in AUDIO_SUFFIXES:
        return path.exists() or not is_music
    # Under any name, an open library has its log beside it.
    return bool(_LIBRARY_NAME.fullmatch(path.name)) or os.path.exists(f"{path}-wal")


def _holds_music(path: Path) -> bool:
    """A song in the library may be a link to a file of any name."""
    # A hard link may be the open library, whose locks would be lost on closing it here.
    if not path.exists() or (status := path.stat()).st_nlink > 1 or is_placeholder(status):
        return False
    with path.open("rb") as file:
        return bool(_MUSIC_START.match(file.read(12)))
