"""The system's trash, through Qt, which says where a file went and fails where there is no trash.

send2trash does neither: on Windows it may delete outright, and on Linux copy across disks.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from qbd_desktop.errors import QbdError

NO_TRASH = "Its disk has no trash that can take it."
_FREEDESKTOP = sys.platform not in ("win32", "darwin")
_TRASHES = (".Trash-*/files", ".Trash/*/files", ".Trash", ".Trashes/*", "$RECYCLE.BIN/*")


def can_name(path: Path) -> bool:
    """Qt drops the bytes that are not UTF-8, and so would take another file."""
    return os.fsencode(path) == str(path).encode(errors="replace")


def lacks_trash(path: Path) -> bool:
    """False where only trying can tell."""
    if not _FREEDESKTOP:
        return False
    folder, trash = path.parent.resolve(), _data_home() / "Trash"
    if _nearest(trash).stat().st_dev != folder.stat().st_dev:
        top = next(filter(os.path.ismount, (folder, *folder.parents)))
        if (top / ".Trash").is_dir():  # one that its users share
            return False
        trash = top / f".Trash-{os.getuid()}"
    return not (_nearest(trash).is_dir() and os.access(_nearest(trash), os.W_OK))


def move_to_trash(path: Path) -> Path | None:
    """Returns where it is now, if the system says. After an error, it is where it was."""
    from PySide6.QtCore import QFile

    path = path.parent.resolve() / path.name  # the trash notes its place on its own disk
    if not can_name(path):
        raise QbdError("Its path is not valid Unicode.")
    if _FREEDESKTOP:
        with suppress(OSError):  # Qt gives up without it
            _data_home().mkdir(parents=True, exist_ok=True)
    file = QFile(str(path))
    place = Path(file.fileName()) if file.moveToTrash() and file.fileName() else None
    if not os.path.lexists(path):
        return place
    with suppress(OSError):
        # Qt links the file into the trash, and does not notice if the old name cannot be removed.
        if place and place != path and place.samefile(path):
            place.unlink()
            _forget(place)
    raise QbdError(f"{NO_TRASH} Or the file is in use, or protected.")


def put_back(place: Path, path: Path) -> None:
    """By renaming, so never across disks."""
    if os.path.lexists(path):
        raise QbdError(f"Another file has its name now. It is still at {place}.")
    path.parent.mkdir(parents=True, exist_ok=True)
    place.rename(path)
    _forget(place)


def files_in_trash(path: Path) -> Iterator[Path]:
    """All that lies in the trashes to which `path` may have gone."""
    tops = Path.home(), *path.resolve().parents
    for top, trash in [(_data_home(), "Trash/files"), *((t, n) for t in tops for n in _TRASHES)]:
        with suppress(OSError):
            yield from top.glob(f"{trash}/*")


def _nearest(path: Path) -> Path:
    """It, or else the closest folder above it that exists."""
    return next(filter(os.path.exists, (path, *path.parents)))


def _data_home() -> Path:
    named = Path(os.environ.get("XDG_DATA_HOME", ""))
    return named if named.is_absolute() else Path.home() / ".local/share"


def _forget(place: Path) -> None:
    """Removes the trash's own note of where a file came from."""
    with suppress(OSError):
        if _FREEDESKTOP:
            (place.parent.with_name("info") / f"{place.name}.trashinfo").unlink()
        elif sys.platform == "win32" and place.name.startswith("$R"):
            place.with_name(f"$I{place.name[2:]}").unlink()
