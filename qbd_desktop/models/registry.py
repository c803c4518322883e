"""The table of pretrained models, and the folder that holds them on this machine."""

import hashlib
import os
import pkgutil
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from qbd_desktop.bundled import RESOURCES
from qbd_desktop.errors import QbdError
from qbd_desktop.models.published import Download, NotFetched, sha256_of
from qbd_desktop.runtime.locks import file_lock
from qbd_desktop.runtime.progress import Progress, Report, unwatched


class ModelsMissing(QbdError):
    """A model has to be fetched before this can work."""


@dataclass(frozen=True)
class Pretrained:
    label: str
    # A name of our own, perhaps in a subfolder, since a damaged file by this name is replaced.
    # A converted model's bytes vary with the libraries that made it, so it has no pinned hash.
    # Its name has "{}" for its hash instead, and a number that rises when the conversion changes.
    file: str
    download: Download
    convert: str = ""  # "module:function", from the download's path to the model's bytes
    optional: bool = False  # fetched only by name, and not carried by the installers
    earlier_file: str = ""  # an earlier release's conversion, which serves as well


_MINILM, _MINILM_REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
_WHISPER, _WHISPER_REVISION = "openai/whisper-base", "e37978b90ca9030d5170a5c07aadb050351a65bb"
MODELS = {
    "ear": Pretrained(
        "the listening model",
        "musicnn-2-{}.onnx",
        Download(
            "musicnn==0.1.0",
            "musicnn-0.1.0-py3-none-any.whl",
            29_292_476,
            "f38a4890c648c1ddbb141c5d96d2b0a8cfcd36746002d896989f7b88beb65cfa",
        ),
        "qbd_desktop.models.conversion:convert",
    ),
    "tempo": Pretrained(
        "the tempo model",
        "tempo-cnn-1-{}.onnx",
        Download(
            "tempocnn==0.0.8",
            "tempocnn-0.0.8-py3-none-any.whl",
            41_305_827,
            "73ef63eecf1c783789c222882aeb286302083f2ef8dc2aeb37588156afc059b5",
        ),
        "qbd_desktop.models.tempo_cnn:convert",
    ),
    "text_encoder": Pretrained(
        "the language model",
        "all-MiniLM-L6-v2.onnx",
        Download(
            _MINILM,
            "onnx/model_quantized.onnx",
            22_972_370,
            "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
            _MINILM_REVISION,
        ),
    ),
    "tokenizer": Pretrained(
        "the language model's vocabulary",
        "all-MiniLM-L6-v2.tokenizer.json",
        Download(
            _MINILM,
            "tokenizer.json",
            711_661,
            "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
            _MINILM_REVISION,
        ),
    ),
    "whisper": Pretrained(
        "the transcription model",
        "whisper-base-2-{}.npz",
        Download(
            _WHISPER,
            "model.safetensors",
            290_403_936,
            "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b",
            _WHISPER_REVISION,
        ),
        "qbd_desktop.models.whisper_weights:convert",
        optional=True,
        earlier_file="whisper-base-1-{}.bin",
    ),
    "whisper_tokenizer": Pretrained(
        "the transcription model's vocabulary",
        "whisper-base.tokenizer.json",
        Download(
            _WHISPER,
            "tokenizer.json",
            2_480_466,
            "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566",
            _WHISPER_REVISION,
        ),
        optional=True,
    ),
    "whisper_settings": Pretrained(
        "the transcription model's settings",
        "whisper-base.generation_config.json",
        Download(
            _WHISPER,
            "generation_config.json",
            3_807,
            "444b3f636d2fff89dd9ecf549e2a085b61f7ff0fa0246d4628bac6a3b8cc9ba4",
            _WHISPER_REVISION,
        ),
        optional=True,
    ),
}
NAMES = tuple(name for name, model in MODELS.items() if not model.optional)
CARRIED = RESOURCES / "models"  # only in an installed program
_HASH_DIGITS = 16


def cache_folder() -> Path:
    return platformdirs.user_cache_path("qbd", appauthor=False) / "models"


