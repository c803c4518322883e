"""The folders in which the library's lists are mirrored."""

import os
from pathlib import Path
from typing import NamedTuple

from qbd_desktop.errors import QbdError
from qbd_desktop.library.store.database import Store
from qbd_desktop.library.store.folders import spelt


class Mirror(NamedTuple):
    folder: Path
    drive: Path

    @property
    def is_reachable(self) -> bool:
        """An unplugged drive may leave an empty folder where it was mounted."""
        return os.path.ismount(self.drive) and os.path.isdir(self.folder)


def list_mirrors(store: Store) -> list[Mirror]:
    with store.reading() as db:
        found = db.execute("SELECT path, drive FROM mirrors ORDER BY path")
        return [Mirror(*(Path(os.fsdecode(path)) for path in row)) for row in found]


def add_mirror(store: Store, folder: Path) -> None:
    """Makes the folder, unless it is a mirror whose drive is unplugged."""
    folder = spelt(store, folder)
    known = _mirror_at(store, folder)
    if known and not os.path.ismount(known.drive):
        raise QbdError(f"{folder} is a mirror already, on a drive that is not connected.")
    try:
        folder.mkdir(parents=not known, exist_ok=True)
    except OSError as error:
        raise QbdError(f"Cannot make the folder {folder}: {error.strerror}.") from error
    real = Path(os.path.realpath(folder))
    drive = next(filter(os.path.ismount, (real, *real.parents)))
    keep_mirror(store, known or Mirror(folder, drive))


def keep_mirror(store: Store, mirror: Mirror) -> None:
    with store.writing() as db:
        db.execute("REPLACE INTO mirrors (path, drive) VALUES (?, ?)", [*map(bytes, mirror)])


def remove_mirror(store: Store, folder: Path) -> None:
    """Its files stay as they are."""
    if not (mirror := _mirror_at(store, folder)):
        raise QbdError(f"{folder} is not a mirror. `qbd mirror` lists them.")
    with store.writing() as db:
        db.execute("DELETE FROM mirrors WHERE path = ?", (bytes(mirror.folder),))


def _mirror_at(store: Store, folder: Path) -> Mirror | None:
    known = {Path(os.path.realpath(mirror.folder)): mirror for mirror in list_mirrors(store)}
    return known.get(Path(os.path.realpath(folder)))
