"""Asking where to save, and handing files to the system's own programs."""

import os
import re
import sys
from pathlib import Path

from PySide6.QtCore import QProcess, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog, QWidget

from qbd_desktop.ui.widgets.plain_text import confirm
from qbd_desktop.ui.workspace import Workspace


def home() -> str:
    """Where file dialogs start. Qt's own choice is the program's folder, once it is installed."""
    return str(Path.home())


def choose_folder(parent: QWidget, title: str, start: Path | None = None) -> Path | None:
    chosen = QFileDialog.getExistingDirectory(parent, title, str(start or home()))
    return Path(chosen) if chosen else None


def ask_where(parent: QWidget, title: str, stem: str, *kinds: str) -> tuple[Path, str] | None:
    """The window's one save dialog. Gives the path, and which of `kinds`, such as "JSON (*.json)".

    Not `setDefaultSuffix`: some systems' dialogs add that only after asking about overwriting.
    """
    endings = {kind: re.findall(r"\*(\.\w+)", kind) for kind in kinds}
    path, kind = Path(home(), stem + endings[kinds[0]][0]), kinds[0]
    while True:
        name, kind = QFileDialog.getSaveFileName(parent, title, str(path), ";;".join(kinds), kind)
        if not name:
            return None
        if any(Path(name).suffix.lower() in known for known in endings.values()):
            return Path(name), kind
        path = Path(name + endings.get(kind, endings[kinds[0]])[0])
        question = f"{path.name} already exists. Do you want to replace it?"
        if not os.path.lexists(path) or confirm(parent, question, "Replace"):
            return path, kind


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
