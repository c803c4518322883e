"""The Notes panel: a note about the selected track, and what else is written about it."""

from concurrent.futures import Future
from functools import partial

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QComboBox, QPlainTextEdit, QPushButton, QWidget
from superqt.utils import qdebounced

from qbd_desktop.features.search.thumbs import heard_recordings
from qbd_desktop.features.teach.notes import note_of, put_notes, save_note, texts_about
from qbd_desktop.formatting import count
from qbd_desktop.library.track import Track
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.teach.controller import TeachingController
from qbd_desktop.ui.teach.trim_bar import TrimBar
from qbd_desktop.ui.widgets.layouts import PANEL_MARGINS, vbox
from qbd_desktop.ui.widgets.plain_text import heading

_SAVE_PAUSE, _LEARN_PAUSE = 600, 2500  # ms
_INVITATION = "Describe it in your own words, or paste a review. QBD learns from what you write."
Texts = list[tuple[str, str]]


class NotesPanel(QWidget):
    def __init__(self, context: Context, teaching: TeachingController) -> None:
        super().__init__()
        workspace = context.workspace
        self._workspace, self._undo = workspace, context.undo
        self._track: Track | None = None
        self._texts: Texts = [("note", "")]  # the person's own comes first
        self._is_unsaved = False
        self._learning: Future[None] | None = None  # done once typing has long stopped
        self.title = heading("")
        self.origins = QComboBox(minimumContentsLength=10)
        self.origins.setAccessibleName("Text to show")
        self.origins.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.editor = QPlainTextEdit(tabChangesFocus=True)
        self.editor.setAccessibleName("Note")
        self.to_all = QPushButton("Give This Note to All")
        self.setFocusProxy(self.editor)
        parts = self.title, self.origins, self.editor, self.to_all, TrimBar(workspace, self.editor)
        self.setLayout(vbox(*parts, margins=PANEL_MARGINS))
        self.title.setMinimumWidth(60)
        self._save_soon = qdebounced(self._save, _SAVE_PAUSE, parent=self)
        self._learn_soon = qdebounced(teaching.learn_from_texts, _LEARN_PAUSE, parent=self)
        self.editor.textChanged.connect(self._edited)
        self.origins.activated.connect(self._show_text)
        self.to_all.clicked.connect(self._give_to_all)
        for signal in (
            workspace.selection_changed,
            workspace.catalog_changed,
            workspace.words_changed,
        ):
            signal.connect(self._follow)
        context.undo.turned.connect(self._read_again)
        self._show(None, [])

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow()

    def hideEvent(self, event: QHideEvent) -> None:
        self._save()
        super().hideEvent(event)

    def _follow(self) -> None:
        if not self.isVisible():
            return
        space, track = self._workspace, self._workspace.current_track()
        self._save()
        selected = len(space.selected_ids)
        self.to_all.setVisible(selected > 1)
        self.to_all.setText(f"Give This Note to All {selected:,}")
        work = partial(texts_about, space.library, track) if track else list
        # In the queue of writes, so that a note is never read before its last change is saved.
        space.tasks.run(lambda _: work(), partial(self._show, track), pool="writes")

    def _show(self, track: Track | None, texts: Texts) -> None:
        self._save()
        is_same = track and self._track and track.recording_id == self._track.recording_id
        note = next((text for origin, text in texts if origin == "note"), "")
        # What is being typed is newer than anything in the store.
        is_typing = is_same and (
            self.editor.hasFocus() or bool(self._learning and not self._learning.done())
        )
        is_kept = is_typing or (is_same and note == self._texts[0][1].strip())
        own = self._texts[0] if is_kept else ("note", note)
        texts = [own, *(found for found in texts if found[0] != "note")]
        self.title.setText(track.title[:200] if track else "Select a track to write about.")
        self._track = track
        if texts != self._texts or not is_same:
            self._texts = texts
            self.origins.clear()
            self.origins.addItems(["Your note", *(_title(origin) for origin, _ in texts[1:])])
            self.origins.setVisible(len(texts) > 1)
            self._show_text(0)

    def _show_text(self, place: int) -> None:
        can_write = place == 0 and self._track is not None and self._track.recording_id is not None
        self.editor.setReadOnly(True)  # so that this is not taken for typing
        self.editor.setPlainText(self._texts[place][1])
        self.editor.setReadOnly(not can_write)
        self.to_all.setEnabled(can_write)
        waiting = "QBD has not listened to this track yet." if self._track else ""
        self.editor.setPlaceholderText(_INVITATION if can_write else waiting)

    def _edited(self) -> None:
        if not self.editor.isReadOnly() and self.editor.toPlainText() != self._texts[0][1]:
            self._texts[0], self._is_unsaved = ("note", self.editor.toPlainText()), True
            self._save_soon()
            self._learn_later()

    def _learn_later(self) -> None:
        self._learning = self._learn_soon()

    def _save(self) -> None:
        if self._is_unsaved and self._track and self._track.recording_id:
            self._is_unsaved = False
            self._write([self._track.recording_id], f"“{self._track.title}”")

    def _give_to_all(self) -> None:
        catalog, rows = self._workspace.catalog, self._workspace.selected_rows()
        recordings = heard_recordings(catalog, rows)
        self._write(recordings, count(len(recordings), "track"))

    def _write(self, recordings: list[int], about: str) -> None:
        library = self._workspace.library
        self._undo.edit(
            f"changing the note on {about}",
            partial(save_note, library, recordings, self._texts[0][1]),
            lambda: {each: note_of(library, each) for each in recordings},
            partial(put_notes, library),
            self._learn_later,
            goes_on=("note", recordings),
        )

    def _read_again(self) -> None:
        """After an undo, the store is newer than what was typed."""
        self._save()
        self._track = None
        self._follow()


def _title(origin: str) -> str:
    return {"caption": "Imported caption", "playlist": "Playlist"}.get(origin, origin)
