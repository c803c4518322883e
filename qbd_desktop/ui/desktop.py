"""Handing files to the system's own programs."""

import os
import sys
from pathlib import Path

from PySide6.QtCore import QProcess, QUrl
from PySide6.QtGui import QDesktopServices

from qbd_desktop.ui.workspace import Workspace


def home() -> str:
    """Where file dialogs start. Qt's own choice is the program's folder, once it is installed."""
    return str(Path.home())


def open_path(path: Path) -> bool:
    return QDesktopServices.openUrl(QUrl.fromLocalFile(path))


def show_in_folder(workspace: Workspace, path: str) -> None:
    """Shows the file, or the nearest folder above it that is still there."""

    def show(nearest: Path) -> None:
        is_there = nearest == Path(path)
        if is_there and sys.platform == "win32":
            QProcess.startDetached("explorer.exe", ["/select,", path])
        elif is_there and sys.platform == "darwin":
            QProcess.startDetached("/usr/bin/open", ["-R", path])
        elif not open_path(folder := nearest.parent if is_there else nearest):
            workspace.warned.emit(f"No file manager could be started to show {folder}.")

    places = [Path(path), *Path(path).parents]
    workspace.tasks.run(lambda _: next(filter(os.path.exists, places), places[-1]), show)
