"""`qbd backup` and `restore`."""

from pathlib import Path

from qbd_desktop.cli.commands import Commands
from qbd_desktop.cli.common import Options, emit, open_library
from qbd_desktop.library.library import library_folder
from qbd_desktop.library.store.backup import back_up, restore


def register(commands: Commands) -> None:
    for name, run in (("backup", _backup), ("restore", _restore)):
        commands.add(name, run).add_argument("file", type=Path, metavar="FILE")


def _backup(options: Options) -> None:
    back_up(open_library(options).store, options.file)
    emit(options, {"path": str(options.file)}, f"The library is backed up in {options.file}.")


def _restore(options: Options) -> None:
    kept = restore(library_folder(options.library), options.file)
    open_library(options)  # so that its mirrors follow
    before = [f"The library as it was is in {kept}."] if kept else []
    record = {"path": str(options.file), "kept": kept and str(kept)}
    emit(options, record, "Restored. Run `qbd scan` to catch up with your files.", *before)
