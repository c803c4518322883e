"""`qbd backup` and `restore`."""

from pathlib import Path

from qbd_desktop.cli.common import Commands, Options, emit, open_library
from qbd_desktop.library.library import library_folder


def register(commands: Commands) -> None:
    for name, summary, run in (
        ("backup", "copy the library (not the music) to one file", _backup),
        ("restore", "replace the library with a backup", _restore),
    ):
        commands.add(name, summary, run).add_argument("file", type=Path, metavar="FILE")


def _backup(options: Options) -> None:
    from qbd_desktop.library.store.backup import back_up

    back_up(open_library(options).store, options.file)
    emit(options, {"path": str(options.file)}, f"The library is backed up in {options.file}.")


def _restore(options: Options) -> None:
    from qbd_desktop.library.store.backup import restore

    kept = restore(library_folder(options.library), options.file)
    before = [f"The library as it was is in {kept}."] if kept else []
    record = {"path": str(options.file), "kept": kept and str(kept)}
    emit(options, record, "Restored. Run `qbd scan` to catch up with your files.", *before)
