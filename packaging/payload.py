"""What every installer carries: QBD itself with its models, the licences, and the icon."""

import shutil
import subprocess
from collections.abc import Iterable
from importlib.metadata import Distribution
from pathlib import Path

from bootstrap import HERE, ROOT
from PIL import Image
from PySide6.QtGui import QImageReader

from qbd_desktop.models.registry import MODELS, NAMES, Models

BUILD = ROOT / "build"
DIST = ROOT / "dist"
ICON_FONT = "materialdesignicons6"  # the only one of QtAwesome's that QBD draws with
_LICENCE_WORDS = ("licen", "copying", "notice", "sboms")


def run(*command: object, **options) -> None:
    subprocess.run([str(part) for part in command], check=True, **options)


def emptied(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def copy_program(parent: Path) -> Path:
    """The package as a wheel lays it out, with the models among its resources."""
    package, no_caches = parent / "qbd_desktop", shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "qbd_desktop", package, ignore=no_caches)
    shutil.copytree(ROOT / "resources", package / "resources")
    models = Models()
    models.fetch()
    carried = emptied(package / "resources" / "models")
    for name in NAMES:
        (folder := (carried / MODELS[name].file).parent).mkdir(exist_ok=True)
        shutil.copy(models.path(name), folder)
    return package


def copy_licences(folder: Path, distributions: Iterable[Distribution]) -> None:
    shutil.copytree(HERE / "licences", folder, dirs_exist_ok=True)
    shutil.copy(ROOT / "LICENSE", folder / "GPL-3.txt")
    for distribution in distributions:
        own = folder / "packages" / f"{distribution.name}-{distribution.version}"
        for file in distribution.files or ():
            is_licence = any(word in str(file).lower() for word in _LICENCE_WORDS)
            if is_licence and file.suffix not in (".py", ".pyc") and Path(file.locate()).is_file():
                own.mkdir(parents=True, exist_ok=True)
                # Flat and short, since Windows limits a path to 260 characters.
                shutil.copy(file.locate(), own / "-".join(file.parts[1:][-3:] or file.parts))


def draw_icon(path: Path) -> Path:
    """A .ico or a .icns file."""
    reader = QImageReader(str(ROOT / "resources" / "icons" / "qbd.svg"))
    reader.setScaledSize(reader.size() * 4)
    large = path.with_suffix(".png")
    if not reader.read().save(str(large)):
        raise SystemExit(f"The icon cannot be drawn: {reader.errorString()}")
    Image.open(large).save(path)
    return path
