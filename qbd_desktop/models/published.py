"""A file as its authors publish it."""

import hashlib
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Download:
    """A file exactly as its authors publish it."""

    project: str  # a repository on Hugging Face, or a requirement on PyPI
    file: str
    size: int
    sha256: str
    revision: str = ""  # of the repository; empty for PyPI


class NotFetched(Exception):
    """One address did not give the file. Another might."""


def sha256_of(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None
