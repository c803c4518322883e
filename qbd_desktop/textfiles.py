"""Reading the text files that people bring: playlists, CUE sheets, tables and notes."""

from pathlib import Path

from qbd_desktop.errors import QbdError

MOST_TEXT_BYTES = 200_000_000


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
