"""Importing libraries, playlists and captions: what matched, and what was imported before."""

import threading
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QFileDialog, QWidget
from shiboken6 import isValid

from qbd_desktop.errors import QbdError
from qbd_desktop.features.history.importing import SUFFIXES, Result, import_files
from qbd_desktop.features.history.report import LibraryImport
from qbd_desktop.features.teach.importing import Import, list_imports, remove_import, undo_import
from qbd_desktop.formatting import count
from qbd_desktop.library.library import Library
from qbd_desktop.library.names import displayable
from qbd_desktop.runtime.progress import Progress
from qbd_desktop.ui import theme
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.desktop import choose_folder, home
from qbd_desktop.ui.teach.controller import TeachingController
from qbd_desktop.ui.undo import Change
from qbd_desktop.ui.widgets.buttons import push_button
from qbd_desktop.ui.widgets.dialogs import Dialog
from qbd_desktop.ui.widgets.flat_tabs import FlatTabs
from qbd_desktop.ui.widgets.layouts import NO_MARGINS, hbox, holder, vbox
from qbd_desktop.ui.widgets.plain_text import Label, confirm, menu_text, narrow
from qbd_desktop.ui.widgets.progress_bar import ProgressBar
from qbd_desktop.ui.widgets.tables import RowModel, selected_positions

_ABOUT = (
    "Bring stars, plays and playlists from iTunes, Apple Music, MusicBee or Rekordbox (export the "
    "library there as XML), or from beets' database. A playlist file or a table of captions (CSV) "
    "can be imported too. No music file is changed."
)
_KINDS = f"Libraries, playlists and tables ({' '.join(f'*{s}' for s in SUFFIXES)});;All files (*)"
_MOST_OFFERED = 8
Results = list[Result | QbdError]


