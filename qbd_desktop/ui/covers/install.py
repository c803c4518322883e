"""Puts the Covers view, the header and the teaching of cover words in the window."""

import threading
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QComboBox, QWidget

from qbd_desktop.features.browse.cover_words import cover_words_of
from qbd_desktop.library.catalog.albums import AlbumIndex, album_index
from qbd_desktop.runtime.progress import Progress
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.lazy import lazy_import
from qbd_desktop.ui.places import COVERS, TRACKS
from qbd_desktop.ui.widgets.dialogs import Button, Dialog
from qbd_desktop.ui.widgets.layouts import vbox
from qbd_desktop.ui.widgets.plain_text import Label
from qbd_desktop.ui.workspace import Question

if TYPE_CHECKING:
    from qbd_desktop.ui.covers import grid, header
else:
    grid = lazy_import("qbd_desktop.ui.covers.grid")
    header = lazy_import("qbd_desktop.ui.covers.header")

_PROMPT = "A word for how the selected covers look, such as “striped”:"


class CoversController(QObject):
    def __init__(self, context: Context) -> None:
        super().__init__(context.window)
        workspace = context.workspace
        self._context, self._workspace = context, workspace
        self._cover_words = cover_words_of(workspace.library)
        self._cover_words.looks_when_asked = False
        self._grid: grid.CoverGrid | None = None
        self.header: header.PlaceHeader | None = None
        self._looked_at: AlbumIndex | None = None
        self.is_looking = False
        context.shell.add_tab(COVERS, self._build)
        context.shell.add_track_action("Teach a Word for the Cover…", self._ask)
        workspace.shown_changed.connect(self._show_header)
        workspace.shown_changed.connect(self._look_if_wanted)

    def rescan(self) -> None:
        """A picture beside the music may have changed, which no track's tags would show."""
        self._looked_at = None
        if self._grid:
            self._grid.thumbnails.renew()
            self._grid.viewport().update()
        self._look_if_wanted()

    def teach(self, word: str, fits: bool) -> None:
        space, cover_words = self._workspace, self._cover_words
        catalog, rows = space.catalog, space.selected_rows()
        yes, no = (rows, rows[:0]) if fits else (rows[:0], rows)

        def teach() -> None:
            cover_words.teach(catalog, word, yes, no)
            space.tasks.post(self._context.shell.show_tab, COVERS)
            space.tasks.post(space.ask, Question(f"cover:{'-'.join(word.split())}"))

        self._change(f"teaching “{word}” for covers", word, teach)

    def forget(self, word: str) -> None:
        self._change(
            f"forgetting “{word}” for covers", word, partial(self._cover_words.forget, word)
        )

    def _change(self, name: str, word: str, change: Callable[[], object]) -> None:
        words, then = self._cover_words, self._workspace.view_changed.emit
        read, put = partial(words.examples, word), partial(words.put_examples, word)
        self._context.undo.edit(name, change, read, put, then)

    def _show_header(self) -> None:
        is_wanted = self._workspace.place.level is not None
        if is_wanted and not self.header:
            self.header = header.PlaceHeader(self._context)
            self._context.shell.add_header(TRACKS, self.header)
        if self.header:
            self.header.follow_place()
            self.header.setVisible(is_wanted)

    def _build(self) -> QWidget:
        self._grid = grid.CoverGrid(self._context)
        return self._grid

    def _ask(self) -> None:
        def ask(words: list[str]) -> None:
            dialog = Dialog(self._context.window, "Teach a Word for the Cover")
            box, buttons = QComboBox(editable=True), dialog.button_box(Button.Cancel)
            box.setAccessibleName("Word")
            box.addItems(["", *words])
            for text, run in (
                ("It &Fits", partial(self.teach, fits=True)),
                ("It Does &Not Fit", partial(self.teach, fits=False)),
                ("F&orget the Word", self.forget),
            ):
                button = buttons.addButton(text, buttons.ButtonRole.AcceptRole)
                button.clicked.connect(lambda *_, run=run: run(box.currentText().strip()))
            buttons.accepted.connect(dialog.accept)
            dialog.setLayout(vbox(Label(_PROMPT), box, buttons))
            dialog.open()

        self._workspace.tasks.run(lambda _: self._cover_words.words(), ask)

    def _look_if_wanted(self) -> None:
        """Covers are read only once somebody asks for one by a word."""
        space, catalog = self._workspace, self._workspace.catalog
        if self.is_looking or "cover:" not in space.question.text.lower():
            return

        def work(cancel: threading.Event) -> None:
            if (by_album := album_index(catalog)) is not self._looked_at:
                self._looked_at = by_album
                self._cover_words.look(
                    catalog, lambda now: space.tasks.post(self._tell, now), cancel
                )

        self.is_looking = True
        space.tasks.run(work, self._finish, failed=self._finish, pool="bulk")

    def _tell(self, progress: Progress) -> None:
        going_on = f"{progress}. More may be found."
        self._workspace.said.emit(going_on if progress.done < progress.total else "")
        if "cover:" in self._workspace.question.text.lower():
            self._workspace.view_changed.emit()

    def _finish(self, trouble: str | None) -> None:
        self.is_looking = False
        if trouble:
            self._workspace.warned.emit(trouble)
