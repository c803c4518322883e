"""The Lyrics panel: the words of the track that was last selected or started."""

import threading
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QShowEvent, QTextBlockFormat, QTextCursor
from PySide6.QtWidgets import QTextEdit, QWidget

from qbd_desktop.features.lyrics.index import lyrics_index
from qbd_desktop.features.lyrics.requests import any_wait
from qbd_desktop.library.store.lyrics import lyrics_of
from qbd_desktop.library.track import Track
from qbd_desktop.tags.lyrics import Line, Lyrics, origin_of
from qbd_desktop.ui import theme
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.player.controller import MediaItem, item_of
from qbd_desktop.ui.widgets.buttons import push_button
from qbd_desktop.ui.widgets.layouts import PANEL_MARGINS, hbox, vbox
from qbd_desktop.ui.widgets.plain_text import MutedLabel, heading
from qbd_desktop.ui.workspace import Ids

_FOLLOW_MILLISECONDS = 150


class LyricsView(QTextEdit):
    """A block for each line. Its text can be selected and copied."""

    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__(readOnly=True, tabChangesFocus=True)
        self.setAccessibleName("Lines")
        self.setFrameShape(QTextEdit.Shape.NoFrame)
        self.viewport().setAutoFillBackground(False)
        self.document().setDocumentMargin(0)
        flags = Qt.TextInteractionFlag
        self.setTextInteractionFlags(flags.TextSelectableByMouse | flags.TextSelectableByKeyboard)

    def show_lines(self, lines: list[Line]) -> None:
        """With room between them, so that one that wraps still reads as one."""
        self.mark(-1)
        self.setPlainText("\n".join(" ".join(line.text.split()) for line in lines))
        everything, spaced = QTextCursor(self.document()), QTextBlockFormat()
        spaced.setBottomMargin(theme.SPACE_M)
        everything.select(QTextCursor.SelectionType.Document)
        everything.mergeBlockFormat(spaced)

    def mark(self, number: int) -> None:
        """-1 marks none. It scrolls there, unless the person is pointing at the lines."""
        marked, tint = QTextEdit.ExtraSelection(), theme.colour("selected")
        cursor = QTextCursor(self.document().findBlockByNumber(max(number, 0)))
        if number >= 0 and not (self.underMouse() or self.textCursor().hasSelection()):
            self.setTextCursor(cursor)
            bar, middle = self.verticalScrollBar(), self.viewport().height() // 2
            bar.setValue(bar.value() + self.cursorRect().top() - middle)
        cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor)
        marked.cursor = cursor
        marked.format.setBackground(tint)
        self.setExtraSelections([marked] if number >= 0 else [])

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() == Qt.MouseButton.LeftButton and not self.textCursor().hasSelection():
            self.chosen.emit(self.textCursor().blockNumber())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.chosen.emit(self.textCursor().blockNumber())
        else:
            super().keyPressEvent(event)


class LyricsPanel(QWidget):
    def __init__(self, context: Context, transcribe: Callable[[Ids], None]) -> None:
        super().__init__(accessibleName="Lyrics")
        space, player = context.workspace, context.player
        self._workspace, self._player = space, player
        self._wanted = space.selected_ids[:1]
        self._track: Track | None = None
        self._lines: list[Line] = []
        self.sung = -1  # the line that is being sung
        self.title, self.origin = heading("", theme.LARGE), MutedLabel(wrap=True)
        self.button = push_button("Transcribe", lambda: transcribe(self._wanted))
        self.lines_view = LyricsView()
        self.lines_view.chosen.connect(self._play_from)
        parts = self.title, self.origin, hbox(self.button, None), (self.lines_view, 1)
        self.setLayout(vbox(*parts, margins=PANEL_MARGINS, spacing=theme.SPACE_M))
        self._timer = QTimer(self, interval=_FOLLOW_MILLISECONDS)
        self._timer.timeout.connect(self._follow)
        space.selection_changed.connect(lambda: self._want(space.selected_ids[:1]))
        for signal in (space.catalog_changed, space.said):
            signal.connect(self._load)
        player.item_changed.connect(self._follow_item)
        for signal in (player.moved, player.playing_changed):
            signal.connect(self._follow)
        self._show(None, [], "")

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._load()

    def _follow_item(self, item: MediaItem | None) -> None:
        if item and item.track_id is not None:
            self._want(np.array([item.track_id]))

    def _want(self, track_ids: Ids) -> None:
        self._wanted = track_ids
        self._load()

    def _load(self) -> None:
        library, catalog, wanted = self._workspace.library, self._workspace.catalog, self._wanted
        if not self.isVisible():
            return

        def read(_: threading.Event) -> tuple[Track | None, list[Line], str, bool]:
            if not len(rows := catalog.rows_of(wanted)):
                return None, [], "", False
            track = catalog.tracks[rows[0]]
            with library.store.reading() as db:
                lyrics: Lyrics | None = lyrics_of(db, track.id)
            if not lyrics and any_wait(library.store, wanted):
                return track, [], "Waiting to be transcribed.", False
            origin = origin_of(lyrics, lyrics_index(library, catalog).language(int(rows[0])))
            return track, lyrics.lines if lyrics else [], origin, not lyrics

        self._workspace.tasks.run(read, lambda found: self._show(*found), key="lyrics")

    def _show(
        self, track: Track | None, lines: list[Line], origin: str, lacks: bool = False
    ) -> None:
        self._track = track
        self.title.setText(track.telling_title if track else "")
        self.title.setVisible(track is not None)
        self.origin.setText(origin or "Select a track to see its lyrics.")
        self.button.setVisible(lacks)
        if lines != self._lines:
            self._lines, self.sung = lines, -1
            self.lines_view.show_lines(lines)
            is_timed = bool(lines) and lines[0].start is not None
            self.lines_view.setToolTip("Click a line to play from it" if is_timed else "")
        self._follow()

    def _follow(self) -> None:
        starts = [line.start for line in self._lines if line.start is not None]
        is_loaded = bool(
            starts and self._track and item_of(self._track).same_track(self._player.item)
        )
        # A little ahead, since a seek may land just before the line.
        sung = bisect_right(starts, self._player.position + 0.1) - 1 if is_loaded else -1
        if sung != self.sung:
            self.sung = sung
            self.lines_view.mark(sung)
        if is_loaded and self._player.playing and self.isVisible():
            self._timer.start()
        else:
            self._timer.stop()

    def _play_from(self, number: int) -> None:
        start = self._lines[number].start if self._lines else None
        if self._track and start is not None:
            if (item := item_of(self._track)).same_track(self._player.item):
                self._player.seek(start)
                self._player.resume()
            else:
                self._player.play(replace(item, offset=start))