class Models:
    """The model folder. Only `fetch` touches the network or writes anything."""

    def __init__(self, folder: Path | None = None) -> None:
        named = folder or os.environ.get("QBD_MODELS")
        self.folder = Path(named or (CARRIED if CARRIED.is_dir() else cache_folder()))
        self._checked: dict[tuple[Path, int, int], str | None] = {}

    def ready(self) -> bool:
        return not self.missing()

    def missing(self, names: Iterable[str] = NAMES) -> list[str]:
        """Those of these models that are absent or damaged."""
        return [name for name in dict.fromkeys(names) if not self._find(MODELS[name])]

    def bytes_to_fetch(self, names: Iterable[str]) -> int:
        return sum(MODELS[name].download.size for name in self.missing(names))

    def path(self, name: str) -> Path:
        """The verified file of one of MODELS."""
        if found := self._find(MODELS[name]):
            return found
        raise ModelsMissing(
            f"{MODELS[name].label.capitalize()} is missing from {self._writable_folder()}, "
            "or damaged. Connect to the internet and scan a folder to fetch it."
        )

    def fetch(self, report: Report = unwatched, names: Iterable[str] = NAMES) -> None:
        """Get whatever is missing or damaged. `report` may raise to stop it."""
        if not (wanted := self.missing(names)):
            return
        folder = self._writable_folder()
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with _alone_in(folder, report) as scratch:
                # Asked again: whoever held the lock may have fetched some.
                self._fetch([MODELS[name] for name in self.missing(wanted)], scratch, report)
        except OSError as error:
            raise QbdError(
                f"The models cannot be saved in {folder}: {error.strerror or error}. "
                "Make room there, or name another model folder."
            ) from error

    def _fetch(self, wanted: list[Pretrained], scratch: Path, report: Report) -> None:
        done, total = 0, sum(model.download.size for model in wanted)

        def arrived(received: int) -> None:
            report(Progress(f"Downloading {model.label}", done + received, total, in_bytes=True))

        for model in wanted:
            arrived(0)
            file = (
                self._published(model, *self._folders()) or scratch / Path(model.download.file).name
            )
            try:
                if file.parent == scratch:
                    # Its libraries are slow to import, and most runs fetch nothing.
                    from qbd_desktop.models.fetching import download_to

                    download_to(model.download, file, arrived)
            except NotFetched as failure:
                site = "Hugging Face" if model.download.revision else "the Python package index"
                raise QbdError(
                    f"Could not fetch {model.label} from {site}: {failure}. "
                    "Check the internet connection and try again, "
                    f"or copy the model folder of another computer to {scratch.parent}."
                ) from failure
            done += model.download.size
            report(Progress(f"Preparing {model.label}", done, total, in_bytes=True))
            _install(model, file, scratch)

    def _writable_folder(self) -> Path:
        """Where new files go. Never into the installed program: that would break a Mac's
        signature, and an upgrade would delete them."""
        read_only = self.folder.is_dir() and not os.access(self.folder, os.W_OK)
        return cache_folder() if read_only or self.folder == CARRIED else self.folder

    def _folders(self) -> list[Path]:
        return list(dict.fromkeys((self.folder, self._writable_folder())))

    def _find(self, model: Pretrained) -> Path | None:
        for folder in self._folders():
            if model.convert:
                for name in filter(None, (model.file, model.earlier_file)):
                    for path in folder.glob(name.format("*")):
                        if path == folder / name.format((self._hash(path) or "")[:_HASH_DIGITS]):
                            return path
            elif published := self._published(model, folder):
                return published
        return None

    def _published(self, model: Pretrained, *folders: Path) -> Path | None:
        """A good copy, under our name or under the one that a browser would have saved it by."""
        names = model.file, Path(model.download.file).name
        paths = (folder / name for folder in folders for name in names)
        return next((path for path in paths if self._hash(path) == model.download.sha256), None)

    def _hash(self, path: Path) -> str | None:
        try:
            status = path.stat()
        except OSError:
            return None
        state = (path, status.st_size, status.st_mtime_ns)
        if state not in self._checked:
            self._checked[state] = sha256_of(path)
        return self._checked[state]


@contextmanager
def _alone_in(folder: Path, report: Report) -> Iterator[Path]:
    """Hold the folder's lock, which dies with its process, and give a scratch folder."""
    lock = file_lock(folder / ".qbd-fetching.lock")
    while not lock.is_locked:
        try:
            lock.acquire(timeout=0.2)
        except TimeoutError:
            report(Progress("Waiting for another QBD to fetch the models"))
    scratch = folder / ".qbd-fetching"
    try:
        scratch.mkdir(exist_ok=True)
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        lock.release()


def _install(model: Pretrained, file: Path, scratch: Path) -> None:
    """Put a checked download in place in one step, converted if need be."""
    folder, name = scratch.parent, model.file
    if model.convert:
        converted = pkgutil.resolve_name(model.convert)(file)
        name = name.format(hashlib.sha256(converted).hexdigest()[:_HASH_DIGITS])
        (file := scratch / "converted").write_bytes(converted)
        for damaged in folder.glob(model.file.format("*")):
            damaged.unlink()
    (folder / name).parent.mkdir(exist_ok=True)
    file.replace(folder / name)
