"""The imported playlists and tables of captions: add some, or take some back."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import (
    QDialogButtonBox,
    QFileDialog,
    QPlainTextEdit,
)
from shiboken6 import isValid

from qbd_desktop.errors import QbdError
from qbd_desktop.features.teach.importing import (
    PLAYLIST_SUFFIXES,
    TABLE_SUFFIXES,
    Import,
    import_files,
    list_imports,
    remove_import,
)
from qbd_desktop.formatting import count
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.desktop import home
from qbd_desktop.ui.teach.controller import TeachingController
from qbd_desktop.ui.widgets.dialogs import Dialog
from qbd_desktop.ui.widgets.layouts import vbox
from qbd_desktop.ui.widgets.plain_text import Label
from qbd_desktop.ui.widgets.tables import RowModel, selected_positions

_ABOUT = (
    "A playlist's name becomes a word for its tracks. A table (CSV) needs a “caption” column, and "
    "either “path” or “artist” and “album”."
)
_PATTERNS = " ".join(f"*{suffix}" for suffix in PLAYLIST_SUFFIXES + TABLE_SUFFIXES)
_MOST_ROWS_NAMED = 200


class ImportsDialog(Dialog):
    def __init__(self, context: Context, teaching: TeachingController) -> None:
        super().__init__(context.window, "Playlists and Captions")
        self._context, self._workspace, self._teaching = context, context.workspace, teaching
        self.imports = RowModel({"File": "", "Holds": "", "Tracks": ""}, numeric=[2])
        self.table = self.imports.table("Imported files", {1: "00,000 captions", 2: "000,000"})
        self.report = QPlainTextEdit(readOnly=True)
        self.report.setAccessibleName("Result")
        self.report.hide()
        buttons = self.button_box()
        self.add = buttons.addButton("&Import Files…", QDialogButtonBox.ButtonRole.ActionRole)
        self.remove = buttons.addButton("&Remove", QDialogButtonBox.ButtonRole.ActionRole)
        self.remove.setToolTip("Forget what was imported. The file itself stays as it is.")
        self.setLayout(vbox(Label(_ABOUT, wrap=True), self.table, self.report, buttons))
        self.add.setDefault(True)
        self.resize(640, 440)
        self.add.clicked.connect(self._choose)
        self.remove.clicked.connect(self._remove)
        self.table.selectionModel().selectionChanged.connect(self._enable)
        self._load()

    def import_files(self, paths: list[Path]) -> None:
        space = self._workspace
        self.add.setEnabled(False)
        self._say([f"Importing {count(len(paths), 'file')}…"])
        space.tasks.run(
            partial(import_files, space.library, paths),
            self._imported,
            failed=lambda message: self._imported([QbdError(message)]),
            pool="bulk",
        )

    def _choose(self) -> None:
        kinds = f"Playlists and tables ({_PATTERNS});;All files (*)"
        if names := QFileDialog.getOpenFileNames(self, "Import", home(), kinds)[0]:
            self.import_files(list(map(Path, names)))

    def _imported(self, results: list[Import | QbdError]) -> None:
        self._teaching.learn_from_texts()
        self._context.refresher.refresh()  # for the playlists that they became
        if not isValid(self):  # closed meanwhile
            complaints = (r.complaint() if isinstance(r, Import) else str(r) for r in results)
            if complaint := next(filter(None, complaints), ""):
                self._workspace.warned.emit(complaint)
            return
        self.add.setEnabled(True)
        self._say([line for result in results for line in _lines(result)])
        self._load()

    def _remove(self) -> None:
        library = self._workspace.library
        paths = [Path(self.imports.items[place].path) for place in selected_positions(self.table)]

        def remove() -> None:
            for path in paths:
                remove_import(library, path)

        def removed(_: object) -> None:
            self._teaching.learn_from_texts()
            self._load()

        self.remove.setEnabled(False)
        self._workspace.tasks.run(lambda _: remove(), removed, pool="writes")

    def _load(self) -> None:
        def show(found: list[Import]) -> None:
            if isValid(self):
                self.imports.show(found, _cells)
                self._enable()

        self._workspace.tasks.run(lambda _: list_imports(self._workspace.library), show)

    def _enable(self) -> None:
        self.remove.setEnabled(self.table.selectionModel().hasSelection())

    def _say(self, lines: list[str]) -> None:
        self.report.setPlainText("\n".join(lines))
        self.report.show()


def _cells(found: Import) -> tuple[str, ...]:
    holds = "a playlist" if found.kind == "playlist" else count(found.texts, "caption")
    return found.name, holds, f"{found.tracks:,}"


def _lines(result: Import | QbdError) -> list[str]:
    if isinstance(result, QbdError):
        return [str(result)]
    left_out = f" {count(len(result.skipped), 'row')} left out:" if result.skipped else ""
    return [
        result.summary() + left_out,
        *(f"    {row}" for row in result.skipped[:_MOST_ROWS_NAMED]),
    ]
