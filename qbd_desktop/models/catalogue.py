"""Which pretrained models QBD uses, and where they are on this machine."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from qbd_desktop.bundled import RESOURCES
from qbd_desktop.errors import QbdError

Progress = Callable[[str, int, int], None]  # label, bytes done, bytes in all


class ModelsMissing(QbdError):
    """A model has to be fetched before this can work."""


@dataclass(frozen=True)
class Download:
    """A file exactly as its authors publish it."""

    file: str  # a name of our own, since a damaged file by this name is replaced
    label: str
    size: int
    sha256: str
    hub_file: str | None = None  # its path in HUB_REPOSITORY; None for the wheel on PyPI


HUB_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
HUB_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
MUSICNN_REQUIREMENT = "musicnn==0.1.0"
MUSICNN = Download(
    "musicnn-0.1.0-py3-none-any.whl",
    "the listening model",
    29_292_476,
    "f38a4890c648c1ddbb141c5d96d2b0a8cfcd36746002d896989f7b88beb65cfa",
)
PUBLISHED = {
    "text_encoder": Download(
        "all-MiniLM-L6-v2.onnx",
        "the language model",
        22_972_370,
        "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
        "onnx/model_quantized.onnx",
    ),
    "tokenizer": Download(
        "all-MiniLM-L6-v2.tokenizer.json",
        "the language model's vocabulary",
        711_661,
        "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
        "tokenizer.json",
    ),
}
# The ear is converted here, and its bytes vary with the onnx release, so it has no pinned hash.
# Its name carries its hash instead. The number rises when the conversion changes.
EAR_NAME = "musicnn-1-{}.onnx"
EAR_HASH_DIGITS = 16
NAMES = ("ear", *PUBLISHED)


def cache_folder() -> Path:
    return platformdirs.user_cache_path("qbd", appauthor=False) / "models"


def sha256_of(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


class Models:
    """The model folder. Only `fetch` touches the network or writes anything."""

    def __init__(self, folder: Path | None = None) -> None:
        named, carried = os.environ.get("QBD_MODELS"), RESOURCES / "models"
        self.folder = Path(folder or named or (carried if carried.is_dir() else cache_folder()))
        self._checked: dict[tuple[Path, int, int], str | None] = {}

    def ready(self) -> bool:
        return not self.missing()

    def missing(self) -> list[str]:
        """The names of the models that are absent or damaged."""
        return [name for name in NAMES if not self._find(name)]

    def path(self, name: str) -> Path:
        """The verified file of one of NAMES."""
        if found := self._find(name):
            return found
        label = PUBLISHED.get(name, MUSICNN).label
        raise ModelsMissing(
            f"{label.capitalize()} is missing from {self.folder}, or damaged. "
            "Connect to the internet and scan a folder to fetch it."
        )

    def fetch(self, progress: Progress = lambda label, done, total: None) -> None:
        """Get whatever is missing or damaged. `progress` may raise to stop it."""
        if not self.ready():
            from qbd_desktop.models.fetching import fetch_missing

            fetch_missing(self, progress)

    def writable_folder(self) -> Path:
        """Where new files go: the cache stands in for a folder that is read-only."""
        read_only = self.folder.is_dir() and not os.access(self.folder, os.W_OK)
        return cache_folder() if read_only else self.folder

    def _find(self, name: str) -> Path | None:
        for folder in dict.fromkeys((self.folder, self.writable_folder())):
            if name == "ear":
                for path in folder.glob(EAR_NAME.format("*")):
                    if path.name == EAR_NAME.format((self._hash(path) or "")[:EAR_HASH_DIGITS]):
                        return path
            elif published := self.find_download(PUBLISHED[name], folder):
                return published
        return None

    def find_download(self, download: Download, folder: Path) -> Path | None:
        """A good copy, under our name or under the one that a browser would have saved it by."""
        names = (download.file, Path(download.hub_file or download.file).name)
        paths = (folder / name for name in names)
        return next((path for path in paths if self._hash(path) == download.sha256), None)

    def _hash(self, path: Path) -> str | None:
        try:
            status = path.stat()
        except OSError:
            return None
        state = (path, status.st_size, status.st_mtime_ns)
        if state not in self._checked:
            self._checked[state] = sha256_of(path)
        return self._checked[state]
