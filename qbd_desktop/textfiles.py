"""People's own files: reading playlists, CUE sheets, tables and notes, and saving exports."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from qbd_desktop.errors import QbdError

MOST_TEXT_BYTES = 200_000_000
# A spreadsheet runs a cell that starts with one of these, even in quotes or after spaces.
_FORMULA_STARTS = tuple("=+-@＝＋－＠")
AUDIO_SUFFIXES = frozenset(
    {
        *("aac", "ac3", "aif", "aifc", "aiff", "alac", "ape", "au", "caf", "dff", "dsf", "dts"),
        *("eac3", "flac", "m4a", "m4b", "m4p", "mka", "mp2", "mp3", "mp4", "mpc", "ofr", "ofs"),
        *("oga", "ogg", "oggflac", "opus", "rf64", "shn", "spx", "tak", "tta", "w64", "wav"),
        *("wave", "wma", "wv"),
    }
)


def read_text(path: Path, most_bytes: int = MOST_TEXT_BYTES) -> str:
    from charset_normalizer import from_bytes

    try:
        with path.open("rb") as file:
            if path.stat().st_size > most_bytes:
                raise QbdError(f"{path.name} is larger than the limit of {most_bytes / 1e6:g} MB.")
            content = file.read()
    except OSError as error:
        raise QbdError(f"Cannot read {path}: {error.strerror}.") from error
    # Left to choose among all code pages, it reads short Western text as Czech.
    match = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if match is None:
        raise QbdError(f"{path.name} is not text in a known encoding. Save it as UTF-8.")
    return str(match)


@contextmanager
def saving(path: Path) -> Iterator[Path]:
    """A temporary path to write to, which takes the place of `path` only if all goes well."""
    if path.suffix[1:].lower() in AUDIO_SUFFIXES or path.name == "library.sqlite3":
        raise QbdError(f"{path.name} is the name of a music file or a library. Choose another.")
    target = Path(os.path.realpath(path))
    draft = target.parent / f".qbd-export-{os.getpid()}{path.suffix}"
    try:
        if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
            yield path
            return
        yield draft
        draft.replace(target)
    except OSError as error:
        raise QbdError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def spreadsheet_cell(text: str) -> str:
    """Text that a spreadsheet will not run as a formula."""
    is_formula = text.startswith(("\t", "\r")) or text.lstrip().startswith(_FORMULA_STARTS)
    return f"'{text}" if is_formula else text


def write_text(path: Path, text: str, encoding: str = "utf-8") -> None:
    with saving(path) as draft:
        draft.write_bytes(text.encode(encoding, "replace"))