class ImportsDialog(Dialog):
    def __init__(self, context: Context, teaching: TeachingController) -> None:
        super().__init__(context.window, "Import")
        self._context, self._workspace, self._teaching = context, context.workspace, teaching
        self._unmatched_in: list[Path] = []  # the libraries that more folders may help
        self.report = narrow(Label(wrap=True))
        self.report.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.progress = ProgressBar(with_text=True)
        self.progress.hide()
        buttons = self.button_box()
        self.add = buttons.addButton("&Import Files…", QDialogButtonBox.ButtonRole.ActionRole)
        self.add.clicked.connect(self._choose)
        offer, tabs = self._build_offer(), self._build_tabs()
        self.setLayout(
            vbox(self.report, self.progress, offer, (tabs, 1), buttons, spacing=theme.SPACE_L)
        )
        self.add.setDefault(True)
        self.add.setFocus()
        self.resize(820, 520)
        context.refresher.store_changed.connect(self._load)
        self.addActions([context.undo.undo_action, context.undo.redo_action])  # for their keys
        context.undo.undo_action.triggered.connect(self._clear_report)
        self._clear_report()
        self._load()

    def _build_offer(self) -> QWidget:
        self.folders: dict[Path, QCheckBox] = {}
        self._folder_boxes = vbox(spacing=theme.SPACE_XS)
        self.add_folders = push_button("&Add These Folders and Match", self._add_ticked)
        self.locate = push_button("Choose Where the &Music Is…", self._locate)
        row = hbox(self.add_folders, self.locate, None)
        self._offer = holder(vbox(self._folder_boxes, row, margins=NO_MARGINS))
        return self._offer

    def _build_tabs(self) -> QWidget:
        self.skipped = RowModel({"Track": "", "Why": "", "Line": "Or beets' id"}, numeric=[2])
        self.loose = RowModel({"Track": "", "Taken to be": "", "By": ""})
        self.playlists = RowModel({"Playlist": "", "Tracks found": "", "Outcome": ""}, numeric=[1])
        self.imports = RowModel({"File": "", "Holds": "", "Tracks": ""}, numeric=[2])
        self._tabs = FlatTabs("Details", theme.SPACE_L)
        for model, title, widths in (
            (self.skipped, "Not Matched", {2: "0,000,000"}),
            (self.loose, "Matched by Name or Tags", {2: "tags and length"}),
            (self.playlists, "Playlists", {1: "00,000 of 00,000", 2: "with no track found"}),
        ):
            table = model.table(title, widths)
            table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
            self._tabs.addTab(table, title)
        self.table = self.imports.table("Imported files", {1: "00,000 captions", 2: "000,000"})
        self.remove = push_button("&Remove…", self._remove)
        self.table.selectionModel().selectionChanged.connect(self._enable)
        earlier = vbox(self.table, hbox(None, self.remove), margins=NO_MARGINS)
        self._tabs.addTab(holder(earlier), "Imported Files")
        return self._tabs

    def _clear_report(self) -> None:
        if self.add.isEnabled():  # or an import is under way
            self.report.setText(_ABOUT)
            self._offer.hide()
            self._show_tables([])

    def _choose(self) -> None:
        names, _ = QFileDialog.getOpenFileNames(self, "Import", home(), _KINDS)
        self.import_files(list(map(Path, names)))

    def import_files(self, paths: list[Path], folders: Sequence[Path] = ()) -> None:
        """Once any new folders are listed. It goes on if the dialog is closed."""
        if not paths:
            return
        space = self._workspace
        self._offer.hide()
        self.add.setEnabled(False)
        first = "Listing the music, and then importing" if folders else "Importing"
        self.report.setText(f"{first} {count(len(paths), 'file')}…")
        self._note(Progress("Reading"))
        if folders:
            self._context.scanner.add(list(folders))
        report, free_undo = partial(space.tasks.post, self._note), self._context.undo.hold()

        def finish(results: Results) -> None:
            free_undo()
            self._imported(results)

        space.tasks.run(
            lambda cancel: import_files(space.library, paths, cancel, folders, report),
            finish,
            failed=lambda message: finish([QbdError(message)]),
            pool="bulk",
        )

    def _note(self, progress: Progress) -> None:
        if isValid(self):
            self.progress.set_progress(progress)
            self.progress.show()

    def _imported(self, results: Results) -> None:
        found = [result for result in results if not isinstance(result, QbdError)]
        if changed := [result for result in found if result.run is not None]:
            _record(self._context, self._teaching, changed)
        lines = [str(r) if isinstance(r, QbdError) else r.summary() for r in results]
        if not isValid(self):  # closed meanwhile
            if len(found) < len(results) or any(result.skipped for result in found):
                self._workspace.warned.emit(" ".join(lines))
            return
        self.progress.hide()
        self.add.setEnabled(True)
        self.report.setText("\n".join(lines))
        self._show_tables(found)
        self._show_offer([result for result in found if isinstance(result, LibraryImport)])

    def _show_tables(self, found: list[Result]) -> None:
        def every(part: str) -> list[Any]:
            return [row for result in found for row in getattr(result, part, ())]

        self.skipped.show(every("skipped"), lambda row: (row.name, row.reason, f"{row.line:,}"))
        self.loose.show(every("loose"), lambda row: (row.name, displayable(row.path), row.how))
        self.playlists.show(
            every("playlists"),
            lambda row: (row.name, f"{row.tracks:,} of {row.listed:,}", row.outcome),
        )
        shown = [bool(model.items) for model in (self.skipped, self.loose, self.playlists)] + [True]
        for place, is_shown in enumerate(shown):
            self._tabs.setTabVisible(place, is_shown)
        self._tabs.setCurrentIndex(shown.index(True))

    def _show_offer(self, libraries: list[LibraryImport]) -> None:
        wanting = [
            each for each in libraries if each.folders or each.folders_away or not each.tracks
        ]
        self._unmatched_in = [Path(each.path) for each in wanting]
        for box in self.folders.values():
            box.hide()
            box.deleteLater()
        named = list(dict.fromkeys(folder for each in wanting for folder in each.folders))
        self.folders = {
            Path(folder): QCheckBox(menu_text(displayable(folder)))
            for folder in named[:_MOST_OFFERED]
        }
        for box in self.folders.values():
            box.setChecked(True)
            self._folder_boxes.addWidget(box)
        self.add_folders.setVisible(bool(named))
        self._offer.setVisible(bool(wanting))
        (self.add_folders if named else self.locate if wanting else self.add).setFocus()

    def _add_ticked(self) -> None:
        ticked = [folder for folder, box in self.folders.items() if box.isChecked()]
        self.import_files(self._unmatched_in, ticked)

    def _locate(self) -> None:
        if folder := choose_folder(self, "Choose a Music Folder"):
            self.import_files(self._unmatched_in, [folder])

    def _remove(self) -> None:
        library = self._workspace.library
        paths = [Path(self.imports.items[place].path) for place in selected_positions(self.table)]
        question = (
            "Forget the words, stars and plays that this brought, and a library's unedited "
            "playlists?\n\nThe file stays, and importing it brings them back."
        )

        def remove() -> None:
            for path in paths:
                remove_import(library, path)

        if confirm(self, question, "Remove"):
            self.remove.setEnabled(False)
            self._clear_report()
            announce = partial(_announce, self._context, self._teaching)
            name = f"removing {count(len(paths), 'imported file')}"
            again = partial(_import_again, library, paths, [])
            self._context.undo.perform(name, remove, again, announce)

    def _load(self) -> None:
        def show(found: list[Import]) -> None:
            if isValid(self):
                self.imports.show(found, lambda row: (row.name, row.holds, f"{row.tracks:,}"))
                self._enable()

        library = self._workspace.library
        self._workspace.tasks.run(lambda _: list_imports(library), show, key="imports")

    def _enable(self) -> None:
        self.remove.setEnabled(self.table.selectionModel().hasSelection())


def _record(context: Context, teaching: TeachingController, done: list[Result]) -> None:
    library, announce = context.workspace.library, partial(_announce, context, teaching)

    def undo() -> None:
        for each in reversed(done):
            if each.run is not None:
                undo_import(library, each.run)

    redo = partial(_import_again, library, [Path(each.path) for each in done], done)
    what = done[0].name if len(done) == 1 else count(len(done), "file")
    steps = context.undo.step(undo, announce), context.undo.step(redo, announce)
    context.undo.record(Change(f"importing {what}", *steps), f"Imported {what}.")
    announce()


def _import_again(library: Library, paths: list[Path], done: list[Result]) -> None:
    """It reads the files anew, and so leaves other runs in `done` for the next undo."""
    results = import_files(library, paths, threading.Event())
    done[:] = [result for result in results if not isinstance(result, QbdError)]
    for result in results:
        if isinstance(result, QbdError):
            raise result


def _announce(context: Context, teaching: TeachingController) -> None:
    teaching.learn_from_texts()
    context.refresher.refresh()
